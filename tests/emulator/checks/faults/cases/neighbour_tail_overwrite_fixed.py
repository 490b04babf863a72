"""Each core scales one row of 100 floats by that row's factor."""

import asc
import numpy as np
from asc.runtime import config

ROWS, COLS, PADDED = 4, 100, 104


@asc.jit
def scale_rows(x: asc.GlobalAddress, s: asc.GlobalAddress, z: asc.GlobalAddress):
    row = asc.get_block_idx()
    x_gm, s_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    s_gm.set_global_buffer(s)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    in_q, out_q = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_q, 1, PADDED * 4)
    pipe.init_buffer(out_q, 1, PADDED * 4)
    src = in_q.alloc_tensor(asc.float32)
    asc.data_copy(src, x_gm[row * COLS :], PADDED)
    in_q.enque(src)
    src = in_q.deque(asc.float32)
    dst = out_q.alloc_tensor(asc.float32)
    asc.muls(dst, src, s_gm.get_value(row), PADDED)
    in_q.free_tensor(src)
    out_q.enque(dst)
    dst = out_q.deque(asc.float32)
    asc.data_copy_pad(z_gm[row * COLS :], dst, asc.DataCopyExtParams(1, COLS * 4, 0, 0))
    out_q.free_tensor(dst)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    n = ROWS * COLS
    x = np.arange(n + 8, dtype=np.float32)  # one spare block at the end
    s = np.arange(1, ROWS + 1, dtype=np.float32)
    z = np.zeros_like(x)
    scale_rows[ROWS](x, s, z)
    np.testing.assert_array_equal(z[:n], x[:n] * np.repeat(s, COLS))

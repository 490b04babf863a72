"""Takes the first 16 columns of an 8 x 64 matrix and negates them.
Bug: the gap between rows is given in elements; the unit is 32 B blocks.
"""

import asc
import numpy as np
from asc.runtime import config

ROWS, COLS, KEEP = 8, 64, 16


@asc.jit
def left_columns(x: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    in_q, out_q = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_q, 1, ROWS * KEEP * 4)
    pipe.init_buffer(out_q, 1, ROWS * KEEP * 4)
    rows = asc.DataCopyParams(ROWS, KEEP // 8, COLS - KEEP, 0)  # fault: out-of-bounds
    src = in_q.alloc_tensor(asc.float32)
    asc.data_copy(src, x_gm, rows)  # fault: out-of-bounds
    in_q.enque(src)
    src = in_q.deque(asc.float32)
    dst = out_q.alloc_tensor(asc.float32)
    asc.muls(dst, src, -1.0, ROWS * KEEP)
    in_q.free_tensor(src)
    out_q.enque(dst)
    dst = out_q.deque(asc.float32)
    asc.data_copy(z_gm, dst, ROWS * KEEP)
    out_q.free_tensor(dst)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(ROWS * COLS, dtype=np.float32).reshape(ROWS, COLS)
    z = np.zeros((ROWS, KEEP), np.float32)
    left_columns[1](x, z)
    np.testing.assert_array_equal(z, -x[:, :KEEP])

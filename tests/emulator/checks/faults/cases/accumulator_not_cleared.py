"""Column sums of a 5 x 64 matrix.
Bug: the accumulator is never cleared. Memory that happens to hold zeros hides it.
"""

import asc
import numpy as np
from asc.runtime import config

ROWS, COLS = 5, 64


@asc.jit
def column_sums(x: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    in_q, out_q = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_q, 2, COLS * 4)
    pipe.init_buffer(out_q, 2, COLS * 4)
    dst = out_q.alloc_tensor(asc.float32)
    for r in range(ROWS):
        loaded = in_q.alloc_tensor(asc.float32)
        asc.data_copy(loaded, x_gm[r * COLS :], COLS)
        in_q.enque(loaded)
        row = in_q.deque(asc.float32)
        asc.add(dst, dst, row, COLS)  # fault: uninitialized
        in_q.free_tensor(row)
    out_q.enque(dst)
    dst = out_q.deque(asc.float32)
    asc.data_copy(z_gm, dst, COLS)  # fault: uninitialized
    out_q.free_tensor(dst)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(ROWS * COLS, dtype=np.float32).reshape(ROWS, COLS)
    z = np.zeros(COLS, np.float32)
    column_sums[1](x, z)
    np.testing.assert_array_equal(z, x.sum(axis=0))

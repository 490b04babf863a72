"""Looks up one table row and doubles it."""

import asc
import numpy as np
from asc.runtime import config

ROWS, WIDTH = 640, 128


@asc.jit
def lookup(x: asc.GlobalAddress, z: asc.GlobalAddress, width: int, row: int):
    offset = width * row
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    in_q, out_q = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_q, 1, WIDTH * 4)
    pipe.init_buffer(out_q, 1, WIDTH * 4)
    src = in_q.alloc_tensor(asc.float32)
    asc.data_copy(src, x_gm[offset:], WIDTH)
    in_q.enque(src)
    src = in_q.deque(asc.float32)
    dst = out_q.alloc_tensor(asc.float32)
    asc.muls(dst, src, 2.0, WIDTH)
    in_q.free_tensor(src)
    out_q.enque(dst)
    dst = out_q.deque(asc.float32)
    asc.data_copy(z_gm, dst, WIDTH)
    out_q.free_tensor(dst)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(ROWS * WIDTH, dtype=np.float32).reshape(ROWS, WIDTH)
    z = np.zeros(WIDTH, np.float32)
    lookup[1](x, z, np.int32(WIDTH), 600)
    np.testing.assert_array_equal(z, 2 * x[600])

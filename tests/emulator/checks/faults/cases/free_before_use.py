"""z = 3 * x + x, in two vector steps.
Bug: the input goes back to its queue before the second step reads it. Program order hides it.
"""

import asc
import numpy as np
from asc.runtime import config

TILE, TILES = 64, 3


@asc.jit
def quadruple(x: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    in_q, out_q = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_q, 1, TILE * 4)
    pipe.init_buffer(out_q, 1, TILE * 4)
    for i in range(TILES):
        loaded = in_q.alloc_tensor(asc.float32)
        asc.data_copy(loaded, x_gm[i * TILE :], TILE)
        in_q.enque(loaded)
        src = in_q.deque(asc.float32)
        dst = out_q.alloc_tensor(asc.float32)
        asc.muls(dst, src, 3.0, TILE)
        in_q.free_tensor(src)  # fault: use-after-free
        asc.add(dst, dst, src, TILE)  # fault: use-after-free
        out_q.enque(dst)
        done = out_q.deque(asc.float32)
        asc.data_copy(z_gm[i * TILE :], done, TILE)
        out_q.free_tensor(done)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(TILE * TILES, dtype=np.float32)
    z = np.zeros_like(x)
    quadruple[1](x, z)
    np.testing.assert_array_equal(z, 4 * x)

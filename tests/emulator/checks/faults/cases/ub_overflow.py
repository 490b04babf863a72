"""z = x / 2 with large double-buffered tiles.
Bug: four 64 KiB buffers need 256 KiB, and UB holds 192 KiB.
"""

import asc
import numpy as np
from asc.runtime import config

N = 32768
TILE = 16384


@asc.jit
def halve(x: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    in_q, out_q = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_q, 2, TILE * 4)
    pipe.init_buffer(out_q, 2, TILE * 4)  # fault: capacity
    for i in range(N // TILE):
        loaded = in_q.alloc_tensor(asc.float32)
        asc.data_copy(loaded, x_gm[i * TILE :], TILE)
        in_q.enque(loaded)
        src = in_q.deque(asc.float32)
        dst = out_q.alloc_tensor(asc.float32)
        asc.muls(dst, src, 0.5, TILE)
        in_q.free_tensor(src)
        out_q.enque(dst)
        done = out_q.deque(asc.float32)
        asc.data_copy(z_gm[i * TILE :], done, TILE)
        out_q.free_tensor(done)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(N, dtype=np.float32)
    z = np.zeros_like(x)
    halve[1](x, z)
    np.testing.assert_array_equal(z, x / 2)

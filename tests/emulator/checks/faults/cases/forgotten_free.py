"""z = x * x with double-buffered queues.
Bug: input tensors are never freed, so the third allocation spins for ever.
"""

import asc
import numpy as np
from asc.runtime import config

TILE, TILES = 64, 4


@asc.jit
def square(x: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    in_q, out_q = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_q, 2, TILE * 4)
    pipe.init_buffer(out_q, 2, TILE * 4)
    for i in range(TILES):
        loaded = in_q.alloc_tensor(asc.float32)  # fault: queue-misuse|deadlock
        asc.data_copy(loaded, x_gm[i * TILE :], TILE)
        in_q.enque(loaded)
        src = in_q.deque(asc.float32)  # fault: queue-misuse
        dst = out_q.alloc_tensor(asc.float32)
        asc.mul(dst, src, src, TILE)
        out_q.enque(dst)
        done = out_q.deque(asc.float32)
        asc.data_copy(z_gm[i * TILE :], done, TILE)
        out_q.free_tensor(done)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(TILE * TILES, dtype=np.float32)
    z = np.zeros_like(x)
    square[1](x, z)
    np.testing.assert_array_equal(z, x * x)

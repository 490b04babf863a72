"""The sum of each tile of x, where the last tile is short.
Bug: the last sum covers a whole tile, and so takes in what the tile before left in the queue's buffer.
"""

import asc
import numpy as np
from asc.runtime import config

TILE, TOTAL, TILES = 128, 320, 3


@asc.jit
def tile_sums(x: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    in_q, out_q = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    work = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(in_q, 1, TILE * 4)
    pipe.init_buffer(out_q, 1, 32)
    pipe.init_buffer(work, TILE * 4)
    for i in range(TILES):
        left = TOTAL - i * TILE
        size = left if left < TILE else asc.number(TILE, asc.int32)
        src = in_q.alloc_tensor(asc.float32)
        asc.data_copy(src, x_gm[i * TILE :], size)
        in_q.enque(src)
        src = in_q.deque(asc.float32)
        dst = out_q.alloc_tensor(asc.float32)
        asc.reduce_sum(dst, src, work.get(asc.float32), TILE)  # fault: uninitialized
        in_q.free_tensor(src)
        out_q.enque(dst)
        dst = out_q.deque(asc.float32)
        asc.data_copy_pad(z_gm[i:], dst, asc.DataCopyExtParams(1, 4, 0, 0, 0))
        out_q.free_tensor(dst)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = (np.arange(TOTAL) % 7).astype(np.float32)
    z = np.zeros(TILES, np.float32)
    tile_sums[1](x, z)
    np.testing.assert_array_equal(z, np.add.reduceat(x, np.arange(0, TOTAL, TILE)))

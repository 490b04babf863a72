"""z = x + y on float16 through TPipe and three TQues.

Usage: queue_add.py PLATFORM CORES TOTAL TILE
"""

import sys

import asc
import numpy as np
from asc.runtime import config


@asc.jit
def queue_add(
    x: asc.GlobalAddress,
    y: asc.GlobalAddress,
    z: asc.GlobalAddress,
    share: asc.ConstExpr[int],
    tile: asc.ConstExpr[int],
):
    start = asc.get_block_idx() * share
    gx = asc.GlobalTensor()
    gy = asc.GlobalTensor()
    gz = asc.GlobalTensor()
    gx.set_global_buffer(x + start, share)
    gy.set_global_buffer(y + start, share)
    gz.set_global_buffer(z + start, share)
    pipe = asc.TPipe()
    qx = asc.TQue(asc.TPosition.VECIN, 1)
    qy = asc.TQue(asc.TPosition.VECIN, 1)
    qz = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(qx, 1, tile * 2)
    pipe.init_buffer(qy, 1, tile * 2)
    pipe.init_buffer(qz, 1, tile * 2)
    for at in range(0, share, tile):
        x_in = qx.alloc_tensor(x.dtype)
        y_in = qy.alloc_tensor(x.dtype)
        asc.data_copy(x_in, gx[at:], tile)
        asc.data_copy(y_in, gy[at:], tile)
        qx.enque(x_in)
        qy.enque(y_in)
        left = qx.deque(x.dtype)
        right = qy.deque(x.dtype)
        total = qz.alloc_tensor(x.dtype)
        asc.add(total, left, right, tile)
        qz.enque(total)
        qx.free_tensor(left)
        qy.free_tensor(right)
        done = qz.deque(x.dtype)
        asc.data_copy(gz[at:], done, tile)
        qz.free_tensor(done)


def main():
    cores, total, tile = map(int, sys.argv[2:])
    config.set_platform(config.Backend.Model, config.Platform(sys.argv[1]))
    x = np.resize(np.arange(251, dtype=np.float16), total)
    y = np.resize(np.arange(241, dtype=np.float16), total)
    z = np.zeros_like(x)
    queue_add[cores](x, y, z, total // cores, tile)
    assert np.array_equal(z, x + y)


if __name__ == "__main__":
    main()

"""z = x + y on one core, one float16 element at a time through get_value and set_value.

Usage: scalar_add.py TILES
"""

import sys

import asc
import numpy as np
from asc.runtime import config

TILE = 4096


@asc.jit
def scalar_add(x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, total: int):
    gx = asc.GlobalTensor()
    gy = asc.GlobalTensor()
    gz = asc.GlobalTensor()
    gx.set_global_buffer(x, total)
    gy.set_global_buffer(y, total)
    gz.set_global_buffer(z, total)
    ux = asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, 0, TILE)
    uy = asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, 0x8000, TILE)
    uz = asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, 0x10000, TILE)
    asc.set_flag(asc.HardEvent.S_MTE2, 0)
    asc.set_flag(asc.HardEvent.MTE3_S, 0)
    for at in range(0, total, TILE):
        asc.wait_flag(asc.HardEvent.S_MTE2, 0)
        asc.data_copy(ux, gx[at:], TILE)
        asc.data_copy(uy, gy[at:], TILE)
        asc.set_flag(asc.HardEvent.MTE2_S, 0)
        asc.wait_flag(asc.HardEvent.MTE2_S, 0)
        asc.wait_flag(asc.HardEvent.MTE3_S, 0)
        for i in range(TILE):
            wide = ux.get_value(i).cast(asc.float32) + uy.get_value(i).cast(asc.float32)
            uz.set_value(i, wide.cast(asc.float16))
        asc.set_flag(asc.HardEvent.S_MTE2, 0)
        asc.set_flag(asc.HardEvent.S_MTE3, 0)
        asc.wait_flag(asc.HardEvent.S_MTE3, 0)
        asc.data_copy(gz[at:], uz, TILE)
        asc.set_flag(asc.HardEvent.MTE3_S, 0)
    asc.wait_flag(asc.HardEvent.S_MTE2, 0)
    asc.wait_flag(asc.HardEvent.MTE3_S, 0)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def main():
    total = int(sys.argv[1]) * TILE
    config.set_platform(config.Backend.Model, config.Platform.Ascend910B1)
    x = np.resize(np.arange(251, dtype=np.float16), total)
    y = np.resize(np.arange(241, dtype=np.float16), total)
    z = np.zeros_like(x)
    scalar_add[1](x, y, z, total)
    assert np.array_equal(z, x + y)


if __name__ == "__main__":
    main()

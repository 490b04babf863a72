"""Copies x to z through one buffer.
Bug: the first pass waits for a "buffer free" flag that only the end of a pass sets.
"""

import asc
import numpy as np
from asc.runtime import config

TILE, TILES = 64, 4


@asc.jit
def relay(x: asc.GlobalAddress, z: asc.GlobalAddress):
    asc.init_soc_state()
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    buf = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, TILE)
    for i in range(TILES):
        asc.wait_flag(asc.HardEvent.MTE3_MTE2, 0)  # fault: deadlock
        asc.data_copy(buf, x_gm[i * TILE :], TILE)
        asc.set_flag(asc.HardEvent.MTE2_MTE3, 0)
        asc.wait_flag(asc.HardEvent.MTE2_MTE3, 0)
        asc.data_copy(z_gm[i * TILE :], buf, TILE)
        asc.set_flag(asc.HardEvent.MTE3_MTE2, 0)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(TILE * TILES, dtype=np.float32)
    z = np.zeros_like(x)
    relay[1](x, z)
    np.testing.assert_array_equal(z, x)

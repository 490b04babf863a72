"""z = x + 1, computed in place in two alternating buffers."""

import asc
import numpy as np
from asc.runtime import config

TILE, TILES = 128, 6
BUFFER_FREE = asc.HardEvent.MTE3_MTE2


@asc.jit
def increment(x: asc.GlobalAddress, z: asc.GlobalAddress):
    asc.init_soc_state()
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    both = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 2 * TILE)
    asc.set_flag(BUFFER_FREE, 0)
    asc.set_flag(BUFFER_FREE, 1)
    for i in range(TILES):
        side = i % 2
        buf = both[side * TILE :]
        asc.wait_flag(BUFFER_FREE, side)
        asc.data_copy(buf, x_gm[i * TILE :], TILE)
        asc.set_flag(asc.HardEvent.MTE2_V, side)
        asc.wait_flag(asc.HardEvent.MTE2_V, side)
        asc.adds(buf, buf, 1.0, TILE)
        asc.set_flag(asc.HardEvent.V_MTE3, side)
        asc.wait_flag(asc.HardEvent.V_MTE3, side)
        asc.data_copy(z_gm[i * TILE :], buf, TILE)
        asc.set_flag(BUFFER_FREE, side)
    asc.wait_flag(BUFFER_FREE, 0)
    asc.wait_flag(BUFFER_FREE, 1)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(TILE * TILES, dtype=np.float32)
    z = np.zeros_like(x)
    increment[1](x, z)
    np.testing.assert_array_equal(z, x + 1)

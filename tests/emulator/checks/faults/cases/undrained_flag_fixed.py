"""z = relu(x), tile by tile in one buffer."""

import asc
import numpy as np
from asc.runtime import config

TILE, TILES = 128, 3


@asc.jit
def rectify(x: asc.GlobalAddress, z: asc.GlobalAddress):
    asc.init_soc_state()
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    buf = asc.LocalTensor(asc.float16, asc.TPosition.VECCALC, 0, TILE)
    asc.set_flag(asc.HardEvent.MTE3_MTE2, 1)
    for i in range(TILES):
        asc.wait_flag(asc.HardEvent.MTE3_MTE2, 1)
        asc.data_copy(buf, x_gm[i * TILE :], TILE)
        asc.set_flag(asc.HardEvent.MTE2_V, 0)
        asc.wait_flag(asc.HardEvent.MTE2_V, 0)
        asc.relu(buf, buf, TILE)
        asc.set_flag(asc.HardEvent.V_MTE3, 0)
        asc.wait_flag(asc.HardEvent.V_MTE3, 0)
        asc.data_copy(z_gm[i * TILE :], buf, TILE)
        asc.set_flag(asc.HardEvent.MTE3_MTE2, 1)
    asc.wait_flag(asc.HardEvent.MTE3_MTE2, 1)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = (np.arange(TILE * TILES) % 17 - 8).astype(np.float16)
    z = np.zeros_like(x)
    rectify[1](x, z)
    np.testing.assert_array_equal(z, np.maximum(x, 0))

"""z = (x + x) * x with no queues and no auto-sync, ordered by nothing but barriers."""

import asc
import numpy as np

AFTER_ADD = asc.PipeID.PIPE_ALL
AFTER_STORE = True
TILE = 4096
TILES = 16


@asc.jit(auto_sync=False)
def barriers(x: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    x_local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, TILE)
    z_local = asc.LocalTensor(asc.float32, asc.TPosition.VECOUT, TILE * 4, TILE)
    for at in range(0, TILES * TILE, TILE):
        asc.data_copy(x_local, x_gm[at:], TILE)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.add(z_local, x_local, x_local, TILE)
        asc.pipe_barrier(AFTER_ADD)
        asc.mul(z_local, z_local, x_local, TILE)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(z_gm[at:], z_local, TILE)
        if AFTER_STORE:
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)  # after the store


x = np.random.default_rng(0).random(TILES * TILE, np.float32)
z = np.zeros_like(x)
barriers[1](x, z)
assert np.array_equal(z, (x + x) * x)

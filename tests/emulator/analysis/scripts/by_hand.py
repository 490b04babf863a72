"""z = exp(x) in hand-placed pairs of buffers. Each pass ends by waiting for its store."""

import asc
import numpy as np
from asc import HardEvent, TPosition

CORES, TILES, TILE = 8, 128, 4096
AHEAD = 0  # With 1, each load is issued a pass earlier.


def tile_at(i, first):
    return asc.LocalTensor(asc.float32, TPosition.VECCALC, (first + i % 2) * 0x8000, TILE)


def order(event):
    asc.set_flag(event, 0)
    asc.wait_flag(event, 0)


@asc.jit
def exponentials(x: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    passes = TILES // CORES
    for i in range(passes + AHEAD):
        x_gm.set_global_buffer(x + asc.get_block_idx() * passes * TILE)
        z_gm.set_global_buffer(z + asc.get_block_idx() * passes * TILE)
        if i < passes:
            asc.data_copy(tile_at(i, 0), x_gm[i * TILE :], TILE)
            asc.set_flag(HardEvent.MTE2_V, i % 2)
        if i >= AHEAD:
            asc.wait_flag(HardEvent.MTE2_V, (i - AHEAD) % 2)
            asc.exp(tile_at(i - AHEAD, 2), tile_at(i - AHEAD, 0), TILE)
            order(HardEvent.V_MTE3)
            asc.data_copy(z_gm[(i - AHEAD) * TILE :], tile_at(i - AHEAD, 2), TILE)
            order(HardEvent.MTE3_MTE2)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


exponentials[CORES](np.zeros(TILES * TILE, np.float32), np.zeros(TILES * TILE, np.float32))

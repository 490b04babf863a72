"""48 cores each read all of one 6144 x 512 float16 matrix into UB, bypassing L2.

With SHIFT 0 all cores walk the same row bands together; with 1 each starts at its own band.
Usage: gm_shared_read.py SHIFT
"""

import sys

import asc
import numpy as np
from asc.runtime import config

CORES = 48
BAND = 128
COLS = 512
TILE_COLS = 64


@asc.jit
def gm_shared_read(x: asc.GlobalAddress, shift: int):
    gx = asc.GlobalTensor()
    gx.set_global_buffer(x, CORES * BAND * COLS)
    gx.set_l2_cache_hint(asc.CacheMode.CACHE_MODE_DISABLE)
    sink = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, BAND * TILE_COLS)
    shape = asc.DataCopyParams(BAND, TILE_COLS * 2, (COLS - TILE_COLS) * 2, 0)
    for step in range(CORES):
        top = (step + shift * asc.get_block_idx()) % CORES * BAND
        for col in range(0, COLS, TILE_COLS):
            asc.data_copy_pad(sink, gx[top * COLS + col :], shape, asc.DataCopyPadParams())
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def main():
    config.set_platform(config.Backend.Model, config.Platform.Ascend910B1)
    gm_shared_read[CORES](np.ones(CORES * BAND * COLS, dtype=np.float16), int(sys.argv[1]))


if __name__ == "__main__":
    main()

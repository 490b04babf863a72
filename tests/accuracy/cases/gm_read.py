"""Read a 12288 x COLS float16 matrix tile by tile into UB (48 cores) or, as NZ, into L1 (24 cores).

The columns are cut into SLICES; each slice is read PASSES times before the next. Nothing is computed or written back.
Usage: gm_read.py {ub|l1} COLS TILE_COLS SLICES PASSES
"""

import sys

import asc
import numpy as np
from asc.runtime import config

ROWS = 12288
TILE_ROWS = 64


@asc.jit
def gm_read(x: asc.GlobalAddress, cols: int, tile_cols: int, slices: int, passes: int, to_l1: asc.ConstExpr[bool]):
    band = ROWS // asc.get_block_num()
    gx = asc.GlobalTensor()
    gx.set_global_buffer(x + asc.get_block_idx() * band * cols, band * cols)
    if to_l1:
        sink = asc.LocalTensor(x.dtype, asc.TPosition.A1, 0, TILE_ROWS * tile_cols)
    else:
        sink = asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 0, TILE_ROWS * tile_cols)
    span = cols // slices
    for sweep in range(slices * passes):
        left = sweep // passes * span
        for row in range(0, band, TILE_ROWS):
            for col in range(0, span, tile_cols):
                width = span - col
                if width > tile_cols:
                    width = tile_cols
                at = row * cols + left + col
                if to_l1:
                    asc.data_copy(sink, gx[at:], asc.Nd2NzParams(1, TILE_ROWS, width, 0, cols, TILE_ROWS, 1, 0))
                else:
                    asc.data_copy_pad(
                        sink,
                        gx[at:],
                        asc.DataCopyParams(TILE_ROWS, width * 2, (cols - width) * 2, 0),
                        asc.DataCopyPadParams(),
                    )
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def main():
    to_l1 = sys.argv[1] == "l1"
    cols, tile_cols, slices, passes = map(int, sys.argv[2:6])
    config.set_platform(config.Backend.Model, config.Platform.Ascend910B1)
    x = np.ones(ROWS * cols, dtype=np.float16)
    cores, kind = (24, config.KernelType.AIC_ONLY) if to_l1 else (48, config.KernelType.AIV_ONLY)
    gm_read[cores](x, cols, tile_cols, slices, passes, to_l1, kernel_type=kind)


if __name__ == "__main__":
    main()

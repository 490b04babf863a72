"""z = x + y on ROWS x 8192 float16, with fixed UB addresses and explicit flags.

Usage: static_add.py CORES ROWS TILE SLOTS {l2|bypass} {packed|spread}
"""

import sys

import asc
import numpy as np
from asc.runtime import config

COLS = 8192
# Byte addresses of slot 0 for y and z (x is at 0), then the slot pitch of the inputs and of z.
LAYOUTS = {"packed": (0x8000, 0x10000, 0x18000, 0x18000), "spread": (0x7F00, 0x20000, 0x10000, 0x7F00)}


@asc.jit
def static_add(
    x: asc.GlobalAddress,
    y: asc.GlobalAddress,
    z: asc.GlobalAddress,
    rows: int,
    tile: int,
    slots: int,
    y_at: int,
    z_at: int,
    in_pitch: int,
    out_pitch: int,
    bypass: asc.ConstExpr[bool],
):
    core = asc.get_block_idx()
    my_rows = rows // asc.get_block_num()
    spare = rows % asc.get_block_num()
    first = core * my_rows + spare
    if core < spare:
        my_rows = my_rows + 1
        first = core * my_rows
    total = my_rows * COLS
    gx = asc.GlobalTensor()
    gy = asc.GlobalTensor()
    gz = asc.GlobalTensor()
    gx.set_global_buffer(x + first * COLS, total)
    gy.set_global_buffer(y + first * COLS, total)
    gz.set_global_buffer(z + first * COLS, total)
    if bypass:
        gx.set_l2_cache_hint(asc.CacheMode.CACHE_MODE_DISABLE)
        gy.set_l2_cache_hint(asc.CacheMode.CACHE_MODE_DISABLE)
    for s in range(slots):
        asc.set_flag(asc.HardEvent.V_MTE2, s)
        asc.set_flag(asc.HardEvent.MTE3_V, s)
    for at in range(0, total, tile):
        slot = at // tile % slots
        count = total - at
        if count > tile:
            count = tile
        ux = asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, slot * in_pitch, tile)
        uy = asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, y_at + slot * in_pitch, tile)
        uz = asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, z_at + slot * out_pitch, tile)
        asc.wait_flag(asc.HardEvent.V_MTE2, slot)
        asc.data_copy(ux, gx[at:], count)
        asc.data_copy(uy, gy[at:], count)
        asc.set_flag(asc.HardEvent.MTE2_V, slot)
        asc.wait_flag(asc.HardEvent.MTE2_V, slot)
        asc.wait_flag(asc.HardEvent.MTE3_V, slot)
        asc.add(uz, ux, uy, count)
        asc.set_flag(asc.HardEvent.V_MTE2, slot)
        asc.set_flag(asc.HardEvent.V_MTE3, slot)
        asc.wait_flag(asc.HardEvent.V_MTE3, slot)
        asc.data_copy(gz[at:], uz, count)
        asc.set_flag(asc.HardEvent.MTE3_V, slot)
    for s in range(slots):
        asc.wait_flag(asc.HardEvent.V_MTE2, s)
        asc.wait_flag(asc.HardEvent.MTE3_V, s)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def main():
    cores, rows, tile, slots = map(int, sys.argv[1:5])
    config.set_platform(config.Backend.Model, config.Platform.Ascend910B1)
    x = np.resize(np.arange(251, dtype=np.float16), rows * COLS)
    y = np.resize(np.arange(241, dtype=np.float16), rows * COLS)
    z = np.zeros_like(x)
    static_add[cores](x, y, z, rows, tile, slots, *LAYOUTS[sys.argv[6]], sys.argv[5] == "bypass")
    assert np.array_equal(z, x + y)


if __name__ == "__main__":
    main()

"""A double-buffered TQue add, 1,024 float32 a tile on 8 cores. Prints the seconds that a launch takes."""

import time

import asc
import numpy as np

TILES = 8192
TILE = 1024
CORES = 8
LAUNCHES = 1


@asc.jit
def add(x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, tiles: int):
    offset = asc.get_block_idx() * tiles * TILE
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + offset, tiles * TILE)
    y_gm.set_global_buffer(y + offset, tiles * TILE)
    z_gm.set_global_buffer(z + offset, tiles * TILE)
    pipe = asc.TPipe()
    in_x = asc.TQue(asc.TPosition.VECIN, 2)
    in_y = asc.TQue(asc.TPosition.VECIN, 2)
    out_z = asc.TQue(asc.TPosition.VECOUT, 2)
    pipe.init_buffer(in_x, 2, TILE * 4)
    pipe.init_buffer(in_y, 2, TILE * 4)
    pipe.init_buffer(out_z, 2, TILE * 4)
    for i in range(tiles):
        copy_in(i, x_gm, y_gm, in_x, in_y)
        compute(in_x, in_y, out_z)
        copy_out(i, z_gm, out_z)


@asc.jit
def copy_in(i, x_gm, y_gm, in_x, in_y):
    x_local = in_x.alloc_tensor(asc.float32)
    y_local = in_y.alloc_tensor(asc.float32)
    asc.data_copy(x_local, x_gm[i * TILE :], TILE)
    asc.data_copy(y_local, y_gm[i * TILE :], TILE)
    in_x.enque(x_local)
    in_y.enque(y_local)


@asc.jit
def compute(in_x, in_y, out_z):
    x_local = in_x.deque(asc.float32)
    y_local = in_y.deque(asc.float32)
    z_local = out_z.alloc_tensor(asc.float32)
    asc.add(z_local, x_local, y_local, TILE)
    out_z.enque(z_local)
    in_x.free_tensor(x_local)
    in_y.free_tensor(y_local)


@asc.jit
def copy_out(i, z_gm, out_z):
    z_local = out_z.deque(asc.float32)
    asc.data_copy(z_gm[i * TILE :], z_local, TILE)
    out_z.free_tensor(z_local)


x = np.full(TILES * TILE, 1.5, np.float32)
y = np.full(TILES * TILE, 2, np.float32)
z = np.zeros_like(x)
start = time.perf_counter()
for _ in range(LAUNCHES):
    add[CORES](x, y, z, TILES // CORES)
print((time.perf_counter() - start) / LAUNCHES)
assert z.min() == z.max() == 3.5

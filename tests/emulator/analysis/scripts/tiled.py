"""z = x + y on float32 through queues. As it stands it is well tuned; each constant can spoil it in one way."""

import asc
import numpy as np

CORES = 48
TILES = 384  # In all. The first core also takes EXTRA.
EXTRA = 0
TILE = 4096
BUFFERS = 2
ADDS = 1  # For each tile.
PAD_Y = 0  # Bytes in front of the queue of y.
BARRIER = False


@asc.jit
def tiled(x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    y_gm.set_global_buffer(y)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    in_x, in_y = asc.TQue(asc.TPosition.VECIN, BUFFERS), asc.TQue(asc.TPosition.VECIN, BUFFERS)
    out_z, padding = asc.TQue(asc.TPosition.VECOUT, BUFFERS), asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(in_x, BUFFERS, TILE * 4)
    if PAD_Y:
        pipe.init_buffer(padding, PAD_Y)
    pipe.init_buffer(in_y, BUFFERS, TILE * 4)
    pipe.init_buffer(out_z, BUFFERS, TILE * 4)
    share = TILES // CORES
    first = asc.get_block_idx() * share + EXTRA
    last = first + share
    if asc.get_block_idx() == 0:
        first = 0
    for tile in range(first, last):
        x_local, y_local = in_x.alloc_tensor(asc.float32), in_y.alloc_tensor(asc.float32)
        asc.data_copy(x_local, x_gm[tile * TILE :], TILE)
        asc.data_copy(y_local, y_gm[tile * TILE :], TILE)
        in_x.enque(x_local)
        in_y.enque(y_local)
        x_local, y_local = in_x.deque(asc.float32), in_y.deque(asc.float32)
        z_local = out_z.alloc_tensor(asc.float32)
        for _ in range(ADDS):
            asc.add(z_local, x_local, y_local, TILE)
        out_z.enque(z_local)
        in_x.free_tensor(x_local)
        in_y.free_tensor(y_local)
        z_local = out_z.deque(asc.float32)
        asc.data_copy(z_gm[tile * TILE :], z_local, TILE)
        out_z.free_tensor(z_local)
        if BARRIER:
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)


x, y = np.random.default_rng(0).random((2, (TILES + EXTRA) * TILE), np.float32)
z = np.zeros_like(x)
tiled[CORES](x, y, z)
assert np.array_equal(z, x + y)

"""A kernel to start from. It copies x to z, tile by tile: put your own arithmetic in its place."""

import asc
import numpy as np
from asc.runtime import config

CORES = 4
TILE = 1024  # Elements. A tile must be a multiple of 32 bytes.
TILES = 4  # For each core.


@asc.jit
def my_kernel(x: asc.GlobalAddress, z: asc.GlobalAddress):
    offset = asc.get_block_idx() * TILES * TILE
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + offset, TILES * TILE)
    z_gm.set_global_buffer(z + offset, TILES * TILE)

    pipe = asc.TPipe()
    in_queue_x = asc.TQue(asc.TPosition.VECIN, 2)
    out_queue_z = asc.TQue(asc.TPosition.VECOUT, 2)
    pipe.init_buffer(in_queue_x, 2, TILE * x.dtype.sizeof())
    pipe.init_buffer(out_queue_z, 2, TILE * z.dtype.sizeof())

    for i in range(TILES):
        x_local = in_queue_x.alloc_tensor(asc.float32)
        asc.data_copy(x_local, x_gm[i * TILE :], TILE)
        in_queue_x.enque(x_local)

        x_local = in_queue_x.deque(asc.float32)
        z_local = out_queue_z.alloc_tensor(asc.float32)
        asc.adds(z_local, x_local, 0.0, TILE)  # Your arithmetic goes here.
        out_queue_z.enque(z_local)
        in_queue_x.free_tensor(x_local)

        z_local = out_queue_z.deque(asc.float32)
        asc.data_copy(z_gm[i * TILE :], z_local, TILE)
        out_queue_z.free_tensor(z_local)


def main():
    config.set_platform(config.Backend.Model)
    x = np.random.default_rng(0).uniform(-2, 2, CORES * TILES * TILE).astype(np.float32)
    z = np.zeros_like(x)
    my_kernel[CORES](x, z)
    np.testing.assert_allclose(z, x, rtol=1e-5)  # And here goes the same in numpy.
    print("my_kernel: matches numpy")


if __name__ == "__main__":
    main()

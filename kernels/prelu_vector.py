"""PReLU with no branch, max(x, 0) + alpha * min(x, 0), so that Vector can do it.

Look for:
- Four vector instructions a tile, each doing 64 elements at a time, replace the loop
  of prelu_scalar.py.
- Scalar only issues work now, and the copies have become a large part of the time.
"""

import asc
import numpy as np
from asc.runtime import config

BUFFER_NUM = 2  # Buffers per queue.
TILE = 512  # Elements per copy.
CORES = 2
TOTAL = 4096
ALPHA = 0.25  # The slope below zero.


@asc.jit
def prelu_vector(x: asc.GlobalAddress, z: asc.GlobalAddress, block_length: int, alpha: float):
    offset = asc.get_block_idx() * block_length
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + offset, block_length)
    z_gm.set_global_buffer(z + offset, block_length)

    pipe = asc.TPipe()
    in_queue_x = asc.TQue(asc.TPosition.VECIN, BUFFER_NUM)
    out_queue_z = asc.TQue(asc.TPosition.VECOUT, BUFFER_NUM)
    tmp_buf = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(in_queue_x, BUFFER_NUM, TILE * x.dtype.sizeof())
    pipe.init_buffer(out_queue_z, BUFFER_NUM, TILE * z.dtype.sizeof())
    pipe.init_buffer(tmp_buf, TILE * x.dtype.sizeof())

    for i in range(block_length // TILE):
        copy_in(i, x_gm, in_queue_x)
        compute(in_queue_x, out_queue_z, tmp_buf, alpha)
        copy_out(i, z_gm, out_queue_z)


@asc.jit
def copy_in(i, x_gm, in_queue_x):
    x_local = in_queue_x.alloc_tensor(asc.float32)
    asc.data_copy(x_local, x_gm[i * TILE :], TILE)
    in_queue_x.enque(x_local)


@asc.jit
def compute(in_queue_x, out_queue_z, tmp_buf, alpha):
    x_local = in_queue_x.deque(asc.float32)
    z_local = out_queue_z.alloc_tensor(asc.float32)
    tmp_local = tmp_buf.get(asc.float32)
    asc.mins(tmp_local, x_local, 0.0, TILE)
    asc.muls(tmp_local, tmp_local, alpha, TILE)
    asc.maxs(z_local, x_local, 0.0, TILE)
    asc.add(z_local, z_local, tmp_local, TILE)
    out_queue_z.enque(z_local)
    in_queue_x.free_tensor(x_local)


@asc.jit
def copy_out(i, z_gm, out_queue_z):
    z_local = out_queue_z.deque(asc.float32)
    asc.data_copy(z_gm[i * TILE :], z_local, TILE)
    out_queue_z.free_tensor(z_local)


def main():
    assert TOTAL % (CORES * TILE) == 0, "TOTAL must be a multiple of CORES * TILE"
    config.set_platform(config.Backend.Model)
    x = np.random.default_rng(0).uniform(-2, 2, TOTAL).astype(np.float32)
    z = np.zeros_like(x)
    prelu_vector[CORES](x, z, TOTAL // CORES, float(ALPHA))
    np.testing.assert_allclose(z, np.where(x > 0, x, ALPHA * x), rtol=1e-6)
    print("prelu_vector: matches numpy")


if __name__ == "__main__":
    main()

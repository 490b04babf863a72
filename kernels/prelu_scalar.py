"""PReLU one element at a time, as on a CPU: correct, and very slow.

Look for:
- Scalar is saturated and Vector is idle. get_value and set_value run on the unit that
  should only be issuing work to the others.
- The cycles per line in the gutter: nearly all are in the inner loop.
- prelu_vector.py does the same work on the same data. Compare the two:
  ascend-tui compare kernels/prelu_scalar.py kernels/prelu_vector.py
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
def prelu_scalar(x: asc.GlobalAddress, z: asc.GlobalAddress, block_length: int, alpha: float):
    offset = asc.get_block_idx() * block_length
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + offset, block_length)
    z_gm.set_global_buffer(z + offset, block_length)

    pipe = asc.TPipe()
    in_queue_x = asc.TQue(asc.TPosition.VECIN, BUFFER_NUM)
    out_queue_z = asc.TQue(asc.TPosition.VECOUT, BUFFER_NUM)
    pipe.init_buffer(in_queue_x, BUFFER_NUM, TILE * x.dtype.sizeof())
    pipe.init_buffer(out_queue_z, BUFFER_NUM, TILE * z.dtype.sizeof())

    for i in range(block_length // TILE):
        copy_in(i, x_gm, in_queue_x)
        compute(in_queue_x, out_queue_z, alpha)
        copy_out(i, z_gm, out_queue_z)


@asc.jit
def copy_in(i, x_gm, in_queue_x):
    x_local = in_queue_x.alloc_tensor(asc.float32)
    asc.data_copy(x_local, x_gm[i * TILE :], TILE)
    in_queue_x.enque(x_local)


@asc.jit
def compute(in_queue_x, out_queue_z, alpha):
    x_local = in_queue_x.deque(asc.float32)
    z_local = out_queue_z.alloc_tensor(asc.float32)
    for j in range(TILE):
        value = x_local.get_value(j)
        z_local.set_value(j, value if value > 0 else value * alpha)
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
    prelu_scalar[CORES](x, z, TOTAL // CORES, float(ALPHA))
    np.testing.assert_allclose(z, np.where(x > 0, x, ALPHA * x), rtol=1e-6)
    print("prelu_scalar: matches numpy")


if __name__ == "__main__":
    main()

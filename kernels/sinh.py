"""sinh(x) = (e^x - e^-x) / 2 with one buffer per queue, waiting for you to add the second.

Look for:
- The gaps in the chart: a tile cannot come in until Vector has freed the only buffer.
- Set BUFFER_NUM to 2 and save. MTE2 now fills one buffer while Vector works on the other.
- What it costs: the queues take twice the UB.
"""

import asc
import numpy as np
from asc.runtime import config

BUFFER_NUM = 1  # Buffers per queue.
TILE = 2048  # Elements per copy.
CORES = 8
TOTAL = 131072


@asc.jit
def sinh_custom(x: asc.GlobalAddress, z: asc.GlobalAddress, block_length: int):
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
        compute(in_queue_x, out_queue_z, tmp_buf)
        copy_out(i, z_gm, out_queue_z)


@asc.jit
def copy_in(i, x_gm, in_queue_x):
    x_local = in_queue_x.alloc_tensor(asc.float32)
    asc.data_copy(x_local, x_gm[i * TILE :], TILE)
    in_queue_x.enque(x_local)


@asc.jit
def compute(in_queue_x, out_queue_z, tmp_buf):
    x_local = in_queue_x.deque(asc.float32)
    z_local = out_queue_z.alloc_tensor(asc.float32)
    tmp_local = tmp_buf.get(asc.float32)
    asc.muls(tmp_local, x_local, -1.0, TILE)
    asc.exp(tmp_local, tmp_local, TILE)
    asc.exp(z_local, x_local, TILE)
    asc.sub(z_local, z_local, tmp_local, TILE)
    asc.muls(z_local, z_local, 0.5, TILE)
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
    sinh_custom[CORES](x, z, TOTAL // CORES)
    np.testing.assert_allclose(z, np.sinh(x), rtol=1e-5, atol=1e-6)
    print("sinh: matches numpy")


if __name__ == "__main__":
    main()

"""One skeleton and three policies, Add, Sub and Mul: pyasc's form of a C++ template.

Look for:
- `op` is a ConstExpr, so each launch is compiled for its own policy and the call costs nothing.
- Three launches. Switch with { and }: the charts are alike, as the copies set the pace.
- Add a Max policy: it takes one class, and one more name in `main`.
"""

import asc
import numpy as np
from asc.runtime import config

BUFFER_NUM = 2  # Buffers per queue.
TILE = 2048  # Elements per copy.
CORES = 8
TOTAL = 131072


class Add:
    reference = np.add

    @staticmethod
    @asc.jit
    def apply(z_local, x_local, y_local):
        asc.add(z_local, x_local, y_local, TILE)


class Sub:
    reference = np.subtract

    @staticmethod
    @asc.jit
    def apply(z_local, x_local, y_local):
        asc.sub(z_local, x_local, y_local, TILE)


class Mul:
    reference = np.multiply

    @staticmethod
    @asc.jit
    def apply(z_local, x_local, y_local):
        asc.mul(z_local, x_local, y_local, TILE)


@asc.jit
def binary_op(x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress, block_length: int, op: asc.ConstExpr):
    offset = asc.get_block_idx() * block_length
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + offset, block_length)
    y_gm.set_global_buffer(y + offset, block_length)
    z_gm.set_global_buffer(z + offset, block_length)

    pipe = asc.TPipe()
    in_queue_x = asc.TQue(asc.TPosition.VECIN, BUFFER_NUM)
    in_queue_y = asc.TQue(asc.TPosition.VECIN, BUFFER_NUM)
    out_queue_z = asc.TQue(asc.TPosition.VECOUT, BUFFER_NUM)
    pipe.init_buffer(in_queue_x, BUFFER_NUM, TILE * x.dtype.sizeof())
    pipe.init_buffer(in_queue_y, BUFFER_NUM, TILE * y.dtype.sizeof())
    pipe.init_buffer(out_queue_z, BUFFER_NUM, TILE * z.dtype.sizeof())

    for i in range(block_length // TILE):
        copy_in(i, x_gm, y_gm, in_queue_x, in_queue_y)
        compute(in_queue_x, in_queue_y, out_queue_z, op)
        copy_out(i, z_gm, out_queue_z)


@asc.jit
def copy_in(i, x_gm, y_gm, in_queue_x, in_queue_y):
    x_local = in_queue_x.alloc_tensor(asc.half)
    y_local = in_queue_y.alloc_tensor(asc.half)
    asc.data_copy(x_local, x_gm[i * TILE :], TILE)
    asc.data_copy(y_local, y_gm[i * TILE :], TILE)
    in_queue_x.enque(x_local)
    in_queue_y.enque(y_local)


@asc.jit
def compute(in_queue_x, in_queue_y, out_queue_z, op: asc.ConstExpr):
    x_local = in_queue_x.deque(asc.half)
    y_local = in_queue_y.deque(asc.half)
    z_local = out_queue_z.alloc_tensor(asc.half)
    op.apply(z_local, x_local, y_local)
    out_queue_z.enque(z_local)
    in_queue_x.free_tensor(x_local)
    in_queue_y.free_tensor(y_local)


@asc.jit
def copy_out(i, z_gm, out_queue_z):
    z_local = out_queue_z.deque(asc.half)
    asc.data_copy(z_gm[i * TILE :], z_local, TILE)
    out_queue_z.free_tensor(z_local)


def main():
    assert TOTAL % (CORES * TILE) == 0, "TOTAL must be a multiple of CORES * TILE; add_tail.py takes any length"
    config.set_platform(config.Backend.Model)
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, TOTAL).astype(np.float16)
    y = rng.uniform(-2, 2, TOTAL).astype(np.float16)
    for op in (Add, Sub, Mul):
        z = np.zeros_like(x)
        binary_op[CORES](x, y, z, TOTAL // CORES, op)
        np.testing.assert_array_equal(z, op.reference(x, y))
        print(f"binary_ops: {op.__name__} matches numpy")


if __name__ == "__main__":
    main()

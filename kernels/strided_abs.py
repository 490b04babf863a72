"""abs in the low-level form: a mask, a number of repeats, and strides in blocks of 32 bytes.

A repeat covers 8 blocks, which is one row of 64 float32 here.

Look for:
- Break on abs (`-b abs`), and watch Memory mark what each of the three calls reads and writes.
- A number as the mask takes the first lanes of every repeat; a pair of words has a bit per lane.
- Lanes outside the mask keep their old value, which is why z_local is cleared first.
"""

import asc
import numpy as np
from asc.runtime import config

ROWS = 8  # Even, and at most 126.
COLUMNS = 20  # How many to keep, of 64.

TILE = ROWS * 64


@asc.jit
def strided_abs(x: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x, TILE)
    z_gm.set_global_buffer(z, 3 * TILE)

    pipe = asc.TPipe()
    in_queue_x = asc.TQue(asc.TPosition.VECIN, 1)
    out_queue_z = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_queue_x, 1, TILE * x.dtype.sizeof())
    pipe.init_buffer(out_queue_z, 1, 3 * TILE * z.dtype.sizeof())

    copy_in(x_gm, in_queue_x)
    compute(in_queue_x, out_queue_z)
    copy_out(z_gm, out_queue_z)


@asc.jit
def copy_in(x_gm, in_queue_x):
    x_local = in_queue_x.alloc_tensor(asc.float32)
    asc.data_copy(x_local, x_gm, TILE)
    in_queue_x.enque(x_local)


@asc.jit
def compute(in_queue_x, out_queue_z):
    x_local = in_queue_x.deque(asc.float32)
    z_local = out_queue_z.alloc_tensor(asc.float32)
    asc.duplicate(z_local, 0.0, 3 * TILE)

    # The strides are: block to block in dst, in src; then repeat to repeat in dst, in src.
    contiguous = asc.UnaryRepeatParams(1, 1, 8, 8)
    every_other_block = asc.UnaryRepeatParams(1, 2, 8, 16)
    asc.abs(z_local, x_local, COLUMNS, ROWS, contiguous)
    asc.abs(z_local[TILE:], x_local, [0x5555555555555555, 0], ROWS, contiguous)
    asc.abs(z_local[2 * TILE :], x_local, 64, ROWS // 2, every_other_block)

    out_queue_z.enque(z_local)
    in_queue_x.free_tensor(x_local)


@asc.jit
def copy_out(z_gm, out_queue_z):
    z_local = out_queue_z.deque(asc.float32)
    asc.data_copy(z_gm, z_local, 3 * TILE)
    out_queue_z.free_tensor(z_local)


def main():
    config.set_platform(config.Backend.Model)
    x = -np.arange(1, TILE + 1, dtype=np.float32).reshape(ROWS, 64)
    z = np.zeros((3, ROWS, 64), np.float32)
    strided_abs[1](x, z)
    expected = np.zeros_like(z)
    expected[0, :, :COLUMNS] = abs(x[:, :COLUMNS])
    expected[1, :, ::2] = abs(x[:, ::2])
    expected[2, : ROWS // 2] = abs(x.reshape(-1, 8)[::2]).reshape(-1, 64)
    np.testing.assert_array_equal(z, expected)
    print("strided_abs: matches numpy")


if __name__ == "__main__":
    main()

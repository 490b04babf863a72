"""The smallest kernel: every core says hello, and doubles its own row.

Look for:
- One body, many cores. Switch core with [ and ], and see `row` change.
- The three stages. Step with s: MTE2 copies in, Vector computes, MTE3 copies out.
- The queues between them, which are all that keeps one pipe from overtaking another.
"""

import asc
import numpy as np
from asc.runtime import config

CORES = 4
WIDTH = 64  # Elements per row: a multiple of 8, as data_copy moves whole blocks of 32 bytes.


@asc.jit
def hello(x: asc.GlobalAddress, z: asc.GlobalAddress):
    row = asc.get_block_idx()
    asc.printf("Hello from core %d\\n", row)  # pyasc pastes the text into C++, so the escape is doubled.

    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + row * WIDTH, WIDTH)
    z_gm.set_global_buffer(z + row * WIDTH, WIDTH)

    pipe = asc.TPipe()
    in_queue_x = asc.TQue(asc.TPosition.VECIN, 1)
    out_queue_z = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_queue_x, 1, WIDTH * x.dtype.sizeof())
    pipe.init_buffer(out_queue_z, 1, WIDTH * z.dtype.sizeof())

    copy_in(x_gm, in_queue_x)
    compute(in_queue_x, out_queue_z)
    copy_out(z_gm, out_queue_z)


@asc.jit
def copy_in(x_gm, in_queue_x):
    x_local = in_queue_x.alloc_tensor(asc.float32)
    asc.data_copy(x_local, x_gm, WIDTH)
    in_queue_x.enque(x_local)


@asc.jit
def compute(in_queue_x, out_queue_z):
    x_local = in_queue_x.deque(asc.float32)
    z_local = out_queue_z.alloc_tensor(asc.float32)
    asc.muls(z_local, x_local, 2.0, WIDTH)
    out_queue_z.enque(z_local)
    in_queue_x.free_tensor(x_local)


@asc.jit
def copy_out(z_gm, out_queue_z):
    z_local = out_queue_z.deque(asc.float32)
    asc.data_copy(z_gm, z_local, WIDTH)
    out_queue_z.free_tensor(z_local)


def main():
    config.set_platform(config.Backend.Model)
    x = np.arange(CORES * WIDTH, dtype=np.float32).reshape(CORES, WIDTH)
    z = np.zeros_like(x)
    hello[CORES](x, z)
    np.testing.assert_array_equal(z, 2 * x)
    print("hello: matches numpy")


if __name__ == "__main__":
    main()

"""Bug: a tiling field of the wrong type. It works on small inputs, and fails on real ones.

Look for:
- The `integer-overflow` in Findings, on the host's side.
- In Variables, what the kernel finds in `tiling.total`. Set TOTAL to 16384 and all is well.
"""

import asc
import numpy as np
from asc.language.core.struct import Field, Struct
from asc.runtime import config

BUFFER_NUM = 2
TILE = 2048
TOTAL = 73728


class Tiling(Struct):
    total = Field(asc.int16)


@asc.jit
def times_two(x: asc.GlobalAddress, z: asc.GlobalAddress, tiling: Tiling):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)

    pipe = asc.TPipe()
    in_queue_x = asc.TQue(asc.TPosition.VECIN, BUFFER_NUM)
    out_queue_z = asc.TQue(asc.TPosition.VECOUT, BUFFER_NUM)
    pipe.init_buffer(in_queue_x, BUFFER_NUM, TILE * x.dtype.sizeof())
    pipe.init_buffer(out_queue_z, BUFFER_NUM, TILE * z.dtype.sizeof())

    for start in range(0, tiling.total, TILE):
        x_local = in_queue_x.alloc_tensor(asc.float32)
        asc.data_copy(x_local, x_gm[start:], TILE)
        in_queue_x.enque(x_local)

        x_local = in_queue_x.deque(asc.float32)
        z_local = out_queue_z.alloc_tensor(asc.float32)
        asc.muls(z_local, x_local, 2.0, TILE)
        out_queue_z.enque(z_local)
        in_queue_x.free_tensor(x_local)

        z_local = out_queue_z.deque(asc.float32)
        asc.data_copy(z_gm[start:], z_local, TILE)
        out_queue_z.free_tensor(z_local)


def main():
    config.set_platform(config.Backend.Model)
    x = np.arange(1, TOTAL + 1, dtype=np.float32)
    z = np.zeros_like(x)
    times_two[1](x, z, Tiling(total=TOTAL))
    np.testing.assert_array_equal(z, 2 * x)
    print("wrong_tiling_type: matches numpy")


if __name__ == "__main__":
    main()

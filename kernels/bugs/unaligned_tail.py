"""Bug: an unaligned tail. The last four elements never arrive, and a chip says nothing.

Look for:
- The `truncated-copy` in Findings: data_copy moves whole blocks of 32 bytes only.
- In Memory, the elements that the last copy marks, and those that it leaves.
- add_tail.py shows the way to copy an exact number of bytes.
"""

import asc
import numpy as np
from asc.runtime import config

BUFFER_NUM = 2
TILE = 256
TOTAL = 700


@asc.jit
def times_two(x: asc.GlobalAddress, z: asc.GlobalAddress, total: int):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)

    pipe = asc.TPipe()
    in_queue_x = asc.TQue(asc.TPosition.VECIN, BUFFER_NUM)
    out_queue_z = asc.TQue(asc.TPosition.VECOUT, BUFFER_NUM)
    pipe.init_buffer(in_queue_x, BUFFER_NUM, TILE * x.dtype.sizeof())
    pipe.init_buffer(out_queue_z, BUFFER_NUM, TILE * z.dtype.sizeof())

    for start in range(0, total, TILE):
        end = start + TILE if start + TILE < total else total
        count = end - start
        x_local = in_queue_x.alloc_tensor(asc.float32)
        asc.data_copy(x_local, x_gm[start:], count)
        in_queue_x.enque(x_local)

        x_local = in_queue_x.deque(asc.float32)
        z_local = out_queue_z.alloc_tensor(asc.float32)
        asc.muls(z_local, x_local, 2.0, count)
        out_queue_z.enque(z_local)
        in_queue_x.free_tensor(x_local)

        z_local = out_queue_z.deque(asc.float32)
        asc.data_copy(z_gm[start:], z_local, count)
        out_queue_z.free_tensor(z_local)


def main():
    config.set_platform(config.Backend.Model)
    x = np.arange(1, TOTAL + 1, dtype=np.float32)
    z = np.zeros_like(x)
    times_two[1](x, z, TOTAL)
    np.testing.assert_array_equal(z, 2 * x)
    print("unaligned_tail: matches numpy")


if __name__ == "__main__":
    main()

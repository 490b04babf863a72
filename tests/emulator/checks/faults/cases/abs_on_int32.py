"""z = |x| for int32 values.
Bug: on this core Abs takes only half and float. The front end lets it through, and numpy would compute it.
"""

import asc
import numpy as np
from asc.runtime import config

N = 64


@asc.jit
def magnitude(x: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    in_q, out_q = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_q, 1, N * 4)
    pipe.init_buffer(out_q, 1, N * 4)
    src = in_q.alloc_tensor(asc.int32)
    asc.data_copy(src, x_gm, N)
    in_q.enque(src)
    src = in_q.deque(asc.int32)
    dst = out_q.alloc_tensor(asc.int32)
    asc.abs(dst, src, N)  # fault: bad-dtype
    in_q.free_tensor(src)
    out_q.enque(dst)
    dst = out_q.deque(asc.int32)
    asc.data_copy(z_gm, dst, N)
    out_q.free_tensor(dst)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(-N // 2, N // 2, dtype=np.int32)
    z = np.zeros_like(x)
    magnitude[1](x, z)
    np.testing.assert_array_equal(z, np.abs(x))

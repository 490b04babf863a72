"""z[i] = x[i + 1] - x[i].
Bug: a vector operand starts 4 B into a 32 B block. Plain array slicing hides it.
"""

import asc
import numpy as np
from asc.runtime import config

N = 64


@asc.jit
def difference(x: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    in_q, out_q = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_q, 1, 2 * N * 4)
    pipe.init_buffer(out_q, 1, N * 4)
    src = in_q.alloc_tensor(asc.float32)
    asc.data_copy(src, x_gm, N + 8)
    in_q.enque(src)
    src = in_q.deque(asc.float32)
    dst = out_q.alloc_tensor(asc.float32)
    asc.sub(dst, src[1:], src, N)  # fault: misaligned
    in_q.free_tensor(src)
    out_q.enque(dst)
    dst = out_q.deque(asc.float32)
    asc.data_copy(z_gm, dst, N)
    out_q.free_tensor(dst)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(N + 8, dtype=np.float32) ** 2
    z = np.zeros(N, np.float32)
    difference[1](x, z)
    np.testing.assert_array_equal(z, np.diff(x)[:N])

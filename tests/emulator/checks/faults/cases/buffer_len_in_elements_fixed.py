"""z = leaky_relu(x) in half precision."""

import asc
import numpy as np
from asc.runtime import config

N = 512


@asc.jit
def leaky(x: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    in_q, out_q = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_q, 1, N * 2)
    pipe.init_buffer(out_q, 1, N * 2)
    src = in_q.alloc_tensor(asc.float16)
    asc.data_copy(src, x_gm, N)
    in_q.enque(src)
    src = in_q.deque(asc.float16)
    dst = out_q.alloc_tensor(asc.float16)
    asc.leaky_relu(dst, src, 0.25, N)
    in_q.free_tensor(src)
    out_q.enque(dst)
    dst = out_q.deque(asc.float16)
    asc.data_copy(z_gm, dst, N)
    out_q.free_tensor(dst)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(-N // 2, N // 2).astype(np.float16)
    z = np.zeros_like(x)
    leaky[1](x, z)
    np.testing.assert_array_equal(z, np.where(x < 0, x / 4, x))

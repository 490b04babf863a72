"""z = x + 1 for 300 repeats of 64 floats.
Bug: one instruction is asked for 300 repeats, and the field holds at most 255.
"""

import asc
import numpy as np
from asc.runtime import config


@asc.jit
def add_one(x: asc.GlobalAddress, z: asc.GlobalAddress, n: int):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    in_q, out_q = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_q, 1, n * 4)
    pipe.init_buffer(out_q, 1, n * 4)
    src = in_q.alloc_tensor(asc.float32)
    asc.data_copy(src, x_gm, n)
    in_q.enque(src)
    src = in_q.deque(asc.float32)
    dst = out_q.alloc_tensor(asc.float32)
    dense = asc.UnaryRepeatParams(1, 1, 8, 8)
    asc.adds(dst, src, 1.0, mask=64, repeat_times=n // 64, repeat_params=dense)  # fault: bad-parameter
    in_q.free_tensor(src)
    out_q.enque(dst)
    dst = out_q.deque(asc.float32)
    asc.data_copy(z_gm, dst, n)
    out_q.free_tensor(dst)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(300 * 64, dtype=np.float32)
    z = np.zeros_like(x)
    add_one[1](x, z, x.size)
    np.testing.assert_array_equal(z, x + 1)

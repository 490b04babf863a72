"""z = x - y, with both inputs passing through one queue.
Bug: two tensors are queued at once, but the queue's depth is 1.
"""

import asc
import numpy as np
from asc.runtime import config

N = 128


@asc.jit
def subtract(x: asc.GlobalAddress, y: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    y_gm.set_global_buffer(y)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    in_q = asc.TQue(asc.TPosition.VECIN, 1)
    out_q = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_q, 2, N * 4)
    pipe.init_buffer(out_q, 1, N * 4)
    first = in_q.alloc_tensor(asc.float32)
    asc.data_copy(first, x_gm, N)
    in_q.enque(first)
    second = in_q.alloc_tensor(asc.float32)
    asc.data_copy(second, y_gm, N)
    in_q.enque(second)  # fault: queue-misuse
    left = in_q.deque(asc.float32)
    right = in_q.deque(asc.float32)
    dst = out_q.alloc_tensor(asc.float32)
    asc.sub(dst, left, right, N)
    in_q.free_tensor(left)
    in_q.free_tensor(right)
    out_q.enque(dst)
    dst = out_q.deque(asc.float32)
    asc.data_copy(z_gm, dst, N)
    out_q.free_tensor(dst)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(N, dtype=np.float32)
    y, z = 3 * x + 1, np.zeros_like(x)
    subtract[1](x, y, z)
    np.testing.assert_array_equal(z, x - y)

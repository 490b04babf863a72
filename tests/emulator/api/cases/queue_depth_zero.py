# alloc_tensor and deque that return a tensor need a depth above 0 (AllocTensor.md, DeQue.md).
import asc
import numpy as np


@asc.jit
def kernel(x: asc.GlobalAddress):
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    pipe = asc.TPipe()
    q = asc.TQue(asc.TPosition.VECIN, 0)
    pipe.init_buffer(q, 1, 256)
    u = q.alloc_tensor(asc.float32)  # fault: queue-misuse
    asc.data_copy(u, x_gm, 64)
    q.enque(u)
    v = q.deque(asc.float32)
    q.free_tensor(v)


x = np.zeros(64, np.float32)
kernel[1](x)

# pyasc 1.1.1 requires the dtype (asc/language/basic/set_atomic.py).
import asc
import numpy as np


@asc.jit
def kernel(x: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z)
    u = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, 64)
    asc.data_copy(u, x_gm, 64)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.set_atomic_add()  # fault: not-portable
    asc.data_copy(z_gm, u, 64)
    asc.set_atomic_none()


x = np.arange(1, 64 + 1).astype(np.float32)
z = np.zeros(64, np.float32)
kernel[1](x, z)

# pyasc emits t(i) as C++ operator(), which gives one element and not a tensor (LocalTensor/operator().md).
import asc
import numpy as np


@asc.jit
def kernel(z: asc.GlobalAddress):
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z)
    u = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, 16)
    asc.duplicate(u, 1.0, 16)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm, u(8), 8)  # fault: miscompiled


z = np.zeros(8, np.float32)
kernel[1](z)

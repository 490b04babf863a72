# The work buffer must not overlap an operand (Tanh.md).
import asc
import numpy as np


@asc.jit
def kernel(x_in: asc.GlobalAddress, z_in: asc.GlobalAddress):
    x = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 64)
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x_in)
    asc.data_copy(x, x_gm, 64)
    z = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 256, 64)
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z_in)
    asc.data_copy(z, z_gm, 64)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.adv.tanh(z, x, 64, x.reinterpret_cast(asc.uint8))  # fault: overlap
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm, z, 64)


x = np.resize(np.asarray(np.arange(64) / 64), 64).astype(np.float32)
z = np.resize(np.asarray(0), 64).astype(np.float32)
kernel[1](x, z)

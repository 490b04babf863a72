# With an index, 16 repeats need 32 + 8 floats of work buffer (ReduceMax.md).
import asc
import numpy as np


@asc.jit
def kernel(x_in: asc.GlobalAddress, z_in: asc.GlobalAddress):
    x = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 1024)
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x_in)
    asc.data_copy(x, x_gm, 1024)
    z = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 4096, 8)
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z_in)
    asc.data_copy(z, z_gm, 8)
    t = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 4352, 32)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.reduce_max(z, x, t, 1024, True)  # fault: out-of-bounds
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm, z, 8)


x = np.resize(np.asarray(np.arange(1024)), 1024).astype(np.float32)
z = np.resize(np.asarray(0), 8).astype(np.float32)
kernel[1](x, z)

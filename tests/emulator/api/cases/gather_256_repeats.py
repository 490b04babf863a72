# The library keeps count // 64 in a uint8, so this gathers nothing on the chip
# (kernel_operator_vec_gather_intf_impl.h).
import asc
import numpy as np


@asc.jit
def kernel(x_in: asc.GlobalAddress, o_in: asc.GlobalAddress, z_in: asc.GlobalAddress):
    x = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 64)
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x_in)
    asc.data_copy(x, x_gm, 64)
    o = asc.LocalTensor(asc.uint32, asc.TPosition.VECCALC, 256, 16384)
    o_gm = asc.GlobalTensor()
    o_gm.set_global_buffer(o_in)
    asc.data_copy(o, o_gm, 16384)
    z = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 65792, 16384)
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z_in)
    asc.data_copy(z, z_gm, 16384)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.gather(z, x, o, 0, 16384)  # fault: bad-parameter
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm, z, 16384)


x = np.resize(np.asarray(np.arange(64)), 64).astype(np.float32)
o = np.resize(np.asarray(np.arange(64) * 4), 16384).astype(np.uint32)
z = np.resize(np.asarray(0), 16384).astype(np.float32)
kernel[1](x, o, z)

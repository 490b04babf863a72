# Columns are 32 bytes wide, so 8 int32; only float has an overload with 16 (GMToUB随路转换ND2NZ搬运(DataCopy).md;
# dav_c220/kernel_operator_data_copy_impl.h).
import asc
import numpy as np


@asc.jit
def kernel(x: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z)
    u = asc.LocalTensor(asc.int32, asc.TPosition.VECIN, 0, 256)
    asc.data_copy(u, x_gm, asc.Nd2NzParams(1, 16, 16, 0, 16, 16, 1, 0))
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm, u, 256)


x = np.arange(1, 256 + 1).astype(np.int32)
z = np.zeros(256, np.int32)
kernel[1](x, z)
np.testing.assert_array_equal(z, x.reshape(16, 2, 8).swapaxes(0, 1).ravel())

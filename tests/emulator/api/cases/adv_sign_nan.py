# The sign of NaN is 0 (Sign.md).
import asc
import numpy as np


@asc.jit
def kernel(x_in: asc.GlobalAddress, z_in: asc.GlobalAddress):
    x = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 8)
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x_in)
    asc.data_copy(x, x_gm, 8)
    z = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 256, 8)
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z_in)
    asc.data_copy(z, z_gm, 8)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.adv.sign(z, x, 8)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm, z, 8)


x = np.resize(np.asarray([np.nan, -7, 0, 3, np.inf]), 8).astype(np.float32)
z = np.resize(np.asarray(5), 8).astype(np.float32)
kernel[1](x, z)
np.testing.assert_array_equal(z[:5], [0, -1, 0, 1, 1])

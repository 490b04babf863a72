# The index counts elements of the source, so it follows src_rep_stride
# (dav_c220/kernel_operator_vec_reduce_impl.h, ReduceImplThirdStep).
import asc
import numpy as np


@asc.jit
def kernel(x_in: asc.GlobalAddress, z_in: asc.GlobalAddress):
    x = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 96)
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x_in)
    asc.data_copy(x, x_gm, 96)
    z = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 512, 8)
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z_in)
    asc.data_copy(z, z_gm, 8)
    t = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 768, 64)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.reduce_max(z, x, t, 24, 4, 3, True)  # Four rows of 24 elements, without gaps.
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm, z, 8)


x = np.resize(np.asarray(np.where(np.arange(96) == 53, 9, 1)), 96).astype(np.float32)
z = np.resize(np.asarray(0), 8).astype(np.float32)
kernel[1](x, z)
assert z[0] == 9
assert z.view(np.uint32)[1] == 53, z.view(np.uint32)[1]

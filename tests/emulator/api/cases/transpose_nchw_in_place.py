# NCHW to NHWC cannot work in place (Transpose.md).
import asc
import numpy as np


@asc.jit
def kernel(z_in: asc.GlobalAddress):
    z = asc.LocalTensor(asc.float16, asc.TPosition.VECCALC, 0, 192)
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z_in)
    asc.data_copy(z, z_gm, 192)
    t = asc.LocalTensor(asc.uint8, asc.TPosition.VECCALC, 512, 2560)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.transpose(z, z, t, asc.TransposeParamsExt(2, 3, 4, 8, asc.TransposeType.TRANSPOSE_NCHW2NHWC))  # fault: overlap
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm, z, 192)


z = np.resize(np.asarray(np.arange(192)), 192).astype(np.float16)
kernel[1](z)

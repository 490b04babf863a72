# Source and target may share their memory (AscendQuant.md).
import asc
import numpy as np


@asc.jit
def kernel(z_in: asc.GlobalAddress):
    z = asc.LocalTensor(asc.float16, asc.TPosition.VECCALC, 0, 64)
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z_in)
    asc.data_copy(z, z_gm, 64)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.adv.quant(z.reinterpret_cast(asc.int8), z, 0.5, 1.0, 64)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm, z, 64)


z = np.resize(np.asarray(np.arange(64) * 2), 64).astype(np.float16)
kernel[1](z)
np.testing.assert_array_equal(z.view(np.int8)[:64], np.arange(64) + 1)

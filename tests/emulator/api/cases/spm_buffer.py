# A tensor that is put aside comes back, and neither way needs a flag of the kernel's (WriteSpmBuffer.md).
import asc
import numpy as np


@asc.jit
def kernel(spare: asc.GlobalAddress, z: asc.GlobalAddress):
    spare_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    spare_gm.set_global_buffer(spare)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    pipe.init_spm_buffer(spare_gm, 512)
    u = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 64)
    asc.duplicate(u, 1.0, 64)
    pipe.write_spm_buffer(u, 64, 8)
    asc.duplicate(u, 2.0, 64)
    pipe.read_spm_buffer(u, 64, 8)
    asc.data_copy(z_gm, u, 64)


spare, z = np.zeros(128, np.float32), np.zeros(64, np.float32)
kernel[1](spare, z)
np.testing.assert_array_equal(z, 1)
np.testing.assert_array_equal(spare[:9], [0] * 8 + [1])

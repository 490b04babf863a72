# quant_pre=11, the C++ number of DEQF16, lowers in pyasc 1.1.1 and is the way to get that mode (pyasc's
# Attributes.td, AscendC_QuantModeAttr).
import asc
import numpy as np
from asc.runtime import config


@asc.jit(kernel_type=config.KernelType.AIC_ONLY)
def kernel(a: asc.GlobalAddress, b: asc.GlobalAddress, z: asc.GlobalAddress):
    a_gm = asc.GlobalTensor()
    a_gm.set_global_buffer(a)
    b_gm = asc.GlobalTensor()
    b_gm.set_global_buffer(b)
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z)
    a1 = asc.LocalTensor(asc.int8, asc.TPosition.A1, 0, 512)
    b1 = asc.LocalTensor(asc.int8, asc.TPosition.B1, 4096, 1024)
    a2 = asc.LocalTensor(asc.int8, asc.TPosition.A2, 0, 512)
    b2 = asc.LocalTensor(asc.int8, asc.TPosition.B2, 0, 1024)
    c0 = asc.LocalTensor(asc.int32, asc.TPosition.CO1, 0, 512)
    asc.data_copy(a1, a_gm, 512)
    asc.data_copy(b1, b_gm, 1024)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.load_data(a2, a1, asc.LoadData2DParams(0, 1, 1, 0, 0, False, 0))
    asc.load_data(b2, b1, asc.LoadData2DParams(0, 2, 1, 0, 0, False, 0))
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.mmad(c0, a2, b2, asc.MmadParams(16, 32, 32, unit_flag=0, cmatrix_source=False, cmatrix_init_val=True))
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.fixpipe(
        z_gm,
        c0,
        asc.FixpipeParamsV220(n_size=32, m_size=16, src_stride=16, dst_stride=32, quant_pre=11, deq_scalar=0x3E800000),
    )


a = np.random.default_rng(1).integers(-3, 4, (16, 32)).astype(np.int8)
b = np.random.default_rng(2).integers(-3, 4, (32, 32)).astype(np.int8)
z = np.zeros((16, 32), np.float16)
kernel[1](a, b, z)
c = a.astype(np.float32) @ b.astype(np.float32).T
np.testing.assert_array_equal(z, c / 4)

# For an NZ result, n_size is a multiple of 16 (L0C到GM数据搬运（Fixpipe）.md).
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
    a1 = asc.LocalTensor(asc.half, asc.TPosition.A1, 0, 256)
    b1 = asc.LocalTensor(asc.half, asc.TPosition.B1, 4096, 512)
    a2 = asc.LocalTensor(asc.half, asc.TPosition.A2, 0, 256)
    b2 = asc.LocalTensor(asc.half, asc.TPosition.B2, 0, 512)
    c0 = asc.LocalTensor(asc.float32, asc.TPosition.CO1, 0, 512)
    asc.data_copy(a1, a_gm, 256)
    asc.data_copy(b1, b_gm, 512)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.load_data(a2, a1, asc.LoadData2DParams(0, 1, 1, 0, 0, False, 0))
    asc.load_data(b2, b1, asc.LoadData2DParams(0, 2, 1, 0, 0, False, 0))
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.mmad(c0, a2, b2, asc.MmadParams(16, 32, 16, unit_flag=0, cmatrix_source=False, cmatrix_init_val=True))
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.fixpipe(  # fault: bad-parameter
        z_gm,
        c0,
        asc.FixpipeParamsV220(n_size=20, m_size=16, src_stride=16, dst_stride=32),
        asc.FixpipeConfig(asc.CO2Layout.NZ),
    )


a = np.random.default_rng(1).integers(-3, 4, (16, 16)).astype(np.float16)
b = np.random.default_rng(2).integers(-3, 4, (32, 16)).astype(np.float16)
z = np.zeros(512, np.float32)
kernel[1](a, b, z)

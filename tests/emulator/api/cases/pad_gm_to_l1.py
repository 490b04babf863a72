# data_copy_pad from GM to L1 is not on A2 (GMToL1非对齐数据搬运（DataCopyPad）.md).
import asc
import numpy as np
from asc.runtime import config


@asc.jit(kernel_type=config.KernelType.AIC_ONLY)
def kernel(x: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z)
    u = asc.LocalTensor(asc.half, asc.TPosition.A1, 0, 32)
    asc.data_copy_pad(  # fault: bad-parameter
        u, x_gm, asc.DataCopyExtParams(1, 40, 0, 0, 0), asc.DataCopyPadExtParams(asc.half, True, 0, 12, 0.0)
    )
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm, u, 32)


x = np.arange(1, 32 + 1).astype(np.float16)
z = np.zeros(32, np.float16)
kernel[1](x, z)

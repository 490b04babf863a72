# A pool lies in UB or L1 (TBufPool构造函数.md; a static_assert in kernel_tbufpool_impl.h).
import asc
import numpy as np
from asc.runtime import config


@asc.jit(kernel_type=config.KernelType.AIC_ONLY)
def kernel(z: asc.GlobalAddress):
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    pool = asc.TBufPool(asc.TPosition.A2, 4)  # fault: bad-parameter
    pipe.init_buf_pool(pool, 1024)


z = np.zeros(8, np.int32)
kernel[1](z)

# A 64-bit type can be padded only with 0; the library pads by 32-bit halves (GMToUB非对齐数据搬运(DataCopyPad).md).
import asc
import numpy as np


@asc.jit
def kernel(x: asc.GlobalAddress, z: asc.GlobalAddress):
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z)
    u = asc.LocalTensor(asc.int64, asc.TPosition.VECIN, 0, 4)
    asc.data_copy_pad(  # fault: bad-parameter
        u, x_gm, asc.DataCopyExtParams(1, 16, 0, 0, 0), asc.DataCopyPadExtParams(asc.int64, True, 0, 2, 7)
    )
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm, u, 4)


x = np.arange(1, 4 + 1).astype(np.int64)
z = np.zeros(4, np.int64)
kernel[1](x, z)

# A pool's buffers outlive its reset, and need no second init_buffer (TBufPool/Reset-57.md).
import asc
import numpy as np


@asc.jit
def kernel(z: asc.GlobalAddress):
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    first = asc.TBufPool(asc.TPosition.VECCALC, 4)
    second = asc.TBufPool(asc.TPosition.VECCALC, 4)
    pipe.init_buf_pool(first, 1024)
    pipe.init_buf_pool(second, 1024, first)
    a = asc.TBuf(asc.TPosition.VECCALC)
    b = asc.TBuf(asc.TPosition.VECCALC)
    first.init_buffer(a, 256)
    asc.duplicate(a.get(asc.float32), 1.0, 64)
    first.reset()
    second.init_buffer(b, 256)
    asc.duplicate(b.get(asc.float32), 2.0, 64)
    second.reset()
    u = a.get(asc.float32)
    asc.duplicate(u, 3.0, 64)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm, u, 64)


z = np.zeros(64, np.float32)
kernel[1](z)
np.testing.assert_array_equal(z, 3)

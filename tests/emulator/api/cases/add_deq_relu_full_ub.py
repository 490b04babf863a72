# The call needs 8 KiB of UB that no buffer has (AddDeqRelu.md).
import asc
import numpy as np


@asc.jit
def kernel(z: asc.GlobalAddress):
    z_gm = asc.GlobalTensor()
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    buf = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(buf, 192 * 1024)
    x = buf.get_with_offset(4096, 0, asc.int32)
    y = buf.get_with_offset(4096, 16384, asc.half)
    asc.duplicate(x, 3, 4096)
    asc.set_deq_scale(0.5)
    asc.add_deq_relu(y, x, x, 4096)  # fault: capacity
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(z_gm, y, 4096)


z = np.zeros(4096, np.float16)
kernel[1](z)

"""Copy x to z, as many elements as x has.
Bug: x_gm was bound without a size, so get_size gives 0 and nothing is copied.
"""

import asc
import numpy as np
from asc.runtime import config

N = 64


@asc.jit
def copy_all(x: asc.GlobalAddress, z: asc.GlobalAddress):
    asc.init_soc_state()
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)  # fault: uninitialized|bad-parameter
    z_gm.set_global_buffer(z)
    buf = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, N)
    size = x_gm.get_size().cast(asc.int32)  # fault: uninitialized|bad-parameter
    for i in range(size // 32):
        asc.data_copy(buf[i * 32 :], x_gm[i * 32 :], 32)
        asc.set_flag(asc.HardEvent.MTE2_MTE3, 0)
        asc.wait_flag(asc.HardEvent.MTE2_MTE3, 0)
        asc.data_copy(z_gm[i * 32 :], buf[i * 32 :], 32)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(N, dtype=np.float32)
    z = np.zeros_like(x)
    copy_all[1](x, z)
    np.testing.assert_array_equal(z, x)

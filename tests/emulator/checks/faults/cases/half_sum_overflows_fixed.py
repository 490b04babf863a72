"""The mean of 128 float16 values near 1000."""

import asc
import numpy as np
from asc.runtime import config

N = 128


@asc.jit
def mean(x: asc.GlobalAddress, z: asc.GlobalAddress):
    asc.init_soc_state()
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    src = asc.LocalTensor(asc.float16, asc.TPosition.VECCALC, 0, N)
    total = asc.LocalTensor(asc.float16, asc.TPosition.VECCALC, N * 2, 16)
    asc.data_copy(src, x_gm, N)
    asc.set_flag(asc.HardEvent.MTE2_V, 0)
    asc.wait_flag(asc.HardEvent.MTE2_V, 0)
    asc.muls(src, src, 1.0 / N, N)
    asc.whole_reduce_sum(total, src, N, 1, 1, 1, 8)
    asc.set_flag(asc.HardEvent.V_MTE3, 0)
    asc.wait_flag(asc.HardEvent.V_MTE3, 0)
    asc.data_copy_pad(z_gm, total, asc.DataCopyExtParams(1, 2, 0, 0, 0))
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = (1000 + np.arange(N) % 8).astype(np.float16)
    z = np.zeros(1, np.float16)
    mean[1](x, z)
    np.testing.assert_allclose(z, x.astype(np.float32).mean(), rtol=2e-3)

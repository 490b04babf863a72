"""z = x - sum(x), built with the compiler's automatic synchronisation switched off."""

import asc
import numpy as np
from asc.runtime import config

N = 64


@asc.jit(auto_sync=False)
def minus_total(x: asc.GlobalAddress, z: asc.GlobalAddress):
    asc.init_soc_state()
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    src = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, N)
    dst = asc.LocalTensor(asc.float32, asc.TPosition.VECOUT, N * 4, N)
    acc = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, N * 8, 8)
    asc.data_copy(src, x_gm, N)
    asc.set_flag(asc.HardEvent.MTE2_V, 0)
    asc.wait_flag(asc.HardEvent.MTE2_V, 0)
    asc.whole_reduce_sum(acc, src, N, 1, 1, 1, 8)
    asc.set_flag(asc.HardEvent.V_S, 0)
    asc.wait_flag(asc.HardEvent.V_S, 0)
    total = acc.get_value(0)
    asc.set_flag(asc.HardEvent.S_V, 0)
    asc.wait_flag(asc.HardEvent.S_V, 0)
    asc.adds(dst, src, total * -1.0, N)
    asc.set_flag(asc.HardEvent.V_MTE3, 0)
    asc.wait_flag(asc.HardEvent.V_MTE3, 0)
    asc.data_copy(z_gm, dst, N)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(N, dtype=np.float32)
    z = np.zeros_like(x)
    minus_total[1](x, z)
    np.testing.assert_array_equal(z, x - x.sum())

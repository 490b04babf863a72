"""Scale each value by the reciprocal of its count, and give 0 where the count is 0."""

import asc
import numpy as np
from asc.runtime import config

N = 64


@asc.jit
def averages(sums: asc.GlobalAddress, counts: asc.GlobalAddress, z: asc.GlobalAddress):
    asc.init_soc_state()
    sums_gm, counts_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    sums_gm.set_global_buffer(sums)
    counts_gm.set_global_buffer(counts)
    z_gm.set_global_buffer(z)
    top = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, N)
    bottom = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, N * 4, N)
    asc.data_copy(top, sums_gm, N)
    asc.data_copy(bottom, counts_gm, N)
    asc.set_flag(asc.HardEvent.MTE2_V, 0)
    asc.wait_flag(asc.HardEvent.MTE2_V, 0)
    asc.maxs(bottom, bottom, 1.0, N)
    asc.div(top, top, bottom, N)
    asc.set_flag(asc.HardEvent.V_MTE3, 0)
    asc.wait_flag(asc.HardEvent.V_MTE3, 0)
    asc.data_copy(z_gm, top, N)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    counts = (np.arange(N) % 4).astype(np.float32)
    z = np.zeros(N, np.float32)
    averages[1](3 * counts, counts, z)
    np.testing.assert_allclose(z, np.where(counts > 0, 3, 0), rtol=1e-2)

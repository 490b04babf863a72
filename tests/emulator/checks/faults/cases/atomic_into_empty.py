"""Every core adds its row to one total.
Bug: the total comes from np.empty and nothing clears it. Memory that happens to hold zeros hides it.
"""

import asc
import numpy as np
from asc.runtime import config

N, CORES = 64, 4


@asc.jit
def add_rows(x: asc.GlobalAddress, z: asc.GlobalAddress):
    asc.init_soc_state()
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    row = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, N)
    asc.data_copy(row, x_gm[asc.get_block_idx() * N :], N)
    asc.set_flag(asc.HardEvent.MTE2_MTE3, 0)
    asc.wait_flag(asc.HardEvent.MTE2_MTE3, 0)
    asc.set_atomic_add(asc.float32)
    asc.data_copy(z_gm, row, N)  # fault: uninitialized
    asc.set_atomic_none()
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(CORES * N, dtype=np.float32)
    z = np.empty(N, dtype=np.float32)  # fault: uninitialized
    add_rows[CORES](x, z)
    np.testing.assert_array_equal(z, x.reshape(CORES, N).sum(0))

"""Every core writes a row, and after a barrier copies its neighbour's."""

import asc
import numpy as np
from asc.runtime import config

N, CORES = 16, 4


@asc.jit(kernel_type=config.KernelType.MIX_AIV_1_0)
def rotate(box: asc.GlobalAddress, z: asc.GlobalAddress):
    asc.init_soc_state()
    box_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    box_gm.set_global_buffer(box)
    z_gm.set_global_buffer(z)
    row = asc.LocalTensor(asc.int32, asc.TPosition.VECCALC, 0, N)
    me = asc.get_block_idx()
    asc.duplicate(row, me, N)
    asc.set_flag(asc.HardEvent.V_MTE3, 0)
    asc.wait_flag(asc.HardEvent.V_MTE3, 0)
    asc.data_copy(box_gm[me * N :], row, N)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.sync_all()
    asc.data_copy(row, box_gm[(me + 1) % CORES * N :], N)
    asc.set_flag(asc.HardEvent.MTE2_MTE3, 0)
    asc.wait_flag(asc.HardEvent.MTE2_MTE3, 0)
    asc.data_copy(z_gm[me * N :], row, N)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    box, z = np.zeros(CORES * N, np.int32), np.zeros(CORES * N, np.int32)
    rotate[CORES](box, z)
    np.testing.assert_array_equal(z, np.repeat([1, 2, 3, 0], N))

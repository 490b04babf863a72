"""Two cores swap rows under a flag of their own, with a barrier between its set and its wait.
Bug: flag 14 is one of the four that sync_all uses, so the two protocols count each other's signals.
"""

import asc
import numpy as np
from asc.runtime import config

N = 16
FLAG = 14


@asc.jit(kernel_type=config.KernelType.MIX_AIV_1_0)
def swap(box: asc.GlobalAddress, z: asc.GlobalAddress):
    asc.init_soc_state()
    box_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    box_gm.set_global_buffer(box)
    z_gm.set_global_buffer(z)
    mine = asc.LocalTensor(asc.int32, asc.TPosition.VECCALC, 0, N)
    theirs = asc.LocalTensor(asc.int32, asc.TPosition.VECCALC, N * 4, N)
    me = asc.get_block_idx()
    asc.duplicate(mine, me, N)
    asc.set_flag(asc.HardEvent.V_MTE3, 0)
    asc.wait_flag(asc.HardEvent.V_MTE3, 0)
    asc.data_copy(box_gm[me * N :], mine, N)
    asc.cross_core_set_flag(FLAG, 0, asc.PipeID.PIPE_MTE3)  # fault: bad-parameter|unmatched-flag
    asc.sync_all()  # fault: bad-parameter|unmatched-flag
    asc.cross_core_wait_flag(FLAG, 0, asc.PipeID.PIPE_S)  # fault: bad-parameter|unmatched-flag
    asc.data_copy(theirs, box_gm[(1 - me) * N :], N)
    asc.set_flag(asc.HardEvent.MTE2_MTE3, 0)
    asc.wait_flag(asc.HardEvent.MTE2_MTE3, 0)
    asc.data_copy(z_gm[me * N :], theirs, N)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    box, z = np.zeros(2 * N, np.int32), np.zeros(2 * N, np.int32)
    swap[2](box, z)
    np.testing.assert_array_equal(z, np.repeat([1, 0], N))

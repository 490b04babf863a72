"""Load a full row into the last bytes of UB and clear its padding.
Bug: a full row has no padding, yet one block is cleared at its end, which is past the top of UB.
"""

import asc
import numpy as np
from asc.runtime import config

N, TOP = 64, 192 * 1024


@asc.jit
def pad_row(x: asc.GlobalAddress, z: asc.GlobalAddress, valid: int):
    asc.init_soc_state()
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    row = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, TOP - N * 4, N)
    asc.data_copy(row, x_gm, valid)
    asc.set_flag(asc.HardEvent.MTE2_V, 0)
    asc.wait_flag(asc.HardEvent.MTE2_V, 0)
    asc.duplicate(row[valid:], 0.0, 8)  # fault: out-of-bounds
    asc.set_flag(asc.HardEvent.V_MTE3, 0)
    asc.wait_flag(asc.HardEvent.V_MTE3, 0)
    asc.data_copy(z_gm, row, N)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(N, dtype=np.float32)
    z = np.zeros_like(x)
    pad_row[1](x, z, N)
    np.testing.assert_array_equal(z, x)

"""Converts 512 halves to floats.
Bug: the floats are written over halves that later repeats have yet to read. A whole-array conversion hides it.
"""

import asc
import numpy as np
from asc.runtime import config

N = 512


@asc.jit
def widen(x: asc.GlobalAddress, z: asc.GlobalAddress):
    asc.init_soc_state()
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    narrow = asc.LocalTensor(asc.float16, asc.TPosition.VECCALC, 0, N)
    wide = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, N)
    asc.data_copy(narrow, x_gm, N)
    asc.set_flag(asc.HardEvent.MTE2_V, 0)
    asc.wait_flag(asc.HardEvent.MTE2_V, 0)
    asc.cast(wide, narrow, asc.RoundMode.CAST_NONE, N)  # fault: overlap
    asc.set_flag(asc.HardEvent.V_MTE3, 0)
    asc.wait_flag(asc.HardEvent.V_MTE3, 0)
    asc.data_copy(z_gm, wide, N)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(N).astype(np.float16)
    z = np.zeros(N, np.float32)
    widen[1](x, z)
    np.testing.assert_array_equal(z, x.astype(np.float32))

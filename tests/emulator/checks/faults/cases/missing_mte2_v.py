"""z = 2 * x in one tile, with hand-placed tensors and flags.
Bug: nothing makes the vector pipe wait for the load. Program order hides it.
"""

import asc
import numpy as np
from asc.runtime import config

N = 256


@asc.jit
def double(x: asc.GlobalAddress, z: asc.GlobalAddress):
    asc.init_soc_state()
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    src = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, N)
    dst = asc.LocalTensor(asc.float32, asc.TPosition.VECOUT, N * 4, N)
    asc.data_copy(src, x_gm, N)  # fault: race
    asc.muls(dst, src, 2.0, N)  # fault: race
    asc.set_flag(asc.HardEvent.V_MTE3, 0)
    asc.wait_flag(asc.HardEvent.V_MTE3, 0)
    asc.data_copy(z_gm, dst, N)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(1, N + 1, dtype=np.float32)
    z = np.zeros_like(x)
    double[1](x, z)
    np.testing.assert_array_equal(z, 2 * x)

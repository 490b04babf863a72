"""z = 2 * x, with the first 40 elements raised by one beforehand.
Bug: counter mode stays on, so the next call takes its mask of 64 as a total and skips three of its four repeats.
"""

import asc
import numpy as np
from asc.runtime import config

N, HEAD = 256, 40


@asc.jit
def bump_and_double(x: asc.GlobalAddress, z: asc.GlobalAddress):
    asc.init_soc_state()
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    buf = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, N)
    asc.data_copy(buf, x_gm, N)
    asc.set_flag(asc.HardEvent.MTE2_V, 0)
    asc.wait_flag(asc.HardEvent.MTE2_V, 0)
    asc.set_mask_count()  # fault: state-leak
    asc.set_vector_mask(HEAD, dtype=asc.float32, mode=asc.MaskMode.COUNTER)
    asc.adds(buf, buf, 1.0, 0, 1, asc.UnaryRepeatParams(), is_set_mask=False)
    asc.muls(buf, buf, 2.0, 64, N // 64, asc.UnaryRepeatParams())  # fault: state-leak|bad-parameter
    asc.set_flag(asc.HardEvent.V_MTE3, 0)
    asc.wait_flag(asc.HardEvent.V_MTE3, 0)
    asc.data_copy(z_gm, buf, N)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


if __name__ == "__main__":
    config.set_platform(config.Backend.Model)
    x = np.arange(N, dtype=np.float32)
    z = np.zeros_like(x)
    bump_and_double[1](x, z)
    np.testing.assert_array_equal(z, 2 * (x + (np.arange(N) < HEAD)))

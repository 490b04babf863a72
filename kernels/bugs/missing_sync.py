"""Bug: a missing sync. The numbers are right here, and wrong on some runs of a chip.

Look for:
- The `race` in Findings, with its two ends. Enter goes there.
- In the chart, Vector starts on a tile while MTE2 is still bringing it in.
- Hand-placed tensors have no queue to order them. Three of the four pairs of flags are there.
"""

import asc
import numpy as np
from asc.runtime import config

TILE = 2048
TOTAL = 8192


@asc.jit
def times_two(x: asc.GlobalAddress, z: asc.GlobalAddress):
    asc.init_soc_state()
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    x_local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, TILE)
    z_local = asc.LocalTensor(asc.float32, asc.TPosition.VECOUT, TILE * 4, TILE)

    for start in range(0, TOTAL, TILE):
        asc.data_copy(x_local, x_gm[start:], TILE)

        asc.muls(z_local, x_local, 2.0, TILE)
        asc.set_flag(asc.HardEvent.V_MTE2, 0)  # x_local may be filled again.
        asc.wait_flag(asc.HardEvent.V_MTE2, 0)
        asc.set_flag(asc.HardEvent.V_MTE3, 0)  # z_local may go out.
        asc.wait_flag(asc.HardEvent.V_MTE3, 0)

        asc.data_copy(z_gm[start:], z_local, TILE)
        asc.set_flag(asc.HardEvent.MTE3_V, 0)  # z_local may be written again.
        asc.wait_flag(asc.HardEvent.MTE3_V, 0)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def main():
    config.set_platform(config.Backend.Model)
    x = np.arange(1, TOTAL + 1, dtype=np.float32)
    z = np.zeros_like(x)
    times_two[1](x, z)
    np.testing.assert_array_equal(z, 2 * x)
    print("missing_sync: matches numpy")


if __name__ == "__main__":
    main()

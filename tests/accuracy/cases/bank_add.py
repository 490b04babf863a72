"""One float32 add of 64 repeats, issued 1000 times, with operands at chosen UB addresses (x is at 0).

Usage: bank_add.py Y_ADDR Z_ADDR X_BLOCK_STRIDE X_REPEAT_STRIDE
"""

import sys

import asc
import numpy as np
from asc.runtime import config

COUNT = 4096
ROUNDS = 1000


@asc.jit
def bank_add(
    x: asc.GlobalAddress,
    y: asc.GlobalAddress,
    z: asc.GlobalAddress,
    y_at: asc.ConstExpr[int],
    z_at: asc.ConstExpr[int],
    x_block: asc.ConstExpr[int],
    x_repeat: asc.ConstExpr[int],
):
    gx = asc.GlobalTensor()
    gy = asc.GlobalTensor()
    gz = asc.GlobalTensor()
    gx.set_global_buffer(x, COUNT)
    gy.set_global_buffer(y, COUNT)
    gz.set_global_buffer(z, COUNT)
    ux = asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, 0, COUNT)
    uy = asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, y_at, COUNT)
    uz = asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, z_at, COUNT)
    asc.data_copy(ux, gx, COUNT)
    asc.data_copy(uy, gy, COUNT)
    asc.set_flag(asc.HardEvent.MTE2_V, 0)
    asc.wait_flag(asc.HardEvent.MTE2_V, 0)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    strides = asc.BinaryRepeatParams(1, x_block, 1, 8, x_repeat, 8)
    for _ in range(ROUNDS):
        asc.add(uz, ux, uy, mask=64, repeat_times=COUNT // 64, repeat_params=strides)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.set_flag(asc.HardEvent.V_MTE3, 0)
    asc.wait_flag(asc.HardEvent.V_MTE3, 0)
    asc.data_copy(gz, uz, COUNT)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def main():
    y_at, z_at, x_block, x_repeat = (int(word, 0) for word in sys.argv[1:5])
    config.set_platform(config.Backend.Model, config.Platform.Ascend910B2)
    x = np.arange(COUNT, dtype=np.float32)
    y = x[::-1].copy()
    z = np.zeros_like(x)
    bank_add[1](x, y, z, y_at, z_at, x_block, x_repeat)
    blocks = np.arange(COUNT // 64)[:, None] * x_repeat + np.arange(8) * x_block
    seen = x.reshape(-1, 8)[blocks].ravel()
    assert np.array_equal(z, y + seen * (ROUNDS if y_at == z_at else 1))


if __name__ == "__main__":
    main()

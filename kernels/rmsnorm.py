"""RMSNorm, x / sqrt(mean(x^2) + eps) * gamma: float16 in GM, float32 for the arithmetic.

Look for:
- The casts at both ends. A sum of squares would soon overflow float16.
- gamma comes in once, and stays in UB as float32.
- Scalar waits for Vector in every row, at reduce_sum and get_value, and issues nothing
  meanwhile. So the next row's copy is issued first: see the loop in `rmsnorm`.
"""

import asc
import numpy as np
from asc.runtime import config

CORES = 8
ROWS = 64
HIDDEN = 2048  # Elements per row: a multiple of 16.
EPSILON = 1e-6


@asc.jit
def rmsnorm(x: asc.GlobalAddress, gamma: asc.GlobalAddress, z: asc.GlobalAddress, rows: int):
    offset = asc.get_block_idx() * rows * HIDDEN
    x_gm, gamma_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x + offset, rows * HIDDEN)
    gamma_gm.set_global_buffer(gamma, HIDDEN)
    z_gm.set_global_buffer(z + offset, rows * HIDDEN)

    pipe = asc.TPipe()
    in_queue_x = asc.TQue(asc.TPosition.VECIN, 2)
    out_queue_z = asc.TQue(asc.TPosition.VECOUT, 2)
    gamma_buf = asc.TBuf(asc.TPosition.VECCALC)
    tmp_buf = asc.TBuf(asc.TPosition.VECCALC)
    sum_buf = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(in_queue_x, 2, HIDDEN * x.dtype.sizeof())
    pipe.init_buffer(out_queue_z, 2, HIDDEN * z.dtype.sizeof())
    pipe.init_buffer(gamma_buf, HIDDEN * asc.float32.sizeof())
    pipe.init_buffer(tmp_buf, 3 * HIDDEN * asc.float32.sizeof())
    pipe.init_buffer(sum_buf, 32)

    copy_in(0, gamma_gm, in_queue_x)
    copy_in(0, x_gm, in_queue_x)
    gamma_local = gamma_buf.get(asc.float32)
    loaded = in_queue_x.deque(asc.half)
    asc.cast(gamma_local, loaded, asc.RoundMode.CAST_NONE, HIDDEN)
    in_queue_x.free_tensor(loaded)

    for i in range(rows):
        if i + 1 < rows:
            copy_in(i + 1, x_gm, in_queue_x)
        compute(in_queue_x, out_queue_z, gamma_local, tmp_buf, sum_buf)
        copy_out(i, z_gm, out_queue_z)


@asc.jit
def copy_in(i, x_gm, in_queue_x):
    x_local = in_queue_x.alloc_tensor(asc.half)
    asc.data_copy(x_local, x_gm[i * HIDDEN :], HIDDEN)
    in_queue_x.enque(x_local)


@asc.jit
def compute(in_queue_x, out_queue_z, gamma_local, tmp_buf, sum_buf):
    wide_local = tmp_buf.get(asc.float32)
    square_local, work_local = wide_local[HIDDEN:], wide_local[2 * HIDDEN :]
    sum_local = sum_buf.get(asc.float32)

    x_local = in_queue_x.deque(asc.half)
    asc.cast(wide_local, x_local, asc.RoundMode.CAST_NONE, HIDDEN)
    in_queue_x.free_tensor(x_local)

    asc.mul(square_local, wide_local, wide_local, HIDDEN)
    asc.reduce_sum(sum_local, square_local, work_local, HIDDEN)
    asc.muls(sum_local, sum_local, 1 / HIDDEN, 1)
    asc.adds(sum_local, sum_local, EPSILON, 1)
    asc.sqrt(sum_local, sum_local, 1)
    asc.muls(wide_local, wide_local, 1.0 / sum_local.get_value(0), HIDDEN)
    asc.mul(wide_local, wide_local, gamma_local, HIDDEN)

    z_local = out_queue_z.alloc_tensor(asc.half)
    asc.cast(z_local, wide_local, asc.RoundMode.CAST_RINT, HIDDEN)
    out_queue_z.enque(z_local)


@asc.jit
def copy_out(i, z_gm, out_queue_z):
    z_local = out_queue_z.deque(asc.half)
    asc.data_copy(z_gm[i * HIDDEN :], z_local, HIDDEN)
    out_queue_z.free_tensor(z_local)


def main():
    assert ROWS % CORES == 0, "ROWS must be a multiple of CORES"
    config.set_platform(config.Backend.Model)
    rng = np.random.default_rng(0)
    x = rng.normal(0, 8, (ROWS, HIDDEN)).astype(np.float16)
    gamma = rng.uniform(0.5, 1.5, HIDDEN).astype(np.float16)
    z = np.zeros_like(x)
    rmsnorm[CORES](x, gamma, z, ROWS // CORES)
    wide = x.astype(np.float64)
    expected = wide / np.sqrt(np.mean(wide**2, axis=1, keepdims=True) + EPSILON) * gamma
    np.testing.assert_allclose(z, expected, rtol=1e-3, atol=1e-6)
    print("rmsnorm: matches numpy")


if __name__ == "__main__":
    main()

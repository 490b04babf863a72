"""C = A @ B.T on 24 cube cores with load_data, mmad and fixpipe; float16, K = 8192, L1 and L0 double buffered.

Usage: mmad_matmul.py M N CORE_M CORE_N
"""

import sys

import asc
import numpy as np
from asc.runtime import config

K = 8192
BM = 128
BN = 256
BK = 64
STEPS = K // BK
A_STEPS = 8  # K steps held by one 128 KiB L1 slot of A (slots and events 0, 1)
B_STEPS = 4  # the same for B (slots and events 2, 3)
SLOT = 0x20000


@asc.jit
def fetch_a(rows: asc.GlobalTensor, chunk):
    slot = chunk % 2
    dst = asc.LocalTensor(asc.float16, asc.TPosition.A1, slot * SLOT, SLOT // 2)
    asc.wait_flag(asc.HardEvent.MTE1_MTE2, slot)
    asc.data_copy(dst, rows[chunk * A_STEPS * BK :], asc.Nd2NzParams(1, BM, A_STEPS * BK, 0, K, BM, 1, 0))
    asc.set_flag(asc.HardEvent.MTE2_MTE1, slot)


@asc.jit
def fetch_b(rows: asc.GlobalTensor, chunk):
    slot = chunk % 2 + 2
    dst = asc.LocalTensor(asc.float16, asc.TPosition.B1, slot * SLOT, SLOT // 2)
    asc.wait_flag(asc.HardEvent.MTE1_MTE2, slot)
    asc.data_copy(dst, rows[chunk * B_STEPS * BK :], asc.Nd2NzParams(1, BN, B_STEPS * BK, 0, K, BN, 1, 0))
    asc.set_flag(asc.HardEvent.MTE2_MTE1, slot)


@asc.jit
def multiply_step(acc: asc.LocalTensor, step):
    side = step % 2
    a_slot = step // A_STEPS % 2
    b_slot = step // B_STEPS % 2 + 2
    a1 = asc.LocalTensor(asc.float16, asc.TPosition.A1, a_slot * SLOT + step % A_STEPS * BM * BK * 2, BM * BK)
    b1 = asc.LocalTensor(asc.float16, asc.TPosition.B1, b_slot * SLOT + step % B_STEPS * BN * BK * 2, BN * BK)
    a0 = asc.LocalTensor(asc.float16, asc.TPosition.A2, side * 0x8000, BM * BK)
    b0 = asc.LocalTensor(asc.float16, asc.TPosition.B2, side * 0x8000, BN * BK)
    asc.wait_flag(asc.HardEvent.M_MTE1, side)
    if step % A_STEPS == 0:
        asc.wait_flag(asc.HardEvent.MTE2_MTE1, a_slot)
    if step % B_STEPS == 0:
        asc.wait_flag(asc.HardEvent.MTE2_MTE1, b_slot)
    for j in range(BK // 16):
        asc.load_data(
            a0[j * 256 :],
            a1[j * BM * 16 :],
            asc.LoadData2DParams(repeat_times=BM // 16, src_stride=1, dst_gap=BK // 16 - 1),
        )
    for j in range(BK // 16):
        asc.load_data(b0[j * BN * 16 :], b1[j * BN * 16 :], asc.LoadData2DParams(repeat_times=BN // 16, src_stride=1))
    if step % A_STEPS == A_STEPS - 1:
        asc.set_flag(asc.HardEvent.MTE1_MTE2, a_slot)
    if step % B_STEPS == B_STEPS - 1:
        asc.set_flag(asc.HardEvent.MTE1_MTE2, b_slot)
    asc.set_flag(asc.HardEvent.MTE1_M, side)
    asc.wait_flag(asc.HardEvent.MTE1_M, side)
    asc.mmad(
        acc, a0, b0, asc.MmadParams(m=BM, n=BN, k=BK, unit_flag=0, cmatrix_source=False, cmatrix_init_val=step == 0)
    )
    asc.set_flag(asc.HardEvent.M_MTE1, side)


@asc.jit(kernel_type=config.KernelType.AIC_ONLY)
def mmad_matmul(
    a: asc.GlobalAddress, b: asc.GlobalAddress, c: asc.GlobalAddress, m: int, n: int, core_m: int, core_n: int
):
    ga = asc.GlobalTensor()
    gb = asc.GlobalTensor()
    gc = asc.GlobalTensor()
    ga.set_global_buffer(a, m * K)
    gb.set_global_buffer(b, n * K)
    gc.set_global_buffer(c, m * n)
    top = asc.get_block_idx() % (m // core_m) * core_m
    left = asc.get_block_idx() // (m // core_m) * core_n
    right = left + core_n
    if right > n:
        right = n
    acc = asc.LocalTensor(asc.float32, asc.TPosition.CO1, 0, BM * BN)
    for e in range(4):
        asc.set_flag(asc.HardEvent.MTE1_MTE2, e)
    for e in range(2):
        asc.set_flag(asc.HardEvent.M_MTE1, e)
    asc.set_flag(asc.HardEvent.FIX_M, 0)
    for col in range(left, right, BN):
        for row in range(top, top + core_m, BM):
            fetch_a(ga[row * K :], 0)
            fetch_b(gb[col * K :], 0)
            asc.wait_flag(asc.HardEvent.FIX_M, 0)
            for step in range(STEPS):
                multiply_step(acc, step)
                # Chunk 1 is requested after the first step, later chunks as soon as their slot is drained.
                b_next = (step + 1) // B_STEPS + 1
                if (step == 0 or (step + 1) % B_STEPS == 0) and b_next * B_STEPS < STEPS:
                    fetch_b(gb[col * K :], b_next)
                a_next = (step + 1) // A_STEPS + 1
                if (step == 0 or (step + 1) % A_STEPS == 0) and a_next * A_STEPS < STEPS:
                    fetch_a(ga[row * K :], a_next)
            asc.set_flag(asc.HardEvent.M_FIX, 0)
            asc.wait_flag(asc.HardEvent.M_FIX, 0)
            asc.fixpipe(gc[row * n + col :], acc, asc.FixpipeParamsV220(BN, BM, BM, n, asc.QuantModes.F322F16))
            asc.set_flag(asc.HardEvent.FIX_M, 0)
    for e in range(4):
        asc.wait_flag(asc.HardEvent.MTE1_MTE2, e)
    for e in range(2):
        asc.wait_flag(asc.HardEvent.M_MTE1, e)
    asc.wait_flag(asc.HardEvent.FIX_M, 0)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def main():
    m, n, core_m, core_n = map(int, sys.argv[1:5])
    config.set_platform(config.Backend.Model, config.Platform.Ascend910B1)
    rng = np.random.default_rng(0)
    a = rng.integers(-1, 2, (m, K), dtype=np.int8).astype(np.float16)
    b = rng.integers(-1, 2, (n, K), dtype=np.int8).astype(np.float16)
    c = np.zeros((m, n), dtype=np.float16)
    mmad_matmul[m // core_m * -(-n // core_n)](a, b, c, m, n, core_m, core_n)
    assert np.array_equal(c[::61], a[::61].astype(np.float32) @ b.T.astype(np.float32))


if __name__ == "__main__":
    main()

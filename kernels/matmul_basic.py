"""c = a @ b on the cube core, by hand: CopyIn, Split, Compute, Aggregate, tile by tile.

Look for:
- Four lanes at work: MTE2 fills L1, MTE1 moves fractals to L0, Cube multiplies, and FIX writes to GM.
- Set BUFFER_NUM to 1: the lanes take turns instead of overlapping.
- Set BASE_N to 256: a larger tile loads less for each product. Then try 32 for all three.
"""

import asc
import numpy as np
from asc.runtime import config

BUFFER_NUM = 2  # Buffers per queue, in L1, L0A and L0B.
BASE_M = 128  # One mmad multiplies BASE_M x BASE_K by BASE_K x BASE_N. Each is a multiple of 16.
BASE_N = 128
BASE_K = 64
CORES = 4
M, N, K = 256, 512, 512

FRACTAL = 16 * 16  # Elements.
K_FRACTALS = BASE_K // 16


@asc.jit(kernel_type=config.KernelType.AIC_ONLY)
def matmul_basic(a: asc.GlobalAddress, b: asc.GlobalAddress, c: asc.GlobalAddress):
    a_gm, b_gm, c_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    a_gm.set_global_buffer(a, M * K)
    b_gm.set_global_buffer(b, K * N)
    c_gm.set_global_buffer(c, M * N)

    pipe = asc.TPipe()
    queue_a1 = asc.TQue(asc.TPosition.A1, BUFFER_NUM)
    queue_b1 = asc.TQue(asc.TPosition.B1, BUFFER_NUM)
    queue_a2 = asc.TQue(asc.TPosition.A2, BUFFER_NUM)
    queue_b2 = asc.TQue(asc.TPosition.B2, BUFFER_NUM)
    queue_co1 = asc.TQue(asc.TPosition.CO1, 1)
    pipe.init_buffer(queue_a1, BUFFER_NUM, BASE_M * BASE_K * a.dtype.sizeof())
    pipe.init_buffer(queue_b1, BUFFER_NUM, BASE_K * BASE_N * b.dtype.sizeof())
    pipe.init_buffer(queue_a2, BUFFER_NUM, BASE_M * BASE_K * a.dtype.sizeof())
    pipe.init_buffer(queue_b2, BUFFER_NUM, BASE_K * BASE_N * b.dtype.sizeof())
    pipe.init_buffer(queue_co1, 1, BASE_M * BASE_N * c.dtype.sizeof())

    for tile in range(asc.get_block_idx(), (M // BASE_M) * (N // BASE_N), CORES):
        row = tile // (N // BASE_N) * BASE_M
        column = tile % (N // BASE_N) * BASE_N
        c_l0 = queue_co1.alloc_tensor(asc.float32)
        for k in range(0, K, BASE_K):
            copy_in(a_gm[row * K + k :], b_gm[k * N + column :], queue_a1, queue_b1)
            split(queue_a1, queue_b1, queue_a2, queue_b2)
            compute(k, c_l0, queue_a2, queue_b2)
        queue_co1.enque(c_l0)
        aggregate(c_gm[row * N + column :], queue_co1)


@asc.jit
def copy_in(a_gm, b_gm, queue_a1, queue_b1):
    a_l1 = queue_a1.alloc_tensor(asc.half)
    b_l1 = queue_b1.alloc_tensor(asc.half)
    # Rows (ND) become columns of fractals (NZ): one matrix, its size, its row length in GM, its height in L1.
    asc.data_copy(a_l1, a_gm, asc.Nd2NzParams(1, BASE_M, BASE_K, 0, K, BASE_M, 1, 0))
    asc.data_copy(b_l1, b_gm, asc.Nd2NzParams(1, BASE_K, BASE_N, 0, N, BASE_K, 1, 0))
    queue_a1.enque(a_l1)
    queue_b1.enque(b_l1)


@asc.jit
def split(queue_a1, queue_b1, queue_a2, queue_b2):
    a_l1 = queue_a1.deque(asc.half)
    b_l1 = queue_b1.deque(asc.half)
    a_l0 = queue_a2.alloc_tensor(asc.half)
    b_l0 = queue_b2.alloc_tensor(asc.half)
    # L0A and L0B want rows of fractals: A's columns are spread out, and B's rows are gathered and transposed.
    spread = asc.LoadData2DParams(repeat_times=BASE_M // 16, src_stride=1, dst_gap=K_FRACTALS - 1)
    gather = asc.LoadData2DParams(repeat_times=BASE_N // 16, src_stride=K_FRACTALS, if_transpose=True)
    for i in range(K_FRACTALS):
        asc.load_data(a_l0[i * FRACTAL :], a_l1[i * 16 * BASE_M :], spread)
        asc.load_data(b_l0[i * 16 * BASE_N :], b_l1[i * FRACTAL :], gather)
    queue_a2.enque(a_l0)
    queue_b2.enque(b_l0)
    queue_a1.free_tensor(a_l1)
    queue_b1.free_tensor(b_l1)


@asc.jit
def compute(k, c_l0, queue_a2, queue_b2):
    a_l0 = queue_a2.deque(asc.half)
    b_l0 = queue_b2.deque(asc.half)
    params = asc.MmadParams(BASE_M, BASE_N, BASE_K, unit_flag=0, cmatrix_source=False, cmatrix_init_val=k == 0)
    asc.mmad(c_l0, a_l0, b_l0, params)
    if BASE_M * BASE_N < 10 * FRACTAL:  # The hardware orders only larger sums by itself.
        asc.pipe_barrier(asc.PipeID.PIPE_M)
    queue_a2.free_tensor(a_l0)
    queue_b2.free_tensor(b_l0)


@asc.jit
def aggregate(c_gm, queue_co1):
    # fixpipe turns fractals back into rows, and is the cube's CopyOut as well.
    c_l0 = queue_co1.deque(asc.float32)
    asc.fixpipe(c_gm, c_l0, asc.FixpipeParamsV220(n_size=BASE_N, m_size=BASE_M, src_stride=BASE_M, dst_stride=N))
    queue_co1.free_tensor(c_l0)


def main():
    for name, base, size in (("M", BASE_M, M), ("N", BASE_N, N), ("K", BASE_K, K)):
        assert base % 16 == 0, f"BASE_{name} must be a multiple of 16"
        assert size % base == 0, f"{name} must be a multiple of BASE_{name}"
    config.set_platform(config.Backend.Model)
    rng = np.random.default_rng(0)
    a = rng.uniform(-1, 1, (M, K)).astype(np.float16)
    b = rng.uniform(-1, 1, (K, N)).astype(np.float16)
    c = np.zeros((M, N), np.float32)
    matmul_basic[CORES](a, b, c)
    np.testing.assert_allclose(c, a.astype(np.float32) @ b.astype(np.float32), atol=1e-3)
    print("matmul_basic: matches numpy")


if __name__ == "__main__":
    main()

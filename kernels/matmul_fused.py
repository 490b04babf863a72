"""c = silu(a @ b + bias): asc.adv.Matmul on each cube core, and the activation on its two vector cores.

Look for:
- The code after register_matmul runs on the vector cores. Their cube core does what they ask: its loads, mmads
  and fixpipes are in the chart, and [ or ] takes you there to step through them.
- Set SYNC to True: the cube now waits for each tile to be fetched, and serves one vector core at a time.
- Change BASE_M and BASE_N, and the tiler works out the rest.
"""

import asc
import numpy as np
from asc.lib import host
from asc.runtime import config

SYNC = False  # False lets the cube run ahead, leaving its tiles in GM.
BUFFER_NUM = 2  # Buffers per queue.
BASE_M = 64  # A tile of c. Each is a multiple of 16.
BASE_N = 128
CORES = 8  # Vector cores, two to each cube core.
M, N, K = 512, 512, 256

TILE = BASE_M * BASE_N


@asc.jit
def matmul_fused(
    a: asc.GlobalAddress,
    b: asc.GlobalAddress,
    bias: asc.GlobalAddress,
    c: asc.GlobalAddress,
    tiles: asc.GlobalAddress,
    workspace: asc.GlobalAddress,
    tiling: asc.adv.TCubeTiling,
):
    pipe = asc.TPipe()
    matmul = asc.adv.Matmul(
        a=asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, a.dtype),
        b=asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, b.dtype),
        c=asc.adv.MatmulType(asc.TPosition.VECIN, asc.CubeFormat.ND, asc.float32),
        bias=asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, bias.dtype),
    )
    asc.adv.register_matmul(pipe, workspace, matmul, tiling)

    in_queue = asc.TQue(asc.TPosition.VECIN, BUFFER_NUM)
    out_queue = asc.TQue(asc.TPosition.VECOUT, BUFFER_NUM)
    gate_buf = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(in_queue, BUFFER_NUM, TILE * asc.float32.sizeof())
    pipe.init_buffer(out_queue, BUFFER_NUM, TILE * c.dtype.sizeof())
    pipe.init_buffer(gate_buf, TILE * asc.float32.sizeof())

    core = asc.get_block_idx()
    if core < tiling.used_core_num:
        row = core % (M // tiling.single_core_m) * tiling.single_core_m
        column = core // (M // tiling.single_core_m) * tiling.single_core_n
        a_gm, b_gm, bias_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
        c_gm, tiles_gm = asc.GlobalTensor(), asc.GlobalTensor()
        a_gm.set_global_buffer(a + row * K)
        b_gm.set_global_buffer(b + column)
        bias_gm.set_global_buffer(bias + column)
        c_gm.set_global_buffer(c + row * N + column)
        tiles_gm.set_global_buffer(tiles + core * tiling.single_core_m * tiling.single_core_n)

        matmul.set_tensor_a(a_gm)
        matmul.set_tensor_b(b_gm)
        matmul.set_bias(bias_gm)
        matmul.set_workspace(tiles_gm)
        tiles_down = tiling.single_core_m // BASE_M
        with matmul.iterate(sync=SYNC) as i:  # A loop: one pass for each tile, down the columns.
            product = in_queue.alloc_tensor(asc.float32)
            matmul.get_tensor_c(product, en_sequential_write=True, sync=SYNC)
            in_queue.enque(product)
            silu(in_queue, out_queue, gate_buf)
            copy_out(c_gm[i % tiles_down * BASE_M * N + i // tiles_down * BASE_N :], out_queue)
        matmul.end()


@asc.jit
def silu(in_queue, out_queue, gate_buf):
    x_local = in_queue.deque(asc.float32)
    c_local = out_queue.alloc_tensor(asc.half)
    gate = gate_buf.get(asc.float32)
    asc.muls(gate, x_local, -1.0, TILE)
    asc.exp(gate, gate, TILE)
    asc.adds(gate, gate, 1.0, TILE)
    asc.div(gate, x_local, gate, TILE)
    in_queue.free_tensor(x_local)
    asc.cast(c_local, gate, asc.RoundMode.CAST_RINT, TILE)
    out_queue.enque(c_local)


@asc.jit
def copy_out(c_gm, out_queue):
    c_local = out_queue.deque(asc.half)
    asc.data_copy(c_gm, c_local, asc.DataCopyParams(BASE_M, BASE_N // 16, 0, (N - BASE_N) // 16))
    out_queue.free_tensor(c_local)


def make_tiling():
    tiler = host.MultiCoreMatmulTiling(host.get_ascendc_platform())
    tiler.set_a_type(host.TPosition.GM, host.CubeFormat.ND, host.DataType.DT_FLOAT16, False)
    tiler.set_b_type(host.TPosition.GM, host.CubeFormat.ND, host.DataType.DT_FLOAT16, False)
    tiler.set_c_type(host.TPosition.VECIN, host.CubeFormat.ND, host.DataType.DT_FLOAT)
    tiler.set_bias_type(host.TPosition.GM, host.CubeFormat.ND, host.DataType.DT_FLOAT)
    tiler.enable_bias(True)
    tiler.set_dim(CORES)
    tiler.set_org_shape(M, N, K)
    tiler.set_shape(M, N, K)
    tiler.set_fix_split(BASE_M, BASE_N, -1)
    tiler.set_traverse(host.MatrixTraverse.FIRSTM)
    tiling = asc.adv.TCubeTiling()
    assert tiler.get_tiling(tiling) == 0, "the tiler refused these sizes"
    for size, single, base in ((M, tiling.single_core_m, BASE_M), (N, tiling.single_core_n, BASE_N)):
        assert size % single == single % base == 0, "this kernel has no tails: M and N must split into whole tiles"
    return tiling


def main():
    config.set_platform(config.Backend.Model)
    rng = np.random.default_rng(0)
    a = rng.uniform(-1, 1, (M, K)).astype(np.float16)
    b = rng.uniform(-1, 1, (K, N)).astype(np.float16)
    bias = rng.uniform(-1, 1, N).astype(np.float32)
    c = np.zeros((M, N), np.float16)
    tiles = np.zeros(M * N, np.float32)
    workspace = np.zeros(16 * 1024 * 1024, np.uint8)  # The library's own.
    tiling = make_tiling()
    matmul_fused[(tiling.used_core_num + 1) // 2](a, b, bias, c, tiles, workspace, tiling)
    x = a.astype(np.float32) @ b.astype(np.float32) + bias
    np.testing.assert_allclose(c, x / (1 + np.exp(-x)), rtol=2e-3, atol=1e-3)
    print("matmul_fused: matches numpy")


if __name__ == "__main__":
    main()

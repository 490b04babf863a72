"""A Matmul on all cores. Prints the seconds of its launch, and of numpy's product."""

import time

import asc
import numpy as np
from asc.lib import host

M, N, K = 1024, 1024, 1024
INT8 = False  # Otherwise float16.


@asc.jit
def matmul(a, b, c, workspace, tiling):
    pipe = asc.TPipe()
    product = asc.adv.Matmul(
        a=asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, a.dtype),
        b=asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, b.dtype),
        c=asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, c.dtype),
    )
    asc.adv.register_matmul(pipe, workspace, product, tiling)
    core = asc.get_block_idx()
    if core < tiling.used_core_num:
        down = asc.ceildiv(M, tiling.single_core_m)
        row, column = core % down * tiling.single_core_m, core // down * tiling.single_core_n
        a_gm, b_gm, c_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
        a_gm.set_global_buffer(a + row * K)
        b_gm.set_global_buffer(b + column)
        c_gm.set_global_buffer(c + row * N + column)
        product.set_tensor_a(a_gm)
        product.set_tensor_b(b_gm)
        product.set_tail(min(tiling.single_core_m, M - row), min(tiling.single_core_n, N - column), K)
        product.iterate_all(c_gm)
        product.end()


factors, sums = (host.DataType[name] for name in (("DT_INT8", "DT_INT32") if INT8 else ("DT_FLOAT16", "DT_FLOAT")))
tiler = host.MultiCoreMatmulTiling(host.get_ascendc_platform())
tiler.set_a_type(host.TPosition.GM, host.CubeFormat.ND, factors, False)
tiler.set_b_type(host.TPosition.GM, host.CubeFormat.ND, factors, False)
tiler.set_c_type(host.TPosition.GM, host.CubeFormat.ND, sums)
tiler.set_dim(48)
tiler.set_org_shape(M, N, K)
tiler.set_shape(M, N, K)
tiling = asc.adv.TCubeTiling()
assert tiler.get_tiling(tiling) == 0

rng, shapes = np.random.default_rng(0), ((M, K), (K, N))
a, b = (rng.integers(-40, 40, it, np.int8) if INT8 else rng.uniform(-1, 1, it).astype(np.float16) for it in shapes)
c, workspace = np.zeros((M, N), np.int32 if INT8 else np.float32), np.zeros(16 << 20, np.uint8)
start = time.perf_counter()
matmul[(tiling.used_core_num + 1) // 2](a, b, c, workspace, tiling)
ours = time.perf_counter() - start

a, b, theirs = a.astype(np.float32), b.astype(np.float32), []
for _ in range(3):
    start = time.perf_counter()
    expected = a @ b
    theirs.append(time.perf_counter() - start)
print(ours, min(theirs))
np.testing.assert_allclose(c, expected, atol=1e-3)

"""A 1024 x 1024 x 1024 float16 Matmul on all cores. Prints the seconds of its launch, and of numpy's product."""

import time

import asc
import numpy as np
from asc.lib import host

SIZE = 1024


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
        down = asc.ceildiv(SIZE, tiling.single_core_m)
        row, column = core % down * tiling.single_core_m, core // down * tiling.single_core_n
        a_gm, b_gm, c_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
        a_gm.set_global_buffer(a + row * SIZE)
        b_gm.set_global_buffer(b + column)
        c_gm.set_global_buffer(c + row * SIZE + column)
        product.set_tensor_a(a_gm)
        product.set_tensor_b(b_gm)
        product.set_tail(min(tiling.single_core_m, SIZE - row), min(tiling.single_core_n, SIZE - column), SIZE)
        product.iterate_all(c_gm)
        product.end()


tiler = host.MultiCoreMatmulTiling(host.get_ascendc_platform())
tiler.set_a_type(host.TPosition.GM, host.CubeFormat.ND, host.DataType.DT_FLOAT16, False)
tiler.set_b_type(host.TPosition.GM, host.CubeFormat.ND, host.DataType.DT_FLOAT16, False)
tiler.set_c_type(host.TPosition.GM, host.CubeFormat.ND, host.DataType.DT_FLOAT)
tiler.set_dim(48)
tiler.set_org_shape(SIZE, SIZE, SIZE)
tiler.set_shape(SIZE, SIZE, SIZE)
tiling = asc.adv.TCubeTiling()
assert tiler.get_tiling(tiling) == 0

a, b = np.random.default_rng(0).uniform(-1, 1, (2, SIZE, SIZE)).astype(np.float16)
c, workspace = np.zeros((SIZE, SIZE), np.float32), np.zeros(16 << 20, np.uint8)
start = time.perf_counter()
matmul[(tiling.used_core_num + 1) // 2](a, b, c, workspace, tiling)
ours = time.perf_counter() - start

a, b, theirs = a.astype(np.float32), b.astype(np.float32), []
for _ in range(3):
    start = time.perf_counter()
    expected = a @ b
    theirs.append(time.perf_counter() - start)
np.testing.assert_allclose(c, expected, atol=1e-3)
print(ours, min(theirs))

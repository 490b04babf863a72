"""C = A @ B through asc.adv.Matmul on cube cores only; A and B are float16.

Every size is a comma-separated list. B_LAYOUT nk stores B transposed.
Usage: api_matmul.py M,N,K CORE_M,CORE_N BASE_M,BASE_N,BASE_K DEPTH_A,DEPTH_B,STEP_KA,STEP_KB
                     {norm|mdl} B_LAYOUT={kn|nk} C_TYPE={float16|float32}
"""

import sys

import asc
import numpy as np
from asc.runtime import config

UNIT_FLAG = False  # With MDL; Norm has it on.
STAGGER = False


@asc.jit(matmul_cube_only=True)
def api_matmul(
    a: asc.GlobalAddress,
    b: asc.GlobalAddress,
    c: asc.GlobalAddress,
    workspace: asc.GlobalAddress,
    t: asc.adv.TCubeTiling,
    norm: asc.ConstExpr[bool],
    mdl: asc.ConstExpr[bool],
    b_nk: asc.ConstExpr[bool],
):
    down = t.m // t.single_core_m
    top = asc.get_block_idx() % down * t.single_core_m
    left = asc.get_block_idx() // down * t.single_core_n
    width = t.n - left
    if width > t.single_core_n:
        width = t.single_core_n
    ga = asc.GlobalTensor()
    gb = asc.GlobalTensor()
    gc = asc.GlobalTensor()
    ga.set_global_buffer(a + top * t.k_a)
    if b_nk:
        gb.set_global_buffer(b + left * t.k_b)
    else:
        gb.set_global_buffer(b + left)
    gc.set_global_buffer(c + top * t.n + left)
    pipe = asc.TPipe()
    mm = asc.adv.Matmul(
        a=asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, a.dtype),
        b=asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, b.dtype, b_nk),
        c=asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, c.dtype),
        bias=asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, c.dtype),
        matmul_config=asc.adv.MatmulConfig(
            do_norm=norm, do_multi_data_load=mdl, en_unit_flag=norm or UNIT_FLAG, enable_kdim_reorder_load=STAGGER
        ),
    )
    asc.adv.register_matmul(pipe, workspace, mm, t)
    mm.set_tensor_a(ga, False)
    mm.set_tensor_b(gb, b_nk)
    mm.set_tail(t.single_core_m, width, t.k_a)
    mm.iterate_all(gc)
    mm.end()
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def main():
    (m, n, k), (core_m, core_n), base, l1 = ([int(v) for v in word.split(",")] for word in sys.argv[1:5])
    mdl, b_nk = sys.argv[5] == "mdl", sys.argv[6] == "nk"
    config.set_platform(config.Backend.Model, config.Platform.Ascend910B1)
    cores = m // core_m * -(-n // core_n)
    tiling = asc.adv.TCubeTiling(
        used_core_num=cores,
        m=m,
        n=n,
        k_a=k,
        k_b=k,
        single_core_m=core_m,
        single_core_n=core_n,
        single_core_k=k,
        base_m=base[0],
        base_n=base[1],
        base_k=base[2],
        depth_a1=l1[0],
        depth_b1=l1[1],
        step_k_a=l1[2],
        step_k_b=l1[3],
        step_m=1,
        step_n=1,
        db_l0a=2,
        db_l0b=2,
        db_l0c=1,
    )
    rng = np.random.default_rng(0)
    a = rng.integers(-1, 2, (m, k), dtype=np.int8).astype(np.float16)
    b = rng.integers(-1, 2, (n, k) if b_nk else (k, n), dtype=np.int8).astype(np.float16)
    c = np.zeros((m, n), dtype=sys.argv[7])
    api_matmul[cores](a, b, c, np.zeros(16 << 20, dtype=np.uint8), tiling, not mdl, mdl, b_nk)
    assert np.array_equal(c[::61], a[::61].astype(np.float32) @ (b.T if b_nk else b).astype(np.float32))


if __name__ == "__main__":
    main()

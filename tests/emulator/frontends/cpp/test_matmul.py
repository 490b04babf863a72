from pathlib import Path

import numpy as np
import pytest

from ascend_tui import ascendc
from emulator.api import host
from emulator.api.matmul import TCubeTiling
from tests.support import emulated, run_file, serious

pytest.importorskip("ziglang")
M, N, K = 64, 32, 96
A, B = (np.random.default_rng(0).integers(-4, 5, shape).astype(np.float16) for shape in ((M, K), (K, N)))
PRODUCT = A.astype(np.float32) @ B.astype(np.float32)


@pytest.fixture(scope="module")
def kernels():
    return ascendc.load(Path(__file__).with_name("programs") / "matmuls.cpp")


def tiling(base_m, base_n, base_k, m=M, n=N, k=K, rows=M):
    sizes = {"m": m, "n": n, "k_a": k, "k_b": k, "single_core_m": rows, "single_core_n": n, "single_core_k": k}
    return TCubeTiling(base_m=base_m, base_n=base_n, base_k=base_k, **sizes)


@pytest.mark.parametrize(
    ("name", "given", "expected", "cores"),
    [
        ("fused", tiling(16, 32, 32, rows=32), np.maximum(PRODUCT, 0), 3),
        ("constant", TCubeTiling(), PRODUCT, 1),
        ("dual_master", tiling(32, 16, 48), PRODUCT, 3),
        ("shared", tiling(32, 16, 48), PRODUCT, 3),
        ("upper", tiling(32, 16, 48), PRODUCT * np.kron([[1, 1], [0, 1]], np.ones((32, 16))), 1),
        ("on_chip", tiling(64, 32, 32), PRODUCT, 1),
        ("partial", tiling(64, 32, 48), [A[:, :48] @ B[:48], A[:, 48:] @ B[48:]], 1),
    ],
)
def test_each_kind_of_matmul_matches_numpy(kernels, name, given, expected, cores):
    c = np.zeros(np.shape(expected), np.float32)
    with emulated() as trace:
        kernels[name][1](A, B, c, given)
    np.testing.assert_array_equal(c, expected)
    assert (serious(trace), len(trace.launches[0].cores)) == ([], cores)


def test_int4_is_packed_two_to_a_byte(kernels):
    a, b = (np.random.default_rng(1).integers(-8, 8, shape) for shape in ((M, 192), (192, 128)))
    packed = [(each[:, ::2] & 15 | (each[:, 1::2] & 15) << 4).astype(np.uint8) for each in (a, b)]
    c = np.zeros((M, 128), np.int32)
    with emulated() as trace:
        kernels["nibbles"][1](*packed, c, tiling(32, 64, 128, n=128, k=192))
    np.testing.assert_array_equal(c, a @ b)
    assert serious(trace) == []


def test_a_sparse_b_has_two_of_each_four_elements(kernels):
    rng, k = np.random.default_rng(2), 256
    a, kept = rng.integers(-8, 8, (M, k), np.int8), rng.integers(-8, 8, (N, k // 4, 2), np.int8)
    places = np.sort(rng.random((N, k // 4, 4)).argsort()[..., :2])
    b = np.zeros((N, k // 4, 4), np.int32)
    np.put_along_axis(b, places, kept, -1)
    # The second of a pair counts from the group's second element. Four go into a byte, and 8 bytes into a column.
    codes = ((places - [0, 1]).reshape(N, -1, 4) << [0, 2, 4, 6]).sum(-1).astype(np.uint8)
    c = np.zeros((M, N), np.int32)
    with emulated() as trace:
        kernels["sparse"][1](a, kept, codes.reshape(N, -1, 8).swapaxes(0, 1).copy(), c, tiling(32, 16, 128, k=k))
    np.testing.assert_array_equal(c, a @ b.reshape(N, k).T)
    assert serious(trace) == []


def test_the_tiler_is_the_one_that_python_has(tmp_path, capfd):
    (tmp_path / "tile.cpp").write_text("""
        #include <cstdio>
        #include "tiling/tiling_api.h"
        int main()
        {
            auto* platform = platform_ascendc::PlatformAscendCManager::GetInstance("Ascend910B3");
            matmul_tiling::MultiCoreMatmulTiling tiler(*platform);
            optiling::TCubeTiling tiling;
            uint64_t ub;
            platform->GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub);
            const long refused = tiler.GetTiling(tiling);
            tiler.SetOrgShape(1000, 700, 300), tiler.SetShape(-1, -1, 300), tiler.SetFixSplit(64, -1, -1);
            tiler.GetTiling(tiling);
            printf("%ld %u %lu %d %d %d", refused, platform->GetCoreNumAic(), ub, tiling.get_usedCoreNum(),
                   tiling.get_singleCoreN(), tiling.get_baseN());
        }
    """)
    tiler, made = host.MultiCoreMatmulTiling(host.PlatformAscendCManager.get_instance("Ascend910B3")), TCubeTiling()
    tiler.set_shape(1000, 700, 300)
    tiler.set_fix_split(64)
    tiler.get_tiling(made)
    assert run_file(tmp_path / "tile.cpp").failure is None
    assert capfd.readouterr().out == f"-1 20 196352 {made.used_core_num} {made.single_core_n} {made.base_n}"

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emulator.api import host
from emulator.frontends.pyasc import asc
from tests.emulator.api.cube.matrices import up

D = host.DataType
KINDS = {
    D.DT_FLOAT16: (2, D.DT_FLOAT),
    D.DT_BF16: (2, D.DT_FLOAT),
    D.DT_FLOAT: (4, D.DT_FLOAT),
    D.DT_INT8: (1, D.DT_INT32),
}


def tiler_for(m, n, k, cores=24, kind=D.DT_FLOAT16, transposed=(False, False), position=host.TPosition.GM):
    tiler = host.MultiCoreMatmulTiling(host.PlatformAscendCManager.get_instance("Ascend910B1"))
    tiler.set_a_type(host.TPosition.GM, host.CubeFormat.ND, kind, transposed[0])
    tiler.set_b_type(host.TPosition.GM, host.CubeFormat.ND, kind, transposed[1])
    tiler.set_c_type(position, host.CubeFormat.ND, KINDS[kind][1])
    tiler.set_bias_type(host.TPosition.GM, host.CubeFormat.ND, KINDS[kind][1])
    tiler.set_shape(m, n, k)
    tiler.set_dim(cores)
    return tiler


def tiling_from(tiler):
    tiling = asc.adv.TCubeTiling()
    assert tiler.get_tiling(tiling) == 0
    return tiling


def parts(size, part):
    return up(size, part) // part


@settings(max_examples=200)
@given(
    st.tuples(*[st.integers(1, 9000)] * 3),
    st.integers(1, 48),
    st.sampled_from(list(KINDS)),
    st.tuples(st.booleans(), st.booleans()),
    st.booleans(),
)
def test_every_tiling_meets_the_documented_constraints(shape, cores, kind, transposed, bias):
    tiler = tiler_for(*shape, cores, kind, transposed)
    tiler.enable_bias(bias)
    t, size = tiling_from(tiler), KINDS[kind][0]
    assert (t.m, t.n, t.k_a, t.single_core_k) == (*shape, shape[2])
    assert t.used_core_num == parts(t.m, t.single_core_m) * parts(t.n, t.single_core_n) <= cores
    assert t.base_m % 16 == t.base_n % 16 == t.base_k * size % 32 == 0
    assert t.base_m * t.base_k * size * t.db_l0a <= 64 << 10
    assert t.base_n * t.base_k * size * t.db_l0b <= 64 << 10
    assert t.base_m * t.base_n * 4 * t.db_l0c <= 128 << 10
    assert t.base_n * 4 * bias <= 1024
    assert (t.base_m * t.depth_a1 + t.base_n * t.depth_b1) * t.base_k * size + t.base_n * 4 * bias <= 512 << 10
    assert {t.depth_a1 / (t.step_m * t.step_k_a), t.depth_b1 / (t.step_n * t.step_k_b)} <= {1, 2}
    fewer, more = sorted(parts(t.k_a, t.base_k * step) for step in (t.step_k_a, t.step_k_b))
    assert more % fewer == 0


def test_a_large_product_gets_the_recommended_tiling():
    t = tiling_from(tiler_for(6144, 8192, 8192))
    assert (t.used_core_num, t.base_m, t.base_n, t.base_k, t.db_l0a, t.db_l0b) == (24, 128, 256, 64, 2, 2)
    assert (t.depth_a1, t.depth_b1) == (2 * t.step_k_a, 2 * t.step_k_b)


def test_fixed_sizes_are_kept_and_blocks_are_whole_tiles():
    tiler = tiler_for(1024, 640, 256, cores=6)
    tiler.set_fix_split(256, 128, 32)
    tiler.set_traverse(host.MatrixTraverse.FIRSTN)
    t = tiling_from(tiler)
    assert (t.base_m, t.base_n, t.base_k, t.iterate_order) == (256, 128, 32, 1)
    assert t.single_core_m % 256 == t.single_core_n % 128 == 0


@pytest.mark.parametrize(
    ("shape", "base", "single"),
    [
        ((512, 128, 128), (128, 64), (512, 64)),
        ((1024, 640, 256), (256, 128), (512, 640)),
        ((1024, 1024, 256), (128, 128), (1024, 512)),
        ((1024, 256, 256), (64, 64), (512, 256)),
    ],
)
def test_two_cores_share_fixed_tiles_as_with_huaweis_tiler(shape, base, single):
    tiler = tiler_for(*shape, cores=2)
    tiler.set_fix_split(*base, -1)
    t = tiling_from(tiler)
    assert (t.single_core_m, t.single_core_n) == single


def test_ranges_and_buffer_limits_are_kept():
    tiler = tiler_for(2048, 2048, 2048)
    tiler.set_split_range(64, 96, 32, 32, 32, 32)
    tiler.set_align_split(512, -1, -1)
    tiler.set_single_range(-1, 512, -1)
    tiler.set_buffer_space(l1_size=32 << 10, l0_c_size=16 << 10)
    t = tiling_from(tiler)
    assert 32 <= t.base_m <= 64
    assert 32 <= t.base_n <= 96
    assert (t.base_k, t.single_core_m % 512) == (32, 0)
    assert t.single_core_n <= 512
    assert t.base_m * t.base_n * 4 * t.db_l0c <= 16 << 10
    assert (t.base_m * t.depth_a1 + t.base_n * t.depth_b1) * 32 * 2 <= 32 << 10


def test_k_is_split_only_on_request():
    tiler = tiler_for(16, 16, 8192, cores=8)
    assert tiling_from(tiler).used_core_num == 1
    tiler.enable_multi_core_split_k(True)
    t = tiling_from(tiler)
    assert (t.used_core_num, t.single_core_k) == (8, 1024)


def test_a_tile_for_ub_leaves_room_for_two_buffers():
    t = tiling_from(tiler_for(2048, 2048, 512, cores=4, position=host.TPosition.VECIN))
    assert 2 * t.base_m * t.base_n * 4 <= 192 << 10
    assert t.single_core_m % t.base_m == t.single_core_n % t.base_n == 0


@pytest.mark.parametrize(
    ("prepare", "words"),
    [
        (lambda tiler: tiler.set_fix_split(256, 256), "262,144 bytes of L0C, which has 131,072"),
        (lambda tiler: tiler.set_fix_split(256, -1, 256), "of L0A"),
        (lambda tiler: tiler.set_fix_split(-1, 256, 256), "of L0B"),
        (lambda tiler: [tiler.set_fix_split(16, 512), tiler.enable_bias(True)], "of the bias table"),
        (lambda tiler: [tiler.set_fix_split(128, 128, 64), tiler.set_buffer_space(1024)], "of L1, which has 1,024"),
        (lambda tiler: tiler.set_fix_split(100), "base_m is 100"),
        (lambda tiler: tiler.set_shape(0, 16, 16), "must be above 0"),
        (lambda tiler: tiler.set_b_type(host.TPosition.GM, host.CubeFormat.ND, D.DT_INT8), "must have one type"),
        (lambda tiler: tiler.set_c_type(host.TPosition.GM, host.CubeFormat.ND, D.DT_INT32), "cannot be written"),
    ],
)
def test_an_impossible_tiling_is_refused_with_its_cause(capsys, prepare, words):
    tiler = tiler_for(1024, 1024, 1024)
    prepare(tiler)
    assert tiler.get_tiling(asc.adv.TCubeTiling()) == -1
    assert words in capsys.readouterr().err
    assert tiler.get_core_num() is None


def test_the_kernel_enums_are_not_the_tilers():
    with pytest.raises(TypeError, match="set_a_type does not take"):
        tiler_for(16, 16, 16).set_a_type(asc.TPosition.GM, asc.CubeFormat.ND, asc.half, False)

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from emulator.frontends.pyasc import asc
from emulator.isa.hardware import Pipe
from emulator.machine.guards.report import KernelStop
from tests.emulator.api.cube.matrices import (
    INPUT_TYPES,
    in_gm,
    launch,
    problems,
    product,
    quant_parameter,
    sum_type,
    to_nz,
    up,
    whole_numbers,
)

GM, UB, ND, NZ = asc.TPosition.GM, asc.TPosition.VECIN, asc.CubeFormat.ND, asc.CubeFormat.NZ
Type, Layout = asc.adv.MatmulType, asc.LayoutMode
MDL = {"do_norm": False, "do_multi_data_load": True}
WORKSPACE = np.zeros(16 << 20, np.uint8)


def tiling_of(m, n, k, base=(16, 16, 32), **fields):
    sizes = {"m": m, "n": n, "k_a": k, "k_b": k, "single_core_m": m, "single_core_n": n, "single_core_k": k}
    return asc.adv.TCubeTiling(**sizes | dict(zip(("base_m", "base_n", "base_k"), base, strict=True)) | fields)


def run(use, tiling, a, b, c, *arrays, types=(), config=(), mixed=False, blocks=1):
    """`use` gets a registered Matmul, and the arrays as tensors. A mixed launch has two vector cores to a block."""

    def body(workspace, *addresses):
        kinds = {letter: Type(GM, ND, address.dtype) for letter, address in zip("abc", addresses, strict=False)}
        matmul = asc.adv.Matmul(**kinds | dict(types), matmul_config=asc.adv.MatmulConfig(**dict(config)))
        asc.adv.register_matmul(asc.TPipe(), workspace, matmul, tiling)
        use(matmul, *map(in_gm, addresses))
        matmul.end()

    workspace, kind = (WORKSPACE, "MIX_AIC_1_2") if mixed else (WORKSPACE[:1], "AIC_ONLY")
    launch(body, workspace, a, b, c, *arrays, kind=kind, blocks=blocks)


def inputs(m, n, k, dtype=asc.half):
    return whole_numbers(dtype, m, k), whole_numbers(dtype, k, n, seed=1), np.zeros((m, n), sum_type(dtype).numpy)


def set_inputs(matmul, a, b):
    matmul.set_tensor_a(a)
    matmul.set_tensor_b(b)


def all_at_once(matmul, a, b, c):
    set_inputs(matmul, a, b)
    matmul.iterate_all(c)


def steps_named(launch, name, pipe):
    return int(launch.column(lambda each: (each.name, each.pipe) == (name, pipe), bool).sum())


@st.composite
def tilings(draw, dtype, m, n, k, mdl):
    unit = 32 if dtype is asc.int8 else 16
    base = [unit * draw(st.integers(1, 3)) for _ in "mnk"]
    fields = {"iterate_order": draw(st.integers(0, 1))} | {f"db_l0{x}": draw(st.integers(1, 2)) for x in "abc"}
    for letter, axis in ("am", "bn"):
        step_k = draw(st.integers(1, 4))
        step = draw(st.integers(1, 3)) if not mdl or step_k * base[2] >= k else 1
        depth = step * step_k * draw(st.integers(1, 2))
        fields |= {f"step_{axis}": step, f"step_k_{letter}": step_k, f"depth_{letter}1": depth}
    return tiling_of(m, n, k, base, **fields)


@settings(max_examples=150)
@given(st.data(), INPUT_TYPES, st.tuples(*[st.integers(1, 130)] * 3), st.tuples(*[st.booleans()] * 7))
def test_any_shape_and_valid_tiling_matches_numpy(device, data, dtype, shape, switches):
    a_transposed, b_transposed, a_nz, b_nz, with_bias, mdl, by_tile = switches
    tiling = data.draw(tilings(dtype, *shape, mdl))
    tiling.is_bias = int(with_bias)
    a, b, c = inputs(*shape, dtype)
    bias = whole_numbers(asc.half if dtype is asc.half else sum_type(dtype), shape[1])

    def stored(matrix, transposed, nz):
        matrix = matrix.T.copy() if transposed else matrix
        return to_nz(matrix) if nz else matrix

    def use(matmul, a, b, c, bias):
        matmul.set_tensor_a(a, a_transposed)
        matmul.set_tensor_b(b, b_transposed)
        if with_bias:
            matmul.set_bias(bias)
        if by_tile:
            for _ in matmul.iterate().__loop__():
                matmul.get_tensor_c(c)
        else:
            matmul.iterate_all(c)

    types = {
        "a": Type(GM, NZ if a_nz else ND, dtype, a_transposed),
        "b": Type(GM, NZ if b_nz else ND, dtype, b_transposed),
        "bias": Type(GM, ND, asc.DataType(bias.dtype.name)),
    }
    arrays = stored(a, a_transposed, a_nz), stored(b, b_transposed, b_nz), c, bias
    run(use, tiling, *arrays, types=types, config=MDL if mdl else ())
    np.testing.assert_array_equal(c, product(a, b) + bias * with_bias)
    assert not problems(device)


@settings(max_examples=15)
@given(st.data(), st.tuples(*[st.integers(20, 90)] * 3), st.integers(1, 2), st.booleans())
def test_vector_cores_share_a_ragged_product(device, data, shape, blocks, mdl):
    m = shape[0]
    share = up(m, 2 * blocks) // (2 * blocks)
    assume(share * (2 * blocks - 1) < m)
    tiling = data.draw(tilings(asc.half, *shape, mdl))
    tiling.single_core_m = share
    a, b, c = inputs(*shape)

    def use(matmul, a, b, c):
        top = int(asc.get_block_idx()) * share
        matmul.set_tail(min(share, m - top))
        all_at_once(matmul, a[top * shape[2] :], b, c[top * shape[1] :])

    run(use, tiling, a, b, c, config=MDL if mdl else (), mixed=True, blocks=blocks)
    np.testing.assert_array_equal(c, product(a, b))
    assert not problems(device)
    launch = device.launches[-1]
    assert {launch.cores[core].cube for core in launch.core[launch.pipe == Pipe.M]} == {True}


@pytest.mark.parametrize(
    ("fields", "cells"),
    [
        ({}, "00 10 01 11 02 12"),
        ({"step_n": 2}, "00 01 10 11 02 12"),
        ({"iterate_order": 1}, "00 01 02 10 11 12"),
        ({"iterate_order": 1, "step_m": 2}, "00 10 01 11 02 12"),
    ],
)
def test_tiles_come_in_the_documented_order(device, fields, cells):
    a, b, c = inputs(32, 48, 16)

    def use(matmul, a, b, c):
        set_inputs(matmul, a, b)
        for index in matmul.iterate().__loop__():
            matmul.get_tensor_c(c[index * 256 :], en_sequential_write=True)

    run(use, tiling_of(32, 48, 16, **fields), a, b, c)
    tiles = product(a, b).reshape(2, 16, 3, 16)
    np.testing.assert_array_equal(c.reshape(6, 16, 16), [tiles[int(i), :, int(j)] for i, j in cells.split()])


@pytest.mark.parametrize("sync", [True, False])
def test_tiles_reach_ub_with_a_from_ub(device, sync):
    a, b, c = inputs(128, 16, 32)

    def use(matmul, a, b, c, spare):
        first = int(asc.get_block_idx()) * 64
        rows, tile = asc.LocalTensor(asc.half, UB, 0, 64 * 32), asc.LocalTensor(asc.float32, UB, 8192, 256)
        asc.data_copy(rows, a[first * 32 :], 64 * 32)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        set_inputs(matmul, rows, b)
        matmul.set_workspace(spare[first * 16 :])
        for index in matmul.iterate(sync=sync).__loop__():
            matmul.get_tensor_c(tile, en_sequential_write=True, sync=sync)
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)
            asc.data_copy(c[first * 16 + index * 256 :], tile, 256)
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)

    types = {"a": Type(asc.TPosition.VECOUT, ND, asc.half), "c": Type(UB, ND, asc.float32)}
    run(use, tiling_of(64, 16, 32), a, b, c, c.copy(), types=types, mixed=True)
    np.testing.assert_array_equal(c, product(a, b))
    assert not problems(device)


def test_blocks_that_take_turns_on_a_core_share_its_workspace(device):
    a, b, c = inputs(16 * 52, 16, 16)

    def use(matmul, a, b, c):
        offset, tile = int(asc.get_block_idx()) * 256, asc.LocalTensor(asc.float32, UB, 0, 256)
        rows = asc.LocalTensor(asc.half, UB, 1024, 256)
        asc.data_copy(rows, a[offset:], 256)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        all_at_once(matmul, rows, b, tile)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(c[offset:], tile, 256)

    run(use, tiling_of(16, 16, 16), a, b, c, types={"c": Type(UB, ND, asc.float32)}, mixed=True, blocks=26)
    np.testing.assert_array_equal(c, product(a, b))
    assert not problems(device)


def test_with_matmul_cube_only_the_cube_of_a_mixed_kernel_runs_the_calls(device):
    a, b, c = inputs(16, 16, 16)

    def body(a, b, c):
        matmul = asc.adv.Matmul(*(Type(GM, ND, address.dtype) for address in (a, b, c)))
        asc.adv.register_matmul(asc.TPipe(), c, matmul, tiling_of(16, 16, 16))
        if asc.ascend_is_aic():  # ascend: ignore[miscompiled]
            all_at_once(matmul, in_gm(a), in_gm(b), in_gm(c))

    launch(body, a, b, c, kind="MIX_AIC_1_2", matmul_cube_only=True)
    np.testing.assert_array_equal(c, product(a, b))
    assert not problems(device)


@pytest.mark.parametrize("waits", [True, False])
def test_an_asynchronous_result_must_be_awaited(device, waits):
    def use(matmul, a, b, c):
        if int(asc.get_block_idx()) == 0:
            set_inputs(matmul, a, b)
            matmul.iterate_all(c, sync=False, wait_iterate_all=True)
            if waits:
                matmul.wait_iterate_all()
            asc.data_copy(asc.LocalTensor(asc.float32, UB, 0, 256), c, 256)

    run(use, tiling_of(16, 16, 16), *inputs(16, 16, 16), mixed=True)
    assert [problem.partition(":")[0] for problem in problems(device)] == ([] if waits else ["cross-core-race"])


def test_two_matmuls_take_turns_on_one_cube(device):
    a, b, middle = whole_numbers(asc.half, 32, 16), whole_numbers(asc.half, 16, 16), np.zeros((32, 16), np.float16)
    c = np.zeros((32, 16), np.float32)

    def body(workspace, a, b, middle, c):
        pipe, half, offset = asc.TPipe(), Type(GM, ND, asc.half), int(asc.get_block_idx()) * 256
        first, second = asc.adv.Matmul(half, half, half), asc.adv.Matmul(half, half, Type(GM, ND, asc.float32))
        asc.adv.register_matmul(pipe, workspace, first, tiling_of(16, 16, 16))
        asc.adv.register_matmul(pipe, workspace, second, tiling_of(16, 16, 16, (32, 32, 16), db_l0a=2))
        for _ in range(2):
            all_at_once(first, in_gm(a + offset), in_gm(b), in_gm(middle + offset))
            all_at_once(second, in_gm(middle + offset), in_gm(b), in_gm(c + offset))

    launch(body, WORKSPACE, a, b, middle, c, kind="MIX_AIC_1_2")
    np.testing.assert_array_equal(c, product(product(a, b), b))
    assert not problems(device)


@pytest.mark.parametrize("db_l0c", [1, 2])
@pytest.mark.parametrize("fetches_each", [False, True])
def test_partial_sums_add_up_in_l0c(device, db_l0c, fetches_each):
    a, b, c = inputs(16, 16, 96)

    def use(matmul, a, b, c):
        for part in range(3):
            set_inputs(matmul, a[part * 32 :], b[part * 32 * 16 :])
            for _ in matmul.iterate(en_partial_sum=part > 0).__loop__():
                if fetches_each or part == 2:
                    matmul.get_tensor_c(c)

    run(use, tiling_of(16, 16, 96, single_core_k=32, db_l0c=db_l0c), a, b, c)
    np.testing.assert_array_equal(c, product(a, b))
    assert not problems(device)


def test_cores_split_k_with_atomic_adds(device):
    a, b, c = inputs(20, 24, 64)

    def use(matmul, a, b, c):
        first = int(asc.get_block_idx()) * 32
        set_inputs(matmul, a[first:], b[first * 24 :])
        matmul.iterate_all(c, en_atomic=1)

    run(use, tiling_of(20, 24, 64, single_core_k=32), a, b, c, blocks=2)
    np.testing.assert_array_equal(c, product(a, b))
    assert not problems(device)


def test_an_input_keeps_the_address_that_it_had_when_set(device):
    a, b, c = inputs(16, 16, 16)

    def use(matmul, a, b, c):
        matmul.set_tensor_a(a)
        a.set_global_buffer(b.get_phy_addr())
        matmul.set_tensor_b(a)
        matmul.iterate_all(c)

    run(use, tiling_of(16, 16, 16), a, b, c)
    np.testing.assert_array_equal(c, product(a, b))


def test_set_org_shape_gives_each_matrix_its_own_pitch(device):
    a, b, c = whole_numbers(asc.half, 20, 50), whole_numbers(asc.half, 30, 40), np.zeros((20, 60), np.float32)

    def use(matmul, *tensors):
        matmul.set_org_shape(20, 40, 50, 30, 60)
        matmul.set_single_shape(20, 25, 30)
        all_at_once(matmul, *tensors)

    run(use, tiling_of(16, 16, 16), a, b, c)
    np.testing.assert_array_equal(c, np.pad(product(a[:, :30], b[:, :25]), ((0, 0), (0, 35))))


@pytest.mark.parametrize("dtype", [asc.float32, asc.half])
def test_the_result_can_be_nz(device, dtype):
    a, b, _ = inputs(48, 64, 20)
    c = np.zeros((4, 48, 16), dtype.numpy)
    run(all_at_once, tiling_of(48, 64, 20, (32, 32, 16)), a, b, c, types={"c": Type(GM, NZ, dtype)})
    np.testing.assert_array_equal(c, to_nz(product(a, b), 16))


@pytest.mark.parametrize("by_column", [False, True])
@pytest.mark.parametrize("dtype", [asc.half, asc.int8])
def test_the_result_can_be_quantised(device, dtype, by_column):
    a, b, _ = inputs(40, 70, 50, asc.int8)
    c, scales = np.zeros((40, 70), dtype.numpy), np.arange(70) / 8 if by_column else np.full(70, 0.25)
    parameters = [quant_parameter(scale, signed=True) for scale in scales]

    def use(matmul, a, b, c, vector):
        matmul.set_quant_vector(vector) if by_column else matmul.set_quant_scalar(parameters[0])
        all_at_once(matmul, a, b, c)

    run(use, tiling_of(40, 70, 50, (32, 32, 32)), a, b, c, np.array(parameters, np.uint64))
    scaled = product(a, b) * scales
    np.testing.assert_array_equal(c, np.rint(scaled).clip(-128, 127) if dtype is asc.int8 else scaled.astype(c.dtype))
    assert not problems(device)


@pytest.mark.parametrize("counts", [(4, 4), (4, 2), (1, 3)])
@pytest.mark.parametrize("cube_only_form", [False, True])
def test_a_batch_repeats_the_operand_with_fewer_matrices(device, counts, cube_only_form):
    total = max(counts)
    a, b = whole_numbers(asc.half, counts[0], 20, 24), whole_numbers(asc.half, counts[1], 24, 18)
    bias, c = whole_numbers(asc.float32, total, 1, 18), np.zeros((total, 20, 18), np.float32)

    def use(matmul, a, b, c, bias):
        set_inputs(matmul, a, b)
        matmul.set_bias(bias)
        if cube_only_form:
            matmul.set_batch_num(*counts)
            matmul.iterate_batch(c, False, 0, False)
        else:
            matmul.iterate_batch(c, *counts, False)

    run(use, tiling_of(20, 18, 24, is_bias=1), a, b, c, bias)
    np.testing.assert_array_equal(c, product(a.repeat(total // len(a), 0), b.repeat(total // len(b), 0)) + bias)
    assert not problems(device)


@pytest.mark.parametrize(("layout", "axes"), [(Layout.BSNGD, "bsnd"), (Layout.SBNGD, "sbnd")])
def test_heads_of_attention_are_a_batch(device, layout, axes):
    sizes = {"b": 2, "s": 20, "n": 3, "d": 16}
    q, k = (whole_numbers(asc.half, *(sizes[axis] for axis in axes), seed=seed) for seed in (0, 1))
    scores = np.zeros((2, 3, 20, 20), np.float32)
    fields = {f"{x}_layout_info_{axis}": size for x in "ab" for axis, size in (sizes | {"g": 1}).items()}

    def use(matmul, q, k, scores):
        matmul.set_tensor_a(q)
        matmul.set_tensor_b(k, True)
        matmul.set_workspace(scores)
        matmul.iterate_n_batch(2, 3, 3, False)

    types = {
        "a": Type(GM, ND, asc.half, False, layout),
        "b": Type(GM, ND, asc.half, True, layout),
        "c": Type(GM, ND, asc.float32, False, Layout.BNGS1S2),
    }
    run(use, tiling_of(20, 20, 16, **fields), q, k, scores, types=types)
    formula = f"{axes},{axes.replace('s', 't')}->bnst"
    np.testing.assert_array_equal(scores, np.einsum(formula, q.astype(float), k.astype(float)))


def test_batches_are_fetched_to_ub_one_at_a_time(device):
    a, b = whole_numbers(asc.half, 4, 16, 16), whole_numbers(asc.half, 4, 16, 16, seed=1)
    c = np.zeros((4, 16, 16), np.float32)

    def use(matmul, a, b, c, spare):
        if int(asc.get_block_idx()) == 0:
            pair = asc.LocalTensor(asc.float32, UB, 0, 512)
            set_inputs(matmul, a, b)
            matmul.set_workspace(spare)
            matmul.iterate_n_batch(2, 2, 2, True, sync=False)
            for turn in range(2):
                matmul.get_batch_tensor_c(pair, 2, 2, True, sync=False)
                asc.pipe_barrier(asc.PipeID.PIPE_ALL)
                asc.data_copy(c[turn * 512 :], pair, 512)
                asc.pipe_barrier(asc.PipeID.PIPE_ALL)

    run(use, tiling_of(16, 16, 16), a, b, c, c.copy(), mixed=True)
    np.testing.assert_array_equal(c, product(a, b))
    assert not problems(device)


@pytest.mark.parametrize(
    ("fields", "config", "loads"),
    [
        # Two by two tiles, and four blocks along K.
        ({}, (), 16 + 16),
        ({"depth_b1": 4}, (), 16 + 8),  # A column's blocks of B stay for the second row.
        ({"depth_a1": 8, "step_m": 2, "depth_b1": 4}, (), 8 + 8),
        ({"depth_a1": 4, "step_k_a": 2, "depth_b1": 4, "step_k_b": 4}, MDL, 8 + 2),
    ],
)
def test_the_tiling_decides_the_loads(device, fields, config, loads):
    run(all_at_once, tiling_of(32, 32, 128, **fields), *inputs(32, 32, 128), config=config)
    (launch,) = device.launches
    assert steps_named(launch, "data_copy", Pipe.MTE2) == loads
    assert (steps_named(launch, "mmad", Pipe.M), steps_named(launch, "fixpipe", Pipe.FIX)) == (16, 4)


def test_double_buffering_and_mdl_each_save_cycles(device):
    doubled = {"db_l0a": 2, "db_l0b": 2, "depth_a1": 2, "depth_b1": 2}
    deep = doubled | {"depth_a1": 8, "depth_b1": 8, "step_k_a": 4, "step_k_b": 4}
    for fields, config in (({}, ()), (doubled, ()), (deep, MDL)):
        run(all_at_once, tiling_of(128, 128, 2048, (128, 128, 64), **fields), *inputs(128, 128, 2048), config=config)
    single, double, mdl = (launch.schedule.cycles for launch in device.launches)
    assert single > double > mdl


@pytest.mark.parametrize(
    ("base", "fields", "words"),
    [
        ((256, 256, 16), {}, r"capacity.*262,144 bytes of L0C, which has 131,072"),
        ((256, 16, 128), {"db_l0a": 2}, r"capacity.*131,072 bytes of L0A"),
        ((16, 256, 256), {}, r"capacity.*of L0B"),
        ((128, 128, 64), {"depth_a1": 32}, r"capacity.*of L1"),
        ((0, 0, 0), {}, "base_m is 0"),
        ((16, 24, 16), {}, "base_n is 24, and must be a multiple of 16"),
        ((16, 16, 16), {"step_k_a": 2}, "depth_a1 is 1"),
        ((16, 16, 16), {"step_n": 2, "depth_b1": 2}, "step_n is 2"),
    ],
)
def test_a_bad_tiling_stops_with_its_cause(device, base, fields, words):
    with pytest.raises(KernelStop, match=words):
        run(all_at_once, tiling_of(64, 64, 64, base, **fields), *inputs(64, 64, 64), config=MDL)


@pytest.mark.parametrize(
    ("use", "words"),
    [
        (lambda matmul, a, b, c: matmul.iterate_all(c), "has no matrix A"),
        (lambda matmul, a, b, c: matmul.get_tensor_c(c), "has no tile to fetch"),
        (lambda matmul, a, b, c: matmul.set_tensor_a(c), "does not take float32"),
        (lambda matmul, a, b, c: matmul.set_tensor_a(2.0), "unsupported"),
        (lambda matmul, a, b, c: all_at_once(matmul, a, b, a), "does not take float16"),
        (lambda matmul, a, b, c: [set_inputs(matmul, a, b), *matmul.iterate(sync=False).__loop__()], "no place"),
        (lambda matmul, a, b, c: [set_inputs(matmul, a, b), *matmul.iterate(True).__loop__()], "one base tile"),
        (lambda matmul, a, b, c: [set_inputs(matmul, a, b), matmul.iterate_batch(c, 2, 3, False)], "2 and 3"),
    ],
)
def test_a_misuse_stops_with_its_cause(device, use, words):
    with pytest.raises(KernelStop, match=words):
        run(use, tiling_of(32, 16, 16), *inputs(32, 16, 16))


@pytest.mark.parametrize(
    ("use", "words"),
    [
        (lambda matmul, a, b, c: matmul.set_bias(c), "bad-parameter: set_bias has no effect"),
        (lambda matmul, a, b, c: matmul.set_tensor_a(a, True), "bad-parameter: set_tensor_a asks for a transposition"),
        (lambda matmul, a, b, c: matmul.set_tail(0), "bad-parameter: set_tail gets tail_m = 0"),
        (lambda matmul, a, b, c: [matmul.set_tail(32), all_at_once(matmul, a, b, c)], "out-of-bounds"),
        (lambda *_: asc.adv.get_mdl_config(), "miscompiled"),
    ],
)
def test_a_doubtful_call_is_reported(device, use, words):
    run(use, tiling_of(16, 16, 16), *inputs(16, 16, 16))
    assert problems(device)[0].startswith(words)


@pytest.mark.parametrize("explicit", [False, True])
def test_a_config_can_carry_the_shapes(device, explicit):
    a, b, c = inputs(64, 32, 48)

    def body(a, b, c):
        shapes = asc.adv.MatmulShapeParams(64, 32, 48, 32, 32, 16)
        config = asc.adv.get_mm_config(asc.MatmulConfigMode.CONFIG_MDL, shapes, asc.adv.MatmulFuncParams())
        types = [Type(GM, ND, address.dtype) for address in (a, b, c, c)]
        matmul = asc.adv.Matmul(*types, config)
        tiling = asc.adv.get_matmul_api_tiling(config, *types) if explicit else None
        asc.adv.register_matmul(asc.TPipe(), c, matmul, tiling)
        all_at_once(matmul, in_gm(a), in_gm(b), in_gm(c))

    launch(body, a, b, c)
    np.testing.assert_array_equal(c, product(a, b))
    assert steps_named(device.launches[0], "mmad", Pipe.M) == 2 * 3


def test_two_vector_cores_that_ask_for_the_same_block_race(device):
    run(all_at_once, tiling_of(16, 16, 32), *inputs(16, 16, 32), mixed=True)
    (race,) = [finding for finding in device.findings if finding.severity != "note"]
    assert race.code == "cross-core-race"
    assert "vector 0" in race.message and "vector 1" in race.message


def test_a_block_far_larger_than_its_arrays_is_not_begun(device):
    def use(matmul, a, b, c):
        matmul.set_tail(1 << 30, 16)
        all_at_once(matmul, a, b, c)

    with pytest.raises(KernelStop, match="out-of-bounds"):
        run(use, tiling_of(16, 16, 32), *inputs(16, 16, 32))


@pytest.mark.parametrize(("flag_id", "codes"), [(1, ["bad-parameter"]), (2, [])])
def test_a_matmul_takes_two_cross_core_flags(device, flag_id, codes):
    def use(*_):
        asc.cross_core_set_flag(flag_id, 1, asc.PipeID.PIPE_MTE3)
        asc.cross_core_wait_flag(flag_id)

    run(use, tiling_of(16, 16, 32), *inputs(16, 16, 32), mixed=True)
    assert [finding.code for finding in device.findings if finding.severity != "note"] == codes

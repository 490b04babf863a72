import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emulator.frontends.pyasc import asc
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

P, Q = asc.TPosition, asc.QuantModes
SIZES = st.integers(2, 70)


def drain():
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def local(dtype, position, address=0):
    return asc.LocalTensor(dtype, position, address)


def mmad_params(m, n, k, clears=True, unit_flag=0):
    return asc.MmadParams(m, n, k, unit_flag=unit_flag, cmatrix_source=False, cmatrix_init_val=clears)


def to_l0(a, b, m, n, k):
    """A is m by k, and B is stored n by k."""
    c0 = 32 // a.dtype.size
    a1, b1, a2, b2 = local(a.dtype, P.A1), local(a.dtype, P.B1, 1 << 17), local(a.dtype, P.A2), local(a.dtype, P.B2)
    asc.data_copy(a1, in_gm(a), asc.Nd2NzParams(1, m, k, 0, k, up(m, 16), 1, 0))
    asc.data_copy(b1, in_gm(b), asc.Nd2NzParams(1, n, k, 0, k, up(n, 16), 1, 0))
    drain()
    m1, n1, k1 = up(m, 16) // 16, up(n, 16) // 16, up(k, c0) // c0
    for row in range(m1):
        asc.load_data(a2[row * k1 * 16 * c0 :], a1, asc.LoadData2DParams(row, k1, m1))
    asc.load_data(b2, b1, asc.LoadData2DParams(0, k1 * n1, 1))
    drain()
    return a2, b2


def multiply_then(finish, a, b, *arrays):
    (m, k), n = a.shape, b.shape[1]

    def body(a, b, *rest):
        sums = local(sum_type(a.dtype), P.CO1)
        asc.mmad(sums, *to_l0(a, b, m, n, k), mmad_params(m, n, k))
        drain()
        finish(sums, *map(in_gm, rest))

    launch(body, a, b.T.copy(), *arrays)


@given(INPUT_TYPES, SIZES, SIZES, SIZES, st.booleans(), st.booleans())
def test_a_product_of_any_shape_matches_numpy(device, dtype, m, n, k, with_bias, twice):
    a, b, bias = (
        whole_numbers(dtype, m, k),
        whole_numbers(dtype, k, n, seed=1),
        whole_numbers(sum_type(dtype), up(n, 16)),
    )
    c = np.full((m, n + 3), 99, bias.dtype)

    def body(a, b, bias, c):
        staged, table, sums = local(c.dtype, P.C1, 1 << 18), local(c.dtype, P.C2), local(c.dtype, P.CO1)
        asc.data_copy(staged, in_gm(bias), up(n, 16))
        inputs = to_l0(a, b, m, n, k)
        asc.data_copy(table, staged, up(n, 16))
        drain()
        asc.mmad(sums, *inputs, *[table] * with_bias, mmad_params(m, n, k, clears=not with_bias))
        drain()
        if twice:
            asc.mmad(sums, *inputs, mmad_params(m, n, k, clears=False))
            drain()
        asc.fixpipe(in_gm(c), sums, asc.FixpipeParamsV220(n, m, up(m, 16), n + 3))

    launch(body, a, b.T.copy(), bias, c)
    np.testing.assert_array_equal(c[:, :n], product(a, b) * (1 + twice) + bias[:n] * with_bias)
    assert (c[:, n:] == 99).all()
    assert not problems(device)


@given(INPUT_TYPES, st.integers(1, 3), st.integers(1, 3))
def test_b_can_be_transposed_on_its_way_to_l0(device, dtype, squares_k, squares_n):
    c0, side = 32 // dtype.size, max(16, 32 // dtype.size)
    m, n, k = 16, side * squares_n, side * squares_k
    a, b, c = whole_numbers(dtype, m, k), whole_numbers(dtype, k, n), np.zeros((m, n), sum_type(dtype).numpy)
    # Each square in NZ form, the squares row by row.
    squares = [to_nz(square) for band in np.split(b, squares_k) for square in np.split(band, squares_n, axis=1)]

    def body(a, b, c):
        b1, a2, b2, sums = local(dtype, P.B1), local(dtype, P.A2), local(dtype, P.B2), local(c.dtype, P.CO1)
        asc.load_data(a2, in_gm(a), asc.LoadData2DParams(0, k // c0, 1))
        asc.data_copy(b1, in_gm(b), k * n)
        drain()
        # The two fractals of an 8-bit square are neighbours along N, and those of a 32-bit square along K.
        gaps = {1: (1, 0), 2: (0, 0), 4: (0, squares_n - 1)}[dtype.size]
        for band in range(squares_k):
            params = asc.LoadData2dTransposeParams(band * squares_n, squares_n, 1, *gaps)
            asc.load_data_with_transpose(b2[band * side * n :], b1, params)
        drain()
        asc.mmad(sums, a2, b2, mmad_params(m, n, k))
        drain()
        asc.fixpipe(in_gm(c), sums, asc.FixpipeParamsV220(n, m, m, n))

    launch(body, to_nz(a), np.stack(squares), c)
    np.testing.assert_array_equal(c, product(a, b))
    assert not problems(device)


@given(INPUT_TYPES, SIZES, SIZES, st.integers(1, 3))
def test_nd_to_nz_gives_the_documented_layout(device, dtype, rows, columns, count):
    x = whole_numbers(dtype, count, rows, columns + 2)
    expected = np.stack([to_nz(matrix[:, :columns], height=rows) for matrix in x])
    out = np.ones_like(expected)

    def body(x, out):
        l1 = local(dtype, P.A1)
        params = asc.Nd2NzParams(count, rows, columns, rows * (columns + 2), columns + 2, rows, 1, expected[0].size)
        asc.data_copy(l1, in_gm(x), params)
        drain()
        asc.data_copy(in_gm(out), l1, expected.size)

    launch(body, x, out)
    np.testing.assert_array_equal(out, expected)
    assert not problems(device)


@pytest.mark.parametrize("dtype", [asc.float16, asc.float32])
def test_ub_goes_from_rows_to_fractals_and_back(device, dtype):
    x = whole_numbers(dtype, 20, 48)
    out, fractals = np.zeros_like(x), np.zeros((3, 20, 16), dtype.numpy)

    def body(x, fractals, out):
        ub = local(dtype, P.VECIN)
        asc.data_copy(ub, in_gm(x), asc.Nd2NzParams(1, 20, 48, 0, 48, 20 * dtype.size // 2, dtype.size // 2, 0))
        drain()
        asc.data_copy(in_gm(fractals), ub, 20 * 48)
        asc.data_copy(in_gm(out), ub, asc.Nz2NdParamsFull(1, 20, 48, 1, 20, 48, 1))

    launch(body, x, fractals, out, kind="AIV_ONLY")
    np.testing.assert_array_equal(fractals, to_nz(x, 16, 20))
    np.testing.assert_array_equal(out, x)


def test_with_one_row_a_is_a_flat_vector(device):
    a, b, c = whole_numbers(asc.half, 1, 256), whole_numbers(asc.half, 256, 16), np.zeros(16, np.float32)

    def body(a, b, c):
        a2, b2, sums = local(asc.half, P.A2), local(asc.half, P.B2), local(asc.float32, P.CO1)
        asc.load_data(a2, in_gm(a), asc.LoadData2DParams())
        asc.load_data(b2, in_gm(b), asc.LoadData2DParams(0, 16, 1))
        drain()
        asc.mmad(sums, a2, b2, mmad_params(1, 16, 256))
        drain()
        asc.fixpipe(in_gm(c), sums, asc.FixpipeParamsV220(16, 1, 16, 16))

    launch(body, a, to_nz(b.T), c)
    np.testing.assert_array_equal(c, product(a, b)[0])


def test_init_const_value_fills_blocks_and_leaves_gaps(device):
    x = np.zeros((5, 16), np.float16)

    def body(x):
        l1 = local(asc.half, P.A1)
        asc.data_copy(l1, in_gm(x), 80)
        drain()
        asc.init_const_value(l1, asc.InitConstValueParams(2, 2, 1, 1.5))
        drain()
        asc.data_copy(in_gm(x), l1, 80)

    launch(body, x)
    np.testing.assert_array_equal(x, np.repeat([[1.5], [1.5], [0], [1.5], [1.5]], 16, axis=1))


def test_a_half_bias_is_widened_and_params_count_64_bytes(device):
    a, b, bias = (whole_numbers(asc.half, *shape) for shape in ((16, 16), (16, 32), (32,)))
    c = np.zeros((16, 32), np.float32)

    def body(a, b, bias, c):
        staged, table, sums = local(asc.half, P.C1, 1 << 18), local(c.dtype, P.C2), local(c.dtype, P.CO1)
        asc.data_copy(staged, in_gm(bias), 32)
        inputs = to_l0(a, b, 16, 32, 16)
        asc.data_copy(table, staged, asc.DataCopyParams(1, 1, 0, 0))
        drain()
        asc.mmad(sums, *inputs, asc.MmadParams(16, 32, 16, unit_flag=0, cmatrix_source=True, cmatrix_init_val=False))
        drain()
        asc.fixpipe(in_gm(c), sums, asc.FixpipeParamsV220(32, 16, 16, 32))

    launch(body, a, b.T.copy(), bias, c)
    np.testing.assert_array_equal(c, product(a, b) + bias)


@pytest.mark.parametrize(
    ("source", "target", "mode", "parameter", "expected"),
    [
        (asc.half, asc.half, Q.F322F16, 0, lambda x: x),
        (asc.half, asc.bfloat16, Q.F322BF16, 0, lambda x: x),
        (asc.int8, asc.half, Q.DEQF16, quant_parameter(0.125), lambda x: x / 8),
        # Only ten bits of a scale's mantissa count.
        (asc.int8, asc.half, Q.DEQF16, quant_parameter(1 + 2**-11), lambda x: x),
        (asc.int8, asc.int8, Q.REQ8, quant_parameter(2.5, -3, True), lambda x: (np.rint(x * 2.5) - 3).clip(-128, 127)),
        (asc.half, asc.uint8, Q.QF322B8_PRE, quant_parameter(4, 9), lambda x: (x * 4 + 9).clip(0, 255)),
    ],
)
@pytest.mark.parametrize("relu", [False, True])
def test_fixpipe_converts(device, source, target, mode, parameter, expected, relu):
    a, b, c = whole_numbers(source, 20, 64), whole_numbers(source, 64, 32), np.zeros((20, 32), target.numpy)
    params = asc.FixpipeParamsV220(32, 20, 32, 32, mode, parameter, relu_en=relu)
    multiply_then(lambda sums, c: asc.fixpipe(c, sums, params), a, b, c)
    np.testing.assert_array_equal(c, expected(product(a, b).clip(0 if relu else -np.inf)).astype(c.dtype))
    assert [each[:11] for each in problems(device)] == ["miscompiled"] * (
        mode.name not in ("NoQuant", "F322F16", "VREQ8")
    )


def test_fixpipe_scales_each_column(device):
    a, b, c = whole_numbers(asc.int8, 16, 32), whole_numbers(asc.int8, 32, 32), np.zeros((16, 32), np.float16)
    scales = np.arange(32) / 4

    def finish(sums, parameters, c):
        staged = local(asc.uint64, P.C1, 1 << 18)
        asc.data_copy(staged, parameters, 32)
        drain()
        asc.fixpipe(c, sums, staged, asc.FixpipeParamsV220(32, 16, 16, 32, Q.VDEQF16))

    multiply_then(finish, a, b, np.array([quant_parameter(scale) for scale in scales], np.uint64), c)
    np.testing.assert_array_equal(c, (product(a, b) * scales).astype(np.float16))


@pytest.mark.parametrize("width", [16, 8])
def test_fixpipe_keeps_nz_and_splits_channels(device, width):
    a, b, c = whole_numbers(asc.half, 32, 16), whole_numbers(asc.half, 16, 48), np.zeros(32 * 48, np.float32)
    params = asc.FixpipeParamsV220(48, 32, 32, 32 * width * 4 // 32, is_channel_split=width == 8)
    multiply_then(lambda sums, c: asc.fixpipe(c, sums, params, asc.FixpipeConfig.cfg_nz), a, b, c)
    np.testing.assert_array_equal(c, to_nz(product(a, b), width).ravel())


def test_data_copy_from_l0c_uses_the_scale_register(device):
    a, b, c = whole_numbers(asc.int8, 16, 32), whole_numbers(asc.int8, 32, 16), np.zeros((16, 16), np.float16)

    def finish(sums, c):
        asc.set_fix_pipe_pre_quant_flag(quant_parameter(0.5))
        asc.data_copy(c, sums, asc.DataCopyCO12DstParams(16, 16, 16, 16, Q.DEQF16, nz2nd_en=True))

    multiply_then(finish, a, b, c)
    np.testing.assert_array_equal(c, product(a, b) / 2)


def test_fixpipe_adds_atomically(device):
    a, b, c = whole_numbers(asc.half, 16, 16), whole_numbers(asc.half, 16, 16, seed=1), np.ones((16, 16), np.float32)

    def finish(sums, c):
        asc.set_atomic_add(asc.float32)
        asc.fixpipe(c, sums, asc.FixpipeParamsV220(16, 16, 16, 16))

    multiply_then(finish, a, b, c)
    np.testing.assert_array_equal(c, product(a, b) + 1)


@pytest.mark.parametrize(("hf32", "expected"), [(False, 1 + 2**-14), (True, 1)])
def test_hf32_shortens_the_inputs(device, hf32, expected):
    a, c = np.full((16, 8), 1 + 2**-14, np.float32), np.zeros((16, 16), np.float32)

    def body(a, b, c):
        sums = local(asc.float32, P.CO1)
        asc.set_hf32_mode(hf32)
        asc.mmad(sums, *to_l0(a, b, 16, 16, 8), mmad_params(16, 16, 8))
        drain()
        asc.fixpipe(in_gm(c), sums, asc.FixpipeParamsV220(16, 16, 16, 16))

    launch(body, a, np.full((16, 8), 1 / 8, np.float32), c)
    assert (c == expected).all()


@pytest.mark.parametrize(
    ("unit_flag", "codes"), [(0, ["race"]), (2, ["miscompiled", "bad-parameter", "race"]), (3, ["miscompiled"])]
)
def test_unit_flags_order_mmad_and_fixpipe(device, unit_flag, codes):
    def body(a, c):
        sums = local(asc.float32, P.CO1)
        asc.mmad(sums, *to_l0(a, a, 16, 16, 16), mmad_params(16, 16, 16, unit_flag=unit_flag))
        asc.fixpipe(in_gm(c), sums, asc.FixpipeParamsV220(16, 16, 16, 16, unit_flag=unit_flag))

    launch(body, np.ones((16, 16), np.float16), np.zeros((16, 16), np.float32))
    assert [problem.partition(":")[0] for problem in problems(device)] == codes


def test_adding_to_an_uncleared_l0c_is_reported(device):
    def body(a, c):
        sums = local(asc.float32, P.CO1)
        asc.mmad(sums, *to_l0(a, a, 16, 16, 16), mmad_params(16, 16, 16, clears=False))
        drain()
        asc.fixpipe(in_gm(c), sums, asc.FixpipeParamsV220(16, 16, 16, 16))

    launch(body, np.ones((16, 16), np.float16), np.zeros((16, 16), np.float32))
    assert problems(device)[0].startswith("uninitialized: mmad reads")


def test_mmad_params_that_pyasc_drops_are_reported(device):
    launch(lambda: asc.MmadParams(16, 16, 16))
    assert problems(device)[0].startswith("miscompiled")


def test_a_bias_that_is_cleared_away_is_reported(device):
    tensors = ((asc.float32, P.CO1), (asc.half, P.A2), (asc.half, P.B2), (asc.float32, P.C2))
    launch(lambda: asc.mmad(*(local(*each) for each in tensors), mmad_params(16, 16, 16)))
    assert "mmad ignores its bias" in problems(device)[0]


def mmad_on(dst, fm, dtype=asc.half):
    asc.mmad(dst, fm, local(dtype, P.B2), mmad_params(16, 16, 16))


def fixpipe_to(gm, mode=Q.NoQuant, source=asc.float32):
    asc.fixpipe(gm, local(source, P.CO1), asc.FixpipeParamsV220(16, 16, 16, 16, mode))


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda gm: mmad_on(local(asc.half, P.CO1), local(asc.half, P.A2)), "sums float16 products in float32"),
        (lambda gm: mmad_on(local(asc.float32, P.CO1), local(asc.half, P.A1)), "needs fm in L0A"),
        (lambda gm: mmad_on(local(asc.int32, P.CO1), local(asc.int16, P.A2), asc.int16), "does not take int16"),
        (lambda gm: mmad_on(local(asc.float32, P.CO1, 64), local(asc.half, P.A2)), "misaligned"),
        (fixpipe_to, "quant_pre=NoQuant does not do"),
        (lambda gm: fixpipe_to(gm, Q.VDEQF16, asc.int32), "needs a tensor of parameters"),
        (lambda gm: asc.data_copy(local(asc.half, P.A2), gm, 256), "no path from GM to L0A"),
        (lambda gm: asc.data_copy(local(asc.half, P.A1), local(asc.half, P.VECOUT), 256), "unsupported"),
        (lambda gm: asc.load_data(local(asc.half, P.A2), gm, asc.LoadData2DParams(if_transpose=True)), "from GM"),
        (
            lambda gm: asc.load_data(
                local(asc.int8, P.A2), local(asc.int8, P.A1), asc.LoadData2DParams(if_transpose=1)
            ),
            "16-bit types",
        ),
    ],
)
def test_a_mistake_stops_with_its_cause(device, mistake, words):
    with pytest.raises(KernelStop, match=words):
        launch(lambda x: mistake(in_gm(x)), np.zeros(256, np.float16))

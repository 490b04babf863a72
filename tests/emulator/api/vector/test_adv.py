import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from emulator.api import adv
from emulator.api.shape import ShapeInfo
from emulator.frontends.pyasc import asc
from emulator.isa.hardware import Space
from emulator.machine.guards.report import KernelStop
from tests.emulator.api.vector.bench import random_values

FLOATS = pytest.mark.parametrize("dtype", ["f2", "f4"])
LIKE_MATH = "acos acosh asin asinh atan atanh ceil cos cosh erf erfc floor lgamma log sin sinh tan tanh trunc"
REFERENCE = {
    **{name: getattr(math, name) for name in LIKE_MATH.split()},
    "digamma": lambda x: (math.lgamma(x + 1e-6) - math.lgamma(x - 1e-6)) / 2e-6,
    "frac": lambda x: math.modf(x)[0],
    "round": round,
    "sign": lambda x: (x > 0) - (x < 0),
    "log2": math.log2,
    "log10": math.log10,
    "sigmoid": lambda x: (1 + math.tanh(x / 2)) / 2,
    "silu": lambda x: x * (1 + math.tanh(x / 2)) / 2,
    "gelu": lambda x: x * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2,
    "faster_gelu": lambda x: x * (1 + math.tanh(0.851 * x)) / 2,
    "faster_gelu_v2": lambda x: x * (x / abs(x) * (-0.1444 * (min(abs(0.7071 * x), 1.769) - 1.769) ** 2 + 0.5) + 0.5),
}
DOMAINS = {
    "acos": (-1, 1),
    "asin": (-1, 1),
    "atanh": (-0.99, 0.99),
    "acosh": (1, 99),
    **dict.fromkeys(("log", "log2", "log10"), (0.1, 99)),
}


def assert_close(actual, expected):
    assert_allclose(actual, np.ravel(expected), rtol=max(np.finfo(actual.dtype).eps, 1e-5), atol=1e-6)


@FLOATS
@pytest.mark.parametrize("name", REFERENCE)
def test_each_function(bench, rng, name, dtype):
    values = rng.uniform(*DOMAINS.get(name, (-6, 6)), 80).astype(dtype)
    values = np.append(values[values % 1 != 0], values[:0] if name in DOMAINS else np.array([0.5, 2.5], dtype))
    dst = bench.empty(dtype, len(values))
    getattr(adv, name)(dst, bench.tensor(values))
    assert_close(bench.read(dst), [REFERENCE[name](x) for x in values.tolist()])
    assert not bench.findings


def test_the_poles_of_the_gamma_functions(bench):
    dst, x = bench.empty("f4", 4), bench.tensor([0, -2, np.nan, np.inf], "f4")
    adv.lgamma(dst, x)
    assert_array_equal(bench.read(dst), [np.inf, np.inf, np.nan, np.inf])
    adv.digamma(dst, x)
    assert_array_equal(bench.read(dst), [-np.inf, np.nan, np.nan, np.inf])


@pytest.mark.parametrize(
    ("call", "dtype", "a", "b", "expected"),
    [
        (adv.power, "f4", [2, -2, 9], [-1, 3, 0.5], [0.5, -8, 3]),
        (adv.power, "i4", [3, 2, -1, 5], [4, -1, -3, 0], [81, 0, -1, 1]),
        (adv.fmod, "f4", [7, -7, 7.5], [3, 3, -2], [1, -1, 1.5]),
        (adv.reglu, "f4", [2, 3], [4, -1], [8, 0]),
        (adv.geglu, "f4", [2, 3], [1, 0], [2 * 0.841192, 0]),
        (adv.xor, "u2", [0b1100, 65535], [0b1010, 1], [0b0110, 65534]),
        (adv.swiglu, "f4", [2, 3], [1, -1], [2 / (1 + math.exp(-1)), -3 / (1 + math.e)]),
    ],
)
def test_functions_of_two_tensors(bench, call, dtype, a, b, expected):
    dst = bench.empty(dtype, len(a))
    call(dst, bench.tensor(a, dtype), bench.tensor(b, dtype))
    assert_allclose(bench.read(dst), expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda dst, x: adv.power(dst, x, 2), [1, 4, 9]),
        (lambda dst, x: adv.power(dst, 2, x), [0.5, 4, 8]),
        (lambda dst, x: adv.clamp_max(dst, x, 2.5), [-1, 2, 2.5]),
        (lambda dst, x: adv.clamp_min(dst, x, 0), [0, 2, 3]),
        (lambda dst, x: adv.swish(dst, x, 0), [-0.5, 1, 1.5]),
        (lambda dst, x: adv.arange(dst, 5, -1.5, 3), [5, 3.5, 2]),
    ],
)
def test_functions_with_a_scalar(bench, call, expected):
    dst = bench.empty("f4", 3)
    call(dst, bench.tensor([-1, 2, 3], "f4"))
    assert bench.read(dst).tolist() == expected


def test_a_work_buffer_below_the_documented_least(bench):
    assert adv.get_tmp_size("tanh", [4, 128], 2) == (4096, 1024)
    adv.tanh(bench.empty("f2", 16), bench.tensor(np.ones(16, "f2")), 16, bench.empty("u1", 992))
    assert [(finding.code, finding.severity) for finding in bench.findings] == [("out-of-bounds", "warning")]


def test_a_call_that_pyasc_lacks_works_with_a_note(bench):
    dst = bench.empty("f4", 1)
    asc.adv.sigmoid(dst, bench.tensor([0], "f4"))
    assert (bench.read(dst).tolist(), bench.codes) == ([0.5], ["not-portable"])


def test_exp_and_axpy(bench):
    dst, x = bench.tensor([0, 0, 7], "f4"), bench.tensor([0, 1, 2], "f4")
    adv.exp(dst, x, 2, 10)
    adv.axpy(dst, x, 10)
    assert_close(bench.read(dst), [1, math.e + 10, 27])


@FLOATS
def test_quant_goes_through_half_and_saturates(bench, dtype):
    dst = bench.empty("i1", 5)
    adv.quant(dst, bench.tensor([1, 0.5, 100, -100, 1.0001], dtype), 2.0, 0.5)
    assert bench.read(dst).tolist() == [2, 2, 127, -128, 2]


def test_a_work_buffer_keeps_nothing(bench):
    work = bench.tensor(np.zeros(768, "u1"))
    adv.sin(bench.empty("f4", 8), bench.tensor(np.ones(8, "f4")), 8, work)
    assert bench.read(work)[:32].all()
    assert not bench.findings


def test_without_a_work_buffer_some_ub_must_be_free(bench):
    bench.core.arena(Space.UB).used = 192 * 1024
    adv.sin(bench.empty("f4", 8), bench.tensor(np.ones(8, "f4")))
    assert bench.codes == ["capacity"]


def test_working_in_place_is_a_warning(bench):
    x = bench.tensor(np.ones(8, "f4"))
    adv.tanh(x, x)  # As in Huawei's GELU example.
    assert not bench.findings
    adv.sinh(x, x)
    assert [(finding.code, finding.severity) for finding in bench.findings] == [("overlap", "warning")]


@pytest.mark.parametrize(("dtype", "sums"), [("f2", "f2"), ("f2", "f4"), ("f4", "f4")])
def test_softmax_over_padded_rows(bench, rng, dtype, sums):
    values, width = random_values(rng, dtype, 3 * 48).reshape(3, 48), 32 // np.dtype(sums).itemsize
    x, total, high = bench.tensor(values), bench.empty(sums, 3 * width), bench.empty(sums, 3 * width)
    x.set_shape_info(ShapeInfo((3, 48), (3, 40)))
    adv.softmax(x, total, high, x, adv.SoftmaxTiling())
    rows = values[:, :40].astype(float)
    weights = np.exp(rows - rows.max(1, keepdims=True))
    assert_close(bench.read(x).reshape(3, 48)[:, :40].ravel(), weights / weights.sum(1, keepdims=True))
    assert_close(bench.read(total), weights.sum(1).repeat(width))
    assert_close(bench.read(high), rows.max(1).repeat(width))
    assert not bench.findings


def test_unwritten_padding_stays_out_of_softmax(bench):
    x, total, high = bench.tensor(np.ones(5, "f4"), room=8), bench.empty("f4", 8), bench.empty("f4", 8)
    x.set_shape_info(ShapeInfo((1, 8), (1, 5)))
    adv.softmax(x, total, high, x, adv.SoftmaxTiling())
    assert bench.unwritten(x) + bench.unwritten(total) == [False] * 5 + [True] * 3 + [False] * 8


@pytest.mark.parametrize(("shape", "words"), [((), "none is set"), ((2, 5), "rows of whole 32-byte blocks")])
def test_softmax_needs_a_shape_of_whole_blocks(bench, shape, words):
    x = bench.empty("f4", 16)
    x.set_shape_info(ShapeInfo(shape))
    with pytest.raises(KernelStop, match=words):
        adv.softmax(x, x, x, x, adv.SoftmaxTiling())


def test_two_steps_of_flash_softmax_make_one_softmax(bench, rng):
    values = random_values(rng, "f4", 2 * 4 * 16).reshape(2, 4, 16)
    first, second = bench.tensor(values[0]), bench.tensor(values[1])
    total, high, correction = (bench.empty("f4", 32) for _ in range(3))
    for x in first, second:
        rest = correction, total, high, adv.SoftmaxTiling(), adv.SoftMaxShapeInfo(4, 16, 4, 16)
        adv.softmax_flash_v2(x, total, high, x, *rest, is_update=x is second)
    a, b, factor, sums = (bench.read(tensor).reshape(4, -1) for tensor in (first, second, correction, total))
    weights = np.exp(np.hstack(values).astype(float))
    assert_close((np.hstack([a * factor[:, :1], b]) / sums[:, :1]).ravel(), weights / weights.sum(1, keepdims=True))
    assert not bench.codes
    assert not any(bench.unwritten(second) + bench.unwritten(total))


@FLOATS
def test_rmsnorm(bench, rng, dtype):
    values, gamma, dst = random_values(rng, dtype, 5 * 32), random_values(rng, dtype, 32), bench.empty(dtype, 160)
    tiling = adv.RmsNormTiling(
        h_length=32,
        original_h_length=30,
        reciprocal_of_h_length=1 / 30,
        main_bs_length=2,
        loop_round=2,
        tail_bs_length=1,
    )
    adv.rmsnorm(dst, bench.tensor(values), bench.tensor(gamma), 0.25, tiling)
    rows = values.reshape(5, 32).astype(float)
    assert_close(bench.read(dst), rows / np.sqrt((rows[:, :30] ** 2).mean(1, keepdims=True) + 0.25) * gamma)
    with pytest.raises(KernelStop, match="gets 0 rows"):
        adv.rmsnorm(dst, dst, dst, 0.25, adv.RmsNormTiling())

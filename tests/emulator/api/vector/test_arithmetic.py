import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from emulator.api import vector as asc
from emulator.api.enums import MaskMode
from emulator.frontends.pyasc.dialect.scalars import scalar
from emulator.isa.dtype import bfloat16, float32, int32
from emulator.isa.hardware import Space
from emulator.isa.vector.ops import VECTOR_OPS
from emulator.machine.guards.report import KernelStop
from tests.emulator.api.vector.bench import MASK_KINDS, element, random_mask, random_strides, random_values


def relu(x):
    return x if x > 0 else 0


def to_byte(x, low=-128):
    return min(max(round(float(x)), low), low + 255)


def shift_left(x, bits):
    """The documentation: a signed number keeps its sign bit."""
    limits = np.iinfo(x.dtype)
    return (int(x) << bits) % (limits.max + 1) + (limits.min if x < 0 else 0)


def relu_cast(d, total):
    return relu(total) if d.dtype == np.float16 else to_byte(relu(total))


def widened(x):
    return int(x) if x.dtype.kind == "i" else x


# One element of each op, on numpy scalars: the target's old value, then the sources and the scalar.
REFERENCE = {
    "add": lambda d, a, b: a + b,
    "sub": lambda d, a, b: a - b,
    "mul": lambda d, a, b: a * b,
    "div": lambda d, a, b: a / b,
    "max": lambda d, a, b: max(a, b),
    "min": lambda d, a, b: min(a, b),
    "bitwise_and": lambda d, a, b: a & b,
    "bitwise_or": lambda d, a, b: a | b,
    "add_relu": lambda d, a, b: relu(a + b),
    "sub_relu": lambda d, a, b: relu(a - b),
    "add_relu_cast": lambda d, a, b: relu_cast(d, widened(a) + widened(b)),
    "sub_relu_cast": lambda d, a, b: relu_cast(d, widened(a) - widened(b)),
    "mul_cast": lambda d, a, b: to_byte(a * b, np.iinfo(d.dtype).min),
    "mul_add_dst": lambda d, a, b: d.dtype.type(a) * d.dtype.type(b) + d,
    "fused_mul_add": lambda d, a, b: a * d + b,
    "fused_mul_add_relu": lambda d, a, b: relu(a * d + b),
    "add_deq_relu": lambda d, a, b: relu(np.float32(a + b) * np.float32(2**-16)),
    "abs": lambda d, x: -x if x < 0 else x,
    "exp": lambda d, x: math.exp(x),
    "ln": lambda d, x: math.log(x) if x > 0 else math.nan,
    "sqrt": lambda d, x: math.sqrt(x) if x >= 0 else math.nan,
    "rsqrt": lambda d, x: float(x) ** -0.5 if x > 0 else math.nan,
    "reciprocal": lambda d, x: 1 / float(x),
    "relu": lambda d, x: relu(x),
    "bitwise_not": lambda d, x: ~x,
    "adds": lambda d, x, s: x + x.dtype.type(s),
    "muls": lambda d, x, s: x * x.dtype.type(s),
    "maxs": lambda d, x, s: max(x, s),
    "mins": lambda d, x, s: min(x, s),
    "leaky_relu": lambda d, x, s: x if x >= 0 else x * x.dtype.type(s),
    "shift_left": lambda d, x, s: shift_left(x, s),
    "shift_right": lambda d, x, s: int(x) // 2**s,
    "axpy": lambda d, x, s: d.dtype.type(x) * d.dtype.type(x.dtype.type(s)) + d,
    "duplicate": lambda d, s: s,
}
INEXACT = {"exp", "ln", "rsqrt"}
CASES = [(name, source, target) for name, row in VECTOR_OPS.items() for source, target in row.dtypes]


@pytest.mark.parametrize("kind", ["count", *MASK_KINDS])
@pytest.mark.parametrize(("name", "source", "target"), CASES, ids=str)
def test_each_op_matches_its_reference(bench, rng, name, source, target, kind):
    row = VECTOR_OPS[name]
    expected = random_values(rng, target.numpy)
    inputs = [random_values(rng, source.numpy) for _ in row.sources]
    tensors = [bench.tensor(values) for values in (expected, *inputs)]
    scalars = [0.3 if source.is_float() else 3] if row.scalar and len(inputs) < 2 else []
    lanes, repeats = 256 // max(source.size, target.size), int(rng.integers(1, 5))
    asc.set_deq_scale(2**-16)
    if kind == "count":
        count = int(rng.integers(1, 300))
        strides = [(1, lanes * tensor.dtype.size // 32) for tensor in tensors]
        active, rest = [divmod(index, lanes) for index in range(count)], [count]
    else:
        strides = [random_strides(rng), *((int(rng.integers(3)), int(rng.integers(12))) for _ in inputs)]
        mask, active = random_mask(rng, kind, lanes, repeats)
        fields = [block for block, _ in strides] + [repeat for _, repeat in strides]
        params = {1: asc.UnaryRepeatParams, 2: asc.BinaryRepeatParams}.get(len(inputs))
        rest = [mask, repeats, *([params(*fields)] if params else fields)]

    getattr(asc, name)(*tensors, *scalars, *rest)

    for repeat, lane in active:
        values = [x[element(x.dtype, each, repeat, lane)] for x, each in zip(inputs, strides[1:], strict=True)]
        index = element(target.numpy, strides[0], repeat, lane)
        expected[index] = REFERENCE[name](expected[index], *values, *scalars)
    if name in INEXACT:
        assert_allclose(bench.read(tensors[0]), expected, rtol=4 * np.finfo(target.numpy).eps)
    else:
        assert_array_equal(bench.read(tensors[0]), expected)
    notes = {
        "mul_add_dst": ["not-portable"] * (source is not target),
        "rsqrt": ["approximate"],
        "reciprocal": ["approximate"],
    }
    assert bench.codes == notes.get(name, [])


def test_a_target_repeat_stride_of_zero_accumulates(bench):
    rows = np.arange(5 * 64, dtype=np.float32).reshape(5, 64)
    total, x = bench.tensor(np.ones(64, np.float32)), bench.tensor(rows)
    asc.add(total, x, total, 64, 5, asc.BinaryRepeatParams(1, 1, 1, 0, 8, 0))
    assert_array_equal(bench.read(total), rows.sum(0) + 1)


def test_nan_passes_through_max_and_relu(bench):
    x, y, z = bench.tensor([np.nan, 1], "f4"), bench.tensor([1, np.nan], "f4"), bench.empty("f4", 2)
    asc.max(z, x, y, 2)
    assert np.isnan(bench.read(z)).all()
    asc.relu(z, x, 2)
    assert_array_equal(bench.read(z), [np.nan, 1])


def test_the_mask_register_serves_calls_that_do_not_set_it(bench):
    z = bench.tensor(np.zeros(128, np.float32))
    asc.set_vector_mask(0, 0b101, dtype=float32, mode=MaskMode.NORMAL)
    asc.duplicate(z, 1, 64, 2, 1, 8, is_set_mask=False)
    assert np.flatnonzero(bench.read(z)).tolist() == [0, 2, 64, 66]
    asc.set_mask_count()
    asc.set_vector_mask(70, dtype=float32, mode=MaskMode.COUNTER)
    asc.duplicate(z, 2, 0, 1, 1, 8, is_set_mask=False)
    assert bench.read(z).tolist() == [2] * 70 + [0] * 58
    asc.set_mask_norm()
    asc.reset_mask()
    asc.duplicate(z, 3, 0, 1, 1, 8, is_set_mask=False)
    assert bench.read(z).tolist() == [3] * 64 + [2] * 6 + [0] * 58


def test_a_count_form_leaves_normal_mode_and_a_full_mask(bench):
    z = bench.tensor(np.zeros(128, np.float32))
    asc.set_mask_count()
    asc.set_vector_mask(5, dtype=float32, mode=MaskMode.COUNTER)
    asc.duplicate(z, 1, 1)
    asc.duplicate(z, 2, 0, 2, 1, 8, is_set_mask=False)
    assert bench.read(z).tolist() == [2] * 128


@pytest.mark.parametrize("rest", [(0,), (0, 1, asc.UnaryRepeatParams()), (64, 0, asc.UnaryRepeatParams())])
def test_no_lanes_no_work(bench, rest):
    z = bench.tensor([-1.0], "f4")
    asc.abs(z, z, *rest)
    assert (bench.read(z).tolist(), bench.codes) == ([-1], [])


def test_padding_stays_in_its_own_lanes(bench):
    x, z = bench.tensor(np.ones(5, np.float32), room=8), bench.empty("f4", 8)
    asc.exp(z, x, 8)
    assert bench.unwritten(z) == [False] * 5 + [True] * 3


@pytest.mark.parametrize(
    ("call", "code", "words"),
    [
        (lambda x: asc.add(x, x, x, -4), "bad-parameter", "count = -4"),
        (lambda x: asc.add(x, x, x, 1 << 30), "out-of-bounds", "all of UB"),
        (lambda x: asc.abs(x, x, 128, 1, asc.UnaryRepeatParams()), "bad-parameter", "only 64 lanes"),
        (lambda x: asc.abs(x, x, [1, 1], 1, asc.UnaryRepeatParams()), "bad-parameter", "bits above"),
        (lambda x: asc.abs(x, x, 64, 256, asc.UnaryRepeatParams(1, 1, 0, 0)), "bad-parameter", "0 to 255"),
        (lambda x: asc.abs(x, x, 64, 200, asc.UnaryRepeatParams(1, 1, 0, 0)), "not-portable", "above 127"),
        (lambda x: asc.abs(x, x, 64, 1, asc.UnaryRepeatParams(1, 1, 8, 256)), "bad-parameter", "src_rep_stride"),
        (lambda x: asc.abs(x, x, 64, 1, asc.UnaryRepeatParams(0)), "bad-parameter", "block stride of 0"),
        (lambda x: asc.add(x, x, x, 64, is_set_mask=False), "miscompiled", "drops is_set_mask"),
        (lambda x: asc.muls(x.view(0, int32), x.view(0, int32), 0.5, 8), "truncated-scalar", "0.5 becomes 0"),
        (lambda x: asc.shift_left(x.view(0, int32), x.view(0, int32), 33, 8), "bad-parameter", "0 to 32"),
    ],
)
def test_findings(bench, call, code, words):
    call(bench.tensor(np.ones(64, np.float32)))
    [finding] = bench.findings
    assert finding.code == code
    assert words in finding.message


def test_run_time_repeats_may_pass_127(bench):
    x = bench.tensor(np.ones(64, np.float32))
    asc.adds(x, x, 1, 64, scalar(200, int32), asc.UnaryRepeatParams(1, 1, 0, 0))
    assert (bench.read(x)[0], bench.codes) == (201, [])


def test_counter_mode_without_a_count(bench):
    x = bench.tensor(np.ones(64, np.float32))
    asc.set_mask_count()
    asc.abs(x, x, 0, 1, asc.UnaryRepeatParams(), is_set_mask=False)
    assert "holds lane bits" in bench.findings[0].message


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda x: asc.exp(x.view(0, int32), x.view(0, int32), 8), "does not take int32.*float16, float32"),
        (lambda x: asc.add(x, x, x.view(0, int32), 8), "one type, and gets float32 and int32"),
        (lambda x: asc.add(*[x.view(0, bfloat16)] * 3, 8), "does not take bfloat16"),
        (lambda x: asc.mul_cast(x, x, x, 8), "takes float16 to int8, float16 to uint8"),
    ],
)
def test_wrong_types_stop(bench, call, words):
    with pytest.raises(KernelStop, match=f"bad-dtype.*{words}"):
        call(bench.tensor(np.ones(64, np.float32)))


def test_a_tensor_outside_ub_stops(bench):
    x, outside = bench.empty("f4", 8), bench.empty("f4", 8)
    outside.memory, outside.position = bench.core.memory(Space.L1), "A1"
    with pytest.raises(KernelStop, match=r"bad-parameter.*in UB, and it is in L1"):
        asc.exp(x, outside, 8)


def test_a_call_that_fits_no_form_lists_them(bench):
    x = bench.empty("f4", 8)
    with pytest.raises(TypeError, match=r"(?s)count: int.*repeat_params: BinaryRepeatParams"):
        asc.add(x, x, x, "8")

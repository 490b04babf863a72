import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from emulator.api import vector as asc
from emulator.api.enums import RoundMode
from emulator.isa.dtype import float16, int32
from emulator.isa.vector.rounding import CASTS
from emulator.machine.guards.report import KernelStop
from tests.emulator.api.vector.bench import MASK_KINDS, element, random_mask, random_strides, random_values

WHOLE = {
    "CAST_NONE": round,
    "CAST_RINT": round,
    "CAST_FLOOR": math.floor,
    "CAST_CEIL": math.ceil,
    "CAST_TRUNC": math.trunc,
    "CAST_ROUND": lambda x: math.floor(abs(x) + Fraction(1, 2)) * (1 if x > 0 else -1),
    "CAST_ODD": lambda x: x if x == int(x) else math.floor(x) | 1,
}
EDGES = [0, 0.5, 1.5, 2.5, 126.5, 127.5, 255.5, 2049, 2051, 32767.5, 65519, 65520, 2**24 + 1, 2**31, 2.0**63, 1e-7]


def reference(x, source, target, mode):
    """In exact fractions."""
    if source.is_float() and not math.isfinite(x):
        if target.is_float():
            return float(x)
        return 0 if math.isnan(x) else np.iinfo(target.numpy).max if x > 0 else np.iinfo(target.numpy).min
    exact = Fraction(int(x) if source.is_int() else float(x))
    if target.is_int():
        return min(max(WHOLE[mode](exact), np.iinfo(target.numpy).min), np.iinfo(target.numpy).max)
    if source is target or not exact:
        return float(WHOLE[mode](exact))
    info = ml_dtypes.finfo(target.numpy)
    exponent = abs(exact.numerator).bit_length() - exact.denominator.bit_length()
    unit = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    result = float(WHOLE[mode](exact / unit) * unit)
    if abs(result) <= float(info.max):
        return result
    inward = mode in ("CAST_TRUNC", "CAST_ODD", "CAST_FLOOR" if result > 0 else "CAST_CEIL")
    return math.copysign(float(info.max) if inward else math.inf, result)


def samples(rng, dtype):
    if dtype.is_int():
        spread = random_values(rng, dtype.numpy, 150) >> rng.integers(0, dtype.bitwidth, 150).astype(dtype.numpy)
        limits = np.iinfo(dtype.numpy)
        edges = [int(x) for x in (*EDGES, 2**53 + 2**29 + 1, limits.min, limits.max) if limits.min <= x <= limits.max]
        return np.concatenate([spread, np.array(edges, dtype.numpy)])
    spread = rng.standard_normal(150) * 2.0 ** rng.integers(-20, 36, 150)
    return np.array([*spread, *EDGES, *(-x for x in EDGES), np.inf, -np.inf, np.nan]).astype(dtype.numpy)


CASES = [(*pair, mode) for pair, modes in CASTS.items() for mode in modes if pair != (int32, float16)]


@pytest.mark.parametrize(("source", "target", "mode"), CASES, ids=str)
def test_each_mode_rounds_and_saturates(bench, rng, source, target, mode):
    values = samples(rng, source)
    dst = bench.empty(target.numpy, len(values))
    asc.cast(dst, bench.tensor(values), RoundMode[mode], len(values))
    expected, result = [reference(x, source, target, mode) for x in values], bench.read(dst)
    assert_array_equal(result.astype(float) if target.is_float() else result, expected)
    assert not bench.findings


@pytest.mark.parametrize("kind", MASK_KINDS)
@pytest.mark.parametrize(("source", "target"), [("f2", "f4"), ("f4", "f2"), ("i1", "f2"), ("i8", "i4"), ("i4", "i8")])
def test_lanes_follow_the_wider_type(bench, rng, source, target, kind):
    values, expected = (rng.integers(-99, 99, 2048 * 2).astype(dtype) for dtype in (source, target))
    dst, to, of = bench.tensor(expected), random_strides(rng), random_strides(rng)
    mask, active = random_mask(rng, kind, 256 // max(values.itemsize, expected.itemsize), 3)
    asc.cast(dst, bench.tensor(values), RoundMode.CAST_NONE, mask, 3, asc.UnaryRepeatParams(to[0], of[0], to[1], of[1]))
    for repeat, lane in active:
        expected[element(target, to, repeat, lane)] = values[element(source, of, repeat, lane)]
    assert_array_equal(bench.read(dst), expected)


def test_int32_to_half_multiplies_by_the_scale(bench):
    dst, src = bench.empty("f2", 2), bench.tensor([1 << 20, -6], "i4")
    asc.cast(dst, src, RoundMode.CAST_NONE, 2)
    assert "none is set" in bench.findings[0].message
    asc.set_deq_scale(1 / 64)
    asc.cast(dst, src, RoundMode.CAST_NONE, 2)
    assert bench.read(dst).tolist() == [16384, -6 / 64]


def test_a_mode_that_the_pair_lacks(bench):
    asc.cast(bench.empty("i4", 1), bench.tensor([1.5], "f4"), RoundMode.CAST_NONE, 1)
    assert "has no mode CAST_NONE; it takes CAST_RINT" in bench.findings[0].message


def test_a_missing_pair_names_the_way_round(bench):
    with pytest.raises(KernelStop, match="does not go from float32 to int8"):
        asc.cast(bench.empty("i1", 8), bench.empty("f4", 8), RoundMode.CAST_RINT, 8)
    assert bench.findings[0].help == "go in steps: float32 to float16 to int8"


def test_scalar_casts(bench):
    modes = RoundMode.CAST_RINT, RoundMode.CAST_ROUND, RoundMode.CAST_FLOOR, RoundMode.CAST_CEIL
    assert [int(asc.scalar_cast(-2.5, int32, mode)) for mode in modes] == [-2, -3, -3, -2]
    assert float(asc.scalar_cast(2048.5, float16, RoundMode.CAST_ODD)) == 2050
    assert not bench.findings
    asc.scalar_cast(1.0, int32, RoundMode.CAST_TRUNC)
    assert bench.codes == ["bad-parameter"]


@pytest.mark.parametrize("value", [0, -1, 1, 28, 0x0FFF, -(2**63), -256, 2**62 + 5])
def test_bit_counts(value):
    bits = format(value % 2**64, "064b")
    for bit in 0, 1:
        assert int(asc.scalar_get_count_of_value(value, bit)) == bits.count(str(bit))
        assert int(asc.scalar_get_sff_value(value, bit)) == bits[::-1].find(str(bit))
    assert int(asc.scalar_count_leading_zero(value)) == 64 - len(bits.lstrip("0"))
    like_sign = 63 - len(bits.lstrip(bits[0]))
    assert int(asc.count_bits_cnt_same_as_sign_bit(value)) == (-1 if like_sign == 63 else like_sign)

import operator

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from emulator.api import vector as asc
from emulator.api.enums import CMPMODE, SelMode
from emulator.isa.hardware import Space
from emulator.machine.guards.report import KernelStop
from tests.emulator.api.vector.bench import MASK_KINDS, element, random_mask, random_strides, random_values

FLOATS = pytest.mark.parametrize("dtype", ["f2", "f4"])
PLAIN = asc.BinaryRepeatParams()


def bit(data, index):
    return int(data[index // 8]) >> index % 8 & 1


@FLOATS
@pytest.mark.parametrize("mode", CMPMODE)
@pytest.mark.parametrize("form", ["count", "mask", "scalar count", "scalar mask"])
def test_compare_gives_a_bit_per_lane(bench, rng, dtype, mode, form):
    a, b = (rng.choice([0, 1, 2, np.nan], 2048).astype(dtype) for _ in range(2))
    lanes = 256 // a.itemsize
    dst, strides = bench.empty("u1", 3 * lanes // 8), [(1, 8), (1, 8)]
    rest = [3 * lanes]
    if "mask" in form:
        (a_block, a_repeat), (b_block, b_repeat) = strides = random_strides(rng), random_strides(rng)
        binary = asc.BinaryRepeatParams(1, a_block, b_block, 8, a_repeat, b_repeat)
        rest = [5, 3, asc.UnaryRepeatParams(1, a_block, 8, a_repeat) if "scalar" in form else binary]
    if "scalar" in form:
        b[:] = 1
        asc.compare_scalar(dst, bench.tensor(a), 1, mode, *rest)
    else:
        asc.compare(dst, bench.tensor(a), bench.tensor(b), mode, *rest)
    holds, result = getattr(operator, mode.name.lower()), bench.read(dst)
    for index in range(3 * lanes):
        x, y = (v[element(dtype, each, *divmod(index, lanes))] for v, each in zip((a, b), strides, strict=True))
        assert bit(result, index) == holds(x, y)
    assert not bench.findings


def test_compare_drops_a_part_of_a_repeat(bench):
    dst, x = bench.tensor(np.zeros(16, "u1")), bench.tensor(np.ones(128, "f4"))
    asc.compare(dst, x, x, CMPMODE.EQ, 100)
    assert bench.read(dst).tolist() == [255] * 8 + [0] * 8
    assert "skips the last 36 elements" in bench.findings[0].message


def test_integers_compare_only_for_equality(bench):
    dst, x = bench.empty("u1", 8), bench.tensor(np.arange(64, dtype="i4"))
    asc.compare_scalar(dst, x, 9, CMPMODE.EQ, 64)
    assert bench.read(dst).tolist() == [0, 2, 0, 0, 0, 0, 0, 0]
    with pytest.raises(KernelStop, match="in mode LT does not take int32"):
        asc.compare(dst, x, x, CMPMODE.LT, 64)


@FLOATS
@pytest.mark.parametrize("kind", ["count", *MASK_KINDS])
@pytest.mark.parametrize("mode", SelMode)
def test_select(bench, rng, dtype, mode, kind):
    expected, a, b = (random_values(rng, dtype) for _ in range(3))
    bits, lanes = random_values(rng, "u1", 64), 256 // a.itemsize
    dst, other = bench.tensor(expected), bench.tensor(b)
    if mode is SelMode.VSEL_TENSOR_SCALAR_MODE:
        b[:] = other = 1.5
    if kind == "count":
        strides, active, rest = [(1, 8)] * 3, [divmod(index, lanes) for index in range(203)], [203]
    else:
        strides = [random_strides(rng) for _ in range(3)]
        mask, active = random_mask(rng, kind, lanes, 3)
        rest = [mask, 3, asc.BinaryRepeatParams(*(each[axis] for axis in (0, 1) for each in strides))]
    asc.select(dst, bench.tensor(bits), bench.tensor(a), other, mode, *rest)
    for repeat, lane in active:
        to, first, second = (element(dtype, each, repeat, lane) for each in strides)
        chosen = bit(bits, lane if mode is SelMode.VSEL_CMPMASK_SPR else repeat * lanes + lane)
        expected[to] = a[first] if chosen else b[second]
    assert_array_equal(bench.read(dst), expected)
    assert not bench.findings


def test_the_comparison_register_steers_select(bench, rng):
    a, b = random_values(rng, "f4", 64), random_values(rng, "f4", 64)
    x, y, z, bits = bench.tensor(a), bench.tensor(b), bench.empty("f4", 64), bench.empty("u1", 128)
    asc.compare(x, y, CMPMODE.LT, 64, PLAIN)
    asc.select(z, x, y, repeat_times=1, repeat_params=PLAIN, sel_mode=SelMode.VSEL_CMPMASK_SPR)
    assert_array_equal(bench.read(z), np.minimum(a, b))
    asc.get_cmp_mask(bits)
    asc.set_cmp_mask(bench.tensor([9.0] * 4, "f4"))
    asc.select(z, bits, x, 1, PLAIN)
    assert_array_equal(bench.read(z), np.where(a < b, a, 9))
    asc.set_cmp_mask(bench.tensor([int(bits.get_phy_addr()), 0], "u8"))
    asc.select(z, y, x, repeat_times=1, repeat_params=PLAIN, sel_mode=SelMode.VSEL_TENSOR_TENSOR_MODE)
    assert_array_equal(bench.read(z), np.maximum(a, b))
    assert bench.codes == ["miscompiled"]


def test_a_mode_that_does_not_fit_src1(bench):
    x = bench.tensor(np.ones(8, "f4"))
    asc.select(x, bench.tensor([0], "u1"), x, 0.0, SelMode.VSEL_TENSOR_TENSOR_MODE, 8)
    assert "VSEL_TENSOR_SCALAR_MODE" in bench.findings[0].help


def test_a_tail_that_ends_inside_a_byte_of_bits_is_good(bench):
    x, bits, z = bench.tensor(np.ones(13, "f4"), room=64), bench.empty("u1", 8), bench.empty("f4", 64)
    asc.compare_scalar(bits, x, 0, CMPMODE.GT, 64)
    asc.select(z, bits, x, 0.0, SelMode.VSEL_TENSOR_SCALAR_MODE, 64)
    assert bench.unwritten(z)[:13] == [False] * 13
    assert bench.unwritten(z)[16:] == [True] * 48


def test_only_the_chosen_source_counts_as_read(bench):
    x, z = bench.tensor(np.ones(3, "f4"), room=8), bench.empty("f4", 8)
    asc.select(z, bench.tensor([0b1111], "u1"), x, 0.0, SelMode.VSEL_TENSOR_SCALAR_MODE, 8)
    assert bench.unwritten(z) == [False] * 3 + [True] + [False] * 4


def test_what_pyasc_makes_of_a_scalar_by_keyword(bench):
    x = bench.tensor(np.ones(8, "f4"))
    rest = {"sel_mode": SelMode.VSEL_TENSOR_SCALAR_MODE, "mask": 8, "repeat_times": 1, "repeat_params": PLAIN}
    asc.select(x, bench.tensor([1], "u1"), x, src1=2, **rest)
    assert (bench.read(x).tolist(), bench.codes) == ([1] + [2] * 7, ["miscompiled", "not-portable"])


@pytest.mark.parametrize(("used", "codes"), [(184 * 1024, []), (184 * 1024 + 32, ["capacity"])])
def test_select_needs_the_top_of_ub(bench, used, codes):
    x = bench.tensor(np.ones(8, "f4"))
    bench.core.arena(Space.UB).used = used
    asc.select(x, bench.tensor([1], "u1"), x, 0.0, SelMode.VSEL_TENSOR_SCALAR_MODE, 8)
    assert bench.codes == codes

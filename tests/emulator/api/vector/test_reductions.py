import numpy as np
import pytest
from numpy.testing import assert_array_equal

from emulator.api import vector as asc
from emulator.api.enums import MaskMode, ReduceOrder
from tests.emulator.api.vector.bench import MASK_KINDS, element, random_mask, random_strides, random_values

pytestmark = pytest.mark.parametrize("dtype", [np.float16, np.float32])
KINDS = pytest.mark.parametrize("kind", MASK_KINDS)


def tree(items, width):
    """Adds neighbours. `items` maps a lane to its value; the others count as 0."""
    if width == 1:
        return items.get(0, np.float16(0))
    half = width // 2
    return tree(items, half) + tree({lane - half: x for lane, x in items.items() if lane >= half}, half)


def best(op, items):
    """The value and the first place that has it."""
    place = (max if op == "max" else min)(sorted(items), key=items.get)
    return items[place], place


def as_bits(index, dtype):
    return np.array(index, f"u{np.dtype(dtype).itemsize}").view(dtype)


class Case:
    """Random lanes, with many ties."""

    def __init__(self, bench, rng, dtype, kind, block=None):
        self.lanes, self.repeats = 256 // np.dtype(dtype).itemsize, 3
        self.values = rng.choice(random_values(rng, dtype, 40), 4096)
        self.expected = random_values(rng, dtype, 1024)
        self.src, self.dst = bench.tensor(self.values), bench.tensor(self.expected)
        self.strides = random_strides(rng) if block is None else (block, 11)
        self.mask, self.active = random_mask(rng, kind, self.lanes, self.repeats)
        self.stride = int(rng.integers(1, 4))

    def groups(self, width):
        groups = {}
        for repeat, lane in self.active:
            value = self.values[element(self.values.dtype, self.strides, repeat, lane)]
            groups.setdefault((repeat, lane // width), {})[lane % width] = value
        return groups


@KINDS
@pytest.mark.parametrize(
    "name", ["pair_reduce_sum", "block_reduce_sum", "block_reduce_max", "block_reduce_min", "whole_reduce_sum"]
)
def test_one_value_per_group(bench, rng, dtype, name, kind):
    case = Case(bench, rng, dtype, kind)
    scope, _, op = name.split("_")
    width = {"pair": 2, "block": case.lanes // 8, "whole": case.lanes}[scope]
    lanes = (case.mask, case.repeats) if scope == "whole" else (case.repeats, case.mask)
    getattr(asc, name)(case.dst, case.src, *lanes, case.stride, *case.strides)
    for (repeat, group), items in case.groups(width).items():
        result = tree(items, width) if op == "sum" else best(op, items)[0]
        case.expected[repeat * case.stride * case.lanes // width + group] = result
    assert_array_equal(bench.read(case.dst), case.expected)
    assert not bench.findings


def test_repeat_reduce_sum(bench, rng, dtype):
    case = Case(bench, rng, dtype, "length")
    asc.repeat_reduce_sum(case.dst[1:], case.src, 3, case.mask, 0, case.strides[0], case.stride, case.strides[1])
    for (repeat, _), items in case.groups(case.lanes).items():
        case.expected[1 + repeat * case.stride] = tree(items, case.lanes)
    assert_array_equal(bench.read(case.dst), case.expected)


@KINDS
@pytest.mark.parametrize("order", ReduceOrder)
@pytest.mark.parametrize("op", ["max", "min"])
def test_whole_extremes_in_each_order(bench, rng, dtype, op, order, kind):
    case = Case(bench, rng, dtype, kind)
    getattr(asc, f"whole_reduce_{op}")(case.dst, case.src, case.mask, 3, case.stride, *case.strides, order)
    for (repeat, _), items in case.groups(case.lanes).items():
        value, index = best(op, items)
        fields = [[value, as_bits(index, dtype)], [as_bits(index, dtype), value], [value], [np.uint32(index)]][order]
        result = np.frombuffer(b"".join(field.tobytes() for field in fields), dtype)
        case.expected[repeat * case.stride * len(result) :][: len(result)] = result
    assert bench.read(case.dst).tobytes() == case.expected.tobytes()


@pytest.mark.parametrize("count", [1, 63, 200, 3000])
def test_a_counted_sum_adds_the_repeats_in_sequence(bench, rng, dtype, count):
    values, lanes = random_values(rng, dtype, count), 256 // np.dtype(dtype).itemsize
    dst, work = bench.empty(dtype, 2), bench.tensor([7], dtype)
    asc.reduce_sum(dst[1:], bench.tensor(values), work, count)
    total = dtype(0)
    for start in range(0, count, lanes):
        total += tree(dict(enumerate(values[start : start + lanes])), lanes)
    assert (bench.read(dst)[1], bench.read(work)[0], bench.codes) == (total, 7, [])


@KINDS
def test_a_masked_sum_adds_the_repeats_in_a_tree(bench, rng, dtype, kind):
    case = Case(bench, rng, dtype, kind, block=1)
    asc.reduce_sum(case.dst, case.src, bench.empty(dtype, 16), case.mask, 3, 11)
    case.expected[0] = tree({repeat: tree(items, case.lanes) for (repeat, _), items in case.groups(128).items()}, 4)
    assert_array_equal(bench.read(case.dst), case.expected)


@pytest.mark.parametrize("cal_index", [False, True])
@pytest.mark.parametrize("op", ["max", "min"])
def test_a_counted_extreme(bench, rng, dtype, op, cal_index):
    case = Case(bench, rng, dtype, "length")
    getattr(asc, f"reduce_{op}")(case.dst, case.src, bench.empty(dtype, 64), 1000, cal_index)
    value, index = best(op, dict(enumerate(case.values[:1000])))
    case.expected[: 1 + cal_index] = [value, as_bits(index, dtype)][: 1 + cal_index]
    assert_array_equal(bench.read(case.dst), case.expected)


@KINDS
def test_a_masked_extreme(bench, rng, dtype, kind):
    case = Case(bench, rng, dtype, kind, block=1)
    asc.reduce_min(case.dst, case.src, bench.empty(dtype, 16), case.mask, 3, 11)
    assert bench.read(case.dst)[0] == min(min(items.values()) for items in case.groups(case.lanes).values())


def test_an_index_is_never_that_of_a_masked_lane(bench, dtype):
    dst = bench.empty(dtype, 2)
    asc.whole_reduce_max(dst, bench.tensor([-np.inf] * 8, dtype), [0b1100, 0], 1, 1, 1, 8)
    assert bench.read(dst)[1] == as_bits(2, dtype)


def test_reduce_max_needs_and_overwrites_its_work_buffer(bench, dtype):
    x = bench.tensor(np.arange(512), dtype)
    asc.reduce_max(bench.empty(dtype, 1), x, x, 512)
    assert bench.read(x)[0] != 0
    asc.reduce_max(bench.empty(dtype, 1), x, bench.empty(dtype, 2), 512)
    assert bench.codes == ["out-of-bounds"]


def test_padding_reaches_only_the_results_that_it_is_part_of(bench, dtype):
    per_block = 32 // np.dtype(dtype).itemsize
    x = bench.tensor(np.ones(per_block + 3), dtype, room=8 * per_block)
    blocks, totals = bench.empty(dtype, 2), bench.empty(dtype, 2)
    asc.block_reduce_sum(blocks, x, 1, 2 * per_block, 1, 1, 8)
    asc.reduce_sum(totals, x, x, per_block + 3)
    asc.reduce_sum(totals[1:], x, x, per_block + 4)
    assert bench.unwritten(blocks) == bench.unwritten(totals) == [False, True]


def test_a_sum_under_the_register_warns_that_pyasc_drops_the_flag(bench, dtype):
    dst, x = bench.empty(dtype, 1), bench.tensor([1, 2, 4], dtype)
    asc.set_vector_mask(2, dtype=x.dtype, mode=MaskMode.NORMAL)
    asc.whole_reduce_sum(dst, x, 0, 1, 1, 1, 8, is_set_mask=False)
    assert (bench.read(dst).tolist(), bench.codes) == ([3], ["miscompiled"])

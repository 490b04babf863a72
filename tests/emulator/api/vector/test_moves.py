import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from emulator.api import vector as asc
from emulator.api.enums import TransposeType
from emulator.machine.guards.report import KernelStop
from tests.emulator.api.vector.bench import MASK_KINDS, element, random_mask, random_strides, random_values

WORDS = pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, np.int16, np.float32])


def pair(bench, rng, dtype):
    """The target's and the source's values, then their tensors."""
    expected, values = random_values(rng, dtype), random_values(rng, dtype)
    return expected, values, bench.tensor(expected), bench.tensor(values)


@WORDS
@pytest.mark.parametrize("kind", MASK_KINDS)
def test_copy(bench, rng, dtype, kind):
    expected, values, dst, src = pair(bench, rng, dtype)
    to, of = (2, 60), random_strides(rng)
    mask, active = random_mask(rng, kind, 256 // values.itemsize, 3)
    if kind == "counter":  # For copy, the count is that of each repeat.
        active = [(repeat, lane) for repeat in range(3) for lane in range(mask)]
    asc.copy(dst, src, mask, 3, asc.CopyRepeatParams(to[0], of[0], to[1], of[1]))
    for repeat, lane in active:
        expected[element(dtype, to, repeat, lane)] = values[element(dtype, of, repeat, lane)]
    assert_array_equal(bench.read(dst), expected)
    assert not bench.findings


@WORDS
def test_brcb(bench, rng, dtype):
    expected, values, dst, src = pair(bench, rng, dtype)
    strides, lanes = random_strides(rng), 256 // values.itemsize
    asc.brcb(dst, src, 3, asc.BrcbRepeatParams(*strides))
    for repeat, lane in np.ndindex(3, lanes):
        expected[element(dtype, strides, repeat, lane)] = values[8 * repeat + 8 * lane // lanes]
    assert_array_equal(bench.read(dst), expected)


def test_brcb_of_fewer_than_eight_values(bench):
    dst = bench.empty("f4", 64)
    asc.brcb(dst, bench.tensor([1, 2], "f4", room=8), 1, asc.BrcbRepeatParams())
    assert bench.unwritten(dst) == [False] * 16 + [True] * 48


@WORDS
@pytest.mark.parametrize("kind", ["count", *MASK_KINDS])
def test_gather(bench, rng, dtype, kind):
    expected, values, dst, src = pair(bench, rng, dtype)
    lanes, indices = 256 // values.itemsize, rng.integers(0, 1000, 384)
    stride, active, rest = 8, [divmod(index, lanes) for index in range(150)], [150]
    if kind != "count":
        mask, active = random_mask(rng, kind, lanes, 3)
        stride, rest = 10, [mask, 3, 10]
    asc.gather(dst, src, bench.tensor(indices * values.itemsize, "u4"), 5 * values.itemsize, *rest)
    for repeat, lane in active:
        expected[element(dtype, (1, stride), repeat, lane)] = values[5 + indices[repeat * lanes + lane]]
    assert_array_equal(bench.read(dst), expected)
    assert not bench.findings


@pytest.mark.parametrize(("offsets", "code"), [([0, 1], "bad-parameter"), ([0, 32], "out-of-bounds")])
def test_gather_with_wrong_offsets(bench, offsets, code):
    asc.gather(bench.empty("f4", 2), bench.tensor(np.ones(8, "f4")), bench.tensor(offsets, "u4"), 0, 2)
    assert bench.codes == [code]


def test_gather_carries_the_marks_of_what_it_picks(bench):
    dst = bench.empty("f4", 3)
    asc.gather(dst, bench.tensor([1, 2], "f4", room=8), bench.tensor([4, 8, 0], "u4"), 0, 3)
    assert bench.unwritten(dst) == [False, True, False]


def test_gatherb(bench, rng):
    expected, values, dst, src = pair(bench, rng, "u4")
    starts, strides = rng.integers(0, 100, 16), random_strides(rng)
    asc.gatherb(dst, src, bench.tensor(starts * 32, "u4"), 2, asc.GatherRepeatParams(*strides))
    for repeat, lane in np.ndindex(2, 64):
        expected[element("u4", strides, repeat, lane)] = values[starts[repeat * 8 + lane // 8] * 8 + lane % 8]
    assert_array_equal(bench.read(dst), expected)


BUILT_IN = {1: "10", 2: "01", 3: "1000", 4: "0100", 5: "0010", 6: "0001", 7: "1"}


@pytest.mark.parametrize("dtype", ["f2", "i4"])
@pytest.mark.parametrize("counter", [False, True])
@pytest.mark.parametrize("pattern", [*BUILT_IN, None])
def test_gather_mask(bench, rng, dtype, pattern, counter):
    expected, values, dst, src = pair(bench, rng, dtype)
    bits, (block, stride) = random_values(rng, "u1", 256), random_strides(rng)
    count = int(rng.integers(1, 200)) if counter else 256 // values.itemsize
    given = pattern or bench.tensor(bits.view(f"u{values.itemsize}"))
    kept = asc.gather_mask(dst, src, given, counter, count, asc.GatherMaskParams(block, 3, stride, 2))
    picked = [
        values[element(dtype, (block, stride), repeat, lane)]
        for repeat, lane in np.ndindex(3, count)
        if (int((BUILT_IN[pattern] * count)[lane]) if pattern else int(bits[64 * repeat + lane // 8]) >> lane % 8 & 1)
    ]
    expected[: len(picked)] = picked
    assert_array_equal(bench.read(dst), expected)
    assert not bench.findings
    assert int(kept) == int(asc.get_gather_mask_remain_count()) == len(picked)


def test_gather_mask_leaves_unwritten_elements_behind(bench):
    dst, src = bench.empty("f4", 2), bench.tensor([1, 2], "f4", room=64)
    asc.gather_mask(dst, src, bench.tensor([0b110, 0], "u4"), False, 0, asc.GatherMaskParams())
    assert bench.unwritten(dst) == [False, True]


@pytest.mark.parametrize("per_block", [False, True])
@pytest.mark.parametrize("kind", ["length", "bits"])
def test_bilinear_interpolation(bench, rng, per_block, kind):
    expected, values, dst, src = pair(bench, rng, "f2")
    starts, weights = rng.integers(0, 100, 48), random_values(rng, "f2", 48)
    mask, active = random_mask(rng, kind, 128, 2)
    offsets, work = bench.tensor(starts * 32, "u4"), bench.empty("u1", 4096)
    asc.bilinear_interpolation(dst, src, offsets, bench.tensor(weights), mask, 3, per_block, 2, 320, 2, work)
    for row, lane in active:
        total = np.float16(0)
        for repeat in range(3 * row, 3 * row + 3):
            block = 8 * repeat + lane // 16
            total += values[16 * starts[block] + lane % 16] * weights[block if per_block else repeat]
        expected[element("f2", (2, 20), row, lane)] = total
    assert_array_equal(bench.read(dst), expected)
    assert not bench.findings


def test_transpose_in_place(bench, rng):
    values = random_values(rng, "f2", 256)
    x = bench.tensor(values)
    asc.transpose(x, x)
    assert_array_equal(bench.read(x), values.reshape(16, 16).T.ravel())


@pytest.mark.parametrize("dtype", ["i1", "f2", "f4"])
def test_channels_move_last_and_back(bench, rng, dtype):
    values = random_values(rng, dtype, 2 * 3 * 32)
    last, back, work = bench.empty(dtype, 192), bench.empty(dtype, 192), bench.empty("u1", 8192)
    params = asc.TransposeParamsExt(2, 3, 4, 8, TransposeType.TRANSPOSE_NCHW2NHWC)
    asc.transpose(last, bench.tensor(values), work, params)
    params.transpose_type = TransposeType.TRANSPOSE_NHWC2NCHW
    asc.transpose(back, last, work, params)
    assert_array_equal(bench.read(last), values.reshape(2, 3, 4, 8).transpose(0, 2, 3, 1).ravel())
    assert_array_equal(bench.read(back), values)
    assert not bench.findings


@pytest.mark.parametrize("form", ["tensors", "addresses", "tables"])
@pytest.mark.parametrize("repeats", [1, 3])
@pytest.mark.parametrize(("dtype", "high"), [("i1", (False, True)), ("u1", (True, False)), ("f2", ()), ("f4", ())])
def test_trans_data_to_5hd(bench, rng, dtype, high, repeats, form):
    expected, values, dst, src = pair(bench, rng, dtype)
    lanes = 32 // values.itemsize
    to, of = rng.permutation(16) * lanes, rng.permutation(16) * 4 * lanes
    lists = [[tensor[int(start) :] for start in starts] for tensor, starts in ((dst, to), (src, of))]
    if form != "tensors":
        lists = [[int(tensor.get_phy_addr()) for tensor in each] for each in lists]
    if form == "tables":
        lists = [bench.tensor(each, "u8") for each in lists]
    dst_high, src_high = high or (False, False)
    asc.trans_data_to_5hd(*lists, asc.TransDataTo5HDParams(dst_high, src_high, repeats, 16, 1))
    for repeat in range(repeats) if repeats > 1 else [1]:
        for block, lane in np.ndindex(16, min(lanes, 16)):
            target = to[2 * lane + block // 8] + block % 8 if lanes == 8 else to[lane] + 16 * dst_high + block
            expected[target + 16 * lanes * repeat] = values[of[block] + lanes * repeat + 16 * src_high + lane]
    assert_array_equal(bench.read(dst), expected)
    assert not bench.findings


def test_an_address_of_no_tensor_stops(bench):
    with pytest.raises(KernelStop, match="address 0x40, which is in no tensor"):
        asc.trans_data_to_5hd([64] * 16, [64] * 16, asc.TransDataTo5HDParams())

"""The high-level calls that move, filter or quantise elements, and the narrow casts."""

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from emulator.api import adv, vector
from emulator.api.enums import DataFormat, RoundMode, TransposeType
from emulator.isa.dtype import int4
from emulator.machine.guards.report import KernelStop


def moved(bench, call, source, expected, *arguments):
    dst = bench.empty(expected.dtype, expected.size)
    call(dst, bench.tensor(source), *arguments)
    assert_array_equal(bench.read(dst), expected.ravel())
    assert not any(bench.unwritten(dst))
    assert set(bench.codes) <= {"not-portable"}
    return dst


def numbered(*shape, dtype="i2"):
    return np.arange(1, np.prod(shape) + 1).reshape(shape).astype(dtype)


def nz(x):
    *outer, rows, columns = x.shape
    return x.reshape(*outer, rows, columns // 16, 16).swapaxes(-2, -3)


def packed(values):
    return (values[..., ::2] % 16 + 16 * (values[..., 1::2] % 16)).astype("u1")


@pytest.mark.parametrize(("source", "target"), [((1,), (5,)), ((3, 1), (3, 10)), ((1, 8), (3, 8)), ((2, 3), (2, 3))])
def test_broadcast(bench, source, target):
    x = numbered(*source, dtype="f4")
    moved(bench, adv.broadcast, x, np.broadcast_to(x, target), target, source)


def test_broadcast_refuses_what_does_not_stretch(bench):
    with pytest.raises(KernelStop, match=r"cannot stretch \[2, 1\] to \[3, 8\]"):
        adv.broadcast(bench.empty("f4", 24), bench.empty("f4", 8), [3, 8], [2, 1])


def test_pad_and_unpad(bench):
    x, whole = numbered(4, 13), numbered(4, 16)
    spread = np.pad(x, ((0, 0), (1, 2)), constant_values=-5)
    moved(bench, adv.pad, x, spread, adv.PadParams(1, 2, -5), adv.get_tiling("pad", [4, 13], 2))
    filled = np.pad(whole[:, :14], ((0, 0), (0, 2)), constant_values=9)
    moved(bench, adv.pad, whole, filled, adv.PadParams(0, 2, 9), adv.get_tiling("pad", [4, 16], 2, 0, [4, 14]))
    moved(bench, adv.unpad, whole, whole[:, :13], adv.UnPadParams(0, 3), adv.get_tiling("unpad", [4, 16], 2))


HEADS = numbered(2, 16, 16, 32)[:1]  # Batch, head, token, channel.
MERGED = HEADS.swapaxes(1, 2).reshape(1, 16, -1)


@pytest.mark.parametrize(
    ("kind", "source", "expected"),
    [
        ("NZ2ND_0213", nz(HEADS), HEADS.swapaxes(1, 2)),
        ("NZ2NZ_0213", nz(HEADS), nz(HEADS.swapaxes(1, 2))),
        ("NZ2NZ_012_WITH_N", nz(MERGED), nz(HEADS)),
        ("NZ2ND_012_WITH_N", nz(MERGED), HEADS),
        ("NZ2ND_012_WITHOUT_N", nz(HEADS), MERGED),
        ("NZ2NZ_012_WITHOUT_N", nz(HEADS), nz(MERGED)),
        ("ND2ND_ONLY", HEADS[0, 0], HEADS[0, 0].T),
    ],
)
def test_confusion_transpose(bench, kind, source, expected):
    tiling = adv.get_tiling("confusion_transpose", list(source.shape if source.ndim == 2 else HEADS.shape), 2)
    moved(bench, adv.confusion_transpose, source, expected, TransposeType[f"TRANSPOSE_{kind}"], tiling)


@pytest.mark.parametrize("blocked", [DataFormat.NDC1HWC0, DataFormat.FRACTAL_Z_3D])
def test_trans_data_there_and_back(bench, blocked):
    x = numbered(2, 20, 2, 16)
    channels = np.pad(x, ((0, 0), (0, 12), (0, 0), (0, 0))).reshape(2, 2, 16, 2, 16)
    expected = np.einsum("nabdp->ndapb", channels)
    if blocked is DataFormat.FRACTAL_Z_3D:
        expected = np.einsum("nabdp->dapnb", np.pad(channels, ((0, 14), *[(0, 0)] * 4)))
    moved(bench, adv.trans_data, x, expected, adv.TransDataConfig(DataFormat.NCDHW, blocked), [2, 20, 2, 4, 4])
    moved(bench, adv.trans_data, expected, x, adv.TransDataConfig(blocked, DataFormat.NCDHW), [2, 20, 2, 4, 4])


@pytest.mark.parametrize(("bits", "pitch"), [(False, 64), (False, 96), (True, 8), (True, 32)])
def test_drop_out_in_each_mode(bench, rng, bits, pitch):
    x, keep = numbered(2, 64, dtype="f4"), rng.integers(0, 2, (2, 64), "u1")
    mask = np.packbits(keep, 1, "little") if bits else keep
    mask = bench.tensor(np.pad(mask, ((0, 0), (0, pitch - mask.shape[1])), constant_values=1))
    moved(bench, adv.drop_out, x, 4 * x * keep, mask, 0.25, adv.DropOutShapeInfo(2, 64, pitch))


def test_a_mask_of_bytes_can_hide_unwritten_elements(bench):
    src, dst, info = bench.tensor([1, 2, 3], "f4", 8), bench.empty("f4", 8), adv.SelectWithBytesMaskShapeInfo(1, 8, 32)
    adv.select_with_bytes_mask(dst, src, -9, bench.tensor([0, 1, 0] + [1] * 29, "u1"), info)
    assert (bench.read(dst).tolist(), any(bench.unwritten(dst))) == ([1, -9, 3, -9, -9, -9, -9, -9], False)
    adv.select_with_bytes_mask(dst, -9, src, bench.tensor([0, 1, 0, 1] + [0] * 28, "u1"), info)
    assert (bench.read(dst)[:3].tolist(), bench.unwritten(dst)[2:5]) == ([-9, 2, -9], [False, True, False])


def test_quant_by_channel(bench):
    x, scale = numbered(2, 32, dtype="f2"), np.resize([0.5, -4], 32).astype("f2")
    moved(bench, adv.quant, x, np.rint(x * scale + 1).clip(-128, 127).astype("i1"), bench.tensor(scale), 1.0)


def test_dequant(bench):
    x, scale = numbered(3, 16, dtype="i4"), numbered(16, dtype="f4") / 8
    words = bench.tensor(scale.view("u4").astype("u8") + (1 << 46))
    moved(bench, adv.dequant, x, (x * scale).astype("f2"), words, adv.DequantParams(3, 16, 16))
    moved(bench, adv.dequant, x, (x * scale).astype(ml_dtypes.bfloat16), bench.tensor(scale))
    moved(bench, adv.dequant, x, (x / 2).astype("f4"), 0.5, adv.DequantParams(3, 16, 16))


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("halves", [False, True])
def test_anti_quant_in_groups(bench, rng, transposed, halves):
    x, (offset, scale) = rng.integers(-8, 8, (128, 64), "i1"), rng.integers(-3, 4, (2, 2, 64)).astype("f2")
    expected = (x + offset.repeat(64, 0)) * scale.repeat(64, 0)
    x, offset, scale, expected = (each.T if transposed else each for each in (x, offset, scale, expected))
    src, dst = bench.tensor(packed(x)).view(0, int4) if halves else bench.tensor(x), bench.empty("f2", x.size)
    info = adv.AntiQuantShapeInfo(*offset.shape, *scale.shape)
    adv.anti_quant(dst, src, bench.tensor(offset), bench.tensor(scale), 128, info, is_transpose=transposed)
    assert_array_equal(bench.read(dst), expected.ravel())


def test_casts_to_int4_and_back(bench):
    x, narrow = np.linspace(-10, 10, 200).astype("f2"), bench.empty("u1", 100)
    expected, wide = np.floor(x).clip(-8, 7), bench.tensor([99] * 256, "f2")
    vector.cast(narrow.view(0, int4), bench.tensor(x), RoundMode.CAST_FLOOR, 200)
    assert_array_equal(bench.read(narrow), packed(expected.astype(int)))
    vector.cast(wide, narrow.view(0, int4), RoundMode.CAST_NONE, 6, 2, vector.UnaryRepeatParams(1, 1, 1, 2))
    assert bench.read(wide)[:23].tolist() == [*expected[:6], *[99] * 10, *expected[128:134], 99]
    vector.cast(wide, narrow.view(0, int4), RoundMode.CAST_NONE, 7)
    assert bench.codes == ["not-portable", "bad-parameter"]


@pytest.mark.parametrize("high", [False, True])
def test_cast_deq_fills_one_half_of_each_block(bench, high):
    x, scales, dst = numbered(3, 16) * 4, np.resize([0.5, -1], 16), bench.tensor([7] * 96, "i1")
    vector.set_deq_scale(bench.empty("u8", 16), vector.VdeqInfo([*scales], [3] * 16, [True] * 16))
    vector.cast_deq(dst, bench.tensor(x), 48, half_block=high)
    halves = bench.read(dst).reshape(3, 2, 16)
    assert_array_equal(halves[:, int(high)], (x * scales + 3).clip(-128, 127))
    assert (halves[:, int(not high)] == 7).all()


def test_the_register_of_the_last_search(bench):
    x = np.where(np.arange(128) == 70, 5, 1)
    vector.whole_reduce_max(bench.empty("f4", 8), bench.tensor(x, "f4"), 64, 2, 1, 1, 8)
    assert [*map(float, vector.get_reduce_repeat_max_min_spr(bench.empty("f4", 1).dtype))] == [5, 70]

"""The forms of the calls that only move elements: broadcast, padding and changes of layout."""

from math import prod
from typing import Any

from emulator.api.adv.arguments import Buffer, checked_rows, issue_with_buffer, work_bytes
from emulator.api.adv.params import PadParams, TransDataConfig, UnPadParams
from emulator.api.adv.tiling import ConfusionTransposeTiling, PadTiling, UnPadTiling
from emulator.api.enums import DataFormat, TransposeType
from emulator.api.forms import call
from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import alike, counted, operand
from emulator.isa.cube.fractal import SIDE, round_up
from emulator.isa.dtype import int8, uint8
from emulator.isa.hardware import BLOCK
from emulator.isa.high_level import remap
from emulator.isa.vector.ops import WORDS
from emulator.machine.guards.arguments import in_range
from emulator.machine.guards.report import report, stop

Tensor = LocalTensor
FROM_TILER = "fill the tiling with the call's tiling function"
TURNED_TWICE = "trans_data_to_5hd trans_data_to_5hd"
HEADS: dict[TransposeType, tuple[Any, ...]] = {
    TransposeType.TRANSPOSE_NZ2ND_0213: (remap.swap_heads, False, False),
    TransposeType.TRANSPOSE_NZ2NZ_0213: (remap.swap_heads, True, False),
    TransposeType.TRANSPOSE_NZ2NZ_012_WITH_N: (remap.split_heads, True),
    TransposeType.TRANSPOSE_NZ2ND_012_WITH_N: (remap.split_heads, False),
    TransposeType.TRANSPOSE_NZ2ND_012_WITHOUT_N: (remap.swap_heads, False, True),
    TransposeType.TRANSPOSE_NZ2NZ_012_WITHOUT_N: (remap.swap_heads, True, True),
}


def move(
    name: str,
    dst: Tensor,
    src: Tensor,
    buffer: Buffer,
    ops: str,
    mapping: remap.Mapping,
    *shape: Any,
    value: Any = None,
) -> None:
    work = work_bytes(name, buffer, BLOCK * (ops != "copy"))
    instruction = remap.remap_instruction(name, alike(name, WORDS, dst, src), mapping, shape, ops, work)
    issue_with_buffer(instruction, (dst, src), buffer, value)


def checked_shape(name: str, lengths: Any, help: str) -> tuple[int, ...]:
    shape = tuple(map(int, lengths))
    if min(shape, default=0) <= 0 or not counted(name, prod(shape)):
        stop("bad-parameter", f"adv.{name} gets the shape {list(shape)}", help)
    return shape


@call
def broadcast(dst: Tensor, src: Tensor, dst_shape: list[int], src_shape: list[int], temp_buffer: Buffer = None) -> None:
    name = "broadcast"
    dtype = alike(name, (*WORDS, int8, uint8), dst, src)
    if not counted(name, prod(map(int, dst_shape))):
        return
    target, source = (checked_shape(name, shape, "check the shapes") for shape in (dst_shape, src_shape))
    if (
        len(target) != len(source)
        or len(target) > 2
        or any(of not in (1, to) for to, of in zip(target, source, strict=True))
    ):
        message = f"adv.{name} cannot stretch {list(source)} to {list(target)}"
        stop("bad-parameter", message, "give both one axis or two; each of the source's is 1, or the target's")
    if source[0] != target[0] and source[-1] > 1 and source[-1] * dtype.size % BLOCK:
        message = f"adv.{name} repeats only rows of whole blocks, and this one has {source[-1]:,} {dtype} elements"
        report("misaligned", message, f"pad the row to a multiple of {BLOCK // dtype.size} elements")
    work = work_bytes(name, temp_buffer, BLOCK * (source[-1] != target[-1] and prod(source) > 1))
    issue_with_buffer(remap.broadcast_instruction(dtype, target, source, work), (dst, src), temp_buffer)


@call
def pad(dst: Tensor, src: Tensor, pad_params: PadParams, tiling: PadTiling, temp_buffer: Buffer = None) -> None:
    """Rows that end inside a block are spread out. In rows of whole blocks, it fills what lies past the original."""
    height, pitch, length = checked_shape(
        "pad", (tiling.src_height, tiling.src_width, tiling.src_ori_width), FROM_TILER
    )
    aligned = round_up(pitch, BLOCK // dst.dtype.size)
    left, right, length = int(pad_params.left_pad), int(pad_params.right_pad), length if aligned == pitch else pitch
    if left + length + right != aligned or (left and aligned == pitch):
        message = f"adv.pad gets {left} and {right} elements of padding for rows of {length}, which fill {aligned}"
        stop(
            "bad-parameter", message, "pad up to the next whole block; rows that are aligned already, only on the right"
        )
    ops, value = "copy" if aligned == pitch else TURNED_TWICE, operand("pad", pad_params.pad_value, dst.dtype)
    move("pad", dst, src, temp_buffer, ops, remap.pad, height, pitch, length, left, value=value)


@call
def unpad(dst: Tensor, src: Tensor, unpad_params: UnPadParams, tiling: UnPadTiling, temp_buffer: Buffer = None) -> None:
    right = in_range("unpad", "right_pad", unpad_params.right_pad, 1, BLOCK // src.dtype.size - 1)
    rows = checked_rows("unpad", src.dtype, (tiling.src_height, tiling.src_width, tiling.src_width - right), FROM_TILER)
    move("unpad", dst, src, temp_buffer, TURNED_TWICE, remap.unpad, *rows[:3])


@call
def confusion_transpose(
    dst: Tensor,
    src: Tensor,
    transpose_type: TransposeType,
    tiling: ConfusionTransposeTiling,
    temp_buffer: Buffer = None,
) -> None:
    name, lengths = "confusion_transpose", [getattr(tiling, f"param{axis}") for axis in range(4)]
    if transpose_type is TransposeType.TRANSPOSE_ND2ND_ONLY:
        rows, columns = checked_shape(name, lengths[:2], FROM_TILER)
        if rows % SIDE or columns % SIDE:
            report("bad-parameter", f"adv.{name} gets {rows} x {columns} elements", "pad both to multiples of 16")
        move(name, dst, src, temp_buffer, "trans_data_to_5hd", remap.transpose, rows, columns)
    elif transpose_type in HEADS:
        mapping, *options = HEADS[transpose_type]
        move(name, dst, src, temp_buffer, TURNED_TWICE, mapping, checked_shape(name, lengths, FROM_TILER), *options)
    else:
        help = "it takes the types from TRANSPOSE_NZ2ND_0213 to TRANSPOSE_ND2ND_ONLY"
        stop("bad-parameter", f"adv.{name} has no {transpose_type.name} on this chip", help)


@call
def trans_data(dst: Tensor, src: Tensor, config: TransDataConfig, shape: list[int], temp_buffer: Buffer = None) -> None:
    """`shape` is that of the side in NCDHW."""
    name, formats = "trans_data", {config.src_format, config.dst_format}
    alike(name, [dtype for dtype in WORDS if dtype.size == 2], dst, src)
    fractal = formats == {DataFormat.NCDHW, DataFormat.FRACTAL_Z_3D}
    if len(shape) != 5 or not (fractal or formats == {DataFormat.NCDHW, DataFormat.NDC1HWC0}):
        message = f"adv.{name} goes between NCDHW, with its five lengths, and NDC1HWC0 or FRACTAL_Z_3D"
        stop("bad-parameter", message, "check its config and its shape")
    lengths, to_plain = checked_shape(name, shape, "give N, C, D, H and W"), config.dst_format == DataFormat.NCDHW
    move(name, dst, src, temp_buffer, "trans_data_to_5hd copy", remap.trans_data, lengths, fractal, to_plain)

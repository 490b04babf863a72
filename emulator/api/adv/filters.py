"""The forms of the calls that keep or replace elements by a mask."""

from emulator.api.adv.arguments import READ, WRITE, Buffer, apply, checked_rows, part
from emulator.api.adv.params import DropOutShapeInfo, SelectWithBytesMaskShapeInfo
from emulator.api.forms import call
from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import alike, operand, typed
from emulator.isa.dtype import int8, uint8
from emulator.isa.high_level import by_channel as formulas
from emulator.isa.high_level.formula import Choice, Work
from emulator.isa.vector.ops import FLOATS
from emulator.machine.guards.arguments import in_range
from emulator.machine.guards.report import stop

Tensor = LocalTensor
BYTES_PADDED, BYTES, BITS, BITS_PADDED = 1, 2, 3, 4  # drop_out's modes.


@call
def drop_out(
    dst: Tensor,
    src: Tensor,
    mask: Tensor,
    keep_prob: float,
    info: DropOutShapeInfo,
    temp_buffer: Buffer = None,
    drop_out_mode: int = 0,
) -> None:
    """In mode 0, a mask whose rows are shorter than the source's has a bit for each element, and otherwise a byte."""
    name, height, width, pitch = "drop_out", int(info.first_axis), int(info.src_last_axis), int(info.mask_last_axis)
    dtype = alike(name, FLOATS, dst, src)
    typed(name, "mask", mask, uint8)
    if not 0 < keep_prob <= 1:
        stop("bad-parameter", f"adv.{name} gets keep_prob = {keep_prob:g}", "it is a share, above 0 and up to 1")
    mode = drop_out_mode or (BYTES_PADDED if pitch >= width else BITS if width == 8 * pitch else BITS_PADDED)
    if mode in (BYTES, BITS):
        height, width = 1, height * width
    flags = part("mask", READ, mask, height, -(-width // 8) if mode >= BITS else width, pitch=pitch)
    operands = part("dst", WRITE, dst, height, width), part("src", READ, src, height, width), flags
    work, factor = Work("select muls" if mode >= BITS else "cast mul muls"), operand(name, 1 / float(keep_prob), dtype)
    room = (32 * (mode < BITS), 0)
    apply(name, formulas.keep_where_set, operands, work, temp_buffer, 0.0, factor, length=width, room=room, kind=Choice)


@call
def select_with_bytes_mask(
    dst: Tensor,
    src0: Tensor | float,
    src1: Tensor | float,
    mask: Tensor,
    info: SelectWithBytesMaskShapeInfo,
    temp_buffer: Buffer = None,
) -> None:
    """One source is a tensor, and the other a scalar. A byte of 0 takes from src0."""
    name = "select_with_bytes_mask"
    src, other = (src0, src1) if isinstance(src0, Tensor) else (src1, src0)
    if not isinstance(src, Tensor) or isinstance(other, Tensor):
        raise TypeError(f"{name} takes one LocalTensor and one scalar as its sources")
    dtype = alike(name, FLOATS, dst, src)
    rows = checked_rows(name, dtype, (info.first_axis, info.src_last_axis, info.src_last_axis), "check its info")
    pitch = in_range(name, "mask_last_axis", info.mask_last_axis, rows.pitch, 1 << 16, "it has a byte for each element")
    typed(name, "mask", mask, uint8, int8)
    flags = part("mask", READ, mask, rows.height, rows.pitch, pitch=pitch)
    operands = rows.matrix("dst", WRITE, dst), rows.matrix("src", READ, src), flags
    function = formulas.keep_where_clear if src is src0 else formulas.keep_where_set
    scalars = operand(name, other, dtype), 1.0
    apply(name, function, operands, Work("cast compare select"), temp_buffer, *scalars, length=rows.pitch, kind=Choice)

"""The forms of copy, brcb, the gathers and bilinear_interpolation."""

from typing import Any

import numpy as np

from emulator.api.enums import GatherMaskMode
from emulator.api.forms import call
from emulator.api.scalars import scalar
from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import (
    BYTE,
    WORD,
    Mask,
    alike,
    check_target,
    counted,
    element_count,
    field,
    in_ub,
    issue_on,
    leave_mask,
    masked,
    skipped,
    strides_of,
    typed,
)
from emulator.api.vector.params import BrcbRepeatParams, CopyRepeatParams, GatherMaskParams, GatherRepeatParams
from emulator.isa.dtype import float16, uint16, uint32, uint64
from emulator.isa.hardware import BLOCK
from emulator.isa.layout import Layout
from emulator.isa.unwritten_bytes import read_marks
from emulator.isa.vector import moves
from emulator.isa.vector.elementwise import Move, unary_instruction
from emulator.isa.vector.iteration import Iteration, lanes_of, nothing
from emulator.isa.vector.ops import WORDS
from emulator.machine.core import running
from emulator.machine.guards.report import report, stop
from emulator.machine.guards.unwritten import place_of

MAX_REPEAT_SIZE = 4095


@call
def copy(
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeat_time: int,
    repeat_params: CopyRepeatParams,
    is_set_mask: bool = True,
) -> None:
    dtype = alike("copy", WORDS, dst, src)
    repeats, fields = field("copy", "repeat_time", repeat_time), vars(repeat_params)
    strides = tuple(
        (
            field("copy", f"{side}_stride", fields[f"{side}_stride"], WORD),
            field("copy", f"{side}_repeat_size", fields[f"{side}_repeat_size"], MAX_REPEAT_SIZE),
        )
        for side in ("dst", "src")
    )
    iteration = masked("copy", lanes_of(dtype), mask, repeats, is_set_mask)
    check_target("copy", iteration, strides[0])
    if iteration.total is None:
        issue_on(unary_instruction(Move, "copy", "copy", dtype, dtype, iteration, strides), dst, src)
    else:
        repeats = repeats if element_count("copy", repeats * iteration.total) else 0
        issue_on(moves.copy_rows_instruction(dtype, repeats, iteration.total, strides), dst, src)


@call
def brcb(dst: LocalTensor, src0: LocalTensor, repeat_times: int, repeat_params: BrcbRepeatParams) -> None:
    dtype = alike("brcb", WORDS, dst, src0)
    repeats = field("brcb", "repeat_times", repeat_times)
    [strides] = strides_of("brcb", repeat_params, ("dst",), WORD, WORD)
    check_target("brcb", Iteration.full(lanes_of(dtype), repeats), strides)
    leave_mask()
    issue_on(moves.brcb_instruction(dtype, repeats, strides), dst, src0)


def read_offsets(name: str, table: LocalTensor, layout: Layout, unit: int, base: int = 0) -> bytes:
    """The byte offsets in a tensor, as int64, with 0 for lanes that take no part, or that nothing has written."""
    offsets = np.where(layout.enabled(), table.peek(layout).astype(np.int64) + base, 0)
    if (marks := read_marks(place_of(table), layout)) is not None:
        offsets[marks > 0] = 0
    stray = offsets[offsets % unit != 0]
    if stray.size:
        report(
            "bad-parameter",
            f"{name} gets the offset {int(stray[0]):,}, which is no multiple of {unit} bytes",
            f"offsets count bytes: write them all, and multiply indices by {unit}",
        )
    return bytes((offsets - offsets % unit).tobytes())


def gather_lanes(
    dst: LocalTensor, src: LocalTensor, table: LocalTensor, base: int, iteration: Iteration, stride: int
) -> None:
    dtype = alike("gather", WORDS, dst, src)
    typed("gather", "src_offset", table, uint32)
    if iteration.empty:
        issue_on(nothing("gather"))
    elif not skipped("gather"):
        layout = moves.gather_operands(dtype, iteration, stride)[1].layout
        offsets = read_offsets("gather", table, layout, dtype.size, field("gather", "src_base", base, (1 << 32) - 1))
        issue_on(moves.gather_instruction(dtype, iteration, stride, offsets), dst, src, table)


def gather_count(dst: LocalTensor, src: LocalTensor, src_offset: LocalTensor, src_base: int, count: int) -> None:
    """The library makes it of masked calls, so the last one's mask stays in the register."""
    lanes, count = lanes_of(dst.dtype), element_count("gather", count)
    if count // lanes > BYTE:
        report(
            "bad-parameter",
            f"gather gets count = {count:,}, which is {count // lanes} repeats, and the library keeps them in 8 bits",
            f"gather at most {(BYTE + 1) * lanes - 1:,} elements in one call",
        )
    if count:
        leave_mask((1 << (count % lanes or lanes)) - 1)
    gather_lanes(dst, src, src_offset, src_base, Iteration.counted(lanes, count), 8)


def gather_masked(
    dst: LocalTensor,
    src: LocalTensor,
    src_offset: LocalTensor,
    src_base: int,
    mask: Mask,
    repeat_times: int,
    dst_rep_stride: int,
) -> None:
    iteration = masked("gather", lanes_of(dst.dtype), mask, field("gather", "repeat_times", repeat_times))
    gather_lanes(dst, src, src_offset, src_base, iteration, field("gather", "dst_rep_stride", dst_rep_stride, WORD))


gather = call(gather_count, gather_masked, name="gather")


@call
def gatherb(
    dst: LocalTensor, src0: LocalTensor, offset: LocalTensor, repeat_times: int, repeat_params: GatherRepeatParams
) -> None:
    dtype = alike("gatherb", (uint16, uint32), dst, src0)
    typed("gatherb", "offset", offset, uint32)
    repeats = field("gatherb", "repeat_times", repeat_times)
    [(block, repeat)] = strides_of("gatherb", repeat_params, ("dst",))
    leave_mask()
    if not repeats:
        issue_on(nothing("gatherb"))
    elif not skipped("gatherb"):
        offsets = read_offsets("gatherb", offset, Layout.dense(uint32.numpy, 8 * repeats), BLOCK)
        issue_on(moves.gatherb_instruction(dtype, (block or 1, repeat), offsets), dst, src0, offset)


@call
def gather_mask(
    dst: LocalTensor,
    src0: LocalTensor,
    src1_pattern: LocalTensor | int,
    reduce_mode: bool,
    mask: int,
    params: GatherMaskParams,
    gather_mask_mode: GatherMaskMode = GatherMaskMode.DEFAULT,
) -> Any:
    """With `reduce_mode`, each repeat looks at `mask` elements. Gives the number that are kept."""
    name = "gather_mask"
    dtype = alike(name, WORDS, dst, src0)
    count = counted(name, mask if reduce_mode else lanes_of(dtype))
    repeats = field(name, "repeat_times", params.repeat_times, WORD)
    block = field(name, "src0_block_stride", params.src0_block_stride)
    strides = block, field(name, "src0_repeat_stride", params.src0_repeat_stride, WORD)
    stride = field(name, "src1_repeat_stride", params.src1_repeat_stride)
    registers = running.core.registers
    registers.gathered = 0
    if reduce_mode:  # The count stays in the register, where normal mode reads it as lane bits.
        leave_mask(count)
    if isinstance(src1_pattern, LocalTensor):
        typed(name, "src1_pattern", src1_pattern, uint16 if dtype.size == 2 else uint32)
    elif src1_pattern not in moves.PATTERNS:
        help = "1 and 2 keep every second element, 3 to 6 every fourth, and 7 all; or pass a tensor of bits"
        stop("bad-parameter", f"gather_mask has no built-in pattern {src1_pattern}; it has 1 to 7", help)
    if not element_count(name, count * repeats):
        issue_on(nothing(name))
    elif not skipped(name):
        tables = [src1_pattern] if isinstance(src1_pattern, LocalTensor) else []
        pattern = tables[0].peek(moves.pattern_layout(repeats, count, stride)).tobytes() if tables else src1_pattern
        instruction = moves.gather_mask_instruction(dtype, repeats, count, strides, pattern, stride)
        issue_on(instruction, dst, src0, *tables)
        registers.gathered = instruction.operands[0].layout.count
    return scalar(registers.gathered, uint64)


@call
def get_gather_mask_remain_count() -> Any:
    return scalar(running.core.registers.gathered, uint64)


@call
def bilinear_interpolation(
    dst: LocalTensor,
    src0: LocalTensor,
    src0_offset: LocalTensor,
    src1: LocalTensor,
    mask: Mask,
    h_repeat: int,
    repeat_mode: bool,
    dst_blk_stride: int,
    v_r_offset: int,
    v_repeat: int,
    shared_tmp_buffer: LocalTensor,
) -> None:
    name = "bilinear_interpolation"
    alike(name, (float16,), dst, src0, src1)
    typed(name, "src0_offset", src0_offset, uint32)
    in_ub(name, shared_tmp_buffer)
    rows, columns = field(name, "v_repeat", v_repeat, low=1), field(name, "h_repeat", h_repeat, low=1)
    columns = max(field(name, "h_repeat * v_repeat", rows * columns) // rows, 1)
    counted(name, 0)
    iteration = masked(name, lanes_of(float16), mask, rows)
    pitch = field(name, "v_r_offset", v_r_offset, WORD, iteration.lanes) * float16.size // BLOCK
    strides = field(name, "dst_blk_stride", dst_blk_stride, WORD, 1), pitch
    if iteration.empty:
        issue_on(nothing(name))
    elif not skipped(name):
        offsets = read_offsets(name, src0_offset, Layout.dense(uint32.numpy, rows * columns * 8), BLOCK)
        instruction = moves.bilinear_instruction(iteration, strides, 8 if repeat_mode else 1, offsets)
        issue_on(instruction, dst, src0, src0_offset, src1, shared_tmp_buffer)

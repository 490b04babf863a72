"""Copies that the library makes of several instructions: slices of an array, and filling GM with a value."""

from dataclasses import dataclass
from itertools import product
from math import prod

from emulator.api.copies import copy_rows
from emulator.api.forms import call
from emulator.api.tensor import BaseTensor, GlobalTensor, place
from emulator.api.vector.arguments import operand
from emulator.isa.hardware import BLOCK, Pipe, Space
from emulator.isa.vector.elementwise import counted_instruction
from emulator.machine import flags
from emulator.machine.core import running
from emulator.machine.guards.arguments import in_range
from emulator.machine.guards.report import stop
from emulator.machine.issue import issue

MAX_PIECES = 1536
FILL_BYTES = 255 * BLOCK


@dataclass
class SliceInfo:
    """One axis, the innermost first. On that one a piece is `burst_len` blocks long, and on the others one row."""

    start_index: int = 0
    end_index: int = BLOCK - 1
    stride: int = 0  # Elements or rows that are skipped between pieces.
    burst_len: int = BLOCK
    shape_value: int = 0


def _pieces(name: str, infos: list[SliceInfo], size: int) -> list[int]:
    """Where each piece begins, in bytes."""
    starts = []
    for axis, info in enumerate(infos):
        length = info.burst_len * BLOCK // size if axis == 0 else 1
        span = info.end_index - info.start_index + 1 + info.stride
        if length < 1 or span < 1 or info.end_index >= info.shape_value or span % (length + info.stride):
            message = f"axis {axis} of {name} does not hold whole pieces of {length}, with gaps of {info.stride}"
            stop("bad-parameter", message, "let end_index be the last element of the last piece, below shape_value")
        pitch = prod(inner.shape_value for inner in infos[:axis]) * size
        starts.append(range(info.start_index * pitch, (info.end_index + 1) * pitch, (length + info.stride) * pitch))
    if prod(map(len, starts[1:])) > MAX_PIECES:
        stop("bad-parameter", f"{name} has more than {MAX_PIECES:,} rows", "copy it in parts")
    return [sum(offsets) for offsets in product(*reversed(starts))]


def copy_slices(
    dst: BaseTensor, src: BaseTensor, dst_slice_info: list[SliceInfo], src_slice_info: list[SliceInfo]
) -> None:
    size, length = dst.dtype.size, src_slice_info[0].burst_len * BLOCK
    targets, sources = _pieces("dst_slice_info", dst_slice_info, size), _pieces("src_slice_info", src_slice_info, size)
    if len(targets) != len(sources) or dst_slice_info[0].burst_len * BLOCK != length:
        message = f"data_copy takes {len(sources)} pieces of {length} bytes, which are not those of its target's slices"
        stop("bad-parameter", message, "give both sides the same burst_len and the same number of pieces")
    first = src_slice_info[0]
    in_row = (first.end_index - first.start_index + 1 + first.stride) // (length // size + first.stride)
    pitches = [length + info[0].stride * size for info in (dst_slice_info, src_slice_info)]
    for target, source in zip(targets[::in_row], sources[::in_row], strict=True):
        copy_rows("data_copy", dst.view(target), src.view(source), in_row, length, *pitches)


def copy_by_slices(
    dst: BaseTensor, src: BaseTensor, slice_list1: list[SliceInfo], slice_list2: list[SliceInfo], dim_value: int
) -> None:
    copy_slices(dst, src, slice_list1[:dim_value], slice_list2[:dim_value])


@call
def init_output(gm_workspace_addr: GlobalTensor, size: int, value: float = 0) -> None:
    """It fills the UB above the last buffer, and copies from there."""
    core, dtype = running.core, gm_workspace_addr.dtype
    if core.info.cube:
        return
    arena, total = core.arena(Space.UB), in_range("init_output", "size", size, 0, (1 << 32) - 1) * dtype.size
    room = min(arena.size - arena.used, FILL_BYTES)
    if not room:
        stop("capacity", "init_output needs some free UB, and the buffers take all", "call it before init_buffer")
    filler = place(dtype, core.memory(Space.UB), "VECCALC", arena.used, room)
    fill = counted_instruction("duplicate", dtype, dtype, room // dtype.size)
    issue(fill, filler, value=operand("init_output", value, dtype))
    event = Pipe.V, Pipe.MTE3
    flag_id = core.flags[event].lowest_free(event).bit_length() - 1
    flags.set_flag(core, event, flag_id)
    flags.wait_flag(core, event, flag_id)
    for start in range(0, total, room):
        length = min(room, total - start)
        copy_rows("init_output", gm_workspace_addr.view(start), filler, 1, length, length, length)

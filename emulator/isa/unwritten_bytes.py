"""Tracks unwritten data with a mark per byte. The `uninitialized` check and the memory pane both use these rules."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from emulator.isa.execute import gather, scatter
from emulator.isa.instruction import UNWRITTEN, Access, Instruction
from emulator.isa.layout import Array, Layout

# After 0 for real data and UNWRITTEN: what a work buffer was left with, then what is computed from either.
CLOBBERED, FIRST_DERIVED = UNWRITTEN + 1, UNWRITTEN + 2
# Host memory that was allocated and not filled holds this in every two bytes. It is NaN in every float type.
UNFILLED = 0xFFC5
NARROWED = 0xFE2F  # The NaN that a conversion from float32 to float16 makes of it.
MIN_UNFILLED_BYTES = 8  # Among integers, a shorter match may be data.
Ranges = tuple[tuple[int, int], ...]  # Of bytes, each with its start and its end.


class Place(NamedTuple):
    """Where an operand lies."""

    data: Array
    marks: Array | None  # None if all of the memory holds real data.
    offset: int
    bounds: tuple[int, int] | None = None  # Elements outside these offsets count as real: they have their own finding.


def source_marks(instruction: Instruction, places: Sequence[Place]) -> dict[int, Array]:
    """A mark per element, for each source that has any."""
    bitwise = instruction.name.startswith("bitwise_")
    return {
        index: marks
        for index, (operand, place) in enumerate(zip(instruction.operands, places, strict=True))
        if operand.access.reads and (marks := read_marks(place, operand.layout, bitwise)) is not None
    }


def target_marks(
    instruction: Instruction, places: Sequence[Place], sources: dict[int, Array], by_value: bool = True
) -> dict[int, Array | int]:
    """What each target's marks become. Call it before the instruction is computed."""
    operands = instruction.operands
    targets: dict[int, Array | int] = {index: 0 for index, each in enumerate(operands) if each.access.writes}
    if targets and (sources or instruction.arbitrary):
        marks = [sources.get(index, np.zeros(each.layout.shape, np.uint8)) for index, each in enumerate(operands)]
        if by_value:
            instruction.propagate_by_value(
                marks, lambda i: gather(places[i].data, places[i].offset, operands[i].layout)
            )
        else:
            instruction.propagate(marks)
        targets = {index: marks[index] for index in targets}
    if operands and operands[-1].access is Access.SCRATCH:
        targets[len(operands) - 1] = CLOBBERED if instruction.clobbers else 0
    return targets


def read_marks(place: Place, layout: Layout, bitwise: bool = False) -> Array | None:
    """A mark per element, or None if all are real data.

    A word that is used `bitwise` may hold the bits of both data and padding, and is marked only if all its bytes are.
    """
    if place.marks is None:
        return None
    layout, offset = _unsigned(layout), place.offset
    words = _window(place.marks, offset, layout)
    inside = words is not None
    words = gather(place.marks, offset, layout) if words is None else words
    if not words.any():
        return None
    if layout.mask is not None:
        words = words * layout.mask
    start, end = place.bounds or (0, len(place.marks))
    if not inside or offset < start or offset + layout.span > end:
        offsets = offset + layout.offsets()
        words = words * ((offsets >= start) & (offsets + layout.dtype.itemsize <= end))
    if bitwise:
        words = words * np.ascontiguousarray(words)[..., None].view(np.uint8).all(axis=-1)
    if not words.any():
        return None
    lowest = words.astype(np.uint8)
    return np.where((words != 0) & (lowest == 0), np.uint8(UNWRITTEN), lowest)


def write_marks(marks: Array, offset: int, layout: Layout, value: Array | int) -> None:
    """`value` is one mark, or one per element."""
    if isinstance(value, int) and offset >= 0 and len(layout.runs) == 1:
        start, end = layout.runs[0]
        marks[offset + start : offset + end] = value
        return
    layout = _unsigned(layout)
    words = np.asarray(value, layout.dtype) * layout.dtype.type(np.iinfo(layout.dtype).max // 0xFF)
    view = _window(marks, offset, layout)
    if view is None:
        scatter(marks, offset, layout, np.broadcast_to(words, layout.shape))
    else:
        np.copyto(view, words, where=True if layout.mask is None else layout.mask)


def fill_as_unfilled(data: Array, doubles: bool = False) -> None:
    """For the bytes of a host allocation that promises no contents."""
    if doubles:  # No kernel takes them, so they get the NaN that becomes the mark in float32.
        data.view(np.float64)[...] = np.full(2, UNFILLED, np.uint16).view(np.float32)[0]
    else:
        data[: len(data) & -2].view(np.uint16)[...] = UNFILLED


def unfilled_marks(data: Array, dtype: np.dtype[np.generic], known: Ranges = ()) -> Array | None:
    """The marks of a GM array's bytes, or None if the host has filled all of them."""
    found = known or _unfilled_ranges(data, dtype)
    if not found:
        return None
    marks = np.zeros(len(data), np.uint8)
    for start, end in found:
        marks[start:end] = UNWRITTEN
    return marks


def _unfilled_ranges(data: Array, dtype: np.dtype[np.generic]) -> Ranges:
    words = data[: len(data) & -2].view(np.uint16)
    matches = (words == UNFILLED) | (words == NARROWED) if dtype == np.float16 else words == UNFILLED
    if not matches.any():
        return ()
    starts, ends = 2 * np.flatnonzero(np.diff(matches, prepend=False, append=False)).reshape(-1, 2).T
    least = min(MIN_UNFILLED_BYTES, 2 * len(matches)) if dtype.kind in "iub" else dtype.itemsize
    starts, ends = -(-starts // dtype.itemsize) * dtype.itemsize, ends // dtype.itemsize * dtype.itemsize
    keep = ends - starts >= least
    return tuple(zip(starts[keep].tolist(), ends[keep].tolist(), strict=True))


@lru_cache(1024)
def _unsigned(layout: Layout) -> Layout:
    """The same elements as integers, so that the marks of an element's bytes are read and written at once."""
    return replace(layout, dtype=np.dtype(f"u{layout.dtype.itemsize}"))


def _window(marks: Array, offset: int, layout: Layout) -> Array | None:
    if layout.index is None and 0 <= offset <= len(marks) - layout.span:
        return np.ndarray(layout.shape, layout.dtype, marks, offset, layout.strides)
    return None

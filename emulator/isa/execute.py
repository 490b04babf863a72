"""Runs an instruction on memory. The machine and the replay share it, so they cannot disagree."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array, Layout

POISON = 0xFF  # Unwritten bytes read as NaN in every float type, and as -1 in integers.
MAX_STRAY_BYTES = 1 << 22  # An operand that is this large and out of bounds is a wrong count: skip it.


def execute(
    instruction: Instruction,
    places: Sequence[tuple[Array, int]],
    value: Any = None,
    contents: Mapping[int, Array] | None = None,
) -> None:
    """`places` has the bytes of each operand's memory, and its offset there.

    Outside that memory, reads give poison and writes are dropped. By operand, `contents` has what a source gives
    in place of memory, or what a target ends up with in place of the result.
    """
    views, gathered = [], []
    for operand, (memory, offset) in zip(instruction.operands, places, strict=True):
        layout = operand.layout
        if layout.index is None and 0 <= offset <= len(memory) - layout.span:
            views.append(np.ndarray(layout.shape, layout.dtype, memory, offset, layout.strides))
        elif layout.nbytes > MAX_STRAY_BYTES:
            return
        else:
            views.append(gather(memory, offset, layout))
            if operand.access.writes:
                gathered.append((memory, offset, layout, views[-1]))
    for index, values in contents.items() if contents else ():
        if not instruction.operands[index].access.writes:
            views[index] = values
    instruction.run(views, value)
    for index, values in contents.items() if contents else ():
        if (operand := instruction.operands[index]).access.writes:
            np.copyto(views[index], values, where=operand.layout.enabled())
    for target in gathered:
        scatter(*target)


def byte_offsets(memory: Array, offset: int, layout: Layout) -> tuple[Array, Array]:
    """Where each byte of each element lies, and whether it takes part and is inside the memory."""
    where = offset + layout.offsets()[..., None] + np.arange(layout.dtype.itemsize)
    return where, (where >= 0) & (where < len(memory)) & layout.enabled()[..., None]


def gather(memory: Array, offset: int, layout: Layout) -> Array:
    where, inside = byte_offsets(memory, offset, layout)
    raw = np.full(where.shape, POISON, np.uint8)
    raw[inside] = memory[where[inside]]
    return raw.view(layout.dtype)[..., 0]


def scatter(memory: Array, offset: int, layout: Layout, values: Array) -> None:
    where, inside = byte_offsets(memory, offset, layout)
    memory[where[inside]] = np.ascontiguousarray(values).view(np.uint8).reshape(where.shape)[inside]

"""How the vector unit walks its operands: repeats of eight blocks, under a mask."""

from collections.abc import Sequence
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np

from emulator.isa.dtype import DataType
from emulator.isa.hardware import BLOCK, REPEAT, Space
from emulator.isa.instruction import Access, Operand, VectorInstruction
from emulator.isa.layout import Array, Layout

Strides = tuple[int, int]  # Between blocks and between repeats: in blocks, from start to start.
DENSE: Strides = (1, 8)
Passes = tuple[tuple[str, int, int], ...]


class Iteration(NamedTuple):
    """The lanes that take part."""

    lanes: int  # In one repeat. They follow the widest type among the operands.
    repeats: int
    mask: int  # A bit per lane, the same in every repeat.
    total: int | None = None  # In counter mode: the first so many lanes, and no mask.

    @classmethod
    def counted(cls, lanes: int, count: int) -> "Iteration":
        return cls(lanes, -(-count // lanes), (1 << lanes) - 1, count)

    @classmethod
    def full(cls, lanes: int, repeats: int) -> "Iteration":
        return cls(lanes, repeats, (1 << lanes) - 1)

    @property
    def empty(self) -> bool:
        return not (self.repeats and self.mask)

    def enabled(self) -> Array:
        """By repeat and lane."""
        if self.total is not None:
            return (np.arange(self.repeats * self.lanes) < self.total).reshape(-1, self.lanes)
        return np.broadcast_to(bits_of(self.mask, self.lanes), (self.repeats, self.lanes))

    def passes(self, *names: str) -> Passes:
        return tuple((name, REPEAT // self.lanes, self.repeats) for name in names)


def lanes_of(*dtypes: DataType) -> int:
    return REPEAT // max(dtype.size for dtype in dtypes)


def joined(lanes: int, dtype: DataType) -> Strides:
    """The strides that leave no gaps."""
    return 1, dtype.bytes(lanes) // BLOCK


def bits_of(number: int, length: int) -> Array:
    """The low bits of a register, lowest first."""
    register = np.frombuffer(number.to_bytes(16, "little"), np.uint8)
    return np.unpackbits(register, count=length, bitorder="little").view(bool)


Walk = tuple[str, Access, DataType, Strides]


def walk(iteration: Iteration, walks: Sequence[Walk]) -> tuple[Operand, ...]:
    """Operands that go through the same lanes. Their layouts have one shape, the simplest that is exact."""
    sizes = [dtype.size for _, _, dtype, _ in walks]
    adjacent = all(block == 1 for *_, (block, _) in walks)
    shape: tuple[int, ...]
    mask = None
    if iteration.total is not None and all(
        strides == (1, iteration.lanes * dtype.size // BLOCK) for *_, dtype, strides in walks
    ):
        shape = (iteration.total,)
    else:
        enabled = iteration.enabled() if iteration.total is not None else iteration.enabled()[:1]
        used = int(np.flatnonzero(enabled[0])[-1]) + 1
        short, long = BLOCK // max(sizes), BLOCK // min(sizes)  # Lanes in a block of the widest and narrowest type.
        inner = (used,) if adjacent or used <= short else (-(-used // long), long // short, short)
        shape, enabled = (iteration.repeats, *inner), enabled[:, : prod(inner)]
        mask = None if enabled.all() else enabled.reshape(-1, *inner)

    def layout(dtype: DataType, block: int, repeat: int) -> Layout:
        def offset(lane: int) -> int:
            return lane * dtype.size // BLOCK * block * BLOCK + lane * dtype.size % BLOCK

        steps = [offset(prod(shape[axis + 1 :])) for axis in range(1, len(shape))]
        return Layout(dtype.numpy, shape, (repeat * BLOCK, *steps) if steps else (dtype.size,), mask)

    return tuple(
        Operand(name, access, Space.UB, layout(dtype, *strides), BLOCK, *strides)
        for name, access, dtype, strides in walks
    )


def dense(name: str, access: Access, dtype: DataType, *shape: int, align: int = BLOCK) -> Operand:
    return Operand(name, access, Space.UB, Layout.dense(dtype.numpy, *shape), align)


def packed(name: str, access: Access, dtype: DataType, enabled: Array, pitch: int, align: int = BLOCK) -> Operand:
    """An operand with a few adjacent elements per repeat, whose repeats start `pitch` bytes apart."""
    count = int(np.count_nonzero(enabled))
    if pitch == enabled.shape[1] * dtype.size and enabled.ravel()[:count].all():
        layout = Layout.dense(dtype.numpy, count)
    else:
        enabled = enabled[:, : int(np.flatnonzero(enabled[0])[-1]) + 1]
        layout = Layout(dtype.numpy, enabled.shape, (pitch, dtype.size), None if enabled.all() else enabled)
    return Operand(name, access, Space.UB, layout, align, repeat_stride=pitch // BLOCK)


def by_repeat(view: Array, layout: Layout, repeats: int, width: int, fill: Any = 0) -> Array:
    """An operand as rows of `width` lanes, with `fill` in those that take no part."""
    if layout.mask is not None:
        view = np.where(layout.mask, view, np.array(fill, view.dtype))
    if view.size == repeats * width:
        return view.reshape(repeats, width)
    rows = np.full((repeats, width), fill, view.dtype)
    if view.ndim > 1:
        rows[:, : view.size // repeats] = view.reshape(repeats, -1)
    else:
        rows.ravel()[: view.size] = view
    return rows


def store(view: Array, layout: Layout, values: Any) -> None:
    if layout.mask is None:
        view[...] = values
    else:
        np.copyto(view, values, "unsafe", layout.mask)


def used_lanes(rows: Array, view: Array) -> Array:
    """The reverse of `by_repeat`: rows of lanes in the shape of an operand."""
    return rows.ravel()[: view.size] if view.ndim == 1 else rows[:, : view.size // len(view)].reshape(view.shape)


def store_rows(view: Array, layout: Layout, rows: Array) -> None:
    store(view, layout, used_lanes(rows, view))


@lru_cache
def nothing(name: str) -> VectorInstruction:
    """A call with no lane to work on, or one that only sets a register."""
    return VectorInstruction(name=name, passes=())

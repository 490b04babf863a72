"""Byte-addressed memories, and the tensors that point into them."""

from typing import TYPE_CHECKING

import numpy as np

from emulator.isa.dtype import DataType
from emulator.isa.execute import POISON
from emulator.isa.hardware import CAPACITY, Space
from emulator.isa.layout import Array, Layout
from emulator.trace.values import Handle, Opaque, Site, shared_tensor

if TYPE_CHECKING:
    from emulator.machine.queue import Lease

UNWRITTEN = 1  # A byte's mark. 0 is good data; higher marks say which statement computed it from unwritten data.
MAX_VIEWS = 4096


class Views(dict[tuple[Layout, int], Array]):
    """Arrays over an on-chip memory, by layout and offset. A loop uses the same few again and again."""

    def __init__(self, data: Array) -> None:
        self.data = data

    def __missing__(self, key: tuple[Layout, int]) -> Array:
        if len(self) >= MAX_VIEWS:
            self.clear()
        layout, offset = key
        view = self[key] = np.ndarray(layout.shape, layout.dtype, self.data, offset, layout.strides)
        return view


class Memory:
    """One on-chip memory of one core, or one array in GM."""

    __slots__ = ("base", "borrowed", "changes", "data", "marks", "name", "space", "views", "written")

    def __init__(self, space: Space, name: str, data: Array, base: int = 0) -> None:
        self.space = space
        self.name = name
        self.data = data
        self.base = base
        self.borrowed = space is Space.GM  # `data` is still the host's, and is copied before the first write.
        self.marks = None if space is Space.GM else bytearray([UNWRITTEN]) * len(data)
        self.views = Views(data)
        self.written = (0, 0)  # In GM: the addresses between which all writes so far lie.
        self.changes: dict[int, tuple[int, int]] = {}  # By step, for writes in there: the addresses that changed.

    @classmethod
    def on_chip(cls, space: Space) -> "Memory":
        return cls(space, space.name, np.full(CAPACITY[space], POISON, np.uint8))

    def own(self) -> None:
        self.data, self.borrowed = self.data.copy(), False

    def before_write(self, start: int, end: int) -> Array | None:
        """For a write to GM: a copy of the bytes, if another write may have been there."""
        low, high = (start, start) if self.borrowed else self.written
        if self.borrowed:
            self.own()
        self.written = (start if start < low else low, end if end > high else high)
        if start < high and end > low and start >= self.base:
            return self.data[start - self.base : end - self.base].copy()
        return None

    def after_write(self, step: int, start: int, before: Array) -> None:
        differs = (before != self.data[start - self.base :][: len(before)]).tobytes()
        self.changes[step] = (start + max(differs.find(1), 0), start + differs.rfind(1) + 1)


class Tensor(Handle):
    """Typed bytes from `address`. An access is in bounds from `start` to `end`."""

    __slots__ = ("address", "bypasses_l2", "dtype", "end", "lease", "memory", "origin", "owner", "position", "start")

    dtype: DataType
    memory: Memory
    address: int
    start: int
    end: int
    position: str  # The TPosition's name.
    owner: str  # The queue or TBuf that it came from, if any.
    origin: Site  # The statement that gave it its size.
    lease: "Lease | None"  # For a queue's tensor: the allocation that it belongs to.
    bypasses_l2: bool

    @property
    def space(self) -> Space:
        return self.memory.space

    def snapshot(self) -> object:
        try:
            address, dtype = self.address, self.dtype
            length = (self.end - address) // dtype.size if self.end > address else 0
        except AttributeError:  # It has no memory yet.
            return Opaque(f"{type(self).__name__}()")
        return shared_tensor(self.memory.space, address, dtype.numpy, length, self.position, self.owner)

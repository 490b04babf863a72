"""Byte-addressed memories."""

from collections.abc import Hashable

import numpy as np

from emulator.isa.execute import POISON
from emulator.isa.hardware import CAPACITY, Space
from emulator.isa.instruction import UNWRITTEN
from emulator.isa.layout import Array, Layout
from emulator.trace.values import TensorRef

MAX_VIEWS = 4096
SPARSE = 2
GOOD = memoryview(bytes(max(CAPACITY.values())))  # The marks of written data, to compare against.


class Memory:
    """One on-chip memory of one core, or one array in GM."""

    __slots__ = (
        "base",
        "borrowed",
        "changes",
        "data",
        "good",
        "initial",
        "marks",
        "name",
        "read",
        "references",
        "space",
        "stored",
        "written",
    )

    def __init__(self, space: Space, name: str, data: Array, base: int = 0) -> None:
        self.space = space
        self.name = name
        self.data = data
        self.base = base
        self.borrowed = space is Space.GM  # `data` is the host's, and must be copied before the first write.
        self.marks = None if space is Space.GM else bytearray([UNWRITTEN]) * len(data)
        # On chip: arrays over good data, by layout and offset. A loop uses the same few again and again.
        self.good: dict[tuple[Layout, int], Array] = {}
        self.references: dict[Hashable, TensorRef] = {}  # The same for its tensors' entries in the variable log.
        self.written: tuple[int, int] | None = None  # In GM: the addresses between which all writes so far lie.
        self.stored = 0  # In GM: the bytes of all writes so far.
        self.read = False  # In GM: whether any step has read it.
        # In GM: bytes from which the launch can be executed again, once `data` will no longer do.
        self.initial: Array | None = None
        self.changes: dict[int, tuple[int, int]] = {}  # By step, for writes in there: the addresses that changed.

    @classmethod
    def on_chip(cls, space: Space) -> "Memory":
        return cls(space, space.name, np.full(CAPACITY[space], POISON, np.uint8))

    def keep_if_good(self, layout: Layout, offset: int, view: Array) -> bool:
        """Whether all bytes that an on-chip operand spans hold good data."""
        if self.marks is None or not self.marks.startswith(GOOD[: layout.span], offset):
            return False
        if len(self.good) >= MAX_VIEWS:
            self.good.clear()
        self.good[layout, offset] = view
        return True

    def mark_good(self, offset: int, size: int) -> None:
        assert self.marks is not None
        self.marks[offset : offset + size] = GOOD[:size]

    def own(self) -> None:
        self.data, self.borrowed = self.data.copy(), False

    def rewind(self) -> None:
        """Back to `initial`, for the launch to run again."""
        if self.written and self.initial is not None:
            self.data[...] = self.initial
        self.marks = None

    def before_first_read(self) -> None:
        """If the array has been written already, keeps its present bytes as `initial`.

        A second run can start from them, since no step has read the bytes that they replaced.
        """
        self.read = True
        if self.written and self.initial is None:
            self.initial = self.data.copy()

    def before_write(self, start: int, layout: Layout) -> Array | None:
        """For a write to GM: a copy of the bytes, if another write may have been there."""
        low, high = self.written or (start, start)
        if self.read and self.initial is None:
            self.initial = self.data.copy()
        if self.borrowed:
            self.own()
        end, self.stored = start + layout.span, self.stored + layout.nbytes
        self.written = (start if start < low else low, end if end > high else high)
        if start < high and end > low and start >= self.base:
            return self._covered(start, layout).copy()
        return None

    def after_write(self, step: int, start: int, layout: Layout, before: Array) -> None:
        differs = before != self._covered(start, layout)
        if differs.ndim == 1:
            flat = differs.tobytes()
            self.changes[step] = (start + max(flat.find(1), 0), start + flat.rfind(1) + 1)
        elif len(offsets := layout.offsets()[differs]):
            self.changes[step] = (start + int(offsets.min()), start + int(offsets.max()) + before.itemsize)
        else:
            self.changes[step] = (start, start)

    def _covered(self, start: int, layout: Layout) -> Array:
        """The bytes that an operand spans, or its elements alone if they lie far apart, as a column's do."""
        offset = start - self.base
        if layout.span > SPARSE * layout.nbytes and len(layout.strides) > 1 and offset + layout.span <= len(self.data):
            return np.ndarray(layout.shape, f"u{layout.dtype.itemsize}", self.data, offset, layout.strides)
        return self.data[offset : offset + layout.span]

"""Memory at any step of a launch, rebuilt by executing its instructions again.

Near steps cost one instruction each: forwards by executing it, backwards from an undo log. For far ones the launch
is cut into segments, and each keeps the other version of the pages that it writes, so crossing it is a swap.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from emulator.isa.execute import MAX_STRAY_BYTES, execute, gather
from emulator.isa.hardware import Space
from emulator.isa.instruction import UNWRITTEN, Instruction
from emulator.isa.layout import Array, Layout, ranges
from emulator.isa.unwritten_bytes import CLOBBERED, Place, source_marks, target_marks, unfilled_marks, write_marks
from emulator.trace.accesses import Accesses, output_arrays
from emulator.trace.memories import InitialBytes, Memories, MemoryKey, initial_bytes, locate
from emulator.trace.model import Launch

PAGE = 256
MIN_SEGMENT = 512  # Steps that write.
MAX_SEGMENTS = 256
UNDO_BYTES = 64 << 20


class State(IntEnum):
    """What a byte holds. These are its marks."""

    WRITTEN = 0
    UNWRITTEN = UNWRITTEN  # In an output in GM: not by this launch so far.
    JUNK = CLOBBERED  # Something computed from unwritten bytes, or what a work buffer was left with.


@dataclass(frozen=True, eq=False)
class Memory:
    data: Array
    state: Array


@dataclass
class Patch:
    """The other version of some bytes."""

    view: Array
    index: Array | None
    saved: Array

    @classmethod
    def of(cls, view: Array, index: Array | None = None) -> "Patch":
        return cls(view, index, view.copy() if index is None else view[index])

    def restore(self) -> None:
        self.view[... if self.index is None else self.index] = self.saved

    def swap(self) -> None:
        current = Patch.of(self.view, self.index)
        self.restore()
        self.saved = current.saved


@dataclass
class Segment:
    patches: list[Patch]
    holds_end: bool = False  # The patches are the state after the segment, and not before it.


class Replay:
    """Starts before the first step. It serves one thread at a time."""

    def __init__(self, launch: Launch, initial: InitialBytes = initial_bytes) -> None:
        self.launch = launch
        writes = launch.column(lambda instruction: any(each.access.writes for each in instruction.operands), bool)
        self._steps = np.flatnonzero(writes)
        self._done = 0  # How many of them memory shows.
        self._length = max(MIN_SEGMENT, -(-len(self._steps) // MAX_SEGMENTS))
        self._segments: dict[int, Segment] = {}
        self._undo: deque[list[Patch]] = deque()
        self._undo_bytes = 0
        self._data = Memories(launch, initial)
        self._memories: dict[MemoryKey, Memory] = {}

    def seek(self, step: int, progress: Callable[[float], None] = lambda share: None) -> None:
        """Make memory as it was just after a step. `progress` may raise to pause; seeking again goes on from there."""
        goal = int(np.searchsorted(self._steps, step, "right"))
        while self._done > goal:
            progress(0)
            self._go_back(goal)
        with np.errstate(all="ignore"):
            while self._done < goal:
                progress(self._done / goal)
                self._go_on(goal)

    def locate(self, space: Space, core: int, address: int) -> tuple[Memory, int]:
        """The memory that an address lies in, and its offset there."""
        key, offset = locate(self.launch, space, core, address)
        if key not in self._memories:
            self._memories[key] = Memory(self._data[key], self._initial_state(key))
        return self._memories[key], offset

    def _initial_state(self, key: MemoryKey) -> Array:
        (space, index), data = key, self._data[key]
        if space == Space.GM:
            unfilled = unfilled_marks(data, self.launch.arrays[index].dtype, self.launch.arrays[index].unfilled)
            if index not in output_arrays(self.launch):
                return np.zeros(len(data), np.uint8) if unfilled is None else unfilled
            if unfilled is not None:
                data[unfilled.view(bool)] = 0  # No step reads them, and zeros are shown as blank.
        return np.full(len(data), State.UNWRITTEN, np.uint8)

    def read(self, space: Space, core: int, address: int, layout: Layout) -> tuple[Array, Array]:
        """The elements at an address and the State of each byte of each, to be used before the next `seek`."""
        memory, offset = self.locate(space, core, address)
        if _fits(memory, offset, layout):
            values: Array = np.ndarray(
                layout.shape, layout.dtype, memory.data.data.toreadonly(), offset, layout.strides
            )
            return values, _raw(memory.state, offset, layout)[..., None].view(np.uint8)
        state = gather(memory.state, offset, layout)[..., None].view(np.uint8)
        return gather(memory.data, offset, layout), np.where(state > State.JUNK, State.UNWRITTEN, state)

    def _bounds(self, segment: int) -> tuple[int, int]:
        return segment * self._length, min((segment + 1) * self._length, len(self._steps))

    def _go_back(self, goal: int) -> None:
        if self._done - goal <= len(self._undo):
            for patch in reversed(self._undo.pop()):
                patch.restore()
                self._undo_bytes -= patch.saved.nbytes
            self._done -= 1
        else:
            index = (self._done - 1) // self._length
            start, end = self._bounds(index)
            self._cross(self._segments[index], start, holds_end=self._done == end)
            if not self._segments[index].holds_end:
                del self._segments[index]

    def _go_on(self, goal: int) -> None:
        index, inside = divmod(self._done, self._length)
        if not inside:
            start, end = self._bounds(index)
            segment = self._segments.get(index)
            if segment and segment.holds_end and goal >= end:
                return self._cross(segment, end, holds_end=False)
            if not segment or segment.holds_end:
                self._segments[index] = Segment(self._save_pages(self._steps[start:end]))
        self._execute(int(self._steps[self._done]), undoable=goal - self._done <= self._length)
        self._done += 1

    def _cross(self, segment: Segment, done: int, *, holds_end: bool) -> None:
        for patch in segment.patches:
            patch.swap()
        self._done, segment.holds_end = done, holds_end
        self._forget()

    def _forget(self) -> None:
        self._undo.clear()
        self._undo_bytes = 0

    def _save_pages(self, steps: Array) -> list[Patch]:
        writes = Accesses.of(self.launch, steps).writes()
        columns = (self.launch.core[writes.step], writes.operand, writes.address)
        runs: dict[Memory, list[Array]] = {}
        for core, index, address in set(zip(*(column.tolist() for column in columns), strict=True)):
            operand = writes.operands[index]
            memory, offset = self.locate(operand.space, core, address)
            if not _skipped(memory, offset, operand.layout):
                runs.setdefault(memory, []).append(operand.layout.runs + offset)
        patches = []
        for memory, parts in runs.items():
            if size := len(memory.data):
                first, last = (np.concatenate(parts) - (0, 1)).clip(0, size - 1).T // PAGE
                page = min(PAGE, size)
                starts = np.minimum(np.unique(ranges(first, last - first + 1)) * PAGE, size - page)
                for plane in (memory.data, memory.state):
                    patches.append(Patch.of(sliding_window_view(plane, page, writeable=True), starts))
        return patches

    def _execute(self, step: int, *, undoable: bool) -> None:
        launch = self.launch
        instruction, core = launch.instruction_at(step), int(launch.core[step])
        places = [
            self.locate(operand.space, core, address)
            for operand, address in zip(instruction.operands, launch.addresses_at(step), strict=True)
        ]
        skipped = any(_skipped(*place, each.layout) for each, place in zip(instruction.operands, places, strict=True))
        if undoable:
            self._remember([] if skipped else _save_targets(instruction, places))
        elif self._undo:
            self._forget()
        if not skipped:
            _track(instruction, places)
            execute(
                instruction,
                [(memory.data, offset) for memory, offset in places],
                launch.values.get(step),
                launch.racing_contents.get(step),
            )

    def _remember(self, patches: list[Patch]) -> None:
        self._undo.append(patches)
        self._undo_bytes += sum(patch.saved.nbytes for patch in patches)
        while len(self._undo) > self._length or (self._undo_bytes > UNDO_BYTES and len(self._undo) > 1):
            self._undo_bytes -= sum(patch.saved.nbytes for patch in self._undo.popleft())


def _fits(memory: Memory, offset: int, layout: Layout) -> bool:
    return layout.index is None and 0 <= offset <= len(memory.data) - layout.span


def _skipped(memory: Memory, offset: int, layout: Layout) -> bool:
    return layout.nbytes > MAX_STRAY_BYTES and not _fits(memory, offset, layout)


def _raw(plane: Array, offset: int, layout: Layout) -> Array:
    return np.ndarray(layout.shape, f"u{layout.dtype.itemsize}", plane, offset, layout.strides)


def _save_targets(instruction: Instruction, places: list[tuple[Memory, int]]) -> list[Patch]:
    patches = []
    for operand, (memory, offset) in zip(instruction.operands, places, strict=True):
        if operand.access.writes:
            planes = (memory.data, memory.state)
            if _fits(memory, offset, operand.layout):
                patches += [Patch.of(_raw(plane, offset, operand.layout)) for plane in planes]
            else:
                starts, ends = (operand.layout.runs + offset).clip(0, len(memory.data)).T
                patches += [Patch.of(plane, ranges(starts, ends - starts)) for plane in planes]
    return patches


def _track(instruction: Instruction, memories: list[tuple[Memory, int]]) -> None:
    """Bring the State of a step's targets up to date."""
    places = [Place(memory.data, memory.state, offset) for memory, offset in memories]
    sources = {index: (marks > 0) * np.uint8(State.JUNK) for index, marks in source_marks(instruction, places).items()}
    for index, marks in target_marks(instruction, places, sources).items():
        memory, offset = memories[index]
        write_marks(memory.state, offset, instruction.operands[index].layout, marks)

"""Memory at any step of a launch, rebuilt by executing its instructions again.

Near steps cost one instruction each: forwards by executing it, backwards from an undo log. For far ones the launch
is cut into segments, and each keeps the other version of the pages that it writes, so crossing it is a swap.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from emulator.isa.execute import MAX_STRAY_BYTES, POISON, execute, gather, scatter
from emulator.isa.hardware import CAPACITY, Space
from emulator.isa.instruction import Access, Instruction
from emulator.isa.layout import Array, Layout, ranges
from emulator.trace.accesses import Accesses
from emulator.trace.model import GlobalArray, Launch, gm_array

PAGE = 256
MIN_SEGMENT = 512  # Steps that write.
MAX_SEGMENTS = 256
UNDO_BYTES = 64 << 20


class State(IntEnum):
    """What a byte holds."""

    UNWRITTEN = 0  # Nothing from this launch.
    JUNK = 1  # Something computed from unwritten bytes, or what a work buffer was left with.
    WRITTEN = 2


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


def initial_bytes(array: GlobalArray) -> Array:
    """A GM array before the launch. Writing to the result leaves the recording as it is."""
    if array.file is None or not array.nbytes:
        return np.zeros(array.nbytes, np.uint8)
    return np.asarray(np.memmap(array.file, np.uint8, "c"))


class Replay:
    """Starts before the first step. It serves one thread at a time."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        writes = launch.column(lambda instruction: any(each.access.writes for each in instruction.operands), bool)
        self._steps = np.flatnonzero(writes)
        self._done = 0  # How many of them memory shows.
        self._length = max(MIN_SEGMENT, -(-len(self._steps) // MAX_SEGMENTS))
        self._segments: dict[int, Segment] = {}
        self._undo: deque[list[Patch]] = deque()
        self._undo_bytes = 0
        self._memories: dict[tuple[Space, int], Memory] = {}
        # A launch may have thousands of blocks, so each gets only the bytes that the launch uses.
        accesses = Accesses.of(launch, self._steps)
        self._sizes = {space: min(size, accesses.within(space).end.max(initial=0)) for space, size in CAPACITY.items()}
        written, read = (gm_array(each.within(Space.GM).address) for each in (accesses.writes(), accesses.reads()))
        self.outputs = set(np.setdiff1d(written, read).tolist())  # Arrays that are written and never read.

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
        key = (space, gm_array(address) if space == Space.GM else core)
        if key not in self._memories:
            if space == Space.GM:
                data = initial_bytes(self.launch.arrays[key[1]])
            else:
                data = np.full(self._sizes[space], POISON, np.uint8)
            self._memories[key] = Memory(data, np.zeros(len(data), np.uint8))
        return self._memories[key], address - self.launch.arrays[key[1]].base if space == Space.GM else address

    def read(self, space: Space, core: int, address: int, layout: Layout) -> tuple[Array, Array]:
        """The elements at an address and the State of each byte of each, to be used before the next `seek`."""
        memory, offset = self.locate(space, core, address)
        if _fits(memory, offset, layout):
            values: Array = np.ndarray(
                layout.shape, layout.dtype, memory.data.data.toreadonly(), offset, layout.strides
            )
            return values, _raw(memory.state, offset, layout)[..., None].view(np.uint8)
        state = gather(memory.state, offset, layout)[..., None].view(np.uint8)
        return gather(memory.data, offset, layout), np.where(state == POISON, State.UNWRITTEN, state)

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
            execute(instruction, [(memory.data, offset) for memory, offset in places], launch.values.get(step))

    def _remember(self, patches: list[Patch]) -> None:
        self._undo.append(patches)
        self._undo_bytes += sum(patch.saved.nbytes for patch in patches)
        while len(self._undo) > self._length or (self._undo_bytes > UNDO_BYTES and len(self._undo) > 1):
            self._undo_bytes -= sum(patch.saved.nbytes for patch in self._undo.popleft())


def _fits(memory: Memory, offset: int, layout: Layout) -> bool:
    return layout.index is None and 0 <= offset <= len(memory.data) - layout.span


def _skipped(memory: Memory, offset: int, layout: Layout) -> bool:
    return layout.nbytes > MAX_STRAY_BYTES and not _fits(memory, offset, layout)


@cache
def _word(size: int, state: State) -> np.unsignedinteger:
    """An element whose bytes are all in one state."""
    word: np.unsignedinteger = np.full(size, state, np.uint8).view(f"u{size}")[0]
    return word


def _raw(plane: Array, offset: int, layout: Layout) -> Array:
    return np.ndarray(layout.shape, _word(layout.dtype.itemsize, State.WRITTEN).dtype, plane, offset, layout.strides)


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


def _unsound(memory: Memory, offset: int, layout: Layout) -> Array:
    """Which elements of a source hold no real data."""
    written = _word(layout.dtype.itemsize, State.WRITTEN)
    if _fits(memory, offset, layout):
        unsound: Array = _raw(memory.state, offset, layout) != written
    else:
        unsound = gather(memory.state, offset, layout).view(written.dtype) != written
    return unsound if layout.mask is None else unsound & layout.mask


def _track(instruction: Instruction, places: list[tuple[Memory, int]]) -> None:
    """Bring the State of a step's targets up to date."""
    operands = instruction.operands
    unsound = {
        index: elements
        for index, operand in enumerate(operands)
        if operand.access.reads and operand.space != Space.GM
        if (elements := _unsound(*places[index], operand.layout)).any()
    }
    marks = []
    if unsound:
        marks = [np.zeros(operand.layout.shape, np.int32) for operand in operands]
        for index, elements in unsound.items():
            marks[index][elements] = 1
        instruction.propagate_by_value(marks, lambda at: gather(places[at][0].data, places[at][1], operands[at].layout))
    for index, (operand, (memory, offset)) in enumerate(zip(operands, places, strict=True)):
        if operand.access.writes:
            layout, size = operand.layout, operand.layout.dtype.itemsize
            state = _word(size, State.JUNK if operand.access == Access.SCRATCH else State.WRITTEN)
            states = np.where(marks[index], _word(size, State.JUNK), state) if marks else state
            if _fits(memory, offset, layout):
                np.copyto(
                    _raw(memory.state, offset, layout), states, where=True if layout.mask is None else layout.mask
                )
            else:
                scatter(memory.state, offset, layout, np.broadcast_to(states, layout.shape))

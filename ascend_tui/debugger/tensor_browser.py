"""Which element of which tensor is being looked at, and the way from it to the steps that made it."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.debugger.regions import MemoryRegions
from ascend_tui.debugger.tensors import Focus, Tensor
from emulator.isa.hardware import Space
from emulator.isa.layout import Array, Layout
from emulator.trace.accesses import Element, Use, earlier_writer, inputs, last_writer, uses
from emulator.trace.finding import Bytes
from emulator.trace.model import gm_array
from emulator.trace.replay import Replay
from emulator.trace.scalar_sources import scalar_sources

MAX_OVERRUN = 1 << 16  # Elements that are shown past the end of a tensor.


@dataclass(frozen=True)
class TensorElement:
    tensor: Tensor
    address: int
    input_of: "Result | None" = None  # Set while it is shown as an input of that.


@dataclass(frozen=True)
class Result:
    """An element that a step computed, and which of its inputs is shown."""

    cursor: Cursor
    element: TensorElement
    rank: int


def flagged(cursor: Cursor) -> list[Bytes]:
    """The bytes of the findings that have the cursor's step at either end."""
    return [
        finding.bytes
        for finding in cursor.trace.findings
        if finding.bytes and finding.launch == cursor.launch_index
        if cursor.step in (finding.step, *(related.step for related in finding.related))
    ]


class Browser:
    """It follows each step's target, unless a tensor is pinned. Methods raise ValueError with a one-line reason."""

    def __init__(self, cursor: Cursor) -> None:
        self.cursor, self.memory_regions, self.replay = cursor, MemoryRegions(cursor), Replay(cursor.launch)
        self.selected: TensorElement | None = self._of_step()
        self.pinned = False
        self.stored_order = False  # Fractals are shown as they lie in memory, and not as their matrix.
        self._frame = 0
        self._trail: list[tuple[Cursor, TensorElement]] = []
        self._arrival: tuple[Cursor, TensorElement] | None = None
        self._next_replay: Replay | None = None  # Of the launch that `to_writer` has just led to.

    def follow(self, cursor: Cursor, frame: int = 0) -> None:
        if (cursor, frame) == (self.cursor, self._frame):
            return
        old, selected, arrival = self.cursor, self.selected, self._arrival
        self.cursor, self._frame, self.memory_regions, self._arrival = cursor, frame, MemoryRegions(cursor, frame), None
        if cursor.launch is not old.launch:
            ready, self._next_replay = self._next_replay, None
            self.replay = ready if ready and ready.launch is cursor.launch else Replay(cursor.launch)
        if cursor.trace is not old.trace:
            self._trail = []
        kept = self._again(selected, old) if selected else None
        self.pinned = self.pinned and kept is not None
        if arrival and arrival[0] == cursor:
            self.selected = arrival[1]
        else:
            self.selected = kept if self.pinned else self._of_step() or kept

    def _again(self, selected: TensorElement, old: Cursor) -> TensorElement | None:
        """What goes by the same name now, or else the same bytes."""
        was, memory_regions = selected.tensor, self.memory_regions
        whole = was.space == Space.GM and any(array.name == was.name for array in old.launch.arrays)
        now = (
            next((it for it in memory_regions.arrays if it.name == was.name), None)
            if whole
            else memory_regions.named.get(was.name)
        )
        same_launch = self.cursor.launch is old.launch
        if now and now.space == was.space and not (whole and same_launch):
            reshaped = was.fractals or len(was.shape) > 1
            tensor = replace(was, address=now.address) if reshaped and was.length <= now.length and same_launch else now
            offset = selected.address - was.address
            return TensorElement(tensor, tensor.address + (offset if tensor.address + offset < tensor.end else 0))
        if was.space in memory_regions.spaces or (was.space == Space.GM and same_launch):
            return TensorElement(was, selected.address)
        return None

    def _of_step(self) -> TensorElement | None:
        operands = self.memory_regions.operands
        for marked in flagged(self.cursor):
            near = [(use, tensor) for use, tensor in operands if tensor.space == marked.space]
            if near:
                _, tensor = min(near, key=lambda pair: _distance(pair[0], marked))
                return TensorElement(tensor, max(marked.start, tensor.address))
        for use, tensor in operands:
            runs = use.operand.layout.runs
            return TensorElement(tensor, use.address + int(runs[0, 0]) if len(runs) else use.address)
        queued = self.memory_regions.queued
        return TensorElement(queued, queued.address) if queued else None

    # What is shown

    @property
    def tensor(self) -> Tensor:
        if self.selected is None:
            raise ValueError("no tensor is shown; m lists them")
        tensor = self.selected.tensor
        return tensor if self.stored_order else tensor.as_matrix(self.cursor, self.selected.address)

    @property
    def length(self) -> int:
        """The tensor's elements, and those past its end that the step reaches."""
        tensor = self.tensor
        if tensor.fractals:
            return tensor.length
        ends = [use.address + use.operand.layout.extent for use, of in self.memory_regions.operands if of == tensor]
        ends += (marked.end for marked in flagged(self.cursor) if tensor.holds(marked.space, marked.start))
        needed = -(-(max(ends, default=0) - tensor.address) // tensor.dtype.itemsize)
        return max(tensor.length, min(needed, tensor.length + MAX_OVERRUN))

    @property
    def index(self) -> int:
        assert self.selected
        return max(0, min(self.tensor.index(self.selected.address), self.length - 1))

    @property
    def step(self) -> int:
        """The last row that memory shows. An input is shown as the step found it."""
        return self.cursor.step - 1 if self.selected and self.selected.input_of else self.cursor.executed

    @property
    def element(self) -> Element:
        tensor = self.tensor
        address = int(tensor.addresses(np.array(self.index)))
        return Element(tensor.space, self.cursor.core_of(tensor.space), address, tensor.dtype.itemsize)

    @property
    def writer(self) -> int | None:
        return last_writer(self.cursor.launch, self.element, self.step)

    def read(self, layout: Layout | None = None) -> tuple[Array, Array]:
        """The tensor, or a part of it, as `Replay.read` gives it. The replay must have reached `step`."""
        tensor = self.tensor
        return self.replay.read(
            tensor.space, self.cursor.core_of(tensor.space), tensor.address, layout or tensor.layout
        )

    # Choosing

    def select(self, index: int) -> None:
        address = int(self.tensor.addresses(np.array(max(0, min(index, self.length - 1)))))
        assert self.selected
        self.selected = replace(self.selected, address=address)

    def show(self, tensor: Tensor) -> None:
        """At the part that the step uses."""
        self.selected = TensorElement(
            tensor, next((use.address for use, of in self.memory_regions.operands if of == tensor), tensor.address)
        )

    def pin(self, focus: Focus) -> None:
        self.selected, self.pinned = TensorElement(focus.tensor, focus.address), True

    def turn(self, by: int, *, by_address: bool = False) -> None:
        """To the next tensor or the previous one; `by_address`, in the order of the memory map."""
        memory_regions, shown = self.memory_regions, self.selected.tensor if self.selected else None
        tensors = (
            [*(region.tensor for region in memory_regions.regions), *memory_regions.arrays]
            if by_address
            else memory_regions.tensors
        )
        holders = [at for at, tensor in enumerate(tensors) if shown and tensor.holds(shown.space, shown.address)]
        here = tensors.index(shown) if shown and shown in tensors else holders[0] if holders else -(by > 0)
        if tensors:
            self.show(tensors[(here + by) % len(tensors)])

    # Who wrote this? Each of these gives the cursor to go to.

    def to_writer(self) -> Cursor:
        """The last step so far that wrote the element. For an output that is still to come, the last one of all."""
        launch, element, writer = self.cursor.launch, self.element, self.writer
        assert self.selected
        if writer is None and element.space == Space.GM and not self.selected.input_of:
            writer = last_writer(launch, element, len(launch))
        if writer is None:
            if element.space != Space.GM:
                raise ValueError(f"no step has written {self.tensor.element(self.index)}")
            return self._to_earlier_launch()
        self._trail.append((self.cursor, self.selected))
        goal = self.cursor.at(writer)
        holders = (
            tensor
            for use, tensor in MemoryRegions(goal).operands
            if use.operand.access.writes and tensor.holds(element.space, element.address)
        )
        tensor = self.selected.tensor if element.space == Space.GM else next(holders, self.selected.tensor)
        return self._go(goal, TensorElement(tensor, element.address))

    def _to_earlier_launch(self) -> Cursor:
        assert self.selected
        trace, element, name = self.cursor.trace, self.element, self.tensor.element(self.index)
        found = earlier_writer(trace, self.cursor.launch_index, element)
        if found is None:
            raise ValueError(f"no step wrote {name}: it is as the host passed it")
        index, step, there = found
        launch, layout = trace.launches[index], Layout.dense(np.dtype(np.uint8), element.size)
        replay = Replay(launch)
        replay.seek(step)
        self.replay.seek(self.step)
        then, now = (
            replay.read(Space.GM, 0, there.address, layout),
            self.replay.read(Space.GM, 0, element.address, layout),
        )
        if not np.array_equal(then[0], now[0]):
            raise ValueError(f"the host has changed {name} since launch {index + 1} wrote it")
        self._trail.append((self.cursor, self.selected))
        self._next_replay = replay
        tensor = Tensor.whole(launch.arrays[gm_array(there.address)])
        return self._go(Cursor(trace, index, step), TensorElement(tensor, there.address))

    def to_input(self) -> tuple[Cursor, str]:
        """The first element that the step made this one from, or the next, and words that say which it is.

        An element that came by way of a scalar is shown at the `get_value` that read it.
        """
        name = self.tensor.element(self.index)
        assert self.selected
        if not self.selected.input_of and self.writer != self.cursor.step:
            raise ValueError(f"this step did not write {name}; w goes to the one that did")
        result = self.selected.input_of or Result(self.cursor, self.selected, -1)
        call = result.cursor.launch.language.call(result.cursor.instruction.name)
        if not (found := self._inputs(result.cursor, result.element)):
            raise ValueError(f"{call} made {name} from no tensor")
        if not self.selected.input_of:
            self._trail.append((result.cursor, result.element))
        result = replace(result, rank=(result.rank + 1) % len(found))
        cursor, use, address = found[result.rank]
        self.pinned = False
        self._go(cursor, TensorElement(MemoryRegions(cursor).tensor_of(use), address, result))
        way = "" if cursor == result.cursor else ", by way of a scalar"
        return cursor, f"input {result.rank + 1} of {len(found)} of {call}{way}" + "; i shows the next" * (
            len(found) > 1
        )

    def _inputs(self, cursor: Cursor, target: TensorElement) -> list[tuple[Cursor, Use, int]]:
        launch, tensor = cursor.launch, target.tensor

        def read(step: int, use: Use) -> Array:
            self.replay.seek(step - 1)
            return self.replay.read(use.operand.space, cursor.core, use.address, use.operand.layout)[0]

        element = Element(tensor.space, cursor.core, target.address, tensor.dtype.itemsize)
        found = [(cursor, *each) for each in inputs(launch, cursor.step, element, partial(read, cursor.step))]
        for step in scalar_sources(
            launch, cursor.step, cursor.trace.sources, lambda at: read(at, *uses(launch, at))[0]
        ):
            (use,) = uses(launch, step)
            found.append((cursor.at(step), use, use.address))
        return found

    def back(self) -> Cursor:
        """Undo the latest `to_writer` or `to_input`."""
        if not self._trail:
            raise ValueError("there is no way back: w and i leave one")
        return self._go(*self._trail.pop())

    def _go(self, cursor: Cursor, selected: TensorElement) -> Cursor:
        if cursor == self.cursor:
            self.selected = selected
        self._arrival = cursor, selected
        return cursor


def _distance(use: Use, marked: Bytes) -> int:
    return max(0, marked.start - use.address - use.operand.layout.extent + 1, use.address - marked.end + 1)

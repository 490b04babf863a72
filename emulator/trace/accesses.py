"""The bytes that steps read and wrote, looked up by address."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from emulator.isa.execute import MAX_STRAY_BYTES
from emulator.isa.hardware import Space
from emulator.isa.instruction import Instruction, Operand
from emulator.isa.layout import Array, ranges
from emulator.isa.vector.reductions import Reduction
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch, Trace, gm_array

NO_RUNS = np.zeros((0, 2), np.int64)


@dataclass(frozen=True)
class Element:
    space: Space
    core: int  # Whose memory it is in; GM belongs to all.
    address: int
    size: int


@dataclass(frozen=True)
class Use:
    """An operand of a step, at its address."""

    index: int
    operand: Operand
    address: int

    def covers(self, addresses: Array, size: int) -> Array:
        """For elements at `addresses`: whether the operand touches any byte of each."""
        runs = self.operand.layout.runs
        offsets = np.asarray(addresses) - self.address
        covered: Array = np.searchsorted(runs[:, 0], offsets + size) > np.searchsorted(runs[:, 1], offsets, "right")
        return covered


def uses(launch: Launch, step: int) -> list[Use]:
    pairs = zip(launch.instruction_at(step).operands, launch.addresses_at(step), strict=True)
    return [Use(index, operand, address) for index, (operand, address) in enumerate(pairs)]


@dataclass(frozen=True)
class Accesses:
    """Columns with a row per operand of some steps, in their order."""

    operands: list[Operand]  # Those of all instructions, joined.
    operand: Array  # An index into `operands`.
    step: Array
    address: Array

    @classmethod
    def of(cls, launch: Launch, steps: Array) -> "Accesses":
        counts = np.array([len(instruction.operands) for instruction in launch.instructions], np.int64)
        instructions = launch.instruction[steps]
        return cls(
            [operand for instruction in launch.instructions for operand in instruction.operands],
            ranges((np.cumsum(counts) - counts)[instructions], counts[instructions]),
            np.repeat(steps, counts[instructions]),
            launch.addresses[ranges(launch.first_address[steps], counts[instructions])],
        )

    def where(self, keep: Array) -> "Accesses":
        return Accesses(self.operands, self.operand[keep], self.step[keep], self.address[keep])

    def reads(self) -> "Accesses":
        return self.where(np.array([operand.access.reads for operand in self.operands], bool)[self.operand])

    def writes(self) -> "Accesses":
        return self.where(np.array([operand.access.writes for operand in self.operands], bool)[self.operand])

    def within(self, space: Space) -> "Accesses":
        return self.where(np.array([operand.space == space for operand in self.operands], bool)[self.operand])

    def column(self, of: Callable[[Operand], Any], dtype: Any) -> Array:
        """Some property of each row's operand."""
        column: Array = np.array([of(operand) for operand in self.operands], dtype)[self.operand]
        return column

    def runs(self) -> tuple[Array, Array, Array]:
        """The row, the start and the end of each run of bytes. Operands that are far too large have none."""
        used, index = np.unique(self.operand, return_inverse=True)
        layouts = [self.operands[each].layout for each in used]
        runs = [each.runs if each.nbytes <= MAX_STRAY_BYTES else NO_RUNS for each in layouts]
        lengths = np.array([len(each) for each in runs], np.int64)
        row = np.repeat(np.arange(len(index)), lengths[index])
        table = np.concatenate([NO_RUNS, *runs])[ranges((np.cumsum(lengths) - lengths)[index], lengths[index])]
        return row, table[:, 0] + self.address[row], table[:, 1] + self.address[row]

    @property
    def end(self) -> Array:
        end: Array = self.address + np.array([operand.layout.span for operand in self.operands], np.int64)[self.operand]
        return end


@per_launch
def all_accesses(launch: Launch) -> Accesses:
    return Accesses.of(launch, np.arange(len(launch), dtype=np.int32))


@per_launch
def _gm_accesses(launch: Launch) -> Accesses:
    return all_accesses(launch).within(Space.GM)


def array_accesses(launch: Launch, array: int) -> Accesses:
    """The accesses to one GM array."""
    accesses = _gm_accesses(launch)
    return accesses.where(gm_array(accesses.address) == array)


@per_launch
def written_arrays(launch: Launch) -> list[int]:
    arrays: list[int] = np.unique(gm_array(_gm_accesses(launch).writes().address)).tolist()
    return arrays


@per_launch
def output_arrays(launch: Launch) -> list[int]:
    """The arrays that are written and never read."""
    read = gm_array(_gm_accesses(launch).reads().address)
    return [array for array in written_arrays(launch) if not (read == array).any()]


def final_writers(launch: Launch, addresses: Array) -> Array:
    """For sorted addresses in one GM array: the step whose write each is left with, or -1."""
    steps = np.full(len(addresses), -1, np.int32)
    writes = array_accesses(launch, gm_array(int(addresses[0]))).writes()
    row, start, end = writes.runs()
    hits = np.stack([np.searchsorted(addresses, start), np.searchsorted(addresses, end), writes.step[row]], axis=1)
    hits = hits[hits[:, 0] < hits[:, 1]]
    if launch.racing_contents:
        hits = hits[np.argsort(launch.schedule.end[hits[:, 2]], kind="stable")]
    for first, last, step in hits.tolist():
        steps[first:last] = step
    return steps


@per_launch
def _writes(launch: Launch, space: Space, core: int | None) -> tuple[Accesses, Array]:
    """The writes to one memory, and where each ends."""
    steps = np.arange(len(launch)) if core is None else launch.steps_of(core)
    writing = launch.column(lambda it: any(each.access.writes and each.space == space for each in it.operands), bool)
    writes = Accesses.of(launch, steps[writing[steps]]).writes().within(space)
    return writes, writes.end


def last_writer(launch: Launch, element: Element, until: int) -> int | None:
    """The last step up to `until` that wrote any byte of an element."""
    writes, ends = _writes(launch, element.space, None if element.space == Space.GM else element.core)
    last, count = int(np.searchsorted(writes.step, until, "right")), 64
    while last:  # It is mostly a recent one, so look back in growing strides.
        first = max(0, last - count)
        near = (writes.address[first:last] < element.address + element.size) & (ends[first:last] > element.address)
        for row in (first + np.flatnonzero(near)[::-1]).tolist():
            use = Use(0, writes.operands[writes.operand[row]], int(writes.address[row]))
            if use.covers(np.array(element.address), element.size):
                return int(writes.step[row])
        last, count = first, 8 * count
    return None


def earlier_writer(trace: Trace, index: int, element: Element) -> tuple[int, int, Element] | None:
    """For an element of a launch's GM: the last earlier launch that wrote it, the step, and its place there."""
    while link := (array := trace.launches[index].arrays[gm_array(element.address)]).written_by:
        index, offset = link.launch, element.address - array.base + link.offset
        launch = trace.launches[index]
        if not 0 <= offset < launch.arrays[link.array].nbytes:
            break
        element = replace(element, address=launch.arrays[link.array].base + offset)
        if (step := last_writer(launch, element, len(launch))) is not None:
            return index, step, element
    return None


def inputs(
    launch: Launch, step: int, element: Element, read: Callable[[Use], Array], prefer_inf: bool = False
) -> list[tuple[Use, int]]:
    """For an element that a step wrote: the address of one of its inputs in each source. `read` gives a source.

    Among several, as in a reduction, this is a NaN, or else the one that a maximum or a minimum took, or the last.
    """
    instruction, all_uses = launch.instruction_at(step), uses(launch, step)
    targets = [
        (use.index, (where < end) & (where > element.address - size) & layout.enabled())
        for use in all_uses
        if use.operand.access.writes and use.operand.space == element.space
        for layout in [use.operand.layout]
        for where, size in [(use.address + layout.offsets(), layout.dtype.itemsize)]
        # An element that starts at a sort record's index belongs to that record alone.
        for end in [element.address + (element.size if use.operand.score is None else 1)]
    ]
    found = []
    # A sum so far comes last, and so do the bits that chose a value.
    for source in sorted(all_uses, key=lambda use: use.operand.access.writes or use.operand.name == "sel_mask"):
        if source.operand.access.reads:
            layout = source.operand.layout
            offsets = layout.offsets().ravel()
            order = _by_preference(instruction, read(source).ravel(), offsets, prefer_inf)
            ranks = np.empty(len(order), np.int64)
            ranks[order] = np.arange(1, len(order) + 1)
            marks = [np.zeros(use.operand.layout.shape, np.int64) for use in all_uses]
            marks[source.index][...] = ranks.reshape(layout.shape) * layout.enabled()
            instruction.propagate_origins(marks, lambda index: read(all_uses[index]))
            if rank := max((int(marks[index][chosen].max(initial=0)) for index, chosen in targets), default=0):
                found.append((source, source.address + int(offsets[order[rank - 1]])))
    return found


def _by_preference(instruction: Instruction, values: Array, offsets: Array, prefer_inf: bool) -> Array:
    """The order of a source's elements, with the one that best explains a result last."""
    with np.errstate(all="ignore"):
        numbers = values.astype(np.float64)
    if isinstance(instruction, Reduction) and instruction.op != "sum":  # NaN sorts last.
        return np.lexsort((-offsets, numbers if instruction.op == "max" else -numbers))
    return np.lexsort((offsets, np.isinf(numbers) & prefer_inf, np.isnan(numbers)))

"""The bytes that steps read and wrote, looked up by address."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from emulator.isa.hardware import Space
from emulator.isa.instruction import Operand
from emulator.isa.layout import Array, ranges
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch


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

    @property
    def end(self) -> Array:
        end: Array = self.address + np.array([operand.layout.span for operand in self.operands], np.int64)[self.operand]
        return end


@per_launch
def _writes(launch: Launch, space: Space, core: int | None) -> tuple[Accesses, Array]:
    """Those to one memory, and where each ends."""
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


def inputs(launch: Launch, step: int, element: Element, read: Callable[[Use], Array]) -> list[tuple[Use, int]]:
    """For an element that a step wrote: the address of one of its inputs in each source.

    Among several, as in a reduction, this is the last one, or the last NaN. `read` gives what a source held.
    """
    all_uses = uses(launch, step)
    targets = [
        (use.index, (where < element.address + element.size) & (where > element.address - size) & layout.enabled())
        for use in all_uses
        if use.operand.access.writes and use.operand.space == element.space
        for layout in [use.operand.layout]
        for where, size in [(use.address + layout.offsets(), layout.dtype.itemsize)]
    ]
    found = []
    for source in sorted(all_uses, key=lambda use: use.operand.access.writes):  # A sum so far comes last.
        if source.operand.access.reads:
            layout, values = source.operand.layout, read(source)
            marks = [np.zeros(use.operand.layout.shape, np.int64) for use in all_uses]
            with np.errstate(invalid="ignore"):
                ranks = layout.offsets() + 1 + (values != values) * np.int64(layout.span)
            marks[source.index][...] = np.where(layout.enabled(), ranks, 0)
            launch.instruction_at(step).propagate_by_value(marks, lambda index: read(all_uses[index]))
            if mark := max((int(marks[index][chosen].max(initial=0)) for index, chosen in targets), default=0):
                found.append((source, source.address + (mark - 1) % layout.span))
    return found

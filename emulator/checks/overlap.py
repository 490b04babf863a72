"""`overlap`: within a repeat, source and target are identical or disjoint, and no repeat reads an earlier result."""

from collections.abc import Iterator

import numpy as np

from emulator.isa.hardware import REPEAT
from emulator.isa.instruction import Access, Instruction, Operand, Transfer, VectorInstruction
from emulator.isa.layout import Array, Layout, common_runs
from emulator.machine.guards.bounds import stride_units
from emulator.trace.finding import Bytes, Finding, explained_bytes
from emulator.trace.model import Launch

# These may accumulate into their second source, when its repeat stride or the target's is 0.
ACCUMULATING = ("add", "sub", "mul", "max", "min", "add_relu", "sub_relu")
MAX_BYTES = 1 << 20  # Larger operands are out of bounds.


def overlaps(launch: Launch, so_far: list[Finding]) -> Iterator[Finding]:
    """An operand that runs past its buffer into the next one has been reported for that."""
    overruns = {(finding.file, finding.line): finding for finding in so_far if finding.code == "out-of-bounds"}
    for finding in (*_all_overlaps(launch), *_self_overlapping_transfers(launch)):
        overrun = overruns.get((finding.file, finding.line))
        if not overrun or _starts_in_bounds(finding, overrun):
            yield finding


def _starts_in_bounds(overlap: Finding, overrun: Finding) -> bool:
    if overlap.step is None or overlap.bytes is None:
        return False
    outside = explained_bytes(overrun).get(overlap.step)
    return outside is not None and all(overlap.bytes.start < each.start for each in outside)


def _self_overlapping_transfers(launch: Launch) -> Iterator[Finding]:
    """A transfer whose target strides are so small that it writes over its own rows."""

    def overlaps_itself(instruction: Instruction) -> bool:
        if not isinstance(instruction, Transfer) or instruction.atomic:
            return False
        layout = instruction.operands[0].layout
        return 0 < layout.nbytes <= MAX_BYTES and layout.nbytes > np.diff(layout.runs).sum()

    steps = np.flatnonzero(launch.column(overlaps_itself, bool))
    for _, first, count in zip(*np.unique(launch.site[steps], return_index=True, return_counts=True), strict=True):
        step = int(steps[first])
        instruction, site = launch.instruction_at(step), launch.site_at(step)
        message = f"{instruction.name} writes some of its rows in {instruction.operand_name(0, site)} over each other"
        help = f"raise the target's strides: {stride_units(instruction)}"
        yield Finding(
            "bad-parameter", "error", message, help, site.file, site.line, count=int(count), step=step, met=step
        )


def _all_overlaps(launch: Launch) -> Iterator[Finding]:
    vector = np.flatnonzero(
        launch.column(lambda each: isinstance(each, VectorInstruction) and (each.lockstep or each.disjoint), bool)
    )
    vector = vector[np.argsort(launch.instruction[vector], kind="stable")]
    ids, first = np.unique(launch.instruction[vector], return_index=True)
    for number, steps in zip(ids, np.split(vector, first[1:]), strict=False):
        instruction = launch.instructions[number]
        assert isinstance(instruction, VectorInstruction)
        target, at = instruction.operands[0], launch.first_address[steps]
        for index, source in enumerate(instruction.operands):
            if source.access is not Access.READ or source.space is not target.space:
                continue
            if _exempt(instruction, index):
                continue
            shift = launch.addresses[at + index] - launch.addresses[at]
            for each in np.unique(shift[(shift < target.layout.span) & (-shift < source.layout.span)]):
                if problem := (_problem if instruction.lockstep else _shared)(target, source, int(each)):
                    overlapping = steps[shift == each]
                    for site in np.unique(launch.site[overlapping]):
                        yield _finding(launch, overlapping[launch.site[overlapping] == site], index, problem)


def _exempt(instruction: VectorInstruction, index: int) -> bool:
    target, source = instruction.operands[0], instruction.operands[index]
    if instruction.name in ACCUMULATING and target.layout.dtype != np.int16:
        return index == 2 and 0 in (source.repeat_stride, target.repeat_stride)
    return source.name in ("sel_mask", "src_offset", "offset")  # The documentation is silent on these tables.


def _shared(target: Operand, source: Operand, shift: int) -> str:
    if max(target.layout.nbytes, source.layout.nbytes) > MAX_BYTES:
        return ""
    return "this call cannot work in place" if len(common_runs(target.layout.runs, source.layout.runs + shift)) else ""


def _cells(layout: Layout, shift: int, lanes: int, unit: int) -> tuple[Array, Array]:
    """Every piece of `unit` bytes that takes part, and its repeat."""
    offsets, enabled = layout.offsets(), layout.enabled()
    per_repeat = lanes if offsets.ndim == 1 else offsets[0].size
    repeat = np.arange(offsets.size).reshape(offsets.shape)[enabled] // per_repeat
    pieces = np.arange(layout.dtype.itemsize // unit)
    return ((offsets[enabled, None] + shift) // unit + pieces).ravel(), np.repeat(repeat, len(pieces))


def _problem(target: Operand, source: Operand, shift: int) -> str:
    to, of = target.layout, source.layout
    if not shift and (to.shape, to.strides) == (of.shape, of.strides) and to.nbytes == to.span:
        return ""
    if not to.count or not of.count or max(to.nbytes, of.nbytes) > MAX_BYTES:
        return ""
    sizes = to.dtype.itemsize, of.dtype.itemsize
    lanes = REPEAT // max(sizes)
    read, reader = _cells(of, shift, lanes, min(sizes))
    reduces = to.count != of.count
    written, writer = _cells(to, 0, -(-to.count // int(reader[-1] + 1)) if reduces else lanes, min(sizes))
    cells, first = np.unique(written, return_index=True)
    place = np.searchsorted(cells, read) % len(cells)
    stale = np.flatnonzero((cells[place] == read) & (writer[first[place]] < reader))
    if len(stale):
        return f"repeat {reader[stale[0]]} reads what repeat {writer[first[place[stale[0]]]]} has already written"
    if reduces:  # Its few results may land anywhere in what has been read.
        return ""
    width = int(max(written.max(), read.max()) - min(written.min(), read.min())) + 1
    for repeat in np.unique(reader[np.isin(reader * width + read, writer * width + written)]):
        mine, theirs = written[writer == repeat], read[reader == repeat]
        # Between two widths, the narrow side lies at the start of a source, or at the end of a target.
        widens, narrows = sizes[0] > sizes[1], sizes[0] < sizes[1]
        if mine[-1] > theirs[-1] if widens else mine[0] != theirs[0] if narrows else not np.array_equal(mine, theirs):
            return f"in repeat {repeat} they share some bytes without being the same ones"
    return ""


def _finding(launch: Launch, steps: Array, index: int, problem: str) -> Finding:
    step = int(steps[0])
    instruction, site, addresses = launch.instruction_at(step), launch.site_at(step), launch.addresses_at(step)
    target, source = instruction.operand_name(0, site), instruction.operand_name(index, site)
    ends = [addresses[each] + instruction.operands[each].layout.span for each in (0, index)]
    return Finding(
        "overlap",
        "error",
        f"{instruction.name} writes {target} over its source {source}: {problem}",
        f"give {target} a buffer of its own",
        site.file,
        site.line,
        count=len(steps),
        step=step,
        bytes=Bytes(instruction.operands[0].space, max(addresses[0], addresses[index]), min(ends)),
        met=step + 0.25,
    )

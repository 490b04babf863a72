"""`uninitialized`, for data that an earlier tile left behind a short one.

Such bytes have been written, so the machine does not mark them. Here a few short writes are picked from the columns,
the bytes that each leaves are followed to a result, and a trial with other values there shows that they matter.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from emulator.isa.copy import LocalCopy
from emulator.isa.execute import MAX_STRAY_BYTES
from emulator.isa.hardware import Pipe, Space
from emulator.isa.high_level.formula import Formula
from emulator.isa.instruction import Access, CubeInstruction, Instruction, Transfer
from emulator.isa.layout import Array, common_runs, ranges, without
from emulator.isa.sync import QueueCall
from emulator.isa.unwritten_bytes import FIRST_DERIVED, Place, source_marks, target_marks, write_marks
from emulator.isa.vector.elementwise import Move
from emulator.isa.vector.reductions import Reduction
from emulator.isa.vector.sorting import Sort
from emulator.machine.guards.report import related
from emulator.trace.accesses import Accesses, array_accesses, final_writers, uses
from emulator.trace.finding import Bytes, Finding
from emulator.trace.memories import InitialBytes, Memories, operand_places, used_bytes
from emulator.trace.model import Launch, gm_array

MAX_PAIRS = 12  # Of statements. The first and the last short write of each are followed...
MAX_SIZES = 3  # ...and the first of a few other sizes...
MAX_FOLLOWED = 1000  # ...through about so many steps that touch what they leave.
RUN = 8
NO_DATA = np.zeros(0, np.uint8)
MIXING = (Reduction, Formula, Sort, CubeInstruction)


@dataclass(frozen=True)
class Leftover:
    long: int  # The step that wrote a whole tile...
    short: int  # ...and the later one that wrote less, at the same address.
    space: Space
    runs: Array


@dataclass(frozen=True)
class Path:
    """From a leftover to a result."""

    step: int  # The first to combine it with other elements, or else the first to read it.
    operand: int
    marked: Array  # The offsets of the leftover elements in that operand.
    end: int  # The step that stores it, or makes it a scalar.


def stale_data(launch: Launch, initial: InitialBytes) -> Iterator[Finding]:
    reported = set()
    for long, short in _short_writes(launch):
        if launch.site[short] not in reported and (leftover := _leftover(launch, long, short)):
            path = _follow(launch, leftover)
            if path and _matters(launch, initial, leftover, path.end):
                reported.add(launch.site[short])
                yield _finding(launch, leftover, path)


def _kind(instruction: Instruction) -> tuple[str, Space] | None:
    """Instructions of one kind may write the same tensor for different tiles. Fills and updates have none."""
    target, *sources = instruction.operands or (None,)
    if not target or not sources or target.access is not Access.WRITE or target.space is Space.GM:
        return None
    if not 0 < target.layout.nbytes <= MAX_STRAY_BYTES:
        return None
    return "load" if sources[0].space is Space.GM else instruction.name, target.space


def _short_writes(launch: Launch) -> list[tuple[int, int]]:
    sizes: dict[tuple[str, Space] | None, set[int]] = {}
    for instruction in launch.instructions:
        if kind := _kind(instruction):
            sizes.setdefault(kind, set()).add(instruction.operands[0].layout.nbytes)
    numbers = {kind: number for number, kind in enumerate(sizes, 1) if len(sizes[kind]) > 1}
    if not numbers:
        return []
    kinds = launch.column(lambda each: numbers.get(_kind(each), 0), np.int32)
    # The Matmul library minds its own tails. Only a call of it both loads from GM and multiplies.
    in_matmul = np.intersect1d(launch.site[launch.pipe == Pipe.M], launch.site[launch.pipe == Pipe.MTE2])
    steps = np.flatnonzero((kinds > 0) & ~np.isin(launch.site, in_matmul))
    first, count = launch.first_address[steps], np.diff(launch.first_address)[steps]
    target, source, last = (launch.addresses[first + index] for index in (0, 1, count - 1))
    in_place = (launch.pipe[steps] == Pipe.V) & ((source == target) | (last == target))
    steps, target = steps[~in_place], target[~in_place]
    order = np.lexsort((target, kinds[steps], launch.core[steps]))
    steps, target = steps[order], target[order]
    size = launch.column(lambda each: each.operands[0].layout.nbytes if _kind(each) else 0, np.int64)[steps]
    same = (np.diff(target) == 0) & (np.diff(kinds[steps]) == 0) & (np.diff(launch.core[steps]) == 0)
    shorter = np.flatnonzero(same & (np.diff(size) < 0))
    shorter = shorter[np.argsort(steps[shorter + 1])]
    long, short = steps[shorter], steps[shorter + 1]
    pair = launch.site[long].astype(np.int64) * len(launch.sites) + launch.site[short]
    firsts = np.sort(np.unique(pair, return_index=True)[1])[:MAX_PAIRS].tolist()
    lasts = [int(np.flatnonzero(pair == pair[row])[-1]) for row in firsts]
    sizes_of = [(rows := np.flatnonzero(pair == pair[row]), size[shorter[rows] + 1]) for row in firsts]
    others = [row for rows, its in sizes_of for row in rows[np.unique(its, return_index=True)[1][:MAX_SIZES]].tolist()]
    return [(int(long[row]), int(short[row])) for row in sorted({*firsts, *lasts, *others})]


def _leftover(launch: Launch, long: int, short: int) -> Leftover | None:
    """None unless the two steps write successive tiles: the first has been used, and the second takes its place."""
    (before, old_source, *_), (after, new_source, *_) = uses(launch, long), uses(launch, short)
    space, address = after.operand.space, after.address
    steps = launch.steps_of(int(launch.core[short]))
    between = steps[np.searchsorted(steps, long, "right") : np.searchsorted(steps, short)]

    def allocates(call: Instruction) -> bool:
        buffer = call.buffer if isinstance(call, QueueCall) and call.name == "alloc_tensor" else None
        return buffer is not None and buffer.space is space and 0 <= address - buffer.address < buffer.size

    allocated = between[launch.column(allocates, bool)[between]]
    loads = new_source.operand.space is Space.GM
    same_source = (
        gm_array(old_source.address ^ new_source.address) if loads else old_source.address - new_source.address
    ) == 0
    if not (len(allocated) or same_source or launch.site[long] == launch.site[short] or space is Space.L0C):
        return None
    near = Accesses.of(launch, between).within(space)
    near = near.where((near.address < address + before.operand.layout.extent) & (near.end > address))
    if not len(near.reads().step):
        return None
    if launch.pipe[short] == Pipe.V and _carries_on(launch, address, between, short):
        return None
    writes = near.writes()
    fills = launch.column(lambda each: len(each.operands) < 2 or isinstance(each, Transfer | LocalCopy | Move), bool)
    zeroes = np.array([launch.values.get(step) == 0 for step in writes.step.tolist()], bool)
    # Bytes are not stale if a step in between set them on purpose: a write at another address, a fill or a copy,
    # a write with the scalar 0, or a write after the buffer was allocated again.
    deliberate = (
        (writes.address != address)
        | fills[writes.step]
        | zeroes
        | (writes.step > allocated.max(initial=long) if len(allocated) else False)
    )
    _, starts, ends = writes.where(deliberate).runs()
    runs = before.operand.layout.runs + address
    for start, end in {
        *zip(starts.tolist(), ends.tolist(), strict=True),
        *map(tuple, after.operand.layout.runs + address),
    }:
        runs = without(runs, start, end)
    return Leftover(long, short, space, runs) if len(runs) else None


def _carries_on(launch: Launch, address: int, between: Array, short: int) -> bool:
    """Whether a short result is computed from the long one. Then it updates a part of that, as in a running sum."""
    derived = {address}
    for step in between[-MAX_FOLLOWED:].tolist():
        all_uses = uses(launch, step)
        written = {use.address for use in all_uses if use.operand.access.writes}
        reads = any(use.address in derived for use in all_uses if use.operand.access.reads)
        derived = derived | written if reads else derived - written
    return any(use.address in derived for use in uses(launch, short)[1:])


def _follow(launch: Launch, leftover: Leftover) -> Path | None:
    core, sizes = int(launch.core[leftover.short]), used_bytes(launch)
    planes = {space: np.zeros(size, np.uint8) for space, size in sizes.items()}
    for start, end in leftover.runs.tolist():
        planes[leftover.space][max(start, 0) : max(end, 0)] = FIRST_DERIVED
    steps = launch.steps_of(core)
    steps = steps[(steps > leftover.short) & launch.column(lambda each: bool(each.operands), bool)[steps]]
    reader: tuple[int, int, Array] | None = None
    for step in islice(_near_marks(launch, steps, planes), 2 * MAX_FOLLOWED):
        instruction = launch.instruction_at(step)
        places = [Place(NO_DATA, planes.get(space), offset) for (space, _), offset in operand_places(launch, step)]
        if not _touches_marks(instruction, places):
            continue
        sources = source_marks(instruction, places)
        mixed = reader is not None and isinstance(launch.instruction_at(reader[0]), MIXING)
        for index, marks in sources.items():
            if reader is None and not _reads_past_the_tile(launch, leftover, step, index):
                return None
            if reader is None or (isinstance(instruction, MIXING) and not mixed):
                reader = step, index, instruction.operands[index].layout.offsets()[marks > 0]
        if reader and sources and instruction.pipe is Pipe.S:
            return Path(*reader, step)
        for index, result in target_marks(instruction, places, sources, by_value=False).items():
            layout, (_, plane, offset, _) = instruction.operands[index].layout, places[index]
            if plane is not None:
                write_marks(plane, offset, layout, result)
            elif reader and not isinstance(result, int):
                stored = np.sort(launch.addresses_at(step)[index] + layout.offsets()[(result > 0) & layout.enabled()])
                if len(stored) and _stays(launch, step, stored):
                    return Path(*reader, step)
        if not sources and not any(plane.any() for plane in planes.values()):
            break
    return None


def _near_marks(launch: Launch, steps: Array, planes: dict[Space, Array]) -> Iterator[int]:
    """Those of the steps whose operands span a marked byte. The marks may change after each."""
    done, count = 0, 16
    while done < len(steps):
        part = Accesses.of(launch, steps[done : done + count])
        found = len(launch)
        for space, plane in planes.items():
            if len(marked := np.flatnonzero(plane)):
                its = part.within(space)
                near = np.searchsorted(marked, its.address) < np.searchsorted(marked, its.end)
                found = min(found, int(its.step[near].min(initial=found)))
        if found == len(launch):
            done, count = done + count, 8 * count
            continue
        # Marked steps come in runs, and looking at one is cheaper than a search.
        done, count = int(np.searchsorted(steps, found)) + RUN, 16
        yield from steps[done - RUN : done].tolist()


def _stays(launch: Launch, step: int, stored: Array) -> bool:
    """Whether some of what a step stored is part of the launch's result, and not of a workspace."""
    if launch.instruction_at(step).atomic:
        return True
    reads = array_accesses(launch, gm_array(int(stored[0]))).reads()
    read_back = ((reads.step > step) & (reads.address <= stored[-1]) & (reads.end > stored[0])).any()
    return bool(not read_back and (final_writers(launch, stored) == step).any())


def _touches_marks(instruction: Instruction, places: list[Place]) -> bool:
    operands = instruction.operands
    return all(each.layout.nbytes <= MAX_STRAY_BYTES for each in operands) and any(
        place.marks is not None and place.marks[max(place.offset, 0) : place.offset + each.layout.span].any()
        for each, place in zip(operands, places, strict=True)
    )


def _reads_past_the_tile(launch: Launch, leftover: Leftover, step: int, index: int) -> bool:
    """Whether a read runs on from the short tile into the stale bytes.

    After a vector op, a read that misses the op's result is taken to be of another tensor.
    """
    if launch.pipe[leftover.short] != Pipe.V:
        return True
    read, written = uses(launch, step)[index], uses(launch, leftover.short)[0]
    return bool(
        len(common_runs(read.operand.layout.runs + read.address, written.operand.layout.runs + written.address))
    )


def _matters(launch: Launch, initial: InitialBytes, leftover: Leftover, end: int) -> bool:
    """Marks cannot tell that a kernel cancels the leftover, as by multiplying with 0 or adding -inf."""
    core, dtype = int(launch.core[end]), launch.instruction_at(leftover.short).operands[0].layout.dtype
    has_operands = launch.column(lambda each: bool(each.operands), bool)
    steps = launch.steps_of(core)
    steps = steps[(steps > leftover.short) & (steps <= end) & has_operands[steps]].tolist()
    start = Memories(launch, initial)
    where = ranges(leftover.runs[:, 0], leftover.runs[:, 1] - leftover.runs[:, 0])
    where = where[(where >= 0) & (where < len(start[leftover.space, core]))]
    where = where[: len(where) // dtype.itemsize * dtype.itemsize]
    with np.errstate(all="ignore"):
        for step in np.flatnonzero(has_operands[: leftover.short + 1]).tolist():
            start.execute(step)
        old = start[leftover.space, core][where].view(dtype).astype(np.float64)
        known = np.append(old, start.read(leftover.short, 0).astype(np.float64))
        large = min(
            float(np.abs(known[np.isfinite(known)]).max(initial=0)) * 1.5 + 1, 100 if dtype.itemsize == 1 else 3e4
        )
        results = set()
        for values in (old, np.full(len(old), large), np.full(len(old), -large)):
            trial = start.copy_for(core)
            trial[leftover.space, core][where] = values.astype(dtype).view(np.uint8)
            for step in steps:
                trial.execute(step)
            results.add((trial.read(end, 0) + 0).tobytes())  # Adding 0 makes -0 equal to 0.
    return len(results) > 1


def _finding(launch: Launch, leftover: Leftover, path: Path) -> Finding:
    instruction, site = launch.instruction_at(path.step), launch.site_at(path.step)
    operand, address = instruction.operands[path.operand], launch.addresses_at(path.step)[path.operand]
    size, low, high = operand.layout.dtype.itemsize, int(path.marked.min()), int(path.marked.max())
    which = f"elements {low // size:,} to {high // size:,}" if high > low else "an element"
    short, long = (launch.instruction_at(step) for step in (leftover.short, leftover.long))
    counts = f"{short.operands[0].layout.count:,} elements, where it was {long.operands[0].layout.count:,} before"
    help = "use the short tile's length here too, or first fill the rest with api::duplicate"
    if instruction.pipe is Pipe.FIX:
        help = "give src_stride and the sizes of this tile: src_stride is the m of its mmad, rounded up to 16"
    notes = [related(launch.site_at(leftover.short), f"{short.name} writes {counts}", leftover.short)]
    if path.end != path.step:
        outcome = "becomes a scalar" if launch.pipe[path.end] == Pipe.S else "reaches GM"
        notes.append(related(launch.site_at(path.end), f"what is computed from them {outcome} here", path.end))
    return Finding(
        "uninitialized",
        "warning",
        f"{instruction.name} takes in {which} of {instruction.operand_name(path.operand, site)},"
        f" left there by an earlier tile"
        f" ({launch.core_name(int(launch.core[path.step]))})",
        help,
        site.file,
        site.line,
        tuple(notes),
        step=path.step,
        bytes=Bytes(operand.space, address + low, address + high + size),
        met=path.step + 0.75,
    )

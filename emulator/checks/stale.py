"""`uninitialized`, for data that an earlier tile left behind a short one.

Such bytes have been written, so the machine does not mark them. Here a few short writes are picked from the columns,
the bytes that each leaves are followed to a result, and a trial with other values there shows that they matter.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from emulator.checks.follow import Path, follow
from emulator.checks.short_tiles import ShortTile, short_tiles
from emulator.isa.copy import LocalCopy
from emulator.isa.hardware import Pipe, Space
from emulator.isa.instruction import Instruction, Transfer
from emulator.isa.layout import Array, common_runs, ranges, without
from emulator.isa.sync import QueueCall
from emulator.isa.vector.elementwise import Move
from emulator.machine.guards.report import related
from emulator.trace.accesses import Accesses, uses
from emulator.trace.finding import Bytes, Finding
from emulator.trace.memories import InitialBytes, Memories
from emulator.trace.model import Launch, gm_array

MAX_BETWEEN = 1000  # Steps between two tiles that are searched for a running result.


@dataclass(frozen=True)
class Leftover:
    long: int  # The step that wrote a whole tile...
    short: int  # ...and the later one that wrote less, at the same address.
    space: Space
    runs: Array
    last_long: int  # The last step that wrote a piece of the whole tile.


def stale_data(launch: Launch, initial: InitialBytes, so_far: list[Finding]) -> Iterator[Finding]:
    """A copy that has been reported as too short, or a length that has wrapped, explains what is left."""
    if any(each.code == "integer-overflow" for each in so_far):
        return
    reported = {launch.site[each.step] for each in so_far if each.code == "truncated-copy" and each.step is not None}
    for tile in short_tiles(launch):
        short = tile.short
        if launch.site[short] not in reported and (leftover := _leftover(launch, tile)):
            path = follow(launch, short, leftover.space, leftover.runs, partial(_reads_past_the_tile, launch, leftover))
            if path and _matters(launch, initial, leftover, path.end):
                reported.add(launch.site[short])
                yield _finding(launch, leftover, path)


def _leftover(launch: Launch, tile: ShortTile) -> Leftover | None:
    """None unless the two steps write successive tiles: the first has been used, and the second takes its place."""
    long, short = tile.long, tile.short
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
    pieces = [uses(launch, step)[0] for step in tile.rest] or [before]
    runs = np.concatenate([piece.operand.layout.runs + piece.address for piece in pieces])
    last_long, near = max((long, *tile.rest)), Accesses.of(launch, between).within(space)
    near = near.where((near.address < runs[-1, 1]) & (near.end > address))
    reads = near.reads().step
    if not len(reads) or reads[0] < last_long:  # Pieces that are read as they come are no tile.
        return None
    near = near.where(near.step > last_long)
    if launch.pipe[short] == Pipe.V and _carries_on(launch, address, between, short):
        return None
    writes = near.writes()
    fills = launch.column(lambda each: len(each.operands) < 2 or isinstance(each, Transfer | LocalCopy | Move), bool)
    zeroes = np.array([launch.values.get(step) == 0 for step in writes.step.tolist()], bool)
    # Bytes are not stale if a step in between set them on purpose: a write at another address, a fill or a copy,
    # a write with the scalar 0, or a write after the buffer was allocated again.
    deliberate = (
        ((writes.address != address) & (not tile.rest))
        | fills[writes.step]
        | zeroes
        | (writes.step > allocated.max(initial=long) if len(allocated) else False)
    )
    _, starts, ends = writes.where(deliberate).runs()
    for start, end in {
        *zip(starts.tolist(), ends.tolist(), strict=True),
        *map(tuple, after.operand.layout.runs + address),
    }:
        runs = without(runs, start, end)
    return Leftover(long, short, space, runs, last_long) if len(runs) else None


def _carries_on(launch: Launch, address: int, between: Array, short: int) -> bool:
    """Whether a short result is computed from the long one. Then it updates a part of that, as in a running sum."""
    derived = {address}
    for step in between[-MAX_BETWEEN:].tolist():
        all_uses = uses(launch, step)
        written = {use.address for use in all_uses if use.operand.access.writes}
        reads = any(use.address in derived for use in all_uses if use.operand.access.reads)
        derived = derived | written if reads else derived - written
    return any(use.address in derived for use in uses(launch, short)[1:])


def _reads_past_the_tile(launch: Launch, leftover: Leftover, step: int, index: int) -> bool:
    """Whether a read runs on from the short tile into the stale bytes.

    After a vector op or a piece of a tile, a read that misses what it wrote is taken to be of another tensor.
    """
    if launch.pipe[leftover.short] != Pipe.V and leftover.last_long == leftover.long:
        return True
    read, written = uses(launch, step)[index], uses(launch, leftover.short)[0]
    return bool(
        len(common_runs(read.operand.layout.runs + read.address, written.operand.layout.runs + written.address))
    )


def _matters(launch: Launch, initial: InitialBytes, leftover: Leftover, end: int) -> bool:
    """Marks cannot tell that a kernel cancels the leftover, as by multiplying with 0 or adding -inf."""
    core, dtype = int(launch.core[end]), launch.instruction_at(leftover.short).operands[0].layout.dtype
    has_operands = launch.has_operands
    steps = launch.steps_of(core)
    steps = steps[(steps > leftover.last_long) & (steps <= end) & has_operands[steps]]
    memories, key = Memories(launch, initial), (leftover.space, core)
    where = ranges(leftover.runs[:, 0], leftover.runs[:, 1] - leftover.runs[:, 0])
    where = where[(where >= 0) & (where < len(memories[key]))]
    where = where[: len(where) // dtype.itemsize * dtype.itemsize]

    def after(start: Memories, value: float | None, its_steps: Array) -> Memories:
        trial = start.copy_for(core)
        if value is not None:
            trial[key][where] = np.full(len(where) // dtype.itemsize, value).astype(dtype).view(np.uint8)
        for step in its_steps.tolist():
            trial.execute(step)
        return trial

    def result(start: Memories, value: float | None) -> bytes:
        return bytes((after(start, value, steps[steps > leftover.short]).read(end, 0) + 0).tobytes())  # -0 becomes 0.

    with np.errstate(all="ignore"):
        for step in np.flatnonzero(has_operands[: leftover.last_long + 1]).tolist():
            memories.execute(step)
        at_long = memories.copy_for(core)
        for step in (
            leftover.last_long + 1 + np.flatnonzero(has_operands[leftover.last_long + 1 : leftover.short + 1])
        ).tolist():
            memories.execute(step)
        old = memories[key][where].view(dtype).astype(np.float64)
        known = np.append(old, memories.read(leftover.short, 0).astype(np.float64))
        large = min(
            float(np.abs(known[np.isfinite(known)]).max(initial=0)) * 1.5 + 1, 100 if dtype.itemsize == 1 else 3e4
        )
        if len({result(memories, value) for value in (None, large, -large)}) == 1:
            return False
        # A running maximum has taken in the leftover already, and does no harm by taking it in again.
        for name, winner in (("max", large), ("min", -large)):
            if launch.column(lambda each: each.name == name, bool)[steps].any():  # noqa: B023
                won = after(at_long, winner, steps[steps <= leftover.short])
                if result(won, None) == result(won, -winner) == result(won, winner) and result(
                    memories, None
                ) == result(memories, -winner):
                    return False
    return True


def _finding(launch: Launch, leftover: Leftover, path: Path) -> Finding:
    instruction, site = launch.instruction_at(path.step), launch.site_at(path.step)
    operand, address = instruction.operands[path.operand], launch.addresses_at(path.step)[path.operand]
    size, low, high = operand.layout.dtype.itemsize, int(path.marked.min()), int(path.marked.max())
    which = f"elements {low // size:,} to {high // size:,}" if high > low else "an element"
    short, long = (launch.instruction_at(step) for step in (leftover.short, leftover.long))
    counts = f"{short.operands[0].layout.count:,} elements, where it was {long.operands[0].layout.count:,} before"
    if leftover.last_long != leftover.long:
        counts = "fewer pieces than for the tile before"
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

"""Notes on how a launch leaves its outputs: with elements never written, with padding, or with a store in flight."""

from collections.abc import Iterator

import numpy as np

from emulator.checks.order import Order
from emulator.isa.execute import MAX_STRAY_BYTES
from emulator.isa.hardware import BLOCK, Pipe, Space
from emulator.isa.layout import Array
from emulator.isa.scalar import CACHE_LINE, SetValue
from emulator.isa.soft_barrier import BarrierCopy
from emulator.isa.sync import InitBuffer
from emulator.isa.vector.reductions import Reduction
from emulator.trace.accesses import Accesses, Element, array_accesses, last_writer, output_arrays, written_arrays
from emulator.trace.finding import LAST, Bytes, Finding
from emulator.trace.model import Launch

MAX_RUNS = 1 << 20


def unwritten_outputs(launch: Launch) -> Iterator[Finding]:
    for index in written_arrays(launch):
        array, writes = launch.arrays[index], array_accesses(launch, index)
        # An array that is updated, in place or atomically, may well be so in parts. Only a short tail is suspect.
        is_updated = index not in output_arrays(launch)
        if is_updated and not writes.operands[writes.operand[0]].access.reads:
            continue
        writes = writes.writes()
        signals = launch.column(lambda each: isinstance(each, BarrierCopy), bool)[writes.step].any()
        if signals or "workspace" in array.name.lower() or not _is_small(writes):
            continue
        if array.nbytes <= CACHE_LINE and (launch.pipe[writes.step] == Pipe.S).all():
            continue  # A few scalars, in an array that has been rounded up.
        row, starts, ends = writes.runs()
        if not len(row):
            continue
        order = np.argsort(starts, kind="stable")
        limits = array.base, array.base + array.nbytes
        lows = np.append(array.base, np.maximum.accumulate(ends[order])).clip(*limits)
        highs = np.append(starts[order], limits[1]).clip(*limits)
        if not len(gaps := np.flatnonzero(highs > lows)):
            continue
        if is_updated and not (
            len(gaps) == 1 and highs[gaps[0]] == limits[1] and 2 * (lows[gaps[0]] - array.base) >= array.nbytes
        ):
            continue
        before = int(row[order[max(int(gaps[0]) - 1, 0)]])
        step, size = int(writes.step[before]), writes.operands[writes.operand[before]].layout.dtype.itemsize
        low, high = int(lows[gaps[0]]), int(highs[gaps[0]])
        first, last = (low - array.base) // size, (high - 1 - array.base) // size
        which = f"elements {first:,} to {last:,}" if last > first else f"element {first:,}"
        total = -(-int((highs - lows)[gaps].sum()) // size)
        if len(gaps) > 1:
            message = (
                f"the launch leaves {len(gaps):,} gaps in {array.name}, {total:,} elements in all; the first is {which}"
            )
            help = "check each tile's offset against its length, and the strides"
        elif high == limits[1]:
            message = f"the launch never writes the last {total:,} of {array.name}'s {array.nbytes // size:,} elements"
            help = "a division that rounds down drops a tail: give the remainder to the last core or the last tile"
        else:
            message, help = (
                f"the launch never writes {which} of {array.name}",
                "check each core's and each tile's offset",
            )
        if len(np.unique(launch.core[writes.step[writes.address == writes.address[0]]])) > 1:
            help = "several cores write the same elements instead: add an offset that depends on api::get_block_idx()"
        site = launch.site_at(step)
        marked = Bytes(Space.GM, low, high)
        yield Finding(
            "unwritten-output", "note", message, help, site.file, site.line, step=step, bytes=marked, met=LAST
        )


def _is_small(writes: Accesses) -> bool:
    """Whether sorting all of their runs of bytes is quick."""
    used, counts = np.unique(writes.operand, return_counts=True)
    layouts = [writes.operands[each].layout for each in used]
    if any(layout.nbytes > MAX_STRAY_BYTES for layout in layouts):
        return False
    return bool(sum(len(layout.runs) * count for layout, count in zip(layouts, counts, strict=True)) <= MAX_RUNS)


def downgrade_padding_to_note(launch: Launch, finding: Finding) -> None:
    """A `data_copy` cannot store one sum without the rest of its 32 bytes, and Huawei's samples do just that."""
    marked, step = finding.bytes, finding.step
    if finding.code != "uninitialized" or finding.severity != "error" or finding.related or not marked or step is None:
        return
    if launch.pipe[step] != Pipe.MTE3 or launch.instruction_at(step).atomic:
        return
    if marked.start % BLOCK and marked.start // BLOCK == (marked.end - 1) // BLOCK:
        writer = last_writer(launch, Element(marked.space, int(launch.core[step]), marked.start - 1, 1), step)
        if writer is not None and isinstance(launch.instruction_at(writer), Reduction | SetValue):
            finding.severity, finding.met = "note", LAST
            finding.help = "to store only the result, use api::data_copy_pad"


def stores_in_flight(order: Order) -> Iterator[Finding]:
    """A TPipe waits for all pipes as it ends. Without one, that is the kernel's job."""
    launch = order.launch
    if launch.insert_sync or any(isinstance(each, InitBuffer) for each in launch.instructions):
        return
    stores = launch.column(lambda it: any(each.access.writes and each.space is Space.GM for each in it.operands), bool)
    for pipe in (Pipe.MTE3, Pipe.FIX):
        if not len(steps := np.flatnonzero(stores & (launch.pipe == pipe))):
            continue
        last, awaited = np.full(len(launch.cores), -1), np.full(len(launch.cores), -1)
        np.maximum.at(last, launch.core[steps], steps)
        np.maximum.at(awaited, launch.core, order.ended(pipe)[:-1])
        in_flight: Array = last[last > awaited]
        if len(in_flight):
            step = int(in_flight.min())
            site = launch.site_at(step)
            yield Finding(
                "state-leak",
                "note",
                f"the kernel ends while this {launch.instruction_at(step).name} may still be running on {pipe.name}",
                "end a kernel that has no TPipe with api::pipe_barrier(api::PipeID.PIPE_ALL)",
                site.file,
                site.line,
                count=len(in_flight),
                step=step,
                met=LAST,
            )

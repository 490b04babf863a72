"""A place on the chart: what its pipe does there, or why it does nothing."""

from dataclasses import dataclass

import numpy as np
from rich.text import Text

from ascend_tui.views.chart import Row, moment_of
from ascend_tui.views.findings import counted, line_name
from ascend_tui.views.lanes import Window, core_at, is_set, lane
from ascend_tui.views.look import PIPE_NAMES, Look, safe
from ascend_tui.views.queues import tile_name
from emulator.analysis.lanes import is_sync
from emulator.analysis.stalls import Reason, Stall, explain, gap_at
from emulator.analysis.words import call_name
from emulator.isa.hardware import Pipe
from emulator.timing.costs import QUEUE_DEPTH
from emulator.trace.model import Launch, Trace


@dataclass(frozen=True)
class Spot:
    row: Row
    cycle: int
    step: int | None  # None in a gap.


def spot_of(launch: Launch, step: int) -> Spot:
    return Spot(Row(int(launch.core[step]), Pipe(launch.pipe[step])), int(launch.schedule.start[step]), step)


def spot_at(launch: Launch, row: Row, cycle: int) -> Spot:
    cycle = max(0, min(cycle, launch.schedule.cycles - 1))
    work = lane(launch, *row).work
    index = work.at(cycle)
    return Spot(
        Row(core_at(launch, row.core, cycle), row.pipe), cycle, None if index is None else int(work.steps[index])
    )


def spot_in(launch: Launch, row: Row, window: Window, column: int) -> Spot:
    """What a column shows: its work, however short, or else its gap."""
    edges, work = window.edges[column : column + 2], lane(launch, *row).work
    cycle = edges.mean()
    if work.shares(edges)[0]:
        index = work.owners(edges)[0]
        cycle = max(work.start[index], min(cycle, work.end[index] - 1))
    return spot_at(launch, row, int(cycle))


def neighbour(launch: Launch, spot: Spot, direction: int) -> Spot:
    """The start of the next bar or gap of a lane, or of the one before."""
    work = lane(launch, *spot.row).work

    def beginning(cycle: int) -> int:
        index = int(work.start.searchsorted(float(cycle), "right")) - 1
        return 0 if index < 0 else int(work.start[index] if work.end[index] > cycle else work.end[index])

    if direction < 0:
        return spot_at(launch, spot.row, beginning(beginning(spot.cycle) - 1))
    index = int(work.end.searchsorted(float(spot.cycle), "right"))
    if index == len(work):
        return spot
    return spot_at(launch, spot.row, int(work.start[index] if work.start[index] > spot.cycle else work.end[index]))


def stall_at(launch: Launch, spot: Spot) -> Stall:
    """The cause of a gap, or what a step waited for."""
    if spot.step is not None:
        return explain(launch, spot.step)
    stall = gap_at(launch, *spot.row, spot.cycle)
    assert stall is not None  # The lanes are made of the intervals that it searches.
    return stall


def extent(launch: Launch, spot: Spot) -> tuple[float, float]:
    """The cycles of a spot's bar, wait or gap."""
    schedule, step, work = launch.schedule, spot.step, lane(launch, *spot.row).work
    if step is None:
        stall = stall_at(launch, spot)
        return stall.start, stall.end
    if (index := work.at(spot.cycle)) is not None and work.steps[index] == step:
        return work.start[index], work.end[index]
    return moment_of(launch, step), 0 if is_set(launch)[step] else schedule.end[step]


def _call(launch: Launch, step: int, look: Look) -> Text:
    tile = int(launch.tile[step])
    name = safe(call_name(launch, step)).removesuffix(tile_name(tile))
    return Text.assemble(name, (tile_name(tile), look.tile(tile)))


def explanation(trace: Trace, launch: Launch, spot: Spot, look: Look) -> Text:
    schedule, palette, step = launch.schedule, look.palette, spot.step
    stall = stall_at(launch, spot)
    if step is None:
        return Text.assemble((f"{stall.start:,}-{stall.end:,}  ", palette.warning), safe(stall.text))
    site = launch.site_at(step)
    where = line_name(trace, site.file, site.line)
    if spot.row.pipe != launch.pipe[step]:
        cost = counted(int(schedule.scalar[step]), "cycle")
        return Text.assemble(f"Scalar takes {cost} to prepare and issue ", _call(launch, step, look), f" at {where}")
    start, end = int(schedule.start[step]), int(schedule.end[step])
    when = (f"{start:,}-{end:,}  " if end > start else f"{start:,}  ", palette.muted)
    if is_set(launch)[step]:
        does = f" takes effect once {PIPE_NAMES[spot.row.pipe]} has done its earlier work"
    elif stall.cycles:
        return Text.assemble(when, safe(stall.text))
    else:
        does = " did not have to wait" if is_sync(launch)[step] else f" takes {counted(end - start, 'cycle')}"
    return Text.assemble(when, _call(launch, step, look), f" at {where}{does}")


def in_flight(launch: Launch, row: Row, cycle: int, look: Look) -> Text:
    """In a few words, what a pipe is doing at a cycle. Transfers overlap, so it may be `+2` more."""
    palette, spot = look.palette, spot_at(launch, row, cycle)
    if spot.step is not None:
        if launch.pipe[spot.step] != row.pipe:
            return Text.assemble(("issues ", palette.muted), _call(launch, spot.step, look))
        work = lane(launch, *row).work
        later = work.steps[work.within(spot.cycle, launch.schedule.cycles)[0] + 1 :][:QUEUE_DEPTH]
        more = np.count_nonzero(launch.schedule.start[later] <= spot.cycle) if row.pipe != Pipe.S else 0
        return Text.assemble(_call(launch, spot.step, look), (f" +{more}" if more else "", palette.muted))
    if lane(launch, *row).waits.at(spot.cycle) is None:
        return Text.assemble(("idle", palette.ahead))
    reason = stall_at(launch, spot).reason
    words = {Reason.SCALAR: "", Reason.IDLE: "", Reason.TURN: " its turn", Reason.FULL_QUEUE: ": queue full"}
    return Text.assemble((f"waits{words.get(reason, f' for {reason.value}')}", palette.muted))


def step_for(launch: Launch, spot: Spot) -> int | None:
    """The step that stands for a spot: its own, the one that waited there, or else the nearest one before it."""
    if spot.step is not None:
        return spot.step
    if (waiting := stall_at(launch, spot).step) >= 0:
        return waiting
    for pipe in (spot.row.pipe, Pipe.S):
        work = lane(launch, spot.row.core, pipe).work
        if before := work.within(0, spot.cycle + 1):
            return int(work.steps[before[-1]])
    return None

"""A place on the chart: what its pipe does there, or why it does nothing."""

from dataclasses import dataclass

import numpy as np
from rich.text import Text

from ascend_tui.views.chart import Row, moment_of
from ascend_tui.views.findings import counted, line_name
from ascend_tui.views.lanes import Window, core_at, is_set, lane
from ascend_tui.views.queues import tile_name
from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import PIPE_NAMES, Theme
from emulator.analysis.lanes import is_sync
from emulator.analysis.stalls import Reason, Stall, explain, gap_at
from emulator.analysis.words import call_name
from emulator.isa.hardware import Pipe
from emulator.timing.costs import QUEUE_DEPTH
from emulator.trace.model import Launch, Trace


@dataclass(frozen=True)
class ChartPoint:
    row: Row
    cycle: int
    step: int | None  # None in a gap.


def point_of(launch: Launch, step: int) -> ChartPoint:
    return ChartPoint(Row(int(launch.core[step]), Pipe(launch.pipe[step])), int(launch.schedule.start[step]), step)


def point_at(launch: Launch, row: Row, cycle: int) -> ChartPoint:
    cycle = max(0, min(cycle, launch.schedule.cycles - 1))
    work = lane(launch, *row).work
    index = work.at(cycle)
    return ChartPoint(
        Row(core_at(launch, row.core, cycle), row.pipe), cycle, None if index is None else int(work.steps[index])
    )


def point_in(launch: Launch, row: Row, window: Window, column: int) -> ChartPoint:
    """What a column shows: its work, however short, or else its gap."""
    edges, work = window.edges[column : column + 2], lane(launch, *row).work
    cycle = edges.mean()
    if work.shares(edges)[0]:
        index = work.owners(edges)[0]
        cycle = max(work.start[index], min(cycle, work.end[index] - 1))
    return point_at(launch, row, int(cycle))


def neighbour(launch: Launch, point: ChartPoint, direction: int) -> ChartPoint:
    """The start of the next bar or gap of a lane, or of the one before."""
    work = lane(launch, *point.row).work

    def beginning(cycle: int) -> int:
        index = int(work.start.searchsorted(float(cycle), "right")) - 1
        return 0 if index < 0 else int(work.start[index] if work.end[index] > cycle else work.end[index])

    if direction < 0:
        return point_at(launch, point.row, beginning(beginning(point.cycle) - 1))
    index = int(work.end.searchsorted(float(point.cycle), "right"))
    if index == len(work):
        return point
    return point_at(launch, point.row, int(work.start[index] if work.start[index] > point.cycle else work.end[index]))


def stall_at(launch: Launch, point: ChartPoint) -> Stall:
    """The cause of a gap, or what a step waited for."""
    if point.step is not None:
        return explain(launch, point.step)
    stall = gap_at(launch, *point.row, point.cycle)
    assert stall is not None  # The lanes are made of the intervals that it searches.
    return stall


def extent(launch: Launch, point: ChartPoint) -> tuple[float, float]:
    """The cycles of a point's bar, wait or gap."""
    schedule, step, work = launch.schedule, point.step, lane(launch, *point.row).work
    if step is None:
        stall = stall_at(launch, point)
        return stall.start, stall.end
    if (index := work.at(point.cycle)) is not None and work.steps[index] == step:
        return work.start[index], work.end[index]
    return moment_of(launch, step), 0 if is_set(launch)[step] else schedule.end[step]


def _call(launch: Launch, step: int, theme: Theme) -> Text:
    tile = int(launch.tile[step])
    name = safe(call_name(launch, step)).removesuffix(tile_name(tile))
    return Text.assemble(name, (tile_name(tile), theme.tile(tile)))


def explanation(trace: Trace, launch: Launch, point: ChartPoint, theme: Theme) -> Text:
    schedule, palette, step = launch.schedule, theme.palette, point.step
    stall = stall_at(launch, point)
    if step is None:
        return Text.assemble((f"{stall.start:,}-{stall.end:,}  ", palette.warning), safe(stall.text))
    site = launch.site_at(step)
    where = line_name(trace, site.file, site.line)
    if point.row.pipe != launch.pipe[step]:
        cost = counted(int(schedule.scalar[step]), "cycle")
        return Text.assemble(f"Scalar takes {cost} to prepare and issue ", _call(launch, step, theme), f" at {where}")
    start, end = int(schedule.start[step]), int(schedule.end[step])
    when = (f"{start:,}-{end:,}  " if end > start else f"{start:,}  ", palette.muted)
    if is_set(launch)[step]:
        does = f" takes effect once {PIPE_NAMES[point.row.pipe]} has done its earlier work"
    elif stall.cycles:
        return Text.assemble(when, safe(stall.text))
    else:
        does = " did not have to wait" if is_sync(launch)[step] else f" takes {counted(end - start, 'cycle')}"
    return Text.assemble(when, _call(launch, step, theme), f" at {where}{does}")


def in_flight(launch: Launch, row: Row, cycle: int, theme: Theme) -> Text:
    """In a few words, what a pipe is doing at a cycle. Transfers overlap, so it may be `+2` more."""
    palette, point = theme.palette, point_at(launch, row, cycle)
    if point.step is not None:
        if launch.pipe[point.step] != row.pipe:
            return Text.assemble(("issues ", palette.muted), _call(launch, point.step, theme))
        work = lane(launch, *row).work
        later = work.steps[work.within(point.cycle, launch.schedule.cycles)[0] + 1 :][:QUEUE_DEPTH]
        more = np.count_nonzero(launch.schedule.start[later] <= point.cycle) if row.pipe != Pipe.S else 0
        return Text.assemble(_call(launch, point.step, theme), (f" +{more}" if more else "", palette.muted))
    if lane(launch, *row).waits.at(point.cycle) is None:
        return Text.assemble(("idle", palette.ahead))
    reason = stall_at(launch, point).reason
    words = {Reason.SCALAR: "", Reason.IDLE: "", Reason.TURN: " its turn", Reason.FULL_QUEUE: ": queue full"}
    return Text.assemble((f"waits{words.get(reason, f' for {reason.value}')}", palette.muted))


def step_for(launch: Launch, point: ChartPoint) -> int | None:
    """The step that stands for a point: its own, the one that waited there, or else the nearest one before it."""
    if point.step is not None:
        return point.step
    if (waiting := stall_at(launch, point).step) >= 0:
        return waiting
    for pipe in (point.row.pipe, Pipe.S):
        work = lane(launch, point.row.core, pipe).work
        if before := work.within(0, point.cycle + 1):
            return int(work.steps[before[-1]])
    return None

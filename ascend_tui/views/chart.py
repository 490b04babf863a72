"""The pipeline chart: an axis, and a lane for each pipe of a core, or of a mixed kernel's group of cores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rich.text import Text

from ascend_tui.views.findings import SEVERITIES, finding_ends
from ascend_tui.views.lane_painter import Cells, LanePainter, axis
from ascend_tui.views.lanes import Window, lane, turns
from ascend_tui.views.theme import PIPE_NAMES, Theme
from emulator.analysis.critical_path import critical_path
from emulator.analysis.lanes import is_sync
from emulator.isa.hardware import Pipe
from emulator.isa.layout import Array
from emulator.trace.cache import per_launch
from emulator.trace.finding import Finding
from emulator.trace.model import Launch

PIPE_WIDTH = len("Scalar ")
SHARE_WIDTH = len(" 100%")
TILE_COLUMNS = 2  # With fewer columns than this to a tile, lanes show density instead.


class Row(NamedTuple):
    core: int
    pipe: Pipe


@per_launch
def rows_of(launch: Launch, core: int) -> tuple[Row, ...]:
    """The chart's rows: every pipe of a lone core; in a mixed kernel, only Scalar and the pipes that do work."""
    group = [each for each, info in enumerate(launch.cores) if info.group == launch.cores[core].group]
    group.sort(key=lambda each: not launch.cores[each].cube)
    rows = (Row(each, pipe) for each in group for pipe in launch.cores[each].pipes)
    return tuple(row for row in rows if len(group) == 1 or row.pipe == Pipe.S or len(lane(launch, *row).work))


def label_width(launch: Launch) -> int:
    """The cells before the lanes. A mixed kernel names its cores there."""
    mixed = len(launch.cores) > launch.blocks
    return PIPE_WIDTH + mixed * len(f"vector {len(launch.cores) - launch.blocks - 1} ")


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def moment_of(launch: Launch, step: int) -> int:
    """Where a step is drawn: where its bar begins, which for overlapping transfers is after their start."""
    schedule = launch.schedule
    return int(schedule.start[step] if is_sync(launch)[step] else schedule.end[step] - schedule.active[step])


@per_launch
def critical_steps(launch: Launch) -> Array:
    """By step: whether its work on its own pipe, and its work on the scalar unit, is on the critical path."""
    path, marks = critical_path(launch), np.zeros((2, len(launch)), bool)
    marks[(path.pipe == Pipe.S).astype(int), path.steps] = True
    return marks


@dataclass(frozen=True)
class Chart:
    launch: Launch
    core: int
    window: Window
    theme: Theme
    findings: Sequence[Finding] = ()  # Those of this launch.
    cursor_step: int | None = None  # The cursor's step. What the program has not reached is dim...
    critical: bool = False  # ...or else, with this, what is off the critical path.

    @property
    def rows(self) -> tuple[Row, ...]:
        return rows_of(self.launch, self.core)

    def axis(self, cursor: int | None = None, left: int = 0) -> Text:
        label = ("cycle  ".rjust(left or label_width(self.launch)), self.theme.palette.muted)
        return Text.assemble(label, axis(self.window, self.theme, cursor).text(), (" busy", self.theme.palette.muted))

    def cells(self, row: Row) -> Cells:
        painter = LanePainter(self.launch, self.window, self.theme, self.by_tile[row.core], self._dimmed)
        cells = painter.lane(lane(self.launch, *row))
        cores = turns(self.launch)[row.core]
        for step, severity in finding_marks(self.findings):
            if self.launch.pipe[step] == row.pipe and self.launch.core[step] in cores:
                column = self.window.column(moment_of(self.launch, step))
                cells.write(column, self.theme.mark(severity), self.theme.badge(severity))
        return cells

    def line(self, row: Row, cells: Cells, chosen: bool = False, named: bool = False) -> Text:
        """A lane between its name and its share of the launch. A core is named at its first lane, or if asked."""
        launch, palette = self.launch, self.theme.palette
        room, busy = label_width(launch) - PIPE_WIDTH, lane(launch, *row).work.cycles
        core = launch.core_name(row.core) if room and (named or row.pipe == Pipe.S) else ""
        return Text.assemble(
            (f"{core:{room}}", palette.strong),
            (f"{PIPE_NAMES[row.pipe]:{PIPE_WIDTH}}", palette.accent if chosen else palette.text),
            cells.text(),
            (
                f"{percent(busy / max(1, launch.schedule.cycles)):>{SHARE_WIDTH}}",
                palette.strong if busy == self._busiest else palette.muted,
            ),
        )

    @cached_property
    def _busiest(self) -> int:
        return max(lane(self.launch, *row).work.cycles for row in self.rows)

    @cached_property
    def by_tile(self) -> dict[int, bool]:
        """By core: whether its tiles are wide enough to tell apart."""
        most: dict[int, int] = {}
        for row in self.rows:
            most[row.core] = max(most.get(row.core, 0), lane(self.launch, *row).tiles_within(self.window))
        return {core: tiles * TILE_COLUMNS <= self.window.width for core, tiles in most.items()}

    def _dimmed(self, steps: Array, pipe: Pipe) -> Array:
        launch, cursor_step = self.launch, self.cursor_step
        if self.critical:
            off: Array = ~critical_steps(launch)[int(pipe == Pipe.S), steps]
            return off
        if cursor_step is None:
            return np.zeros(len(steps), bool)
        # Only the cursor's core is dimmed by step: the cores have no common program order.
        later = launch.schedule.start[steps] > launch.schedule.start[cursor_step]
        return np.where(launch.core[steps] == launch.core[cursor_step], steps > cursor_step, later)


def finding_marks(findings: Sequence[Finding]) -> list[tuple[int, str]]:
    """The step and the severity of each end of some findings. The worst come last, to be drawn on top."""
    return [
        (step, severity)
        for severity in reversed(SEVERITIES[:-1])
        for finding in findings
        if finding.severity == severity
        for step in finding_ends(finding)
    ]


def core_to_show(launch: Launch, findings: Sequence[Finding] = ()) -> int:
    """The core to show where only one is: that of the worst finding, one with clearly the most work, or the first."""
    for severity in SEVERITIES[:-1]:
        for finding in findings:
            if finding.severity == severity and finding.step is not None:
                return int(launch.core[finding.step])
    work = launch.schedule.least.max(axis=1)
    return int(np.argmax(work >= 0.9 * work.max()))


def whole_chart(
    launch: Launch, theme: Theme, width: int, cycles: int | None = None, findings: Sequence[Finding] = ()
) -> Chart:
    """A launch from end to end, on an axis of `cycles` if given."""
    window = Window.whole(cycles or launch.schedule.cycles, max(1, width - label_width(launch) - SHARE_WIDTH))
    return Chart(launch, core_to_show(launch, findings), window, theme, findings)


def chart_lines(
    launch: Launch, theme: Theme, width: int, cycles: int | None = None, findings: Sequence[Finding] = ()
) -> list[Text]:
    if not len(launch):
        return [Text("The kernel made no asc call, so there is nothing to draw.", theme.palette.muted)]
    chart = whole_chart(launch, theme, width, cycles, findings)
    return [chart.axis(), *(chart.line(row, chart.cells(row)) for row in chart.rows)]

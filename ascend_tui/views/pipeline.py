"""All that the pipeline pane shows, as lines: the chart, the two cursors on it, and the words under it."""

from dataclasses import dataclass
from functools import cached_property

from rich.text import Text

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.views.chart import SHARE_WIDTH, Chart, Row, label_width, rows_of
from ascend_tui.views.chart_point import ChartPoint, explanation, extent, in_flight
from ascend_tui.views.core_overview import Overview, bands, first_blocks, legend
from ascend_tui.views.lane_painter import Cells
from ascend_tui.views.lanes import Window, turns
from ascend_tui.views.theme import PIPE_NAMES, Theme
from ascend_tui.views.wrap import clipped, fitted, wrapped
from emulator.trace.model import Launch

FLIGHT_FROM = 150  # From this width on, what each pipe has in flight stands beside its lane.
FLIGHT_WIDTH = 26
ONE_NOTE_FROM = 116  # Narrower than this, an explanation gets two lines.


@dataclass(frozen=True)
class PipelineLayout:
    """How a pane's cells are shared out."""

    launch: Launch
    width: int
    overview: bool

    @property
    def left(self) -> int:
        if not self.overview:
            return label_width(self.launch)
        return max(label_width(self.launch), len("core 00-00 "))

    @property
    def flight(self) -> int:
        return FLIGHT_WIDTH if self.width >= FLIGHT_FROM else 0

    @property
    def columns(self) -> int:
        return max(1, self.width - self.left - SHARE_WIDTH - self.flight)

    @property
    def notes(self) -> int:
        return 1 if self.overview or self.width >= ONE_NOTE_FROM else 2

    def wanted_height(self, core: int, roomy: bool) -> int:
        lanes = len(rows_of(self.launch, core))
        if roomy and lanes <= 6:
            lanes += lanes - 1
        if self.overview:
            lanes = max(lanes, len(bands(self.launch, 24 if roomy else 12)))
        return 1 + lanes + self.notes


@dataclass(frozen=True)
class PipelineView:
    cursor: Cursor
    point: ChartPoint  # At the cursor's step, until the user moves it along the chart.
    chart_layout: PipelineLayout
    height: int
    window: Window
    theme: Theme
    critical: bool
    focused: bool

    @cached_property
    def chart(self) -> Chart:
        cursor = self.cursor
        findings = [finding for finding in cursor.trace.findings if finding.launch == cursor.launch_index]
        return Chart(cursor.launch, self.point.row.core, self.window, self.theme, findings, cursor.step, self.critical)

    @cached_property
    def overview(self) -> Overview:
        return Overview(self.chart, self.room)

    @cached_property
    def explanation(self) -> Text:
        return explanation(self.cursor.trace, self.cursor.launch, self.point, self.theme)

    @property
    def more_notes(self) -> int:
        """The lines that a long explanation needs besides the usual ones."""
        if not self.focused or self.chart_layout.overview:
            return 0
        return max(0, len(wrapped(self.explanation, self.chart_layout.width)) - self.chart_layout.notes)

    @property
    def room(self) -> int:
        """Lines for lanes. In a low pane they come before the words, except while the user reads the chart."""
        if self.focused and not self.chart_layout.overview:
            needed = len(wrapped(self.explanation, self.chart_layout.width))
            fitting = min(len(self.chart.rows), self.height - 1 - needed)
            return max(1, fitting, self.height - 1 - max(needed, self.chart_layout.notes))
        wanted = sum(map(len, first_blocks(self.cursor.launch))) if self.chart_layout.overview else len(self.chart.rows)
        return max(1, self.height - 1 - self.chart_layout.notes, min(wanted, self.height - 1 - (self.height > 5)))

    @cached_property
    def chosen(self) -> int:
        """The point's lane or band. A group hides a pipe that only ever waits, so the core's first lane stands in."""
        if self.chart_layout.overview:
            return self.overview.band_of(self.point.row.core)
        rows, row = self.chart.rows, self.point.row
        return rows.index(row) if row in rows else [each.core for each in rows].index(row.core)

    @cached_property
    def places(self) -> list[int | None]:
        """For each line under the axis: its lane or band, or None between two."""
        if self.chart_layout.overview:
            return list(range(len(self.overview.bands)))
        count = len(self.chart.rows)
        if self.room >= 2 * count - 1:
            return [None if line % 2 else line // 2 for line in range(2 * count - 1)]
        if self.room >= count:
            return list(range(count))
        # When not all lanes fit, drop the other vector core's first, and the selected core's last.
        rows, cores = self.chart.rows, self.cursor.launch.cores
        own = rows[self.chosen].core
        vector = next((core for core in (own, *(row.core for row in rows)) if not cores[core].cube), None)
        lanes = [index for index, row in enumerate(rows) if cores[row.core].cube or row.core == vector]
        last = max(at for at, index in enumerate(lanes) if rows[index].core == own)
        top = max(0, min(last + 1 - self.room, lanes.index(self.chosen)))
        return [*lanes[top : top + self.room]]

    def lines(self) -> list[Text]:
        chart_layout, palette = self.chart_layout, self.theme.palette
        axis = self.chart.axis(self.point.cycle, chart_layout.left)
        if chart_layout.flight and not chart_layout.overview:
            axis.append(f"  at cycle {self.point.cycle:,}", palette.muted)
        lines = [axis, *map(self._band if chart_layout.overview else self._lane, self.places)]
        return lines + self._notes(self.height - len(lines))

    def _lane(self, index: int | None) -> Text:
        chart = self.chart
        if index is None:
            return Text.assemble(" " * self.chart_layout.left, self._with_cursors(Cells(self.window.width)).text())
        row, chosen = chart.rows[index], index == self.chosen
        cells = chart.cells(row)
        if chosen and self.focused:
            self._select(cells)
        line = chart.line(row, self._with_cursors(cells), chosen, named=index == self.places[0])
        if self.chart_layout.flight:
            line += Text("  ") + fitted(self._in_flight(row), self.chart_layout.flight - 2, self.theme)
        return line

    def _band(self, index: int | None) -> Text:
        overview = self.overview
        band = overview.bands[index or 0]
        line = overview.line(
            band, self._with_cursors(overview.cells(band)), self.chart_layout.left, index == self.chosen
        )
        return line.append(
            f" {PIPE_NAMES[overview.busiest(band)[0]]}" * bool(self.chart_layout.flight), self.theme.palette.muted
        )

    def _select(self, cells: Cells) -> None:
        """Marks the whole of the gap or the bar that the point is in."""
        start, end = extent(self.cursor.launch, self.point)
        if end > start:
            window = self.window
            cells.select(window.column(start), window.column(end - min(1, window.scale) / 2) + 1, self.theme)

    def _with_cursors(self, cells: Cells) -> Cells:
        if self.window.column(self.cursor.cycle) != self.window.column(self.point.cycle):
            cells.rule(self.window.column(self.cursor.cycle), self.theme, self.theme.palette.faint)
        cells.rule(self.window.column(self.point.cycle), self.theme, self.theme.palette.accent)
        return cells

    def _in_flight(self, row: Row) -> Text:
        return in_flight(self.cursor.launch, row, self.point.cycle, self.theme)

    def _notes(self, room: int) -> list[Text]:
        cursor, width = self.cursor, self.chart_layout.width
        if room < 1:
            return []
        if self.chart_layout.overview:
            return [legend(cursor.launch, self.theme)]
        lines = clipped(self.explanation, width, room, self.theme)
        return [Text()] * (room > len(lines) + 1) + lines

    def flights(self) -> Text:
        """What the pipes of the point's core have in flight, in one line, if that does not stand beside the lanes."""
        if self.chart_layout.flight or self.chart_layout.overview:
            return Text()
        cores = turns(self.cursor.launch)[self.point.row.core]
        rows = [row for row in self.chart.rows if row.core in cores]
        parts = [(row, self._in_flight(row)) for row in rows]
        for dull in ((), ("issues",), ("issues", "idle"), ("issues", "idle", "waits")):
            line = Text("  ").join(
                Text.assemble((f"{PIPE_NAMES[row.pipe]} ", self.theme.palette.strong), words)
                for row, words in parts
                if not words.plain.startswith(dull)
            )
            if line.cell_len <= self.chart_layout.width - 4:
                break
        return line

"""All that the pipeline pane shows, as lines: the chart, the two cursors on it, and the words under it."""

from dataclasses import dataclass
from functools import cached_property

from rich.text import Text

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.views.chart import SHARE_WIDTH, Chart, Row, label_width, rows_of
from ascend_tui.views.lanes import Window, turns
from ascend_tui.views.look import PIPE_NAMES, Look
from ascend_tui.views.overview import Overview, bands, first_blocks, legend
from ascend_tui.views.paint import Cells
from ascend_tui.views.spot import Spot, explanation, extent, in_flight
from ascend_tui.views.wrap import clipped, fitted
from emulator.trace.model import Launch

FLIGHT_FROM = 150  # From this width on, what each pipe has in flight stands beside its lane.
FLIGHT_WIDTH = 26
ONE_NOTE_FROM = 116  # Narrower than this, an explanation gets two lines.


@dataclass(frozen=True)
class Frame:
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
class Board:
    cursor: Cursor
    spot: Spot  # At the cursor's step, until the user moves it along the chart.
    frame: Frame
    height: int
    window: Window
    look: Look
    critical: bool
    focused: bool

    @cached_property
    def chart(self) -> Chart:
        cursor = self.cursor
        findings = [finding for finding in cursor.trace.findings if finding.launch == cursor.launch_index]
        return Chart(cursor.launch, self.spot.row.core, self.window, self.look, findings, cursor.step, self.critical)

    @cached_property
    def overview(self) -> Overview:
        return Overview(self.chart, self.room)

    @property
    def room(self) -> int:
        """Lines for lanes. In a low pane, they come before the words."""
        wanted = sum(map(len, first_blocks(self.cursor.launch))) if self.frame.overview else len(self.chart.rows)
        return max(1, self.height - 1 - self.frame.notes, min(wanted, self.height - 2))

    @cached_property
    def chosen(self) -> int:
        """The spot's lane or band. A group hides a pipe that only ever waits, so the core's first lane stands in."""
        if self.frame.overview:
            return self.overview.band_of(self.spot.row.core)
        rows, row = self.chart.rows, self.spot.row
        return rows.index(row) if row in rows else [each.core for each in rows].index(row.core)

    @cached_property
    def places(self) -> list[int | None]:
        """For each line under the axis: its lane or band, or None between two."""
        if self.frame.overview:
            return list(range(len(self.overview.bands)))
        count = len(self.chart.rows)
        if self.room >= 2 * count - 1:
            return [None if line % 2 else line // 2 for line in range(2 * count - 1)]
        if self.room >= count:
            return list(range(count))
        # Of more lanes than fit, the other vector core's go first, and those of the spot's core last.
        rows, cores = self.chart.rows, self.cursor.launch.cores
        own = rows[self.chosen].core
        vector = next((core for core in (own, *(row.core for row in rows)) if not cores[core].cube), None)
        lanes = [index for index, row in enumerate(rows) if cores[row.core].cube or row.core == vector]
        last = max(at for at, index in enumerate(lanes) if rows[index].core == own)
        top = max(0, min(last + 1 - self.room, lanes.index(self.chosen)))
        return [*lanes[top : top + self.room]]

    def lines(self) -> list[Text]:
        frame, palette = self.frame, self.look.palette
        axis = self.chart.axis(self.spot.cycle, frame.left)
        if frame.flight and not frame.overview:
            axis.append(f"  at cycle {self.spot.cycle:,}", palette.muted)
        lines = [axis, *map(self._band if frame.overview else self._lane, self.places)]
        return lines + self._notes(self.height - len(lines))

    def _lane(self, index: int | None) -> Text:
        chart = self.chart
        if index is None:
            return Text.assemble(" " * self.frame.left, self._with_cursors(Cells(self.window.width)).text())
        row, chosen = chart.rows[index], index == self.chosen
        cells = chart.cells(row)
        if chosen and self.focused:
            self._select(cells)
        line = chart.line(row, self._with_cursors(cells), chosen, named=index == self.places[0])
        if self.frame.flight:
            line += Text("  ") + fitted(self._in_flight(row), self.frame.flight - 2, self.look)
        return line

    def _band(self, index: int | None) -> Text:
        overview = self.overview
        band = overview.bands[index or 0]
        line = overview.line(band, self._with_cursors(overview.cells(band)), self.frame.left, index == self.chosen)
        return line.append(
            f" {PIPE_NAMES[overview.busiest(band)[0]]}" * bool(self.frame.flight), self.look.palette.muted
        )

    def _select(self, cells: Cells) -> None:
        """Marks the whole of the gap or the bar that the spot is in."""
        start, end = extent(self.cursor.launch, self.spot)
        if end > start:
            window = self.window
            cells.select(window.column(start), window.column(end - min(1, window.scale) / 2) + 1, self.look)

    def _with_cursors(self, cells: Cells) -> Cells:
        if self.window.column(self.cursor.cycle) != self.window.column(self.spot.cycle):
            cells.rule(self.window.column(self.cursor.cycle), self.look, self.look.palette.faint)
        cells.rule(self.window.column(self.spot.cycle), self.look, self.look.palette.accent)
        return cells

    def _in_flight(self, row: Row) -> Text:
        return in_flight(self.cursor.launch, row, self.spot.cycle, self.look)

    def _notes(self, room: int) -> list[Text]:
        cursor, width = self.cursor, self.frame.width
        if room < 1:
            return []
        if self.frame.overview:
            return [legend(cursor.launch, self.look)]
        lines = clipped(explanation(cursor.trace, cursor.launch, self.spot, self.look), width, room, self.look)
        return [Text()] * (room > len(lines) + 1) + lines

    def flights(self) -> Text:
        """What the pipes of the spot's core have in flight, in one line, if that does not stand beside the lanes."""
        if self.frame.flight or self.frame.overview:
            return Text()
        cores = turns(self.cursor.launch)[self.spot.row.core]
        rows = [row for row in self.chart.rows if row.core in cores]
        parts = [(row, self._in_flight(row)) for row in rows]
        for dull in ((), ("issues",), ("issues", "idle"), ("issues", "idle", "waits")):
            line = Text("  ").join(
                Text.assemble((f"{PIPE_NAMES[row.pipe]} ", self.look.palette.strong), words)
                for row, words in parts
                if not words.plain.startswith(dull)
            )
            if line.cell_len <= self.frame.width - 4:
                break
        return line

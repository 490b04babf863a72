"""The pipeline chart. It follows the cursor, and has a point of its own that moves along time."""

from math import ceil, log2
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.reactive import reactive
from textual.strip import Strip

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.views.bottleneck import bound_words
from ascend_tui.views.chart import Row, critical_steps
from ascend_tui.views.chart_point import ChartPoint, neighbour, point_at, point_in, point_of, stall_at, step_for
from ascend_tui.views.lanes import Window
from ascend_tui.views.pipeline import PipelineLayout, PipelineView
from ascend_tui.widgets.pane import Pane
from emulator.analysis.critical_path import critical_path
from emulator.analysis.stalls import Reason

ROOMY_FROM = 42  # Rows of the terminal, from which lanes stand apart.
HINTS = {"arrows": "move", "w": "why", "p": "critical path", "a": "all cores", "+ -": "zoom", ", .": "next bar"}
OVERVIEW_HINTS = {"arrows": "move", "enter": "that core", "a": "back"}


class PipelinePane(Pane, can_focus=True):
    DEFAULT_CSS = """
    PipelinePane { padding: 0 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "move(-1)", "Earlier"),
        Binding("right,l", "move(1)", "Later"),
        Binding("up,k", "change_lane(-1)", "Lane above"),
        Binding("down,j", "change_lane(1)", "Lane below"),
        Binding("comma", "hop(-1)", "Previous bar or gap"),
        Binding("full_stop", "hop(1)", "Next bar or gap"),
        Binding("pageup,shift+left", "pan(-0.5)", "Pan left"),
        Binding("pagedown,shift+right", "pan(0.5)", "Pan right"),
        Binding("home", "edge(0)", show=False),
        Binding("end", "edge(1)", show=False),
        Binding("0", "fit", "Whole launch"),
        Binding("enter", "choose", "Move the cursor there"),
        Binding("w", "why", "Why: go to what it waited for"),
        Binding("W,backspace", "back", "Back along that chain"),
        Binding("p", "toggle_critical", "Critical path"),
        Binding("a", "toggle_overview", "All cores"),
    ]

    wanted_height = reactive(6)  # Without the border.
    view: PipelineView | None = None
    lines: tuple[Text, ...] = ()
    critical = False
    overview = False
    level = 0  # Each level halves the cycles in sight.
    start = 0.0  # The first of them.
    point: ChartPoint | None = None
    chain: tuple[tuple[Cursor, ChartPoint], ...] = ()  # The places that `why` has left, for going back.
    followed: Cursor | None = None
    asked: tuple[Cursor, ChartPoint] | None = None  # The last jump, and where it is to leave the point.

    def follow(self) -> None:
        cursor = self.cursor
        if cursor is None:
            self.view, self.followed, self.asked, self.chain = None, None, None, ()
            self.lines = (Text("The chart appears here once a kernel has run.", self.theme.palette.muted),)
            self.border_title, self.border_subtitle = "Pipeline", ""
            return
        if self.point is None or cursor != self.followed:
            if self.asked and self.asked[0] == cursor:
                self.point = self.asked[1]
            else:
                self.point, self.chain = point_of(cursor.launch, cursor.step), ()
            self.followed, self.asked = cursor, None
        chart_layout = PipelineLayout(cursor.launch, self.size.width, self.overview)
        window = self.window(chart_layout)
        if not window.shows(self.point.cycle):
            window = window.moved(self.point.cycle - window.span / 4, cursor.launch.schedule.cycles)
        self.start = window.start
        self.view = PipelineView(
            cursor, self.point, chart_layout, self.size.height, window, self.theme, self.critical, self.has_focus
        )
        roomy = self.app.size.height >= ROOMY_FROM
        self.wanted_height = chart_layout.wanted_height(self.point.row.core, roomy) + self.view.more_notes
        self.lines = tuple(self.view.lines())
        self.set_titles(self.view)

    def window(self, chart_layout: PipelineLayout) -> Window:
        cycles = chart_layout.launch.schedule.cycles
        whole = Window.whole(cycles, chart_layout.columns)
        self.level = max(0, min(self.level, ceil(log2(whole.scale))))
        if not self.level:
            return whole
        return Window(0, max(1, whole.scale / 2**self.level), chart_layout.columns).moved(self.start, cycles)

    def set_titles(self, view: PipelineView) -> None:
        launch, glyphs = view.cursor.launch, self.theme.glyphs
        words = ["Pipeline", bound_words(launch)]
        if self.level:
            words.append(f"zoom {glyphs.times}{launch.schedule.cycles / view.window.span:,.0f}")
        words += ["all cores"] if self.overview else ["critical path"] * self.critical
        if not self.overview and len(view.places) < len(view.chart.rows):
            words.append(f"{len(view.places)} of {len(view.chart.rows)} lanes")
        title = Content(f" {glyphs.separator} ".join(words))
        for key, does in (OVERVIEW_HINTS if self.overview else HINTS).items():
            hint = Content.assemble(f"   {key}", (f" {does}", "not bold $foreground 60%"))
            if self.has_focus and title.cell_length + hint.cell_length < self.size.width - 2:
                title += hint
        self.border_title = title
        self.border_subtitle = Content.from_rich_text(view.flights())

    def render_line(self, y: int) -> Strip:
        return self.strip(self.lines[y] if y < len(self.lines) else Text(), self.size.width)

    def zoom(self, levels: int, column: int | None = None) -> None:
        """About the point, or else about a column."""
        if view := self.view:
            if column is not None:
                self.point = point_in(view.cursor.launch, view.point.row, view.window, column)
            cycle = (self.point or view.point).cycle
            self.level += levels
            self.start = cycle - (cycle - view.window.start) * self.window(view.chart_layout).scale / view.window.scale
            self.redraw()

    def put(self, point: ChartPoint) -> None:
        self.point = point
        self.redraw()

    def go(self, cursor: Cursor, point: ChartPoint) -> None:
        self.asked = cursor, point
        self.jump(cursor)
        self.put(point)

    def row_at(self, view: PipelineView, index: int) -> Row:
        if not self.overview:
            return view.chart.rows[max(0, min(index, len(view.chart.rows) - 1))]
        band = view.overview.bands[max(0, min(index, len(view.overview.bands) - 1))]
        return Row(band[0], view.overview.busiest(band)[0])

    def action_move(self, direction: int) -> None:
        if view := self.view:
            window, launch = view.window, view.cursor.launch
            column = window.column(view.point.cycle) + direction
            if not 0 <= column < window.width:
                window = window.moved(window.start + direction * window.span / 4, launch.schedule.cycles)
                self.start, column = window.start, window.column(view.point.cycle) + direction
            point = point_in(launch, view.point.row, window, max(0, min(column, window.width - 1)))
            # A cycle may be wider than a column, or lie across two.
            moved = window.column(point.cycle) == column
            self.put(point if moved else point_at(launch, point.row, view.point.cycle + direction * ceil(window.scale)))

    def action_change_lane(self, by: int) -> None:
        if view := self.view:
            self.put(point_at(view.cursor.launch, self.row_at(view, view.chosen + by), view.point.cycle))

    def action_hop(self, direction: int) -> None:
        if view := self.view:
            self.put(neighbour(view.cursor.launch, view.point, direction))

    def action_pan(self, windows: float) -> None:
        """The point is carried along."""
        if view := self.view:
            launch, window = view.cursor.launch, view.window
            self.start = window.moved(window.start + windows * window.span, launch.schedule.cycles).start
            if shift := round(self.start - window.start):
                self.put(point_at(launch, view.point.row, view.point.cycle + shift))

    def action_edge(self, share: int) -> None:
        if view := self.view:
            self.put(point_at(view.cursor.launch, view.point.row, share * view.cursor.launch.schedule.cycles))

    def action_fit(self) -> None:
        self.zoom(-self.level)

    def action_choose(self) -> None:
        """From a gap, the cursor goes to the step that waited; from an idle pipe, to its last step."""
        if view := self.view:
            self.overview = False
            step = step_for(view.cursor.launch, view.point)
            self.go(view.cursor if step is None else view.cursor.at(step), view.point)

    def action_why(self) -> None:
        if view := self.view:
            launch = view.cursor.launch
            stall = stall_at(launch, view.point)
            step = step_for(launch, view.point) if stall.reason is Reason.IDLE else stall.ended_by
            if step is None or step < 0:
                self.notify("The chain ends here: this waited for no other step.", timeout=3)
                return
            self.chain += ((view.cursor, view.point),)
            self.go(view.cursor.at(step), point_of(launch, step))

    def action_back(self) -> None:
        if self.chain:
            self.chain, last = self.chain[:-1], self.chain[-1]
            self.go(*last)

    def action_toggle_critical(self) -> None:
        """Often the path keeps to one core, so the cursor may have to go there."""
        self.critical, self.overview = not self.critical, False
        if self.critical and (view := self.view):
            launch = view.cursor.launch
            steps, mine = critical_path(launch).steps, launch.steps_of(view.point.row.core)
            if len(steps) and not critical_steps(launch)[:, mine].any():
                there = launch.steps_of(launch.core[steps[-1]])
                self.jump(view.cursor.at(there[min(view.cursor.number, len(there)) - 1]))
        self.redraw()

    def action_toggle_overview(self) -> None:
        self.overview = not self.overview
        if self.cursor and not self.overview:
            self.point = point_of(self.cursor.launch, self.cursor.step)
        self.redraw()

    def pointed_at(self, view: PipelineView, event: events.MouseEvent) -> tuple[int, int] | None:
        """The lane and the column. The axis, and the lines between lanes, stand for the point's lane."""
        offset = event.get_content_offset(self)
        if offset is None or offset.y > len(view.places):
            return None
        index = view.places[offset.y - 1] if offset.y else None
        column = offset.x - view.chart_layout.left
        if not 0 <= column < view.window.width:
            column = view.window.column(view.point.cycle)
        return view.chosen if index is None else index, column

    def on_click(self, event: events.Click) -> None:
        if (view := self.view) and (place := self.pointed_at(view, event)):
            self.put(point_in(view.cursor.launch, self.row_at(view, place[0]), view.window, place[1]))
            self.action_choose()

    def wheel(self, event: events.MouseEvent, direction: int) -> None:
        event.stop()
        if event.shift:
            self.action_pan(-direction / 8)
        elif self.view and (place := self.pointed_at(self.view, event)):
            self.zoom(direction, place[1])

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.wheel(event, 1)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.wheel(event, -1)

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        self.redraw()

"""The pipeline chart. It follows the cursor, and has a spot of its own that moves along time."""

from math import ceil, log2
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.reactive import reactive
from textual.strip import Strip

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.views.board import Board, Frame
from ascend_tui.views.chart import Row, critical_steps
from ascend_tui.views.lanes import Window
from ascend_tui.views.spot import Spot, neighbour, spot_at, spot_in, spot_of, stall_at, step_for
from ascend_tui.views.verdict import bound_words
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
    board: Board | None = None
    lines: tuple[Text, ...] = ()
    critical = False
    overview = False
    level = 0  # Each level halves the cycles in sight.
    start = 0.0  # The first of them.
    spot: Spot | None = None
    chain: tuple[tuple[Cursor, Spot], ...] = ()  # Where `why` has come from.
    followed: Cursor | None = None
    asked: tuple[Cursor, Spot] | None = None  # The last jump, and where it is to leave the spot.

    def follow(self) -> None:
        cursor = self.cursor
        if cursor is None:
            self.board, self.followed, self.asked, self.chain = None, None, None, ()
            self.lines = (Text("The chart appears here once a kernel has run.", self.look.palette.muted),)
            self.border_title, self.border_subtitle = "Pipeline", ""
            return
        if self.spot is None or cursor != self.followed:
            if self.asked and self.asked[0] == cursor:
                self.spot = self.asked[1]
            else:
                self.spot, self.chain = spot_of(cursor.launch, cursor.step), ()
            self.followed, self.asked = cursor, None
        frame = Frame(cursor.launch, self.size.width, self.overview)
        self.wanted_height = frame.wanted_height(self.spot.row.core, self.app.size.height >= ROOMY_FROM)
        window = self.window(frame)
        if not window.shows(self.spot.cycle):
            window = window.moved(self.spot.cycle - window.span / 4, cursor.launch.schedule.cycles)
        self.start = window.start
        self.board = Board(cursor, self.spot, frame, self.size.height, window, self.look, self.critical, self.has_focus)
        self.lines = tuple(self.board.lines())
        self.set_titles(self.board)

    def window(self, frame: Frame) -> Window:
        cycles = frame.launch.schedule.cycles
        whole = Window.whole(cycles, frame.columns)
        self.level = max(0, min(self.level, ceil(log2(whole.scale))))
        if not self.level:
            return whole
        return Window(0, max(1, whole.scale / 2**self.level), frame.columns).moved(self.start, cycles)

    def set_titles(self, board: Board) -> None:
        launch, glyphs = board.cursor.launch, self.look.glyphs
        words = ["Pipeline", bound_words(launch)]
        if self.level:
            words.append(f"zoom {glyphs.times}{launch.schedule.cycles / board.window.span:,.0f}")
        words += ["all cores"] if self.overview else ["critical path"] * self.critical
        if not self.overview and len(board.places) < len(board.chart.rows):
            words.append(f"{len(board.places)} of {len(board.chart.rows)} lanes")
        title = Content(f" {glyphs.separator} ".join(words))
        for key, does in (OVERVIEW_HINTS if self.overview else HINTS).items():
            hint = Content.assemble(f"   {key}", (f" {does}", "not bold $foreground 60%"))
            if self.has_focus and title.cell_length + hint.cell_length < self.size.width - 2:
                title += hint
        self.border_title = title
        self.border_subtitle = Content.from_rich_text(board.flights())

    def render_line(self, y: int) -> Strip:
        return self.strip(self.lines[y] if y < len(self.lines) else Text(), self.size.width)

    def zoom(self, levels: int, column: int | None = None) -> None:
        """About the spot, or else about a column."""
        if board := self.board:
            if column is not None:
                self.spot = spot_in(board.cursor.launch, board.spot.row, board.window, column)
            cycle = (self.spot or board.spot).cycle
            self.level += levels
            self.start = cycle - (cycle - board.window.start) * self.window(board.frame).scale / board.window.scale
            self.redraw()

    def put(self, spot: Spot) -> None:
        self.spot = spot
        self.redraw()

    def go(self, cursor: Cursor, spot: Spot) -> None:
        self.asked = cursor, spot
        self.jump(cursor)
        self.put(spot)

    def row_at(self, board: Board, index: int) -> Row:
        if not self.overview:
            return board.chart.rows[max(0, min(index, len(board.chart.rows) - 1))]
        band = board.overview.bands[max(0, min(index, len(board.overview.bands) - 1))]
        return Row(band[0], board.overview.busiest(band)[0])

    def action_move(self, direction: int) -> None:
        if board := self.board:
            window, launch = board.window, board.cursor.launch
            column = window.column(board.spot.cycle) + direction
            if not 0 <= column < window.width:
                window = window.moved(window.start + direction * window.span / 4, launch.schedule.cycles)
                self.start, column = window.start, window.column(board.spot.cycle) + direction
            spot = spot_in(launch, board.spot.row, window, max(0, min(column, window.width - 1)))
            # A cycle may be wider than a column, or lie across two.
            moved = window.column(spot.cycle) == column
            self.put(spot if moved else spot_at(launch, spot.row, board.spot.cycle + direction * ceil(window.scale)))

    def action_change_lane(self, by: int) -> None:
        if board := self.board:
            self.put(spot_at(board.cursor.launch, self.row_at(board, board.chosen + by), board.spot.cycle))

    def action_hop(self, direction: int) -> None:
        if board := self.board:
            self.put(neighbour(board.cursor.launch, board.spot, direction))

    def action_pan(self, windows: float) -> None:
        """The spot is carried along."""
        if board := self.board:
            launch, window = board.cursor.launch, board.window
            self.start = window.moved(window.start + windows * window.span, launch.schedule.cycles).start
            if shift := round(self.start - window.start):
                self.put(spot_at(launch, board.spot.row, board.spot.cycle + shift))

    def action_edge(self, share: int) -> None:
        if board := self.board:
            self.put(spot_at(board.cursor.launch, board.spot.row, share * board.cursor.launch.schedule.cycles))

    def action_fit(self) -> None:
        self.zoom(-self.level)

    def action_choose(self) -> None:
        """From a gap, the cursor goes to the step that waited; from an idle pipe, to its last step."""
        if board := self.board:
            self.overview = False
            step = step_for(board.cursor.launch, board.spot)
            self.go(board.cursor if step is None else board.cursor.at(step), board.spot)

    def action_why(self) -> None:
        if board := self.board:
            launch = board.cursor.launch
            stall = stall_at(launch, board.spot)
            step = step_for(launch, board.spot) if stall.reason is Reason.IDLE else stall.ended_by
            if step is None or step < 0:
                self.notify("The chain ends here: this waited for no other step.", timeout=3)
                return
            self.chain += ((board.cursor, board.spot),)
            self.go(board.cursor.at(step), spot_of(launch, step))

    def action_back(self) -> None:
        if self.chain:
            self.chain, last = self.chain[:-1], self.chain[-1]
            self.go(*last)

    def action_toggle_critical(self) -> None:
        """Often the path keeps to one core, so the cursor may have to go there."""
        self.critical, self.overview = not self.critical, False
        if self.critical and (board := self.board):
            launch = board.cursor.launch
            steps, mine = critical_path(launch).steps, launch.steps_of(board.spot.row.core)
            if len(steps) and not critical_steps(launch)[:, mine].any():
                there = launch.steps_of(launch.core[steps[-1]])
                self.jump(board.cursor.at(there[min(board.cursor.number, len(there)) - 1]))
        self.redraw()

    def action_toggle_overview(self) -> None:
        self.overview = not self.overview
        if self.cursor and not self.overview:
            self.spot = spot_of(self.cursor.launch, self.cursor.step)
        self.redraw()

    def pointed_at(self, board: Board, event: events.MouseEvent) -> tuple[int, int] | None:
        """The lane and the column. The axis, and the lines between lanes, stand for the spot's lane."""
        offset = event.get_content_offset(self)
        if offset is None or offset.y > len(board.places):
            return None
        index = board.places[offset.y - 1] if offset.y else None
        column = offset.x - board.frame.left
        if not 0 <= column < board.window.width:
            column = board.window.column(board.spot.cycle)
        return board.chosen if index is None else index, column

    def on_click(self, event: events.Click) -> None:
        if (board := self.board) and (place := self.pointed_at(board, event)):
            self.put(spot_in(board.cursor.launch, self.row_at(board, place[0]), board.window, place[1]))
            self.action_choose()

    def wheel(self, event: events.MouseEvent, direction: int) -> None:
        event.stop()
        if event.shift:
            self.action_pan(-direction / 8)
        elif self.board and (place := self.pointed_at(self.board, event)):
            self.zoom(direction, place[1])

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.wheel(event, 1)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.wheel(event, -1)

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        self.redraw()

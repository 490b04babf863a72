"""A sweep's ranking as it fills, over the chart of the selected row."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import ClassVar, Literal

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from ascend_tui.tuning.outcome import Outcome
from ascend_tui.tuning.sweep import Sweep
from ascend_tui.views.look import Look, safe
from ascend_tui.views.sweep import SweepTable, outcome_lines, settings, sweep_summary
from ascend_tui.widgets.key_bar import KeyBar
from ascend_tui.widgets.pane import ListPane
from ascend_tui.widgets.sheet import Lines, Sheet

Choice = Outcome | Literal["new"]
KEYS = (("enter", "open this row"), ("X", "new sweep"), ("escape", "back"))
TICK = 0.1  # Seconds.


class Ranking(ListPane):
    def __init__(self, screen: "SweepScreen", look: Look) -> None:
        super().__init__(classes="framed")
        self.set_reactive(Ranking.look, look)
        self._sheet = screen
        self.outcomes: list[Outcome] = []

    @property
    def outcome(self) -> Outcome | None:
        return self.outcomes[self.selected] if self.outcomes else None

    def follow(self) -> None:
        """The selection keeps to the best row until it is moved, and then to its own."""
        sweep, look, width = self._sheet.sweep, self.look, self.size.width - 1
        chosen = self.outcome.constants if self.outcome and self.selected else None
        self.outcomes = sweep.outcomes
        self._table = SweepTable(self.outcomes, sweep.grid, width, look)
        summary = sweep_summary(self.outcomes, sweep.total, look)
        if self._sheet.running:
            bar = look.bar(len(self.outcomes) / sweep.total, 20).rstrip()
            summary = Text.assemble(
                (bar, look.palette.accent), (look.glyphs.dot * (20 - len(bar)), look.palette.faint), " ", summary
            )
        self.header, self.footer = (self._table.header(),), (summary,)
        self.set_count(len(self.outcomes))
        self.select(next((at for at, each in enumerate(self.outcomes) if each.constants == chosen), 0))
        self.selection_moved()

    def on_mount(self) -> None:
        self.follow()  # Keys may come before the first paint.

    def row(self, index: int, width: int) -> Text:
        return self._table.row(index, width)

    def selection_moved(self) -> None:
        self._sheet.show_details(self.outcome)

    def choose(self, index: int) -> None:
        self._sheet.dismiss(self.outcomes[index])


class SweepScreen(Sheet[Choice]):
    """Runs the sweep unless it has run. Leaving stops it, and keeps what is finished."""

    DEFAULT_CSS = """
    SweepScreen Lines { max-height: 45%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("X", "dismiss('new')"), Binding("ctrl+c", "stop")]

    def __init__(self, sweep: Sweep, look: Look) -> None:
        super().__init__()
        self.sweep = sweep
        self._shown: Outcome | None = None
        self._ranking = Ranking(self, look)
        self._ranking.border_title = Content(f"Sweep of {safe(sweep.job.script.name)}")
        self._details = Lines(lambda width: outcome_lines(self._shown, width, look) if self._shown else [], look)
        self._details.can_focus, self._details_rows = False, 7  # It only grows, so that the ranking holds still.
        self._keys = KeyBar((("ctrl+c", "stop, and keep what is finished"), *KEYS))
        self._thread = ThreadPoolExecutor(1, "sweep")
        self._run: Future[None] | None = None

    @property
    def running(self) -> bool:
        return self._run is not None and not self._run.done()

    def compose(self) -> ComposeResult:
        yield from (self._ranking, self._details, self._keys)

    def on_mount(self) -> None:
        self._details.styles.height = self._details_rows
        self._run = self._thread.submit(self.sweep.run)
        self._timer = self.set_interval(TICK, self._follow)

    def on_unmount(self) -> None:
        self.sweep.cancel()
        self._thread.shutdown()

    def _follow(self) -> None:
        if self._run and self._run.done():
            self._run.result()
            self._timer.stop()
            self._keys.keys = KEYS
        elif self._ranking.outcomes is self.sweep.outcomes:
            return
        self._ranking.redraw()

    def show_details(self, outcome: Outcome | None) -> None:
        self._shown = outcome
        self._details.border_title = Content(settings(outcome) if outcome else "")
        self._details.redraw()
        self._details.styles.height = self._details_rows = max(self._details_rows, len(self._details.lines) + 2)

    def action_stop(self) -> None:
        self.sweep.cancel()

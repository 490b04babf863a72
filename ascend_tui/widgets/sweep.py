"""A sweep's ranking as it fills, over the chart of the selected row."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import ClassVar, Literal

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from ascend_tui.tuning.outcome import Outcome
from ascend_tui.tuning.sweep import Sweep
from ascend_tui.views.safe_text import safe
from ascend_tui.views.sweep import SweepTable, outcome_lines, settings, sweep_summary
from ascend_tui.views.theme import Theme
from ascend_tui.widgets.key_bar import KeyBar
from ascend_tui.widgets.pane import ListPane
from ascend_tui.widgets.pane_screen import PaneScreen, TextPane

Choice = Outcome | Literal["new"]
KEYS = (("enter", "open this row"), ("X", "new sweep"), ("escape", "back"))
TICK = 0.1  # Seconds.


class Ranking(ListPane):
    def __init__(self, screen: "SweepScreen", theme: Theme) -> None:
        super().__init__(classes="framed")
        self.set_reactive(Ranking.theme, theme)
        self._screen = screen
        self.outcomes: list[Outcome] = []

    @property
    def outcome(self) -> Outcome | None:
        return self.outcomes[self.selected] if self.outcomes else None

    def follow(self) -> None:
        """The selection keeps to the best row until it is moved, and then to its own."""
        sweep, theme, width = self._screen.sweep, self.theme, self.size.width - 1
        chosen = self.outcome.constants if self.outcome and self.selected else None
        self.outcomes = sweep.outcomes
        self._table = SweepTable(self.outcomes, sweep.grid, width, theme)
        summary = sweep_summary(self.outcomes, sweep.total, theme)
        if self._screen.running:
            bar = theme.bar(len(self.outcomes) / sweep.total, 20).rstrip()
            summary = Text.assemble(
                (bar, theme.palette.accent), (theme.glyphs.dot * (20 - len(bar)), theme.palette.faint), " ", summary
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
        self._screen.show_details(self.outcome)

    def choose(self, index: int) -> None:
        self._screen.dismiss(self.outcomes[index])


class SweepScreen(PaneScreen[Choice]):
    """Runs the sweep unless it has run. Leaving stops it, and keeps what is finished."""

    DEFAULT_CSS = """
    SweepScreen TextPane { max-height: 45%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("X", "dismiss('new')"), Binding("ctrl+c", "stop")]

    def __init__(self, sweep: Sweep, theme: Theme) -> None:
        super().__init__()
        self.sweep = sweep
        self._shown: Outcome | None = None
        self._ranking = Ranking(self, theme)
        self._ranking.border_title = Content(f"Sweep of {safe(sweep.job.script.name)}")
        self._details = TextPane(lambda width: outcome_lines(self._shown, width, theme) if self._shown else [], theme)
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

"""The baseline or the previous run, against the run on the screen."""

from textual.app import ComposeResult

from ascend_tui.views.compare import comparison_lines
from ascend_tui.views.theme import Theme
from ascend_tui.widgets.key_bar import KeyBar
from ascend_tui.widgets.pane_screen import PaneScreen, TextPane
from emulator.trace.model import Trace


class CompareScreen(PaneScreen[None]):
    def __init__(self, before: Trace, after: Trace, pinned: bool, theme: Theme) -> None:
        super().__init__()
        self._lines = TextPane(lambda width: comparison_lines(before, after, width, theme), theme)
        self._lines.border_title = f"Compare with the {'pinned' if pinned else 'previous'} run"

    def compose(self) -> ComposeResult:
        yield self._lines
        yield KeyBar([("escape", "back"), ("up", "scroll up"), ("down", "scroll down")])

"""Help on a call, a finding or a term, over the screen."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ascend_tui.reference.page import Page
from ascend_tui.views.reference import reference_lines
from ascend_tui.views.theme import Theme
from ascend_tui.widgets.pane_screen import PaneScreen, TextPane

WIDEST = 100  # Columns.
FRAME = 5  # Columns that the border, the padding and the scrollbar take.


class ReferenceScreen(PaneScreen[None]):
    DEFAULT_CSS = """
    ReferenceScreen { align: center middle; background: $background 60%; }
    ReferenceScreen TextPane.framed { max-height: 100%; background: $surface; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("i,f4,enter", "dismiss", "Back")]

    def __init__(self, pages: Sequence[Page], theme: Theme) -> None:
        super().__init__()
        self._text = TextPane(lambda width: reference_lines(pages, width, theme), theme)
        self._text.border_subtitle = "esc closes"

    def compose(self) -> ComposeResult:
        yield self._text

    def on_resize(self) -> None:
        width = min(self.size.width, WIDEST)
        self._text.styles.width = width
        self._text.styles.height = len(self._text.make(max(20, width - FRAME))) + 2

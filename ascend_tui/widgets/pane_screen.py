"""What the tuning screens share: one framed pane over a key bar, closed by Esc."""

from collections.abc import Callable, Sequence
from typing import ClassVar, TypeVar

from rich.style import Style
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from ascend_tui.views.theme import Theme
from ascend_tui.widgets.pane import ListPane

Result = TypeVar("Result")


class PaneScreen(ModalScreen[Result | None]):
    DEFAULT_CSS = """
    PaneScreen { background: $background; }
    PaneScreen .framed {
        height: 1fr; padding: 0 1; background: $background; border: round $border-blurred;
        border-title-color: $text-muted; border-subtitle-color: $text-muted;
        &:focus, &:focus-within { border: round $accent; border-title-color: $accent; }
    }
    PaneScreen Input, PaneScreen Input:focus { background: $background; background-tint: transparent; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q", "dismiss", "Back")]


class ScrollingPane(ListPane):
    """Lines that scroll, with none selected."""

    lines: Sequence[Text] = ()

    def row(self, index: int, width: int) -> Text:
        return self.lines[index]

    def row_background(self, index: int) -> Style | None:
        return None

    def action_move(self, rows: int) -> None:
        self.scroll_relative(y=rows, animate=False, immediate=True)


class TextPane(ScrollingPane):
    """Text to scroll through. `make` gives its lines for a width."""

    def __init__(self, make: Callable[[int], list[Text]], theme: Theme) -> None:
        super().__init__(classes="framed")
        self.set_reactive(TextPane.theme, theme)
        self.make = make

    def follow(self) -> None:
        self.lines = self.make(max(20, self.size.width - 1))
        self.set_count(len(self.lines))

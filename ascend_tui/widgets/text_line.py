"""A row of text across the screen."""

from rich.text import Text
from textual.widget import Widget

from ascend_tui.views.theme import Theme
from ascend_tui.views.wrap import clipped


class TextLine(Widget):
    """It grows up to `rows`. The screen is laid out again only when its height changes."""

    DEFAULT_CSS = "TextLine { height: 1; padding: 0 1; }"

    def __init__(self, id: str, rows: int) -> None:
        super().__init__(id=id)
        self.rows = rows
        self._text = self._shown = Text()
        self.hint = Text()  # It follows the next text, even if that is cut short.

    @property
    def text(self) -> Text:
        return self._text

    @text.setter
    def text(self, text: Text) -> None:
        self._text = text
        self.on_resize()

    def on_resize(self) -> None:
        width, height = self.app.size
        lines = clipped(self._text[:4000], width - 2, max(1, min(self.rows, height * 2 // 5)), Theme(), self.hint)
        self._shown = Text("\n").join(lines)
        self.styles.height = len(lines)
        self.refresh()

    def render(self) -> Text:
        return self._shown

"""What all panes share: they follow one cursor, and ask the app to move it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.reactive import reactive
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.views.theme import Theme
from ascend_tui.views.wrap import fitted
from ascend_tui.widgets.messages import RecordingLost


@dataclass
class Jumped(Message):
    """A pane asks for the cursor to be moved."""

    cursor: Cursor


@dataclass
class Located(Message):
    """A pane asks for a line of source to be shown, where there is no step to go to."""

    file: str
    line: int


class Pane(Widget):
    """The app sets `cursor` and `theme`. A subclass overrides `follow`, which runs only while the pane is shown."""

    cursor: reactive[Cursor | None] = reactive(None, init=False, repaint=False)
    theme: reactive[Theme] = reactive(Theme(), init=False, repaint=False)
    shown = False
    _followed_at = Size()

    def follow(self) -> None:
        """Catch up with the cursor, the theme and the size. The pane is repainted afterwards."""

    def _follow_safely(self) -> None:
        try:
            self.follow()
        except FileNotFoundError:
            self.post_message(RecordingLost())

    def redraw(self) -> None:
        if self.shown:
            self._followed_at = self.size
            self._follow_safely()
            self.refresh()

    def jump(self, cursor: Cursor) -> None:
        self.post_message(Jumped(cursor))

    def strip(self, text: Text, width: int, row_background: Style | None = None) -> Strip:
        """One line of a view for `render_line`, cut short or padded, on `row_background` or else the pane's own."""
        if cell_len(text.plain.rstrip()) > width:  # Half a figure must not pass for a whole one.
            text = fitted(text, width, self.theme)
        style = self.rich_style + row_background
        segments = Segment.apply_style(text.render(self.app.console), style + self.app.console.get_style(text.style))
        return Strip(segments).adjust_cell_length(width, style)

    def render_lines(self, crop: Region) -> list[Strip]:
        if not self.shown or self._followed_at != self.size:  # A paint can come before the Show or Resize event.
            self.shown, self._followed_at = True, self.size
            self._follow_safely()
        return super().render_lines(crop)

    def watch_cursor(self) -> None:
        self.redraw()

    def watch_theme(self) -> None:
        self.redraw()

    def on_resize(self) -> None:
        self.shown = bool(self.size)
        self.redraw()

    def on_show(self) -> None:
        self.shown = True
        self.redraw()

    def on_hide(self) -> None:
        self.shown = False


class DrawnPane(Pane):
    """A pane that does not scroll. A subclass overrides `draw`, which gives all its lines."""

    _lines: Sequence[Text] = ()

    def draw(self) -> list[Text]:
        raise NotImplementedError

    def follow(self) -> None:
        self._lines = self.draw()

    def render_line(self, y: int) -> Strip:
        return self.strip(self._lines[y] if y < len(self._lines) else Text(), self.size.width)


class ListPane(Pane, ScrollView, can_focus=True):
    """A list of any length with one selected row. Only the rows in sight are drawn.

    A subclass calls `set_count` from `follow`, and overrides `row` and `choose`. It may pin lines above the rows with
    `header`, and below them with `footer`.
    """

    DEFAULT_CSS = """
    ListPane { overflow-x: hidden; overflow-y: auto; scrollbar-size-vertical: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", "Previous row", show=False),
        Binding("down,j", "move(1)", "Next row", show=False),
        Binding("pageup", "page(-1)", "Page up", show=False),
        Binding("pagedown", "page(1)", "Page down", show=False),
        Binding("home", "edge(-1)", "First row", show=False),
        Binding("end", "edge(1)", "Last row", show=False),
        Binding("enter", "choose", "Go there"),
    ]

    count = 0
    selected = 0
    empty = ""  # Shown in place of no rows.
    header: tuple[Text, ...] = ()
    footer: tuple[Text, ...] = ()

    def row(self, index: int, width: int) -> Text:
        raise NotImplementedError

    def choose(self, index: int) -> None:
        """Enter was pressed on a row, or it was clicked twice."""

    def selection_moved(self) -> None:
        """The user selected another row."""

    def row_background(self, index: int) -> Style | None:
        """The background of a row."""
        return self.theme.palette.selected if index == self.selected and self.has_focus else None

    @property
    def page(self) -> int:
        """How many rows are in sight."""
        return max(1, self.size.height - len(self.header) - len(self.footer))

    def set_count(self, count: int) -> None:
        """Call this after setting `header` and `footer`."""
        self.count = count
        self.selected = max(0, min(self.selected, count - 1))
        self.virtual_size = Size(0, count + len(self.header) + len(self.footer))

    def select(self, index: int, margin: int = 0) -> None:
        """Select a row and bring it into sight, with `margin` rows around it if they fit."""
        self.selected = index = max(0, min(index, self.count - 1))
        margin = min(margin, (self.page - 1) // 2)
        top = min(max(self.scroll_offset.y, index + margin + 1 - self.page), index - margin)
        self.scroll_to(y=max(0, top), animate=False, immediate=True, force=True)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        line = y - len(self.header)
        index = line + self.scroll_offset.y
        if line < 0:
            return self.strip(self.header[y], width)
        if 0 <= line - self.page < len(self.footer):
            return self.strip(self.footer[line - self.page], width)
        if index < self.count:
            return self.strip(self.row(index, width), width, self.row_background(index))
        return self.strip(Text("" if self.count or line else self.empty, self.theme.palette.muted), width)

    def action_move(self, rows: int) -> None:
        self.select(self.selected + rows)
        self.selection_moved()

    def action_page(self, direction: int) -> None:
        self.action_move(direction * self.page)

    def action_edge(self, direction: int) -> None:
        self.action_move(direction * self.count)

    def action_choose(self) -> None:
        if self.count:
            self.choose(self.selected)

    def clicked(self, index: int) -> None:
        self.action_move(index - self.selected)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or not 0 <= (line := offset.y - len(self.header)) < self.page:
            return
        if (index := line + self.scroll_offset.y) < self.count:
            self.clicked(index)
            if event.chain > 1:
                self.choose(index)

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()

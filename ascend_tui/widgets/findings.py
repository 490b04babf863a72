"""The run's findings: a list in which the selected one is spelled out."""

from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.reactive import reactive

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.views.findings import finding_ends, finding_row, finding_text
from ascend_tui.views.wrap import wrapped
from ascend_tui.widgets.pane import ListPane, Located
from emulator.trace.finding import Finding
from emulator.trace.model import Trace


class FindingsPane(ListPane):
    """Its rows are lines of text: one for each finding, and under the open one its full text."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("x", "flip", "Other end", tooltip="Go to the other end of a race, or the next place of the finding"),
    ]

    class Opened(Message):
        """Another finding is spelled out, and may need more rows."""

    # A run without steps has findings, but no cursor.
    trace: reactive[Trace | None] = reactive(None, init=False, repaint=False)
    opened = 0  # An index into the trace's findings.
    details: tuple[Text, ...] = ()
    followed: Cursor | None = None

    @property
    def findings(self) -> list[Finding]:
        return self.trace.findings if self.trace else []

    def watch_trace(self) -> None:
        self.opened = self.selected = 0
        self.redraw()

    def follow(self) -> None:
        self.empty = f"{self.theme.glyphs.ok} No findings." if self.trace else ""
        if self.cursor != self.followed:
            self.followed = self.cursor
            here = [index for index, finding in enumerate(self.findings) if self.end_at_cursor(finding) is not None]
            if here and self.opened not in here:
                self.open(here[0])
        self.spell_out()

    def end_at_cursor(self, finding: Finding) -> int | None:
        cursor, ends = self.cursor, finding_ends(finding)
        if cursor and cursor.trace is self.trace and cursor.launch_index == finding.launch and cursor.step in ends:
            return ends.index(cursor.step)
        return None

    def spell_out(self) -> None:
        self.details = ()
        if self.trace and self.findings:
            for quotes in (True, False):  # The help matters more than lines that the source pane shows anyway.
                self.details = self._lines(self.size.width, quotes)
                if len(self.details) <= self.size.height:
                    break
        self.set_count(max(0, len(self.findings) - 1) + len(self.details))

    def _lines(self, width: int, quotes: bool) -> tuple[Text, ...]:
        assert self.trace
        text = finding_text(self.findings[self.opened], self.trace, self.theme, quotes)
        return tuple(wrapped(text, width - 3))  # Less the bar and the scrollbar.

    def rows_needed(self, width: int) -> int:
        """For all of the open finding, in a pane of this width."""
        return len(self._lines(width, quotes=False)) if self.findings else 0

    def open(self, index: int) -> None:
        self.opened = index
        self.spell_out()
        self.select(index + len(self.details) - 1)
        self.select(index)
        self.post_message(self.Opened())

    def finding_at(self, row: int) -> int:
        return row if row < self.opened else max(self.opened, row - len(self.details) + 1)

    def row(self, index: int, width: int) -> Text:
        assert self.trace
        finding = self.findings[self.finding_at(index)]
        if self.finding_at(index) == self.opened:
            bar = (f"{self.theme.glyphs.slivers[2]} ", self.theme.severity(finding.severity))
            return Text.assemble(bar, self.details[index - self.opened])
        return finding_row(finding, self.trace, self.theme)

    def row_background(self, index: int) -> Style | None:
        return self.theme.palette.current if self.finding_at(index) == self.opened and self.has_focus else None

    def action_move(self, rows: int) -> None:
        """By findings; but the rest of one that does not fit is scrolled into sight first."""
        top = self.scroll_offset.y
        if rows == 1 and self.opened + len(self.details) > top + self.page:
            self.select(top + self.page)
        elif rows == -1 and self.opened < top:
            self.select(top - 1)
        elif self.findings and (index := max(0, min(self.opened + rows, len(self.findings) - 1))) != self.opened:
            self.open(index)

    def clicked(self, index: int) -> None:
        if self.finding_at(index) != self.opened:
            self.open(self.finding_at(index))

    def choose(self, index: int) -> None:
        self.go(0)

    def action_flip(self) -> None:
        if self.findings:
            end = self.end_at_cursor(self.findings[self.opened])
            self.go(1 if end is None else end + 1)

    def go(self, end: int) -> None:
        finding = self.findings[self.opened]
        if self.trace and finding.launch is not None and (ends := finding_ends(finding)):
            self.jump(Cursor(self.trace, finding.launch, ends[end % len(ends)]))
        if not end:  # A finding's own line may differ from its step's.
            self.post_message(Located(finding.file, finding.line))

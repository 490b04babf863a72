"""The list of breakpoints."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from ascend_tui.debugger.breakpoints import Breakpoint
from ascend_tui.debugger.session import Session
from ascend_tui.views.safe_text import safe
from ascend_tui.views.wrap import fitted, wrapped
from ascend_tui.widgets.messages import SessionChanged
from ascend_tui.widgets.pane import ListPane

HINT = """No breakpoints. b sets one on the cursor's line, and
:break takes 42, ops.py:42, CopyOut, MTE2, exp, deque in_x,
write z[5], nan, inf or finding, each with an optional: if EXPR"""
MEANINGS = {
    "stage": "on each entry to the stage",
    "pipe": "on each instruction of the pipe",
    "call": "on each call",
    "write": "when it is written",
    "nan": "when a step writes a NaN",
    "inf": "when a step writes an infinity",
    "finding": "where a finding is first met",
}


class BreakpointsPane(ListPane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Disable or enable"),
        Binding("x,delete,backspace", "remove", "Remove"),
    ]

    def __init__(self, session: Session, id: str | None = None) -> None:
        super().__init__(id=id)
        self.session = session
        self.breakpoints: list[Breakpoint] = []

    def follow(self) -> None:
        self.breakpoints = list(self.session.breakpoints)
        hint = Text(HINT.replace("\n", " "), self.theme.palette.muted)
        self.header = () if self.breakpoints else tuple(wrapped(hint, self.size.width - 1))
        self.set_count(len(self.breakpoints))

    def row(self, index: int, width: int) -> Text:
        breakpoint, palette = self.breakpoints[index], self.theme.palette
        on, off = "*o" if self.theme.ascii else "●○"
        meaning = MEANINGS.get(breakpoint.kind) or self.session.breakpoints.source_line(breakpoint)
        column = min(max(len(each.spec()) for each in self.breakpoints), width // 2)
        text = Text.assemble(
            (f"{on} ", palette.error) if breakpoint.enabled else (f"{off} ", palette.muted),
            (safe(breakpoint.spec()).ljust(column), palette.strong if breakpoint.enabled else palette.muted),
            (f"  {safe(meaning) if breakpoint.enabled else 'disabled'}", palette.muted),
        )
        return fitted(text, width, self.theme)

    def choose(self, index: int) -> None:
        self.session.breakpoints.switch(self.breakpoints[index])
        self.changed()

    def action_remove(self) -> None:
        if self.breakpoints:
            self.session.breakpoints.remove(self.breakpoints[self.selected])
            self.changed()

    def changed(self) -> None:
        self.redraw()
        self.post_message(SessionChanged())

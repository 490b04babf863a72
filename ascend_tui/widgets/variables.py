"""The watches, the call stack, and the variables of the selected frame."""

import asyncio
from dataclasses import dataclass
from typing import ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.debugger.session import Session
from ascend_tui.debugger.tensors import Focus, Tensor
from ascend_tui.debugger.watches import Watch
from ascend_tui.views.safe_text import safe
from ascend_tui.views.variables import (
    Variable,
    earlier_variables,
    frame_row,
    stack_line,
    variable_row,
    variables,
    watch_row,
)
from ascend_tui.views.wrap import fitted
from ascend_tui.widgets.messages import SessionChanged
from ascend_tui.widgets.pane import ListPane
from emulator.trace.values import TensorRef
from emulator.trace.variables import Frame

TALL = 14  # Rows. In a lower pane the call stack takes one line.
KEEP_OLD_VALUE = 0.15  # Seconds for which a watch keeps its old value, so that it does not flicker at each step.


@dataclass(frozen=True)
class Heading:
    text: str


Row = Heading | Frame | Variable | str  # A string is a watch.
Request = tuple[Cursor, int, tuple[str, ...]]


class VariablesPane(ListPane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Open", tooltip="Select a frame, fold a struct, or show a tensor's memory"),
        Binding("a", "watch", "Watch", tooltip="Add the variable to the watches"),
        Binding("x,delete,backspace", "unwatch", "Unwatch", tooltip="Remove the watch"),
    ]

    empty = "Variables appear here once a kernel has run."

    def __init__(self, session: Session, id: str | None = None) -> None:
        super().__init__(id=id)
        self.session = session
        self.rows: list[Row] = []
        self.column = 0  # The width of the names.
        self.folded: set[str] = set()
        self.watches: dict[str, Watch] = {}
        self._name_ends: list[int] = []
        self._wanted: Request | None = None
        self._answered: Request | None = None
        self._asking = False

    def follow(self) -> None:
        session, cursor, self.header = self.session, self.cursor, ()
        self.rows = [Heading("Watches"), *session.watches] if session.watches else []
        if cursor and cursor.frames:
            *calls, module = cursor.frames
            frame = self.selected_frame(cursor)
            if self.size.height >= TALL:
                self.rows += [Heading("Call stack"), *calls, Heading(f"In {frame.function}")]
            else:
                line, self._name_ends = stack_line(calls, frame, self.theme)
                self.header = (line,)
                self.rows += [Heading(f"In {frame.function}")] if self.rows else []
            self.rows += variables(frame.variables, earlier_variables(cursor, frame), self.folded)
            if module.variables:
                self.rows += [Heading("Constants"), *variables(module.variables, module.variables, self.folded)]
        labels = [
            row.label if isinstance(row, Variable) else row.function
            for row in self.rows
            if isinstance(row, Variable | Frame)
        ]
        self.column = min(max(map(cell_len, [*labels, *session.watches]), default=0), self.size.width * 2 // 5)
        self.set_count(len(self.rows))
        if self.selected == 0 and self.count > 1 and isinstance(self.rows[0], Heading):
            self.selected = 1
        self._wanted = (cursor, session.frame, session.watches) if cursor and session.watches else None
        if self._wanted != self._answered and not self._asking:
            self._asking = True
            self.run_worker(self._ask())

    def selected_frame(self, cursor: Cursor) -> Frame:
        return cursor.frames[min(self.session.frame, len(cursor.frames) - 1)]

    async def _ask(self) -> None:
        """One request at a time, always for the latest place."""
        try:
            while (request := self._wanted) and request != self._answered:
                answer = asyncio.ensure_future(asyncio.to_thread(self.session.watcher.watch, *request))
                if not (await asyncio.wait([answer], timeout=KEEP_OLD_VALUE))[0]:
                    self.watches = {}
                    self.refresh()
                self.watches, self._answered = {watch.expression: watch for watch in await answer}, request
                self.refresh()
        finally:
            self._asking = False

    def row(self, index: int, width: int) -> Text:
        row, theme, cursor = self.rows[index], self.theme, self.cursor
        if isinstance(row, Heading):
            title = (safe(row.text) + " ", theme.palette.muted)
            return Text.assemble(title, (theme.glyphs.rule * (width - cell_len(title[0])), theme.palette.faint))
        if isinstance(row, str):
            column = min(max(self.column, cell_len(row)), width * 2 // 3)
            return fitted(watch_row(row, self.watches.get(row), column, theme), width, theme)
        assert cursor
        if isinstance(row, Frame):
            return fitted(frame_row(row, row is self.selected_frame(cursor), self.column, theme), width, theme)
        return fitted(variable_row(cursor, row, self.column, theme), width, theme)

    def clicked(self, index: int) -> None:
        super().clicked(index)
        if isinstance(self.rows[index], Frame):
            self.choose(index)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if self.header and offset is not None and offset.y == 0:
            self.session.select_frame(sum(offset.x < end + 2 for end in self._name_ends) - 1)
            self.changed(moved=True)

    def choose(self, index: int) -> None:
        row, cursor = self.rows[index], self.cursor
        if cursor and isinstance(row, Frame):
            self.session.select_frame(cursor.frames.index(row))
            self.changed(moved=True)
        elif cursor and isinstance(row, Variable) and isinstance(row.value, TensorRef):
            self.session.focus = Focus(Tensor.of(cursor.launch, row.path, row.value), row.value.address)
            self.changed(front="memory")
        elif isinstance(row, Variable) and row.opened is not None:
            self.folded ^= {row.path}
            self.redraw()

    def action_watch(self) -> None:
        if self.rows and isinstance(row := self.rows[self.selected], Variable):
            self.session.add_watch(row.path)
            self.changed()

    def action_unwatch(self) -> None:
        if self.rows and isinstance(row := self.rows[self.selected], str) and row in self.session.watches:
            self.session.remove_watch(row)
            self.changed()

    def changed(self, *, moved: bool = False, front: str = "") -> None:
        self.redraw()
        self.post_message(SessionChanged(moved=moved, front=front))

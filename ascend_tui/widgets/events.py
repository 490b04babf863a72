"""The events of the cursor's core, in a list that follows the cursor and can be filtered."""

from typing import ClassVar

import numpy as np
from rich.style import Style
from rich.text import Text
from textual import events as input_events
from textual.binding import Binding, BindingType

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.views.events import event_row, events, matching
from ascend_tui.views.safe_text import safe
from ascend_tui.widgets.pane import ListPane
from emulator.isa.layout import Array

USUAL_FILTERS = ("", "waited", "EnQue", "DeQue", "Alloc", "Free", "flags")


class EventsPane(ListPane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "type_filter", "Filter", tooltip="By kind, queue, pipe, #tile, line N or waited"),
        Binding("f", "next_filter", "Next kind", tooltip="Only those that waited, or one kind at a time"),
    ]

    words = ""
    typing = False
    steps: Array = np.zeros(0, np.int64)  # Of the rows.
    filtered: tuple[object, str] | None = None  # What `steps` were found for.
    followed: Cursor | None = None
    latest = -1  # The row of the last event up to the cursor.

    def follow(self) -> None:
        cursor, palette = self.cursor, self.theme.palette
        if cursor is None:
            self.header, self.empty = (), ""
            self.set_count(0)
            return
        every = events(cursor.launch, cursor.core)
        if self.filtered is None or self.filtered[0] is not every or self.filtered[1] != self.words:
            self.filtered, self.followed = (every, self.words), None
            self.steps = matching(cursor.launch, every.steps, self.words)
        self.header = ()
        if self.words or self.typing:
            hint = (
                f"  {len(self.steps):,} of {len(every.steps):,}" if self.words else " kind, name, #tile, line N, waited"
            )
            caret = (" " if self.typing else "", Style(reverse=True))
            self.header = (Text.assemble(("filter ", palette.accent), self.words, caret, (hint, palette.muted)),)
        self.empty = "No event matches." if len(every.steps) else "This core makes no queue or flag calls."
        self.set_count(len(self.steps))
        self.latest = int(np.searchsorted(self.steps, cursor.step, "right")) - 1
        if cursor != self.followed:
            self.followed = cursor
            self.select(self.latest, margin=2)

    def row(self, index: int, width: int) -> Text:
        assert self.cursor
        return event_row(self.cursor, int(self.steps[index]), self.theme, width)

    def row_background(self, index: int) -> Style | None:
        return super().row_background(index) or (self.theme.palette.current if index == self.latest else None)

    def choose(self, index: int) -> None:
        if self.cursor:
            self.jump(self.cursor.at(self.steps[index]))

    def filter(self, words: str, *, typing: bool = False) -> None:
        self.words, self.typing = words, typing
        self.redraw()

    def action_type_filter(self) -> None:
        self.filter("", typing=True)

    def action_next_filter(self) -> None:
        """Skips the kinds that this core does not have."""
        if self.cursor:
            launch, every = self.cursor.launch, events(self.cursor.launch, self.cursor.core).steps
            later = USUAL_FILTERS[USUAL_FILTERS.index(self.words) + 1 :] if self.words in USUAL_FILTERS else ()
            self.filter(next((words for words in later if len(matching(launch, every, words))), ""))

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return self.typing and (key == "escape" or (character is not None and character.isprintable()))

    def on_key(self, event: input_events.Key) -> None:
        if event.key == "escape" and (self.typing or self.words):
            self.filter("")
        elif self.typing and event.key == "enter":
            self.filter(self.words)
        elif self.typing and event.key == "backspace":
            self.filter(self.words[:-1], typing=True)
        elif self.typing and event.is_printable:
            self.filter(self.words + safe(event.character or ""), typing=True)
        else:
            return
        event.stop()

    def on_blur(self) -> None:
        self.filter(self.words)

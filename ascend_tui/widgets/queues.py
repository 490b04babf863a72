"""The buffers and flags of the cursor's core, on both clocks."""

from rich.style import Style
from rich.text import Text
from textual.content import Content

from ascend_tui.views.buffer_history import slots
from ascend_tui.views.queues import QueueTable, queue_table
from ascend_tui.widgets.pane import ListPane


class QueuesPane(ListPane):
    table = QueueTable(Text(), [], [])

    def follow(self) -> None:
        states = slots(self.cursor) if self.cursor else []
        self.empty = "This core uses no queues, buffers or flags." if self.cursor else ""
        self.table, self.header = QueuesPane.table, ()
        if self.cursor and states:
            self.table = queue_table(states, self.cursor.cycle, self.theme, self.size.width - 1, self.size.height)
            self.header = (self.table.header,)
        self.border_title = Content(
            f" {self.theme.glyphs.separator} ".join(filter(None, ("Queues", self.table.caption)))
        )
        self.set_count(len(self.table.rows))
        for index in reversed(range(self.count)):
            if self.is_current(index):
                self.select(index)

    def is_current(self, index: int) -> bool:
        return any(slot.current for slot in self.table.slots[index])

    def row(self, index: int, width: int) -> Text:
        return self.table.rows[index]

    def row_background(self, index: int) -> Style | None:
        return super().row_background(index) or (self.theme.palette.current if self.is_current(index) else None)

    def choose(self, index: int) -> None:
        if self.cursor:
            self.jump(self.cursor.at(max(slot.step for slot in self.table.slots[index])))

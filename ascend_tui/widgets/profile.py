"""The verdict on the cursor's launch with its advice, and its cycles by line and by stage."""

from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.views.bottleneck import advice_text, bottleneck_lines, notice_lines, pipe_table
from ascend_tui.views.profile import ORDERS, Table, line_entries, stage_entries
from ascend_tui.views.wrap import wrapped
from ascend_tui.widgets.pane import ListPane
from emulator.analysis.advice import advise

TABS = ("Verdict", "Lines", "Stages")
TAB_WIDTH = 9


class ProfilePane(ListPane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "turn(-1)", "Previous of verdict, lines, stages"),
        Binding("right,l", "turn(1)", "Next of those"),
        Binding("v", "next_order", "Sort by the next column"),
    ]

    tab = TABS[0]
    order = ORDERS[0]
    table: Table | None = None
    prose: tuple[tuple[Text, int | None], ...] = ()  # The verdict's lines. Those of advice have a step to go to.
    built: object = None  # What the rows were made for. A step changes none of it.

    def follow(self) -> None:
        cursor, width = self.cursor, self.size.width - 1
        wanted = cursor and (cursor.launch, self.tab, self.order, self.theme, width)
        if wanted == self.built:
            return
        self.built, self.table, self.prose, self.header = wanted, None, (), ()
        if cursor and self.tab == "Verdict":
            self.prose, self.header = self.verdict(cursor, width), (self.tabs(),)
        elif cursor:
            launch = cursor.launch
            entries = line_entries(cursor.trace, launch) if self.tab == "Lines" else stage_entries(launch)
            self.table = Table(entries, self.order, launch.schedule.cycles, self.theme, width)
            self.header = (self.tabs(), self.table.header())
        self.set_count(len(self.table.entries if self.table else self.prose))

    def tabs(self) -> Text:
        palette, glyphs, tabs = self.theme.palette, self.theme.glyphs, Text()
        for name in TABS:
            tabs.append(name, palette.accent + Style(underline=True) if name == self.tab else palette.muted)
            tabs.append(" " * (TAB_WIDTH - len(name)))
        return tabs.append(f"{glyphs.left} {glyphs.right}" + "   v sorts" * (self.tab != "Verdict"), palette.ahead)

    def verdict(self, cursor: Cursor, width: int) -> tuple[tuple[Text, int | None], ...]:
        launch, theme, blank = cursor.launch, self.theme, Text()
        headline, figures = bottleneck_lines(launch, theme, width)
        rows: list[tuple[Text, int | None]] = [(line, None) for line in headline]
        for advice in advise(launch):
            rows += ((line, advice.step) for line in wrapped(advice_text(advice, launch, cursor.trace, theme), width))
            rows.append((blank, None))
        rest = (
            *figures,
            blank,
            *pipe_table(launch, theme, width),
            blank,
            *notice_lines(theme, width),
        )
        return (*rows, *((line, None) for line in rest))

    def row(self, index: int, width: int) -> Text:
        return self.table.row(index) if self.table else self.prose[index][0]

    def row_background(self, index: int) -> Style | None:
        site = self.cursor.site if self.cursor else None
        here = self.table and site and self.table.entries[index].line == (site.file, site.line)
        return super().row_background(index) or (self.theme.palette.current if here else None)

    def choose(self, index: int) -> None:
        step = self.table.entries[index].cost.first_step if self.table else self.prose[index][1]
        if self.cursor and step is not None:
            self.jump(self.cursor.at(step))

    def arrange_rows(self, tab: str, order: str) -> None:
        self.tab, self.order = tab, order
        self.redraw()
        self.select(0)

    def action_turn(self, by: int) -> None:
        self.arrange_rows(TABS[(TABS.index(self.tab) + by) % len(TABS)], self.order)

    def action_next_order(self) -> None:
        if self.table:
            self.arrange_rows(self.tab, ORDERS[(ORDERS.index(self.order) + 1) % len(ORDERS)])

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.y == 0 and offset.x // TAB_WIDTH < len(TABS):
            self.arrange_rows(TABS[offset.x // TAB_WIDTH], self.order)
        elif offset is not None and offset.y == 1 and self.table:
            self.arrange_rows(self.tab, self.table.column_at(offset.x))

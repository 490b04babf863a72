"""A map of the core's memory, and one tensor in it."""

import time
from collections.abc import Callable, Iterator
from typing import ClassVar

import numpy as np
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.strip import Strip
from textual.timer import Timer

from ascend_tui.debugger.save_tensor import save
from ascend_tui.debugger.session import Session
from ascend_tui.debugger.tensor_browser import Browser
from ascend_tui.debugger.tensor_contents import CHUNK, Summary, cells, expected, next_mark, summarise
from ascend_tui.debugger.tensors import Focus, Tensor
from ascend_tui.views import heat_map, value_grid
from ascend_tui.views.memory_map import MapLine, MemoryMap
from ascend_tui.views.tensors import element_text, heading, summary_text
from ascend_tui.views.wrap import fitted
from ascend_tui.widgets.messages import SessionChanged
from ascend_tui.widgets.pane import Pane
from emulator.isa.hardware import Space

SLICE = 0.04  # Seconds of a long replay or summary between two looks at the keys.
SUMMARY_DELAY = 0.2  # Seconds for which the cursor must rest before a large tensor is summed up.
BESIDE_FROM = 110  # Columns. From here on, the list of regions stands beside the tensor.
LIST_WIDTH = 42
FORMS = ("values", "hex", "heat")


class Unfinished(Exception):
    """With the share that is done."""


class MemoryPane(Pane, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("w,enter", "writer", "Who wrote this?", tooltip="Go to the step that last wrote the element"),
        Binding("i", "input", "Inputs", tooltip="Show what this step made the element from; again for the next"),
        Binding("v", "form", "Hex, heat", tooltip="Show values, their bits in hex, or a heat map"),
        Binding("full_stop", "turn(1)", "Next tensor"),
        Binding("m", "list", "List", tooltip="List the buffers of each memory, and the arrays in GM"),
        Binding("p", "pin", "Pin", tooltip="Keep this tensor in sight, or follow the steps again"),
        Binding("x", "save", "Save as .npy"),
        Binding("a", "mark", "Next mark", tooltip="The next wrong element, or the next run of marked ones"),
        Binding("f", "fractals", "Fractals", tooltip="As the matrix that they hold, or as they lie in memory"),
        Binding("backspace", "back", "Back", tooltip="Undo the last w or i"),
        Binding("comma", "turn(-1)", "Previous tensor"),
        Binding("left,h", "move(0, -1)", "Previous element", show=False),
        Binding("right,l", "move(0, 1)", "Next element", show=False),
        Binding("up,k", "move(-1, 0)", "Previous row", show=False),
        Binding("down,j", "move(1, 0)", "Next row", show=False),
        Binding("pageup", "page(-1)", "Page up", show=False),
        Binding("pagedown", "page(1)", "Page down", show=False),
        Binding("home", "edge(False)", "First element", show=False),
        Binding("end", "edge(True)", "Last element", show=False),
    ]

    def __init__(self, session: Session, id: str | None = None) -> None:
        super().__init__(id=id)
        self.session = session
        self.browser: Browser | None = None
        self.form = FORMS[0]
        self.listed = False  # The arrows choose in the list of regions.
        self._lines: list[Text] = []
        self._maps: list[MapLine] = []  # The lines of the list that are in sight.
        self._bars: list[MapLine] = []
        self._grid: value_grid.Grid | None = None
        self._origin = (0, 0)  # Of the grid.
        self._bar_start = 0
        self._focus: Focus | None = None
        self._timer: Timer | None = None
        self._summed: tuple[object, Iterator[Summary | None]] | None = None
        self._summary: Summary | None = None
        self._summary_start_time = 0.0  # On the monotonic clock.

    def render_line(self, y: int) -> Strip:
        return self.strip(self._lines[y] if y < len(self._lines) else Text(), self.size.width)

    def follow(self) -> None:
        if self._timer:
            self._timer.stop()
        cursor, theme, (width, height) = self.cursor, self.theme, self.size
        self._maps, self._bars = [], []
        if cursor is None:
            self.browser, self.border_title = None, "Memory"
            self._lines = [Text("Memory appears here once a kernel has run.", theme.palette.muted)]
            return
        browser = self.browser = self.browser or Browser(cursor)
        browser.follow(cursor, self.session.frame)
        if cursor is self.session.cursor and (focus := self.session.focus) and focus is not self._focus:
            self._focus, self.listed = focus, False
            browser.pin(focus)

        shown, spaces = browser.selected.tensor if browser.selected else None, browser.memory_regions.spaces
        memory_map = MemoryMap(browser.memory_regions, shown, theme)
        near = [shown] if shown else []
        near += (tensor for _, tensor in browser.memory_regions.operands)
        space = next((tensor.space for tensor in near if tensor.space in spaces), spaces[0])
        beside = width >= BESIDE_FROM and shown is not None
        several = self.listed and not beside and len(spaces) > 1  # Each then has a title of its own in the list.
        if (title := "Memory" if several else memory_map.usage(space)) != self.border_title:
            self.border_title = Content(title)

        if beside or self.listed or shown is None:
            room = LIST_WIDTH if beside else width - 1
            listing = memory_map.listing(room)
            self._maps = self._in_sight(listing[len(spaces) == 1 :], shown)  # The title says what its first line does.
            self._lines = [fitted(line.text, room, theme) for line in self._maps]
            if not beside:
                self._origin = (width, 0)
                return
        left = LIST_WIDTH + 3 if beside else 0
        lines = self._bar_lines(memory_map, space, left) if height > 4 else []
        self._origin = (left, len(lines) + 1)
        lines += self._tensor_lines(browser, width - left - 1, height - len(lines))
        lines = [fitted(line, width - left, theme) for line in lines]
        if beside:
            rule = Text(f" {theme.glyphs.upright} ", theme.palette.faint)
            listed = [*self._lines, *[Text(" " * LIST_WIDTH)] * height]
            lines = [Text.assemble(listed[y], rule, *lines[y : y + 1]) for y in range(height)]
        self._lines = lines

    def _bar_lines(self, memory_map: MemoryMap, space: Space, left: int) -> list[Text]:
        """A tall pane shows all of a cube core's memories."""
        used = [each for each in memory_map.memory_regions.spaces if memory_map.memory_regions.regions_in(each)]
        several = len(used) > 1 and self.size.height >= 12 + len(used)
        spaces, self._bar_start = (used, left + 4) if several else ([space], left)
        self._bars = [memory_map.bar(each, self.size.width - self._bar_start - 1) for each in spaces]
        return [
            Text.assemble((f"{each.name:4}" if several else "", self.theme.palette.muted), bar.text)
            for each, bar in zip(spaces, self._bars, strict=True)
        ]

    def _in_sight(self, lines: list[MapLine], shown: Tensor | None) -> list[MapLine]:
        height = self.size.height
        holds = [
            bool(shown and line.targets and line.targets[0][1].holds(shown.space, shown.address)) for line in lines
        ]
        top = max(0, min(holds.index(True) - height // 2, len(lines) - height)) if any(holds) else 0
        return lines[top : top + height]

    def _tensor_lines(self, browser: Browser, width: int, height: int) -> list[Text]:
        theme, diff = self.theme, self.session.diff
        lines = [heading(browser, theme)]
        try:
            browser.replay.seek(browser.step, _deadline())
        except Unfinished as unfinished:
            self._timer = self.set_timer(0.005, self.redraw)
            return [*lines, Text(f"Replaying to this step: {unfinished.args[0]:.0%}", theme.palette.muted)]
        if not browser.length:
            return [*lines, Text("It has no elements.", theme.palette.muted)]
        summary = self._summarise(browser)
        element = element_text(browser, cells(browser, np.array([browser.index]), diff), expected(browser, diff), theme)
        footer = [summary_text(summary, theme), element][(height < 5) + (height < 3) :]
        height -= 1 + len(footer)
        if self.form == "heat":
            self._grid = heat_map.lay_out(browser, width, height)
            body = heat_map.heat_lines(browser, self._grid, diff, theme)
        else:
            self._grid = value_grid.lay_out(browser, self.form == "hex", summary, width, height, self._grid)
            body = value_grid.grid_lines(browser, self._grid, self.form == "hex", diff, theme)
        return [*lines, *[*body, *[Text()] * height][:height], *footer]

    def _summarise(self, browser: Browser) -> Summary | None:
        """A large tensor must not make each step slow, so it waits until the cursor rests."""
        key = (browser.tensor, browser.replay, browser.cursor.core, browser.step)
        if self._summed is None or self._summed[0] != key:
            self._summed, self._summary = (key, summarise(browser)), None
            self._summary_start_time = time.monotonic() + SUMMARY_DELAY * (browser.tensor.length > CHUNK)
        if (wait := self._summary_start_time - time.monotonic()) > 0:
            self._timer = self.set_timer(wait, self.redraw)
            return None
        end = time.monotonic() + SLICE
        while self._summary is None:
            if time.monotonic() > end:
                self._timer = self.set_timer(0.005, self.redraw)
                break
            self._summary = next(self._summed[1])
        return self._summary

    def _do(self, work: Callable[[Browser], str | None]) -> None:
        if self.browser:
            try:
                words = work(self.browser)
            except (ValueError, FileNotFoundError) as error:
                words = str(error)
            self.redraw()
            if words:
                self.post_message(SessionChanged(words))

    def _ready(self, browser: Browser) -> None:
        try:
            browser.replay.seek(browser.step, _deadline())
        except Unfinished:
            raise ValueError("memory is still being replayed") from None

    def action_writer(self) -> None:
        if self.listed:
            self.action_list()
        elif self.browser and self.browser.selected and self.browser.writer == self.browser.cursor.step:
            self.action_input()
        else:
            self._do(lambda browser: self.jump(browser.to_writer()))

    def action_input(self) -> None:
        def work(browser: Browser) -> str:
            self._ready(browser)
            cursor, words = browser.to_input()
            if cursor != browser.cursor:
                self.jump(cursor)
            return f"{words}; w goes to its writer"

        self._do(work)

    def action_back(self) -> None:
        self._do(lambda browser: self.jump(browser.back()))

    def action_mark(self) -> None:
        def work(browser: Browser) -> None:
            if (index := next_mark(browser, self.session.diff)) is None:
                raise ValueError(f"nothing is marked in {browser.tensor.name}")
            browser.select(index)

        self._do(work)

    def action_form(self) -> None:
        self.form, self.listed = FORMS[(FORMS.index(self.form) + 1) % len(FORMS)], False
        self.redraw()

    def action_fractals(self) -> None:
        def work(browser: Browser) -> None:
            if not browser.stored_order and not browser.tensor.fractals:
                raise ValueError(f"no step tells what matrix this is; try :view {browser.tensor.name} nz 16x32")
            browser.stored_order = not browser.stored_order

        self._do(work)

    def action_turn(self, by: int) -> None:
        self._do(lambda browser: browser.turn(by))

    def action_list(self) -> None:
        self.listed = not self.listed
        self.redraw()

    def action_pin(self) -> None:
        def work(browser: Browser) -> str:
            name, browser.pinned = browser.tensor.name, not browser.pinned
            return f"{name} stays in sight" if browser.pinned else "the pane follows the steps again"

        self._do(work)

    def action_save(self) -> None:
        def work(browser: Browser) -> str:
            self._ready(browser)
            return save(browser.read()[0], browser.tensor.name)

        self._do(work)

    def action_move(self, down: int, across: int) -> None:
        browser, placed = self.browser, self._grid
        if browser and (self.listed or not browser.selected):
            browser.turn(down + across, by_address=True)
        elif browser and placed:
            rows = down * placed.block[0] * placed.row_length
            index = browser.index + rows + across * placed.block[1]
            browser.select(index if 0 <= index < browser.length or abs(down) > 1 else browser.index)
        self.redraw()

    def action_page(self, direction: int) -> None:
        self.action_move(direction * max(2, self._grid.rows if self._grid else 0), 0)

    def action_edge(self, last: bool) -> None:
        self._do(lambda browser: browser.select(browser.length * last))

    def on_mouse_scroll_down(self) -> None:
        self.action_move(2, 0)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-2, 0)

    def on_click(self, event: events.Click) -> None:
        offset, browser = event.get_content_offset(self), self.browser
        if offset is None or browser is None:
            return
        x, y = offset
        left, top = self._origin
        if x < left:
            tensor = self._maps[y].tensor_at(x) if y < len(self._maps) else None
        else:
            tensor = self._bars[y].tensor_at(x - self._bar_start) if y < top - 1 else None
            if self._grid and (index := self._grid.index_at(x - left, y - top)) is not None:
                browser.select(index)
                if event.chain > 1:
                    self.action_writer()
        if tensor:
            self.listed = False
            browser.show(tensor)
        self.redraw()


def _deadline() -> Callable[[float], None]:
    end = time.monotonic() + SLICE

    def check(share: float) -> None:
        if time.monotonic() > end:
            raise Unfinished(share)

    return check

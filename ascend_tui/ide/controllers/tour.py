"""A few lines for the first start. They take no key away, but for Enter and Esc in the source."""

from rich.text import Text

from ascend_tui.editing.stored import Stored
from ascend_tui.ide.state import IdeState

# Each fits two rows of 80 columns. Keys stand in backticks.
PAGES = (
    "`s` steps, `S` steps back. There are two clocks: {pointer} follows your program, but the chart shows time, "
    "in which the pipes lag behind it and overlap.",
    "So the chart's {down} can jump back as you step on: a later copy often starts before an earlier one is computed. "
    "Queues (`2`) shows both clocks.",
    "`V` draws the core, and lights the path of each step. `M` maps which core and tile touched each array. "
    "`space` plays the run.",
    "`e` edits, and `ctrl+s` saves and runs again. `?` lists every key. For a course with checked exercises, "
    "run `ascend-tui learn`.",
)


class Tour:
    def __init__(self, state: IdeState) -> None:
        self._state = state
        self.page: int | None = None

    def offer(self) -> None:
        """Start it, unless it has been shown before."""
        seen: list[object] = []
        stored = Stored("tour", self._state.warn)
        stored.load(seen.append)
        if not seen:
            stored.save({"seen": True})
            self.page = 0

    def start(self) -> None:
        self.page = 0
        self._state.changed()

    def next(self) -> None:
        if self.page is not None:
            self.page = self.page + 1 if self.page + 1 < len(PAGES) else None
            self._state.changed()

    def end(self) -> None:
        self.page = None
        self._state.changed()

    @property
    def text(self) -> Text:
        if self.page is None:
            return Text()
        theme = self._state.theme
        parts = PAGES[self.page].format(**vars(theme.glyphs)).split("`")
        words = [(part, theme.palette.accent if index % 2 else "") for index, part in enumerate(parts)]
        return Text.assemble((f"Tour {self.page + 1}/{len(PAGES)}  ", theme.palette.strong), *words)

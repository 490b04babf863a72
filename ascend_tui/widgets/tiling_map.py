"""The launch's arrays in GM as maps of their tiles, with one tile selected."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.debugger.tiling import Cover, Tiling, tilings
from ascend_tui.views.tiling_map import TilingMap, description, heading
from ascend_tui.views.wrap import fitted
from ascend_tui.widgets.messages import SessionChanged
from ascend_tui.widgets.pane import DrawnPane
from emulator.isa.hardware import Space
from emulator.trace.accesses import uses

MATRIX_WIDTH = 24  # The least for matrices that stand side by side.
SPACING = 3


class TilingPane(DrawnPane, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Go to the tile's step"),
        Binding("a", "fault", "Next gap or overlap"),
        Binding("v", "colours", "Colour by core or tile"),
        Binding("full_stop", "turn(1)", "Next array"),
        Binding("comma", "turn(-1)", "Previous array"),
        Binding("left,h", "across(-1)", show=False),
        Binding("right,l", "across(1)", show=False),
        Binding("up,k", "down(-1)", show=False),
        Binding("down,j", "down(1)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.by_tile = False
        self.array, self.byte = 0, 0  # The selection: an index into the tilings, and an offset in that array.
        self._tilings: list[Tiling] = []
        self._maps: dict[int, tuple[Region, TilingMap]] = {}  # Of the arrays in sight. The first row is the heading.
        self._followed: Cursor | None = None

    def draw(self) -> list[Text]:
        cursor, theme, (width, height) = self.cursor, self.theme, self.size
        self.border_title = Content(f"Tiling {theme.glyphs.separator} coloured by {'tile' if self.by_tile else 'core'}")
        try:
            self._tilings = tilings(cursor.launch) if cursor else []
            empty = "This launch has no arrays." if cursor else "The tiles appear here once a kernel has run."
        except ValueError as error:
            self._tilings, empty = [], str(error)
        if cursor is None or not self._tilings:
            self._maps = {}
            return [Text(empty, theme.palette.muted)]
        self._follow_step(cursor)
        self._lay_out(cursor, max(1, width - 1), max(2, height - 1))
        lines = [Text() for _ in range(max(2, height - 1))]
        for index, (region, tiles) in self._maps.items():
            title = heading(cursor.launch, tiles.tiling, theme, region.width)
            rows = tiles.lines(theme, self.by_tile, self.byte if index == self.array else None)
            for line, row in zip(lines[region.y :], [fitted(title, region.width, theme), *rows], strict=False):
                line.append(" " * (region.x - line.cell_len)).append(row)
        if len(self._maps) < len(self._tilings):
            self.border_title = Content(f"{self.border_title}, {len(self._maps)} of {len(self._tilings)} arrays")
        return [*lines, description(cursor.trace, cursor.launch, self._tilings[self.array], self.byte, theme)]

    def _follow_step(self, cursor: Cursor) -> None:
        """Select what a step copies, when the cursor comes to it."""
        self.array = min(self.array, len(self._tilings) - 1)
        self.byte = min(self.byte, self._tilings[self.array].array.nbytes - 1)
        if cursor != self._followed:
            self._followed = cursor
            for use in uses(cursor.launch, cursor.step):
                for index, tiling in enumerate(self._tilings):
                    if use.operand.space == Space.GM and 0 <= use.address - tiling.array.base < tiling.array.nbytes:
                        self.array, self.byte = index, use.address - tiling.array.base

    def _lay_out(self, cursor: Cursor, width: int, height: int) -> None:
        """Flat arrays stand above each other, and matrices side by side. If not all fit, they come in pages."""
        count, matrices = len(self._tilings), any(tiling.row_bytes for tiling in self._tilings)
        most = max(1, (width + SPACING) // (MATRIX_WIDTH + SPACING)) if matrices else 1
        rows = min(-(-count // most), max(1, height // (4 if matrices else 2)))
        across = min(most, -(-count // rows))
        first = self.array - self.array % (rows * across)
        wide, high = (width + SPACING) // across - SPACING, height // rows
        old, self._maps, y = self._maps, {}, 0
        for index in range(first, min(count, first + rows * across)):
            column = (index - first) % across
            if index > first and not column:
                y = max(region.bottom for region, _ in self._maps.values()) + (high > 4)
            tiles = TilingMap(cursor.launch, self._tilings[index], max(1, wide), high - 1 - (high > 4))
            if index in old and (kept := old[index][1]).tiling is tiles.tiling:
                tiles = kept if (kept.width, kept.height) == (tiles.width, tiles.height) else tiles
            self._maps[index] = Region(column * (wide + SPACING), y, wide, len(tiles.row_edges)), tiles

    def _select(self, array: int, byte: int) -> None:
        self.array, self.byte = array, int(byte)
        self.redraw()

    def action_turn(self, by: int) -> None:
        if self._tilings:
            self._select((self.array + by) % len(self._tilings), 0)

    def action_across(self, by: int) -> None:
        if self._tilings:
            tiling = self._tilings[self.array]
            stretch = int(tiling.stretch_at(self.byte)) + by
            self._select(self.array, tiling.edges[max(0, min(stretch, len(tiling.step) - 1))])

    def action_down(self, by: int) -> None:
        """To the next tile in that direction, or else to the next array."""
        if self.array in self._maps:
            tiles = self._maps[self.array][1]
            tiling, (row, column) = tiles.tiling, tiles.cell_of(self.byte)
            for byte in tiles.offsets[row::by, column][1:]:
                if byte < tiling.array.nbytes and tiling.step[tiling.stretch_at(byte)] != self._step:
                    return self._select(self.array, byte)
            self.action_turn(by)

    @property
    def _step(self) -> int:
        tiling = self._tilings[self.array]
        return int(tiling.step[tiling.stretch_at(self.byte)])

    def action_fault(self) -> None:
        found = [
            (index, int(start))
            for index, tiling in enumerate(self._tilings)
            for starts in [tiling.edges[:-1][tiling.cover >= Cover.GAP]]
            for start in (*starts[:1], *starts[starts > self.byte][:1])
        ]
        if found:
            self._select(*next((each for each in found if each > (self.array, self.byte)), found[0]))
        else:
            self.post_message(SessionChanged("There is no gap or overlap."))

    def action_colours(self) -> None:
        self.by_tile = not self.by_tile
        self.redraw()

    def action_choose(self) -> None:
        """Of two steps that touched it, each press goes to the other. A gap leads to the step that stops before it."""
        if self.cursor and self._tilings:
            tiling = self._tilings[self.array]
            stretch = int(tiling.stretch_at(self.byte))
            step = tiling.last_step[stretch] if self._step == self.cursor.step else self._step
            step = tiling.last_step[max(0, stretch - 1)] if step < 0 else step
            if step >= 0:
                self._followed = self.cursor.at(step)
                self.jump(self._followed)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        for index, (region, tiles) in self._maps.items():
            if offset is not None and region.contains_point(offset):
                x, y = offset - region.offset
                if y > 0 and x < tiles.offsets.shape[1] and tiles.offsets[y - 1, x] < tiles.tiling.array.nbytes:
                    self._select(index, tiles.offsets[y - 1, x])
                    self.action_choose()
                return

"""Paints a lane of the chart, cell by cell. The cost depends on the width alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count, groupby

import numpy as np
from rich.style import Style
from rich.text import Span, Text

from ascend_tui.views.lanes import Lane, Window
from ascend_tui.views.theme import REVERSE, TILE_COLORS, Theme
from emulator.isa.hardware import Pipe
from emulator.isa.layout import Array
from emulator.trace.model import Launch

# Where tiles are too narrow to tell apart, a lane takes the colour of one of them.
PIPE_TINTS = {Pipe.S: -1, Pipe.MTE2: 0, Pipe.V: 2, Pipe.MTE3: 3, Pipe.M: 4, Pipe.MTE1: 5, Pipe.FIX: 6}
SOLID = 0.7  # A column of a bar is drawn full from this share on.
BLANK = Style()


class Cells:
    """A row of one-cell characters that can be painted over."""

    def __init__(self, width: int) -> None:
        self.chars, self.styles = [" "] * width, [BLANK] * width

    def write(self, column: int, text: str, style: Style) -> None:
        for at, char in enumerate(text, column):
            if 0 <= at < len(self.chars):
                self.chars[at], self.styles[at] = char, style

    def holds_only(self, chars: str, first: int, end: int) -> bool:
        """Beyond the row's ends, everything is blank."""
        return all(char in chars for char in self.chars[max(first, 0) : end])

    def rule(self, column: int, theme: Theme, style: Style) -> None:
        """A cursor's upright line. It passes behind short bars and text, which it would hide."""
        if not 0 <= column < len(self.chars):
            return
        char, under = self.chars[column], self.styles[column]
        if char in (" ", theme.glyphs.dot):
            self.write(column, theme.glyphs.upright, _over(style, under))
        elif char in theme.glyphs.shades:
            self.write(column, theme.glyphs.upright, _over(theme.palette.strong, under) if theme.color else REVERSE)
        elif char == level(1, theme) and theme.color:
            self.write(column, theme.glyphs.upright, _cut(under))

    def select(self, first: int, end: int, theme: Theme) -> None:
        for column in range(max(0, first), min(end, len(self.chars))):
            self.styles[column] = _selected(self.styles[column], self.chars[column], theme)

    def text(self) -> Text:
        spans = [Span(first, end, self.styles[first]) for first, end, _ in runs(list(map(id, self.styles)))]
        return Text("".join(self.chars), spans=spans)


def runs(keys: list[int]) -> Iterator[tuple[int, int, int]]:
    """Each stretch of equal keys, as its first index, its end and the key."""
    first = 0
    for key, same in groupby(keys):
        end = first + len(list(same))
        yield first, end, key
        first = end


@cache
def _solid(theme: Theme, tint: int, dim: bool) -> Style:
    """The same colour in front and behind, so that no font leaves seams in a bar."""
    style = theme.tile(tint, dim=dim)
    return Style(color=style.color, bgcolor=style.color) if theme.color else style


@cache
def _over(style: Style, under: Style) -> Style:
    return style + under.background_style


@cache
def _cut(style: Style) -> Style:
    return style + REVERSE


@cache
def _selected(style: Style, char: str, theme: Theme) -> Style:
    """A gap gets a background, and a bar turns to the colour of text."""
    palette = theme.palette
    if not theme.color:
        return style + Style(underline=True, dim=False)
    if char in (" ", theme.glyphs.dot):
        return palette.warning + palette.selected
    if style.bgcolor is None:
        return style + palette.selected
    return (
        Style(color=palette.chosen.bgcolor) + palette.chosen.background_style
        if char in theme.glyphs.shades
        else palette.chosen
    )


def level(share: float, theme: Theme) -> str:
    """An upright bar. Any share above zero shows, and none touches the lane above."""
    return theme.glyphs.bars[max(0, round(share * 7) - 1)]


@dataclass(frozen=True)
class LanePainter:
    launch: Launch
    window: Window
    theme: Theme
    by_tile: bool  # Tiles are wide enough to have their own colours and numbers.
    dimmed: Callable[[Array, Pipe], Array]  # Which of some steps of a lane are drawn dim.

    def lane(self, lane: Lane) -> Cells:
        theme, window = self.theme, self.window
        cells = Cells(window.width)
        for column in np.flatnonzero(lane.waits.shares(window.edges)).tolist():
            cells.write(column, theme.glyphs.dot, theme.palette.ahead)
        seen = len(lane.work.within(window.start, window.end))
        if not seen:
            return cells

        halves = lane.work.shares(window.halves).reshape(-1, 2)
        shares, owners = halves.mean(axis=1), lane.work.owners(window.edges)
        tiles = lane.tiles[owners] if self.by_tile else np.full(window.width, -1)
        tints = np.where(tiles < 0, -1, tiles % TILE_COLORS).tolist()
        if not self.by_tile:
            tints = [PIPE_TINTS[lane.pipe]] * window.width
        dims = self.dimmed(lane.work.steps[owners], lane.pipe).tolist()
        busy = np.flatnonzero(shares).tolist()
        if (not self.by_tile or lane.pipe == Pipe.S) and seen * 2 > len(busy):
            for column in busy:
                cells.write(column, level(shares[column], theme), theme.tile(tints[column], dim=dims[column]))
            return cells

        full = shares >= SOLID
        for column in busy:
            if full[column]:
                glyph = theme.glyphs.shades[0 if dims[column] else -1]
                cells.write(column, glyph, _solid(theme, tints[column], dims[column]))
            else:
                glyph = self._sliver(*halves[column])
                glyph = theme.glyphs.shades[0] if dims[column] and glyph in theme.glyphs.shades else glyph
                cells.write(column, glyph, theme.tile(tints[column], dim=dims[column]))
        inks = [theme.tile(tint, fill=True, dim=dim) for tint, dim in zip(tints, dims, strict=True)]
        numbered = self._number(cells, np.where(shares > 0, tiles, -1).tolist(), full, inks, dims)
        for first, end, owner in runs(np.where(full, owners, -1).tolist()):
            if owner < 0:
                continue
            name = self.launch.language.call(self.launch.instruction_at(int(lane.work.steps[owner])).name)
            if (at := first + numbered.get(first, 0) + 1) + len(name) < end:
                cells.write(at, name, inks[first])
            joined = first and full[first - 1] and tints[first - 1] == tints[first]
            if joined and end - first > 2 and theme.color and cells.chars[first] in theme.glyphs.shades:
                cells.write(first, theme.glyphs.slivers[0], inks[first])
        return cells

    def _number(
        self, cells: Cells, tiles: list[int], full: Array, inks: list[Style], dims: list[bool]
    ) -> dict[int, int]:
        """Writes each tile's number in its bar, or else after it. Gives the lengths of those inside, by column."""
        theme, numbered, last = self.theme, {}, -1
        empty = " " + theme.glyphs.dot
        for first, end, tile in runs(tiles):
            if tile in (-1, last):
                continue
            number, inside = str(tile), first + int(np.argmax(full[first:end]))
            after = inside + len(number)
            # Two numbers with no cell between them would read as one.
            apart = after < end or cells.holds_only(empty, end, end + 1)
            if after <= end and full[inside:after].all() and apart:
                cells.write(inside, number, inks[inside])
                numbered[inside], last = len(number), tile
            elif end + len(number) <= len(tiles) and cells.holds_only(empty, end, end + len(number) + 1):
                cells.write(end, number, theme.palette.ahead if dims[first] else theme.tile(tile))
                last = tile
        return numbered

    def _sliver(self, left: float, right: float) -> str:
        """For a column whose two halves are covered by these shares."""
        share = (left + right) / 2
        if right > left and not self.theme.ascii:
            return "▕" if share < 0.3 else "▐"
        return self.theme.glyphs.slivers[max(0, round(share * 8) - 1)]


def _short(cycles: int, unit: int) -> str:
    """A multiple of `unit` in few characters."""
    if cycles and unit >= 100_000:
        return f"{cycles / 1e6:,.1f}".removesuffix(".0") + "M"
    return f"{cycles // 1000:,}k" if cycles and unit >= 5000 else f"{cycles:,}"


def axis(window: Window, theme: Theme, cursor: int | None = None) -> Cells:
    cells, glyphs, palette = Cells(window.width), theme.glyphs, theme.palette
    if cursor is not None:
        column, number = window.column(cursor), f"{cursor:,}"
        if column < 0:
            cells.write(0, f"{glyphs.left} {number}", palette.accent)
        elif column >= window.width:
            cells.write(window.width - len(number) - 2, f"{number} {glyphs.right}", palette.accent)
        elif column + len(number) < window.width:
            cells.write(column, glyphs.down + number, palette.accent)
        else:
            cells.write(column - len(number), number + glyphs.down, palette.accent)
    units = (digit * 10**power for power in count() for digit in (1, 2, 5))
    unit = next(unit for unit in units if unit / window.scale >= len(_short(int(window.end), unit)) + 4)
    for cycle in range(-(-int(window.start) // unit) * unit, int(window.end) + 1, unit):
        column, number = window.column(cycle), _short(cycle, unit)
        end = column + 1 + len(number)
        if column >= 0 and end <= window.width and cells.holds_only(" ", column - 1, end + 1):
            cells.write(column, glyphs.slivers[0], palette.faint)
            cells.write(column + 1, number, palette.muted)
    return cells

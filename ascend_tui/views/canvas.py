"""Boxes and arrows on a grid of cells. What is lit has heavy lines, so that it shows without colour too."""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from ascend_tui.views.theme import Theme
from ascend_tui.views.wrap import NOWHERE

# The four corners, the lying and the upright line; by (ASCII, lit).
LINES = {(False, False): "╭╮╰╯─│", (False, True): "┏┓┗┛━┃", (True, False): "++++-|", (True, True): "####=#"}


class Canvas:
    def __init__(self, width: int, theme: Theme) -> None:
        self._width, self._theme = width, theme
        self._rows: list[list[tuple[str, Style]]] = []

    def put(self, x: int, y: int, text: Text) -> None:
        while len(self._rows) <= y:
            self._rows.append([(" ", Style.null())] * self._width)
        for segment in text.render(NOWHERE):
            style = NOWHERE.get_style(text.style) + segment.style
            for character in segment.text:
                for cell in (character, "")[: cell_len(character)]:  # A wide character leaves its second cell empty.
                    if x < self._width:
                        self._rows[y][x] = cell, style
                    x += 1

    def box(self, x: int, y: int, width: int, height: int, title: str, style: Style, lit: bool) -> None:
        top_left, top_right, bottom_left, bottom_right, lying, upright = list(LINES[self._theme.ascii, lit])
        top = (f" {title} " if title else "").ljust(width - 2, lying)
        self.put(x, y, Text(top_left + top + top_right, style))
        self.put(x + 2, y, Text(title, style + Style(bold=True)))
        for row in range(y + 1, y + height - 1):
            self.put(x, row, Text(upright + " " * (width - 2) + upright, style))
        self.put(x, y + height - 1, Text(bottom_left + lying * (width - 2) + bottom_right, style))

    def arrow(self, start: int, end: int, y: int, label: str, style: Style, lit: bool) -> None:
        """Its head is in column `end`, which may lie on either side of `start`."""
        glyphs, length = self._theme.glyphs, abs(end - start)
        shaft = (f" {label} " if label and length > len(label) + 3 else label).center(
            length, LINES[self._theme.ascii, lit][4]
        )
        self.put(min(start, end), y, Text(shaft + glyphs.right if end > start else glyphs.left + shaft, style))

    def corner(self, x: int, y: int, style: Style, lit: bool) -> None:
        """Where a line from above turns left."""
        self.put(x, y, Text(LINES[self._theme.ascii, lit][3], style))

    def lines(self) -> list[Text]:
        return [joined(row) for row in self._rows]


def joined(cells: Iterable[tuple[str, Style]]) -> Text:
    """One span for each run of cells with the same style, which is much quicker to draw than one for each cell."""
    return Text.assemble(*(("".join(text for text, _ in run), style) for style, run in groupby(cells, itemgetter(1))))

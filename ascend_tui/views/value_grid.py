"""A tensor as rows and columns of numbers, or of their bits in hex."""

from dataclasses import dataclass
from functools import cache
from itertools import groupby
from math import prod

import numpy as np
from rich.style import Style
from rich.text import Text

from ascend_tui.debugger.compare_with_numpy import Diff
from ascend_tui.debugger.tensor_browser import Browser
from ascend_tui.debugger.tensor_contents import Cells, Mark, Summary, cells, numbers
from ascend_tui.debugger.tensors import Tensor
from ascend_tui.views.tensors import FLOAT_WIDTH, number_text
from ascend_tui.views.theme import Theme
from emulator.isa.hardware import BLOCK, Space
from emulator.isa.vector.sorting import split_records
from emulator.trace.replay import State

SHORTEST_FLOAT = 5  # Characters, as in -3.37.
INDEX_WIDTH = 6  # Of a sort record's index.


@dataclass(frozen=True)
class Grid:
    """How the elements of a tensor are laid over the screen. A cell of a heat map stands for a block of them."""

    row_length: int  # Elements in a row of the tensor.
    rows: int  # In sight, as are the columns.
    columns: int
    label: int  # Screen cells before the first column...
    cell: int  # ...and in each.
    ruled: bool = False  # A line of column numbers comes first.
    top: int = 0
    left: int = 0
    block: tuple[int, int] = (1, 1)

    def index_at(self, x: int, y: int) -> int | None:
        row, column = y - self.ruled, (x - self.label) // self.cell
        if not (0 <= row < self.rows and 0 <= column < self.columns):
            return None
        return (self.top + row) * self.block[0] * self.row_length + (self.left + column) * self.block[1]


def _cell_width(tensor: Tensor, in_hex: bool, summary: Summary | None) -> int:
    if in_hex:
        return 2 * tensor.dtype.itemsize + 1
    if tensor.score is not None:
        return FLOAT_WIDTH + INDEX_WIDTH + 2
    if tensor.dtype.kind not in "iub":
        return FLOAT_WIDTH + 1
    ends = (summary.low, summary.high) if summary else (-(1 << 8 * tensor.dtype.itemsize - 1),)
    return max(3, *(len(str(end)) for end in ends)) + 1


def _row_label(tensor: Tensor, row: int, row_length: int) -> str:
    if len(tensor.shape) == 1:
        return str(row * row_length)
    first, rest = divmod(row, max(1, prod(tensor.shape[1:-1])))
    return ",".join(map(str, (first, *np.unravel_index(rest, tensor.shape[1:-1])))) if tensor.shape[2:] else str(row)


def _scrolled(first: int, selected: int, shown: int, total: int) -> int:
    """A step of the selection scrolls by a step. A jump puts it near the start, to show what follows it."""
    if not first - 1 <= selected <= first + shown:
        first = selected - (shown > 3)
    return max(0, min(max(first, selected + 1 - shown), selected, total - shown))


def lay_out(browser: Browser, in_hex: bool, summary: Summary | None, width: int, height: int, old: Grid | None) -> Grid:
    """It scrolls no further from `old` than the selected element needs."""
    tensor, length = browser.tensor, browser.length
    flat, cell = len(tensor.shape) == 1, _cell_width(tensor, in_hex, summary)
    row_length = 1 if flat else max(1, tensor.shape[-1])
    label = len(_row_label(tensor, max(0, length - 1) // row_length, row_length)) + 1
    columns = max(1, (width - label) // cell)
    if (
        flat or row_length > columns
    ):  # Rows show whole 32-byte blocks, or halves of one. Floats give up digits for that.
        columns = 1 << columns.bit_length() - 1
        narrower = (width - label) // max(8, min(BLOCK // tensor.dtype.itemsize, 2 * columns))
        if not in_hex and tensor.dtype.kind not in "iub" and SHORTEST_FLOAT < narrower < cell:
            cell, columns = narrower, 1 << ((width - label) // narrower).bit_length() - 1
        row_length = columns if flat else row_length
    ruled = height > (7 if flat else 2)
    total = -(-length // row_length)
    rows, columns = max(1, min(total, height - ruled)), min(columns, row_length)
    row, column = divmod(browser.index, row_length)
    top, left = (old.top, old.left) if old and old.row_length == row_length else (0, 0)
    top, left = _scrolled(top, row, rows, total), _scrolled(left, column, columns, row_length)
    return Grid(row_length, rows, columns, label, cell, ruled, top, left)


@cache
def _style(theme: Theme, mark: int, state: int, nan: bool, selected: bool) -> Style:
    palette = theme.palette
    background = (Style(), palette.read, palette.written, palette.marked, palette.marked)[mark]
    if selected:
        return palette.chosen if theme.color else Style(bold=True, underline=True, reverse=mark < Mark.WRITTEN)
    if state == State.WRITTEN:
        return background + (palette.error if nan else None)
    return background + (palette.muted if mark or state == State.JUNK else palette.faint)


def _texts(tensor: Tensor, found: Cells, in_hex: bool, inside: list[bool], room: int, theme: Theme) -> list[str]:
    size = tensor.dtype.itemsize
    if in_hex:
        texts = [f"{bits:0{2 * size}x}" for bits in found.values.view(f"u{size}").tolist()]
    else:
        texts = [number_text(value, room) for value in numbers(tensor, found.values).tolist()]
        if tensor.score is not None:
            indices = split_records(found.values, tensor.score)[1].tolist()
            texts = [f"{text} {f'#{index}':<{INDEX_WIDTH}}" for text, index in zip(texts, indices, strict=True)]
    # An output in GM holds what the host put there until it is written, and an atomic add builds on that.
    kept = tensor.space == Space.GM
    blank = theme.glyphs.dot * (2 * size if in_hex else 1)
    states = found.state.tolist()
    return [
        blank if state == State.UNWRITTEN and not (kept and within and text.strip("0.")) else text
        for text, state, within in zip(texts, states, inside, strict=True)
    ]


def grid_lines(browser: Browser, grid: Grid, in_hex: bool, diff: Diff | None, theme: Theme) -> list[Text]:
    tensor, palette, selected = browser.tensor, theme.palette, browser.index
    rows, columns = np.arange(grid.rows) + grid.top, np.arange(grid.columns) + grid.left
    index = (rows[:, None] * grid.row_length + columns).ravel()
    index = index[index < browser.length]
    found = cells(browser, index, diff)
    texts = _texts(tensor, found, in_hex, (index < tensor.length).tolist(), grid.cell - 1, theme)
    values = numbers(tensor, found.values)
    keys = (found.marks, found.state, values != values, index == selected)
    styles = [_style(theme, *key) for key in zip(*(column.tolist() for column in keys), strict=True)]
    # Without colour, a glyph tells the bytes of a finding from those that were merely written.
    signs = np.where((found.marks >= Mark.FINDING) & (not theme.color), "!", " ").tolist()
    room = grid.cell - 1  # Only an integer outside the tensor's own range can need more.
    texts = [text if len(text) <= room else text[: room - 1] + theme.glyphs.ellipsis for text in texts]
    words = [(sign + text).rjust(grid.cell) for sign, text in zip(signs, texts, strict=True)]

    lines = []
    if grid.ruled:
        sign = "+" if len(tensor.shape) == 1 else ""
        ruler = "".join(f"{sign}{column}".rjust(grid.cell)[-grid.cell :] for column in columns.tolist())
        lines.append(Text(" " * grid.label + ruler, palette.faint))
    for start, row in zip(range(0, len(index), grid.columns), rows.tolist(), strict=False):
        label = _row_label(tensor, row, grid.row_length).rjust(grid.label - 1)
        line = Text.assemble((f"{label} ", palette.muted if index[start] < tensor.length else palette.error))
        places = range(start, min(start + grid.columns, len(index)))
        for style, run in groupby(places, styles.__getitem__):
            line.append("".join(words[place] for place in run), style)
        lines.append(line)
    return lines

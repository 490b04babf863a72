"""A whole tensor at a glance: each cell has the colour of the mean of a block of elements."""

from functools import cache
from itertools import groupby
from math import isqrt

import numpy as np
from rich.color import Color, blend_rgb
from rich.style import Style
from rich.text import Text

from ascend_tui.debugger.compare_with_numpy import Diff
from ascend_tui.debugger.tensor_browser import Browser
from ascend_tui.debugger.tensor_contents import Mark, cells, numbers
from ascend_tui.views.tensors import number_text
from ascend_tui.views.theme import Theme
from ascend_tui.views.value_grid import Grid
from emulator.isa.layout import Array
from emulator.trace.replay import State

LEVELS = 16
RAMP = ("#33205e", "#2f5f8f", "#1f998a", "#6ccb5a", "#f5e642")  # It rises in lightness too, as viridis does.
MAX_SAMPLES = 1 << 16  # Of a larger tensor, each block is sampled at even strides.
UNWRITTEN, NAN = LEVELS, LEVELS + 1


def _block(length: int, cells: int) -> int:
    """How many elements share a cell. A power of two keeps the edges of tiles sharp."""
    return 1 << (-(-length // cells) - 1).bit_length()


def lay_out(browser: Browser, width: int, height: int) -> Grid:
    tensor, length = browser.tensor, max(1, browser.length)
    label, height = len(str(length - 1)) + 1, max(1, height - 1)  # The last line is the legend.
    if len(tensor.shape) == 1:
        columns = 1 << max(1, width - label).bit_length() - 1
        while columns > 16 and length <= columns * height // 4:
            columns //= 2
        across = _block(length, columns * height)
        row_length = columns * across
    else:
        row_length = max(1, tensor.shape[-1])
        label = len(str(length // row_length)) + 1
        across = _block(row_length, max(1, width - label))
    total = -(-length // row_length)
    down, columns = _block(total, height), -(-row_length // across)
    cell = max(1, min(4, (width - label) // columns))
    return Grid(row_length, -(-total // down), columns, label, cell, block=(down, across))


@cache
def _cell(theme: Theme, level: int, mark: int, selected: bool) -> tuple[str, Style]:
    palette, glyphs = theme.palette, theme.glyphs
    if selected:
        return "+", palette.chosen
    if mark >= Mark.FINDING:
        return glyphs.times, palette.marked + palette.strong
    background = (Style(), palette.read, palette.written)[mark]
    if level == UNWRITTEN:
        return glyphs.dot, palette.faint + background
    if level == NAN:
        return "!", theme.badge("error")
    if not theme.color:
        return glyphs.shades[level * len(glyphs.shades) // LEVELS], Style(underline=bool(mark))
    stop, share = divmod(level * (len(RAMP) - 1) / LEVELS, 1)
    low, high = (Color.parse(color).get_truecolor() for color in RAMP[int(stop) : int(stop) + 2])
    ink = "white" if level < LEVELS // 2 else "black"
    return glyphs.dot if mark else " ", Style(color=ink, bgcolor=Color.from_triplet(blend_rgb(low, high, share)))


def _samples(browser: Browser, grid: Grid) -> tuple[Array, Array]:
    """By row and column of the map: the indexes of some of its block's elements, and which of them exist."""
    (down, across), most = grid.block, max(1, MAX_SAMPLES // (grid.rows * grid.columns))
    some_rows = np.arange(0, down, -(-down // max(isqrt(most), most // across)))
    some_columns = np.arange(0, across, -(-across // max(1, most // len(some_rows))))
    rows = (np.arange(grid.rows)[:, None] * down + some_rows)[:, None, :, None]
    columns = (np.arange(grid.columns)[:, None] * across + some_columns)[None, :, None, :]
    index = rows * grid.row_length + columns
    exists = (columns < grid.row_length) & (index < browser.length)
    return np.where(exists, index, 0).reshape(*index.shape[:2], -1), exists.reshape(*index.shape[:2], -1)


def heat_lines(browser: Browser, grid: Grid, diff: Diff | None, theme: Theme) -> list[Text]:
    tensor, palette, (down, across) = browser.tensor, theme.palette, grid.block
    index, exists = _samples(browser, grid)
    found = cells(browser, index, diff)
    written = exists & (found.state != State.UNWRITTEN)
    with np.errstate(all="ignore"):
        values = numbers(tensor, found.values).real.astype(np.float64)
        finite = written & np.isfinite(values)
        means = np.where(finite, values, 0).sum(-1) / finite.sum(-1)
        known = means[np.isfinite(means)]
        low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
        levels = np.nan_to_num((means - low) / (high - low) * LEVELS).clip(0, LEVELS - 1).astype(int)
    levels[~written.any(-1)] = UNWRITTEN
    levels[(written & ~finite).any(-1)] = NAN
    marks = np.where(exists, found.marks, 0).max(-1)
    marks[(marks < Mark.FINDING) & bool((found.marks[exists] == marks.max()).all())] = Mark.NONE  # No legend.

    row, column = divmod(browser.index, grid.row_length)
    lines = []
    for y in range(grid.rows):
        first = y * down * (grid.row_length if len(tensor.shape) == 1 else 1)
        line = Text.assemble((f"{first:>{grid.label - 1}} ", palette.muted))
        keys = zip(levels[y].tolist(), marks[y].tolist(), exists[y, :, 0].tolist(), strict=True)
        drawn = [
            _cell(theme, level, mark, (y, x) == (row // down, column // across))
            for x, (level, mark, there) in enumerate(keys)
            if there
        ]
        for (glyph, style), run in groupby(drawn):
            line.append(glyph * grid.cell * len(list(run)), style)
        lines.append(line)

    legend = Text(" " * grid.label)
    if len(known):
        legend.append(f"{number_text(low)} ", palette.muted)
        for level in range(0, LEVELS, 2):
            legend.append(*_cell(theme, level, Mark.NONE, False))
        legend.append(f" {number_text(high)}", palette.muted)
    if down * across > 1:
        block = f"{down}{theme.glyphs.times}{across}" if len(tensor.shape) > 1 else f"{down * across:,}"
        legend.append(f"  {'means' if index.shape[-1] == down * across else 'samples'} of {block}", palette.muted)
    if {Mark.READ, Mark.WRITTEN} & set(marks.ravel().tolist()):
        legend.append(f"  {theme.glyphs.dot if theme.color else 'underlined:'} this step", palette.muted)
    return [*lines, legend]

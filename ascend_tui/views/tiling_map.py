"""An array in GM as a map: each tile in the colour of its core, with gaps and overlaps standing out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rich.style import Style
from rich.text import Text

from ascend_tui.debugger.tiling import Cover, Tiling
from ascend_tui.views.canvas import joined
from ascend_tui.views.findings import counted, line_name
from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import Theme
from emulator.isa.layout import Array
from emulator.trace.model import Launch, Trace

FAULTS = (Cover.GAP, Cover.REWRITTEN, Cover.OVERLAP)
GLYPHS = {Cover.GAP: "·.", Cover.REWRITTEN: "▒%", Cover.OVERLAP: "✗X"}  # Each in Unicode, then in ASCII.


@dataclass(frozen=True, eq=False)
class TilingMap:
    """A tiling laid over at most `width` by `height` cells. A flat array runs on from row to row, like text."""

    launch: Launch
    tiling: Tiling
    width: int
    height: int

    @cached_property
    def row_bytes(self) -> int:
        """A flat array gets rows that hold whole cores where it can, and no more of them than its tiles need."""
        tiling = self.tiling
        if tiling.row_bytes:
            return tiling.row_bytes
        length, cores = -(-tiling.array.nbytes // tiling.itemsize), len(np.unique(self.launch.core[tiling.steps]))
        most = max(1, min(self.height, -(-4 * len(tiling.step) // self.width)))
        rows = max(rows for rows in range(1, most + 1) if cores % rows == 0 or rows % cores == 0)
        return -(-length // rows) * tiling.itemsize

    @cached_property
    def _rows(self) -> int:
        return -(-self.tiling.array.nbytes // self.row_bytes)

    @cached_property
    def row_edges(self) -> Array:
        """The first of the array's rows in each row of cells."""
        if 2 * self._rows <= self.height:  # Few rows are drawn thick.
            thickness = min(3, self.height // self._rows)
            return np.arange(self._rows * thickness + 1) // thickness
        return _even(self._rows, self.height, len(np.unique(self._tile_starts // self.row_bytes)), repeat=False)

    @cached_property
    def column_edges(self) -> Array:
        """The first byte of each column of cells, in a row of the array."""
        tiles, itemsize = len(np.unique(self._tile_starts % self.row_bytes)), self.tiling.itemsize
        return _even(max(1, self.row_bytes // itemsize), self.width, tiles, repeat=True) * itemsize

    @cached_property
    def _tile_starts(self) -> Array:
        starts: Array = self.tiling.edges[np.unique(self.tiling.step, return_index=True)[1]]
        return starts

    @cached_property
    def offsets(self) -> Array:
        """For each cell, the byte in its middle."""
        rows, columns = (
            (edges[:-1] + np.maximum(edges[:-1], edges[1:] - 1)) // 2 for edges in (self.row_edges, self.column_edges)
        )
        offsets: Array = rows[:, None] * self.row_bytes + columns
        return offsets

    @cached_property
    def cover(self) -> Array:
        """For each cell, the most remarkable of its bytes: a gap of one element shows in an array of millions."""
        tiling = self.tiling
        cover: Array = tiling.cover[tiling.stretch_at(self.offsets)]
        for fault in FAULTS:
            if tiling.elements(fault):
                before = tiling.bytes_before(fault, np.arange(self._rows)[:, None] * self.row_bytes + self.column_edges)
                found = np.add.reduceat(np.diff(before), self.row_edges[:-1]) > 0
                cover = np.where(found, np.maximum(cover, fault), cover)
        return cover

    def cell_of(self, offset: int) -> tuple[int, int]:
        """Its row and column."""
        places = zip((self.row_edges, self.column_edges), divmod(offset, self.row_bytes), strict=True)
        row, column = (int(np.searchsorted(edges[:-1], place, "right")) - 1 for edges, place in places)
        return row, column

    def _dim_cells(self, steps: Array) -> Array:
        """Which cells are dim, so that neighbouring tiles differ. None are if some tiles are too small to show."""
        if len(np.unique(steps[steps >= 0])) < 0.9 * len(self.tiling.steps):
            return np.zeros(steps.shape, bool)
        across, down = (np.diff(steps, axis=axis, prepend=steps.take([0], axis)) != 0 for axis in (1, 0))
        dim: Array = (np.cumsum(across, axis=1) + np.cumsum(down[:, :1], axis=0)) % 2 == 1
        return dim

    def lines(self, theme: Theme, by_tile: bool, selected: int | None) -> list[Text]:
        """`selected` is an offset."""
        launch, tiling, palette = self.launch, self.tiling, theme.palette
        stretches = tiling.stretch_at(self.offsets)
        steps, blocks = tiling.step[stretches], np.array([core.block for core in launch.cores])
        first, last = blocks[launch.core[steps]], blocks[launch.core[tiling.last_step[stretches]]]
        # What several cores share has no core's colour, and is labelled with the first and the last of them.
        numbers = launch.tile[steps] if by_tile else np.where(first == last, first, -1)
        names = np.where(numbers >= 0, numbers.astype(str), "")
        if not by_tile:
            names = np.where(first == last, names, np.char.add(np.char.add(first.astype(str), "-"), last.astype(str)))
        dim = self._dim_cells(steps)
        chosen = np.zeros(steps.shape, bool)
        if selected is not None:
            chosen = (steps == tiling.step[tiling.stretch_at(selected)]) & (self.cover < Cover.GAP)
            chosen[self.cell_of(selected)] = True
        fault_styles = {
            Cover.GAP: palette.warning + palette.marked if tiling.written else palette.muted,
            Cover.OVERLAP: theme.badge("error"),
        }
        groups = np.where(self.cover >= Cover.GAP, -2, steps if by_tile else first * len(launch.cores) + last)
        lines = []
        for y, inside in enumerate(self.offsets < tiling.array.nbytes):
            row: list[tuple[str, Style]] = []
            for x, label in enumerate(_labels(groups, names, y)[: int(inside.sum())]):
                if (cover := Cover(self.cover[y, x])) in FAULTS:
                    glyph, style = GLYPHS[cover][theme.ascii], fault_styles.get(cover) or theme.tile(int(numbers[y, x]))
                else:
                    faded = bool(dim[y, x]) and not by_tile
                    glyph = label if label != " " or theme.color or not faded else theme.glyphs.shades[0]
                    style = theme.tile(int(numbers[y, x]), fill=True, dim=faded)
                if chosen[y, x]:
                    glyph, style = glyph if theme.color else "*", palette.chosen
                row.append((glyph, style))
            lines.append(joined(row))
        return lines


def _even(length: int, room: int, tiles: int, repeat: bool) -> Array:
    """Edges that share `length` out over up to `room` cells, with equally many for each tile if that wastes little."""
    cells = room if repeat else min(room, length)
    if 0 < tiles <= cells and cells % tiles <= cells // 3:
        cells -= cells % tiles
    return np.arange(cells + 1) * length // cells


def _labels(groups: Array, names: Array, y: int) -> str:
    """A row of cells, with a name in the upper left corner of each group that has room for it."""
    row = groups[y]
    starts = np.flatnonzero(np.append(True, row[1:] != row[:-1]))
    labels = ""
    for x, end in zip(starts, [*starts[1:], len(row)], strict=True):
        label = str(names[y, x]) if y == 0 or groups[y - 1, x] != row[x] else ""
        labels += (label if len(label) <= end - x - (end - x > 1) else "").ljust(end - x)
    return labels


def heading(launch: Launch, tiling: Tiling, theme: Theme, width: int) -> Text:
    """The array, who touched it, and what is wrong with that. The faults are the last to be cut."""
    palette, length = theme.palette, tiling.array.nbytes // tiling.itemsize
    columns = tiling.row_bytes // tiling.itemsize
    shape = f"{length // columns:,}{theme.glyphs.times}{columns:,}" if columns else f"{length:,}"
    verb = "written" if tiling.written else "read"
    notes = Text()
    for fault, words, style in (
        (Cover.OVERLAP, "by several cores", palette.error),
        (Cover.REWRITTEN, "rewritten", palette.note),
        (Cover.GAP, f"never {verb}", palette.warning if tiling.written else palette.muted),
    ):
        if count := tiling.elements(fault):
            notes.append(f"  {GLYPHS[fault][theme.ascii]} {count:,} {words}", style)
    if not notes and tiling.elements(Cover.SHARED):
        notes.append(", atomically" if tiling.written else ", repeatedly", palette.muted)
    who = f"  {verb} in {counted(len(tiling.steps), 'tile')}"
    for details in (
        f" {shape}{who}",
        f" {shape}  {verb}",
        f" {shape}" if tiling.cover.max() > Cover.SHARED else f" {verb}",
    ):
        line = Text.assemble((safe(tiling.array.name), palette.accent), (details, palette.muted), notes)
        if line.cell_len <= width:
            break
    return line


def description(trace: Trace, launch: Launch, tiling: Tiling, offset: int, theme: Theme) -> Text:
    """`z[2048:4096]  written by core 0, tile #1, at line 65`."""
    stretch, palette = int(tiling.stretch_at(offset)), theme.palette
    start, end = (place // tiling.itemsize for place in tiling.extent(stretch))
    index = f"{start}:{end}"
    if columns := tiling.row_bytes // tiling.itemsize:
        (top, left), (bottom, right) = divmod(start, columns), divmod(max(start, end - 1), columns)
        index = f"{top}:{bottom + 1}, " + (f"{left}:{right + 1}" if left <= right else ":")
    verb = "written" if tiling.written else "read"
    text = Text.assemble((f"{safe(tiling.array.name)}[{index}]  ", palette.strong))
    first, last = int(tiling.step[stretch]), int(tiling.last_step[stretch])
    if first < 0:
        return text.append(f"never {verb}", palette.warning)

    def who(step: int) -> Text:
        site, tile = launch.site_at(step), int(launch.tile[step])
        return Text.assemble(
            launch.core_name(int(launch.core[step])),
            (f" tile #{tile}" if tile >= 0 else "", theme.tile(tile)),
            (f", {line_name(trace, site.file, site.line)}", palette.muted),
        )

    text += Text.assemble((f"{verb} by ", palette.muted), who(first))
    return text if first == last else text + Text.assemble(("; last by ", palette.muted), who(last))

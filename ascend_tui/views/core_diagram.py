"""The AI Core as a diagram: its memories with their fill, its units, and the path that the current step takes."""

from dataclasses import dataclass

import numpy as np
from rich.style import Style
from rich.text import Text

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.debugger.regions import MemoryRegions
from ascend_tui.views.canvas import Canvas
from ascend_tui.views.memory_map import MemoryMap
from ascend_tui.views.safe_text import safe
from ascend_tui.views.tensors import size_text
from ascend_tui.views.theme import PIPE_NAMES, Theme
from ascend_tui.views.wrap import elided, wrapped
from emulator.isa.hardware import CAPACITY, Pipe, Space

LEAST_WIDTH = 54
VECTOR_ROWS, CUBE_ROWS = 4, 7
JOBS = {
    Pipe.S: "runs your code, and hands each call to its pipe",
    Pipe.MTE2: "copies from GM into the core",
    Pipe.V: "computes on tensors in UB",
    Pipe.MTE3: "copies out to GM",
    Pipe.MTE1: "loads L0A and L0B from L1",
    Pipe.M: "multiplies L0A by L0B, into L0C",
    Pipe.FIX: "converts L0C, and copies it out",
}


@dataclass(frozen=True)
class Path:
    """What a step uses."""

    pipe: Pipe
    reads: frozenset[Space]
    writes: frozenset[Space]

    @classmethod
    def of(cls, cursor: Cursor) -> "Path":
        """Queue calls and flags move no data: they are Scalar's work, whichever pipe they hold."""
        operands = cursor.instruction.operands
        return cls(
            cursor.instruction.pipe if operands else Pipe.S,
            frozenset(each.space for each in operands if each.access.reads),
            frozenset(each.space for each in operands if each.access.writes),
        )


def _partner(cursor: Cursor) -> Cursor | None:
    """In a mixed kernel, a core of the other kind in the cursor's group, as far as it has come."""
    launch, own = cursor.launch, cursor.launch.cores[cursor.core]
    if cursor.request:
        return cursor.request
    for index, core in enumerate(launch.cores):
        if core.group == own.group and core.cube != own.cube:
            steps = launch.steps_of(index)
            if done := int(np.searchsorted(steps, cursor.step)):
                return cursor.at(steps[done - 1])
    return None


def step_sentence(regions: MemoryRegions, theme: Theme) -> Text:
    """`MTE2 copies 4 KiB: x_gm in GM → x_local in UB`."""
    cursor, palette = regions.cursor, theme.palette
    name, pipe = safe(cursor.call), Path.of(cursor).pipe
    unit = (f"{PIPE_NAMES[pipe]} ", theme.tile(int(cursor.launch.tile[cursor.step])) + palette.strong)
    if not regions.operands:
        return Text.assemble(unit, f"runs {name}", (", which moves no data", palette.muted))
    sources = [safe(tensor.name) for use, tensor in regions.operands if use.operand.access.reads]
    targets = [safe(tensor.name) for use, tensor in regions.operands if use.operand.access.writes]
    sides = [", ".join(dict.fromkeys(names)) for names in (sources, targets)]
    size = size_text(regions.operands[0][0].operand.layout.nbytes)
    does = f"runs {name} on {size}" if pipe in (Pipe.S, Pipe.V, Pipe.M) else f"copies {size}"
    return Text.assemble(unit, does, (": ", palette.muted), f" {theme.glyphs.arrow} ".join(filter(None, sides)))


class CoreDiagram:
    def __init__(self, cursor: Cursor, theme: Theme, width: int, height: int) -> None:
        self.cursor, self.theme, self.height = cursor, theme, height
        self.regions, self.path = MemoryRegions(cursor), Path.of(cursor)
        self.cube = cursor.launch.cores[cursor.core].cube
        self.lit = theme.tile(int(cursor.launch.tile[cursor.step])) + theme.palette.strong
        self.width = max(LEAST_WIDTH, min(width, 116))
        self.canvas = Canvas(self.width, theme)
        # Five columns of boxes. The first two gaps are wider, for the names of pipes.
        more = (self.width - LEAST_WIDTH) // 10
        self.gap = 2 + more
        self.box = 8 + (self.width - LEAST_WIDTH - 4 * more) // 5
        self.gm = self.width - 4 * self.box - 4 * self.gap - 8

    def lines(self) -> list[Text]:
        """Where both kinds of core do not fit, only the cursor's is drawn."""
        both = self.height >= VECTOR_ROWS + CUBE_ROWS
        partner = _partner(self.cursor) if both else None
        other = MemoryRegions(partner) if partner else None
        rows = 0
        if both or not self.cube:
            self._vector_core(other if self.cube else self.regions)
            rows += VECTOR_ROWS
        if both or self.cube:
            rows += both and self.height >= VECTOR_ROWS + CUBE_ROWS + 2
            self._cube_core(rows, self.regions if self.cube else other)
            rows += CUBE_ROWS
        rows = max(rows, min(len(self.regions.arrays) + 2, self.height - 1))
        self._global_memory(rows)
        return [*self.canvas.lines(), *self._notes(self.height - rows)]

    def _notes(self, room: int) -> list[Text]:
        palette = self.theme.palette
        lines = wrapped(step_sentence(self.regions, self.theme), self.width)
        jobs = [
            Text.assemble(
                (f"{PIPE_NAMES[pipe]:8}", self.lit if pipe == self.path.pipe else palette.text), (job, palette.muted)
            )
            for pipe, job in JOBS.items()
            if pipe in self.cursor.launch.cores[self.cursor.core].pipes
        ]
        if room > len(lines) + len(jobs):
            lines += [Text(), *jobs]
        return [Text()] * (room > len(lines)) + lines if room > 0 else []

    def _style(self, lit: bool, present: bool) -> Style:
        return self.lit if lit else self.theme.palette.muted if present else self.theme.palette.faint

    def _global_memory(self, rows: int) -> None:
        lit, palette = Space.GM in self.path.reads | self.path.writes, self.theme.palette
        self.canvas.box(0, 0, self.gm, rows, "GM", self._style(lit, True), lit)
        used = [use.address for use, _ in self.regions.operands if use.operand.space == Space.GM]
        for y, array in enumerate(self.regions.arrays[: rows - 2], 1):
            name = elided(safe(array.name), self.gm - 3, self.theme)
            style = self.lit if any(array.holds(Space.GM, address) for address in used) else palette.text
            self.canvas.put(2, y, Text(name, style))
            size = size_text(array.end - array.address)
            if len(name) + len(size) + 5 <= self.gm:
                self.canvas.put(self.gm - 2 - len(size), y, Text(size, palette.muted))

    def _memory(self, space: Space, x: int, y: int, width: int, height: int, regions: MemoryRegions | None) -> None:
        theme, palette, inner = self.theme, self.theme.palette, width - 2 - 2 * (width > 9)
        lit = space in self.path.reads | self.path.writes
        used, capacity, left = regions.used(space) if regions else 0, CAPACITY[space], x + 1 + (width > 9)
        self.canvas.box(x, y, width, height, space.name, self._style(lit, regions is not None), lit)
        if regions is None:
            self.canvas.put(left, y + 1, Text(f"{capacity >> 10}{' KiB' if inner > 6 else 'K'}", palette.faint))
            return
        share = f"{max(used / capacity, 0.01 * bool(used)):.0%}"
        amount = f"{size_text(used).removesuffix(' KiB')} of {size_text(capacity)}"
        words = amount if inner >= len(amount) + 8 else share
        cells = inner - len(words) - 1
        bar = ("#" if theme.ascii else "■") * min(cells, -(-used * cells // capacity))
        fill = palette.error if used > capacity else self.lit if lit else palette.note
        gauge = Text.assemble((bar, fill), (theme.glyphs.dot * (cells - len(bar)), palette.faint), f" {words}")
        self.canvas.put(left, y + height - 2, gauge)
        if height == VECTOR_ROWS:
            self.canvas.put(left, y + 1, MemoryMap(regions, None, theme).chips(space, inner))
        else:
            busy = [tensor for _, tensor in self.regions.operands]
            for row, region in enumerate([each for each in regions.regions_in(space) if each.named][: height - 3], 1):
                used_now = any(region.tensor.holds(each.space, each.address) for each in busy)
                name = elided(safe(region.short_name), inner, theme)
                self.canvas.put(left, y + row, Text(name, self.lit if used_now else palette.text))

    def _unit(self, pipe: Pipe, x: int, y: int, width: int, height: int, present: bool) -> None:
        lit = self.path.pipe == pipe
        style = self._style(lit, present)
        self.canvas.box(x, y, width, height, "", style, lit)
        words = [PIPE_NAMES[pipe], elided(safe(self.cursor.call), width - 2, self.theme) if lit else ""]
        for row, word in enumerate(words[: height - 2]):
            self.canvas.put(x + 1, y + max(1, (height - 2) // 2) + row, Text(word.center(width - 2), style))

    def _vector_core(self, regions: MemoryRegions | None) -> None:
        path, present, unit = self.path, regions is not None, min(self.box + 2 * (self.box > 9), 14)
        left, scalar = self.gm + self.gap + 4, self.width - unit
        vector = scalar - unit - 1
        right = vector - self.gap

        def arrow(start: int, end: int, y: int, label: str, lit: bool) -> None:
            self.canvas.arrow(start, end, y, label, self._style(lit, present), lit)

        self._memory(Space.UB, left, 0, right - left, VECTOR_ROWS, regions)
        arrow(self.gm, left - 1, 1, "MTE2", path.pipe == Pipe.MTE2 and not self.cube)
        arrow(left - 1, self.gm, 2, "MTE3", path.pipe == Pipe.MTE3 and not self.cube)
        arrow(right, vector - 1, 1, "", path.pipe == Pipe.V and bool(path.reads))
        arrow(vector - 1, right, 2, "", path.pipe == Pipe.V and bool(path.writes))
        self._unit(Pipe.V, vector, 0, unit, VECTOR_ROWS, present)
        self._unit(Pipe.S, scalar, 0, unit, VECTOR_ROWS, True)

    def _cube_core(self, y: int, regions: MemoryRegions | None) -> None:
        path, present, box, gap = self.path, regions is not None, self.box, self.gap
        l1 = self.gm + gap + 4
        l0 = l1 + box + gap + 4
        cube, l0c = l0 + box + gap, l0 + 2 * (box + gap)

        def arrow(start: int, end: int, row: int, label: str, lit: bool) -> None:
            self.canvas.arrow(start, end, y + row, label, self._style(lit, present), lit)

        self._memory(Space.L1, l1, y, box, 6, regions)
        arrow(self.gm, l1 - 1, 1, "MTE2", self.cube and path.pipe == Pipe.MTE2)
        arrow(l1 - 1, self.gm, 4, "MTE3", self.cube and path.pipe == Pipe.MTE3)
        for row, space in ((0, Space.L0A), (3, Space.L0B)):
            self._memory(space, l0, y + row, box, 3, regions)
            loads = space in path.writes  # MTE2 can also load it straight from GM.
            arrow(l1 + box, l0 - 1, row + 1, PIPE_NAMES[path.pipe if loads else Pipe.MTE1], loads)
            arrow(l0 + box, cube - 1, row + 1, "", space in path.reads)
        self._unit(Pipe.M, cube, y, box, 6, present)
        arrow(cube + box, l0c - 1, 2, "", path.pipe == Pipe.M)
        self._memory(Space.L0C, l0c, y, box, 6, regions)
        fix, turn = path.pipe == Pipe.FIX, l0c + box // 2
        arrow(turn - 1, self.gm, 6, "FIX", fix and Space.L1 not in path.writes)
        if fix and Space.L1 in path.writes:
            arrow(turn - 1, l1 + box // 2, 6, "FIX", True)
        self.canvas.corner(turn, y + 6, self._style(fix, present), fix)

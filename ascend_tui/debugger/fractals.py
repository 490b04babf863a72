"""The matrix that fractal data holds. Memory does not say, so the steps that use the data are asked."""

from dataclasses import dataclass

import numpy as np

from ascend_tui.debugger.cursor import Cursor
from emulator.isa.cube.fractal import FRACTAL, SIDE, ceil_div, round_up
from emulator.isa.hardware import BLOCK, Space
from emulator.isa.instruction import CubeInstruction, Instruction, Transfer
from emulator.isa.layout import Array
from emulator.trace.accesses import Accesses
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch

ORDERS = ("Nz", "Zz", "Zn")  # Of C, A and B.


@dataclass(frozen=True)
class Axis:
    """The rows or the columns of a matrix."""

    length: int
    group: int  # How many of them one fractal has.
    stride: int  # Bytes from one to the next inside a fractal...
    pitch: int  # ...and from one fractal to the next.

    def offsets(self, index: Array) -> Array:
        offsets: Array = index // self.group * self.pitch + index % self.group * self.stride
        return offsets


@dataclass(frozen=True)
class Fractals:
    order: str  # The capital is the order of the fractals, and the small letter that of the elements in one.
    rows: Axis
    columns: Axis

    @classmethod
    def packed(cls, order: str, rows: int, columns: int, itemsize: int, space: Space) -> "Fractals":
        """With no gaps but the padding to whole fractals."""
        c0 = SIDE if space == Space.L0C else BLOCK // itemsize
        if order == "Nz":
            line = c0 * itemsize
            down, across = Axis(rows, 1, 0, line), Axis(columns, c0, itemsize, round_up(rows, SIDE) * line)
        elif order == "Zz":
            down = Axis(rows, SIDE, BLOCK, ceil_div(columns, c0) * FRACTAL)
            across = Axis(columns, c0, itemsize, FRACTAL)
        else:
            down = Axis(rows, c0, itemsize, ceil_div(columns, SIDE) * FRACTAL)
            across = Axis(columns, SIDE, BLOCK, FRACTAL)
        return cls(order, down, across)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows.length, self.columns.length

    def offsets(self, index: Array) -> Array:
        """Where elements lie that are counted row by row."""
        row, column = np.divmod(index, self.columns.length)
        offsets: Array = self.rows.offsets(row) + self.columns.offsets(column)
        return offsets


def _told(instruction: Instruction, index: int) -> Fractals | None:
    """What an instruction says of one operand."""
    operand = instruction.operands[index]
    space, layout, size = operand.space, operand.layout, operand.layout.dtype.itemsize
    if isinstance(instruction, CubeInstruction) and index < 3:
        m, n, k = instruction.m, instruction.n, instruction.k
        if index == 1 and m == 1:  # A is then a flat vector.
            return None
        return Fractals.packed(ORDERS[index], *((m, n), (m, k), (k, n))[index], size, space)
    # The axes of such a move, on its fractal side, are matrix, row, column of fractals, and column in it.
    fractal_side = space in (Space.L1, Space.UB) and len(layout.strides) == 4
    if isinstance(instruction, Transfer) and instruction.converts_layout and fractal_side:
        _, rows, _, width = layout.shape
        columns = Axis(instruction.row_bytes // size, width, size, layout.strides[2])
        return Fractals("Nz", Axis(rows, 1, 0, layout.strides[1]), columns)
    return None


@per_launch
def _table(launch: Launch) -> list[Fractals | None]:
    """In the order of `Accesses.operands`."""
    return [_told(each, index) for each in launch.instructions for index in range(len(each.operands))]


@per_launch
def _layout_accesses(launch: Launch, core: int) -> dict[tuple[Space, int], Accesses]:
    """By the place of a matrix: the accesses that tell its form."""
    has_layout = np.array([each is not None for each in _table(launch)], bool)
    if not has_layout.any():
        return {}
    accesses = Accesses.of(launch, launch.steps_of(core))
    accesses = accesses.where(has_layout[accesses.operand])
    return {
        (space, address): within.where(within.address == address)
        for space in Space
        for within in [accesses.within(space)]
        for address in np.unique(within.address).tolist()
    }


def matrix_starts(cursor: Cursor, space: Space, low: int, high: int) -> list[int]:
    """The addresses from `low` to `high` at which some step knows of a matrix, the highest first."""
    known = _layout_accesses(cursor.launch, cursor.core)
    return sorted((address for where, address in known if where == space and low <= address <= high), reverse=True)


def fractals_at(cursor: Cursor, space: Space, address: int, itemsize: int) -> Fractals | None:
    """A matrix has the form in which it was last written, or else that in which it is next read."""
    found = _layout_accesses(cursor.launch, cursor.core).get((space, address))
    if found is None:
        return None
    row = min(int(np.searchsorted(found.step, cursor.step)), len(found.step) - 1)
    if row and found.step[row] > cursor.step and found.operands[found.operand[row]].access.writes:
        row -= 1
    operand = int(found.operand[row])
    return _table(cursor.launch)[operand] if found.operands[operand].layout.dtype.itemsize == itemsize else None

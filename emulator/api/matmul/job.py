"""One product, as a Matmul hands it to its cube core."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from emulator.api.enums import MatmulPolicy
from emulator.api.matmul.plan import Plan
from emulator.api.tensor import BaseTensor
from emulator.isa.cube.fixpipe import Conversion
from emulator.isa.cube.fractal import ceil_div
from emulator.isa.cube.mmad import Hf32

# On which side of the diagonal a policy's tiles lie.
TRIANGLES = {MatmulPolicy.TrianUpperMatmulPolicy: 1, MatmulPolicy.TrianLowerMatmulPolicy: -1}


class Matrix(NamedTuple):
    """A matrix in memory. ND has rows of `pitch` elements. NZ has columns of fractals, `width` by `pitch` rows each."""

    tensor: BaseTensor
    pitch: int
    width: int = 0

    def at(self, row: int, column: int) -> BaseTensor:
        if self.width:
            index = (column // self.width * self.pitch + row) * self.width + column % self.width
        else:
            index = row * self.pitch + column
        return self.tensor.view(self.tensor.dtype.bytes(index))


class Tile(NamedTuple):
    """A base tile of C, in elements from the corner of the core's block."""

    top: int
    left: int
    rows: int
    columns: int
    along_k: range  # Where its base blocks start.


@dataclass(frozen=True, eq=False)
class Job:
    owner: str  # The user's name for the Matmul.
    plan: Plan
    a: Matrix
    b: Matrix
    bias: BaseTensor | None
    m: int
    n: int
    k: int
    n_first: bool
    hf32: Hf32 | None
    policy: MatmulPolicy
    indices: Matrix | None  # Of a sparse B, with a byte for each eight elements along K.
    partial: bool  # Each base block along K gives a tile of its own.

    @cached_property
    def tiles(self) -> list[Tile]:
        """In the order of `iterate`: a group of `step` columns at a time, row by row; or the mirror image of that."""
        a, b = self.plan.a, self.plan.b
        cells = [(i, j) for i in range(ceil_div(self.m, a.base)) for j in range(ceil_div(self.n, b.base))]
        cells.sort(key=lambda cell: (cell[0] // a.step, *cell[::-1]) if self.n_first else (cell[1] // b.step, *cell))
        corners = [(i * a.base, j * b.base) for i, j in cells if (j - i) * TRIANGLES.get(self.policy, 0) >= 0]
        whole = range(0, self.k, self.plan.base_k)
        runs = [whole[index : index + 1] for index in range(len(whole))] if self.partial else [whole]
        return [
            Tile(top, left, min(a.base, self.m - top), min(b.base, self.n - left), run)
            for top, left in corners
            for run in runs
        ]


class Target(NamedTuple):
    """Where tiles of C go in GM, and how."""

    c: Matrix
    sequential: bool  # The tile is packed at the start, instead of at its place in C.
    conversion: Conversion
    quant: int | BaseTensor | None
    atomic: str | None

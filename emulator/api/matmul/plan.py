"""The buffers that a tiling needs on a cube core. The tiler and the kernel both judge a tiling by this."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from emulator.isa.cube.fractal import SIDE, block_bytes, ceil_div, per_block, round_up, side_unit
from emulator.isa.dtype import DataType
from emulator.isa.hardware import CAPACITY, Space

SUM_BYTES = 4  # Of an element in L0C or the bias table.
SCALE_BYTES = 8
MAX_BASE = 4080  # The largest whole number of fractals that an mmad takes.


class Side(NamedTuple):
    """What a tiling says about A along M, or about B along N."""

    base: int
    k_major: bool  # Its rows in memory run along K: A as it is, or B transposed.
    step: int = 1  # Base blocks that L1 keeps along M or N...
    step_k: int = 1  # ...and along K.
    depth: int = 1  # Base blocks that L1 has room for. 0 if the kernel has put the matrix there itself.
    l0_buffers: int = 1


class Fault(NamedTuple):
    code: str
    message: str
    help: str


@dataclass(frozen=True)
class Plan:
    dtype: DataType
    a: Side
    b: Side
    base_k: int
    k: int
    l0c_buffers: int = 1  # 0 if the kernel gives each tile its place.
    bias: DataType | None = None
    scales: bool = False  # The result is quantised, perhaps by a parameter for each column.
    mdl: bool = False  # L1 is filled `step` by `step_k` blocks at once. The Norm template loads one at a time.
    staggered: bool = False  # Each core starts at another place along K. Only the timing follows that.
    sparse: bool = False  # B holds two of each four elements along K, and has indices that say which.
    unit_flag: bool = False  # A tile's fixpipe overlaps its last mmad, and the next tile's first.

    @property
    def k_blocks(self) -> int:
        return ceil_div(self.k, self.base_k)

    @property
    def k_unit(self) -> int:
        c0 = per_block(self.dtype) << self.sparse
        return c0 if self.a.k_major and self.b.k_major else max(SIDE, c0)

    def unit(self, side: Side) -> int:
        return side_unit(self.dtype, side.k_major)

    def block(self, side: Side) -> int:
        """The bytes of one base block."""
        return block_bytes(side.base, self.base_k, self.dtype, side.k_major)

    @property
    def columns(self) -> int:
        """Of a tile of C in L0C."""
        return round_up(self.b.base, self.unit(self.b))

    @property
    def tile(self) -> int:
        return round_up(self.a.base, SIDE) * self.columns * SUM_BYTES

    def needs(self) -> dict[Space, int]:
        per_column = (self.bias.size if self.bias else 0) + self.scales * SCALE_BYTES
        return {
            Space.L0C: self.tile * self.l0c_buffers,
            Space.L0A: self.block(self.a) * self.a.l0_buffers,
            Space.L0B: self.block(self.b) * self.b.l0_buffers,
            Space.BT: self.columns * SUM_BYTES if self.bias else 0,
            Space.L1: sum(self.block(side) * side.depth for side in (self.a, self.b)) + self.columns * per_column,
        }

    def first_capacity_fault(self, room: Mapping[Space, int] = CAPACITY) -> Fault | None:
        """The first memory that is too small."""
        space = next((space for space, size in self.needs().items() if size > room[space]), None)
        if space is None:
            return None
        a, b, dtype = self.a, self.b, self.dtype
        what, lower = {
            Space.L0C: (f"{self.l0c_buffers} x {a.base} x {b.base} 32-bit sums", "base_m, base_n or db_l0c"),
            Space.L0A: (f"{a.l0_buffers} x {a.base} x {self.base_k} {dtype} of A", "base_m, base_k or db_l0a"),
            Space.L0B: (f"{b.l0_buffers} x {self.base_k} x {b.base} {dtype} of B", "base_k, base_n or db_l0b"),
            Space.BT: (f"{b.base} 32-bit bias values", "base_n"),
            Space.L1: (f"{a.depth} base blocks of A and {b.depth} of B", "depth_a1, depth_b1 or the base sizes"),
        }[space]
        name = "the bias table" if space is Space.BT else space.name
        message = f"{what} need {self.needs()[space]:,} bytes of {name}, which has {room[space]:,}"
        return Fault("capacity", message, f"lower {lower}")

    def misshapen(self, m: int, n: int) -> Fault | None:
        """The first rule that the tiling breaks, on an `m` by `n` block of C."""
        bases = (
            ("base_m", self.a.base, self.unit(self.a), m),
            ("base_n", self.b.base, self.unit(self.b), n),
            ("base_k", self.base_k, self.k_unit, self.k),
        )
        for name, base, unit, length in bases:
            if not 0 < base <= MAX_BASE or (base % unit and base < length):
                message = f"{name} is {base:,}, and must be a multiple of {unit}, from {unit} to {MAX_BASE:,}"
                return Fault("bad-parameter", message, "if the tiling came from get_tiling, check that it returned 0")
        for side, letter, axis in ((self.a, "a", "m"), (self.b, "b", "n")) if self.mdl else ():
            step, step_k = f"step_{axis}", f"step_k_{letter}"
            if 0 < side.depth < side.step * side.step_k:
                message = f"depth_{letter}1 is {side.depth}, too few for one load of {side.step * side.step_k} blocks"
                return Fault("bad-parameter", message, f"make it {step} x {step_k}, or twice that to double buffer")
            if side.step > 1 and side.step_k < self.k_blocks:
                message = f"{step} is {side.step}, and the MDL template allows that only if {step_k} covers all of K"
                return Fault("bad-parameter", message, f"set {step} to 1, or {step_k} to {self.k_blocks}")
        return None

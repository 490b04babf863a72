"""The way out of L0C, with ReLU, conversion and quantisation on the way."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from emulator.isa.copy import store
from emulator.isa.cube.fractal import L0C_ROW, SIDE, ceil_div
from emulator.isa.cube.load import Axis, operand
from emulator.isa.dtype import DataType, uint64
from emulator.isa.hardware import BLOCK, Pipe, Space, Stage
from emulator.isa.instruction import Access, Operand, Statement, Transfer
from emulator.isa.layout import Array, Layout

SIGNED_BIT = 46
HALF_MAX = 65504


class Conversion(NamedTuple):
    source: DataType
    target: DataType
    relu: bool = False
    scales: bool = False  # By a quantisation parameter: the step's value, or else...
    per_column: bool = False  # ...one for each column, from a third operand.


def quantise(values: Array, parameters: Array, target: np.dtype[Any]) -> Array:
    """A parameter packs a scale with 10 mantissa bits, a right shift and its switch, an offset, and a signedness."""
    bits = parameters.view(np.int64)
    if values.dtype == np.int32:
        shifted = (values >> (bits >> 32 & 15) + 1).clip(-32768, 32767)
        values = np.where(bits >> 36 & 1, shifted, values)
    scaled: Array = values.astype(np.float32) * (bits & 0xFFFFE000).astype(np.uint32).view(np.float32)
    if target.itemsize == 2:
        return scaled.clip(-HALF_MAX, HALF_MAX)
    offset, low = (bits >> 37 & 0x1FF ^ 0x100) - 0x100, -128 * (bits >> SIGNED_BIT & 1)
    whole: Array = np.rint(np.nan_to_num(scaled).clip(-256, 255)).astype(np.int64) + offset
    return whole.clip(low, low + 255).astype(target)


@dataclass(frozen=True, eq=False, kw_only=True)
class Fixpipe(Transfer):
    """The source's axes are matrix, row, column of fractals and column in it. The target's start likewise."""

    conversion: Conversion
    columns: int
    unit_flag: bool  # It takes each fractal as soon as the mmad has finished it.

    def operand_name(self, index: int, site: Statement) -> str:
        """An operand in FB is no argument: a register points at them."""
        return "the scales" if self.operands[index].space is Space.FB else super().operand_name(index, site)

    def as_rows(self, source: Array) -> Array:
        return source.reshape(*source.shape[:2], -1)[..., : self.columns]

    def run(self, views: list[Array], value: Any) -> None:
        target, values = views[0], self.as_rows(views[1])
        if self.conversion.relu:
            values = np.maximum(values, 0)
        if self.conversion.scales:
            parameters = views[2] if self.conversion.per_column else np.array([value], np.uint64)
            values = quantise(values, parameters, target.dtype)
        store(target, values.astype(target.dtype, copy=False).reshape(target.shape), self.atomic)

    def propagate(self, marks: list[Array]) -> None:
        result = np.maximum(self.as_rows(marks[1]), marks[2] if self.conversion.per_column else 0)
        store(marks[0], result.reshape(marks[0].shape), "max" if self.atomic else None)


def nz_width(dtype: DataType, channel_split: bool) -> int:
    """The elements in a row of an NZ result's fractals: 8-bit ones merge two of L0C's."""
    return 8 if channel_split else max(SIDE, BLOCK // dtype.size)


def nz_layout(dtype: DataType, rows: int, columns: int, width: int, pitch: int) -> Layout:
    if columns % width == 0:
        shape = (1, rows, columns // width, width)
        return Layout(dtype.numpy, shape, (0, width * dtype.size, pitch, dtype.size))
    # A last 8-bit fractal with no partner to merge with stays 16 wide.
    group, within = np.divmod(np.arange(columns), width)
    widths = np.where(group < columns // width, width, SIDE)
    return Layout.indexed(dtype.numpy, (group * pitch + within + np.arange(rows)[:, None] * widths)[None])


@lru_cache(4096)
def fixpipe_instruction(
    name: str,
    target: Space,
    conversion: Conversion,
    rows: int,
    columns: int,
    source_height: int,
    pitch: int,
    *,
    width: int = 0,
    matrices: Axis = (1, 0, 0),
    atomic: str | None = None,
    unit_flag: bool = False,
    bypasses_l2: bool = False,
    scales_in: Space = Space.L1,
) -> Fixpipe:
    """With a `width` the target is NZ, and `pitch` bytes part its columns of fractals; otherwise they part its rows."""
    dtype, access = conversion.target, Access.UPDATE if atomic else Access.WRITE
    if width:
        columns += -columns % min(width, SIDE)
        dst = Operand("dst", access, target, nz_layout(dtype, rows, columns, width, pitch))
        count, row_bytes = ceil_div(columns, width), rows * width * dtype.size
    else:
        dst = operand("dst", access, target, dtype, matrices[:2], (rows, pitch), (columns, dtype.size))
        count, row_bytes = matrices[0] * rows, columns * dtype.size
    fractals = (ceil_div(columns, SIDE), source_height * L0C_ROW)
    src = operand("src", Access.READ, Space.L0C, conversion.source, matrices[::2], (rows, L0C_ROW), fractals, (SIDE, 4))
    scales = operand("cbuf_workspace", Access.READ, scales_in, uint64, (columns, 8))
    return Fixpipe(
        name=name,
        pipe=Pipe.FIX,
        stage=Stage.Aggregate,
        operands=(dst, src, scales) if conversion.per_column else (dst, src),
        atomic=atomic,
        rows=count,
        row_bytes=row_bytes,
        pitch=pitch,
        converts_layout=not width,
        bypasses_l2=bypasses_l2,
        conversion=conversion,
        columns=columns,
        unit_flag=unit_flag,
    )

"""The high-level calls that work row by row. They compute in float32, and rows may end in padding."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from emulator.isa.dtype import DataType, float16
from emulator.isa.hardware import BLOCK, REPEAT
from emulator.isa.instruction import Access, Operand, VectorInstruction
from emulator.isa.layout import Array
from emulator.isa.vector.iteration import Passes, dense
from emulator.isa.vector.kinds import Routine, scratch


class Rows(NamedTuple):
    height: int
    pitch: int  # In elements.
    length: int  # Without the padding.

    def matrix(self, name: str, access: Access, dtype: DataType) -> Operand:
        return dense(name, access, dtype, self.height, self.pitch)

    def column(self, name: str, access: Access, dtype: DataType) -> Operand:
        """A number for each row, which fills a block."""
        return dense(name, access, dtype, self.height, BLOCK // dtype.size)

    def passes(self, dtype: DataType, by_element: str, by_row: str, by_column: str) -> Passes:
        """The basic ops that run on every element, on one repeat per row, and on one block per row."""
        elements = -(-4 * self.height * self.pitch // REPEAT)
        counts = {by_element: elements, by_row: self.height, by_column: -(-self.height // 8)}
        casts = (("cast", 4, elements),) * 2 if dtype is float16 else ()
        return tuple((op, 4, repeats) for ops, repeats in counts.items() for op in ops.split()) + casts


@dataclass(frozen=True, eq=False, kw_only=True)
class RowRoutine(Routine):
    length: int

    def row_marks(self, marks: Array) -> Array:
        result: Array = marks[:, : self.length].max(-1, keepdims=True)
        return result


@dataclass(frozen=True, eq=False, kw_only=True)
class Softmax(RowRoutine):
    """Operands: the target, sums, maxima and source; to update, also the correction and the earlier sums and maxima."""

    divides: bool
    updates: bool

    def compute(self, views: list[Array], value: Any) -> None:
        x = views[3].astype(np.float32)
        high = x[:, : self.length].max(-1, keepdims=True)
        if self.updates:
            high = np.maximum(high, views[6][:, :1])
        weights = np.exp(x - high)
        total = weights[:, : self.length].sum(-1, keepdims=True)
        if self.updates:
            correction = np.exp(views[6][:, :1] - high)
            total += correction * views[5][:, :1]
            views[4][...] = correction
        views[0][...], views[1][...], views[2][...] = weights / total if self.divides else weights, total, high

    def propagate(self, marks: list[Array]) -> None:
        result = self.row_marks(marks[3])
        if self.updates:
            marks[4][...] = result = np.maximum(result, marks[6][:, :1])
        marks[0][...], marks[2][...] = np.maximum(marks[3], result), result
        marks[1][...] = np.maximum(result, marks[5][:, :1]) if self.updates else result


class RmsNorm(RowRoutine):
    """The step's value is epsilon, and the reciprocal of a row's length as the tiling gives it."""

    def compute(self, views: list[Array], value: Any) -> None:
        epsilon, reciprocal = map(np.float32, value)
        x = views[1].astype(np.float32)
        mean = np.square(x[:, : self.length]).sum(-1, keepdims=True) * reciprocal
        views[0][...] = x * (1 / np.sqrt(mean + epsilon)) * views[2]

    def propagate(self, marks: list[Array]) -> None:
        marks[0][...] = np.maximum(np.maximum(marks[1], marks[2]), self.row_marks(marks[1]))


@lru_cache(4096)
def softmax_instruction(
    name: str, dtype: DataType, sums: DataType, rows: Rows, updates: bool, work: int
) -> VectorInstruction:
    """`work` is how many bytes of a work buffer it overwrites."""
    operands = [
        rows.matrix("dst", Access.WRITE, dtype),
        rows.column("sum", Access.WRITE, sums),
        rows.column("max", Access.WRITE, sums),
        rows.matrix("src", Access.READ, dtype),
    ]
    if updates:
        operands.append(rows.column("exp_max_tensor", Access.WRITE, dtype))
        operands += [rows.column(earlier, Access.READ, sums) for earlier in ("in_exp_sum_tensor", "in_max_tensor")]
    divides = name == "softmax"
    by_column = "brcb brcb" + " max sub exp mul add" * updates
    return Softmax(
        name=name,
        operands=(*operands, *scratch("temp_buffer" if divides else "shared_tmp_buffer", work)),
        passes=rows.passes(dtype, "max sub exp add" + " div" * divides, "whole_reduce_max whole_reduce_sum", by_column),
        positional=len(operands),
        length=rows.length,
        divides=divides,
        updates=updates,
    )


@lru_cache(4096)
def rmsnorm_instruction(dtype: DataType, rows: Rows, work: int) -> VectorInstruction:
    operands = (
        rows.matrix("dst", Access.WRITE, dtype),
        rows.matrix("src", Access.READ, dtype),
        dense("gamma", Access.READ, dtype, rows.pitch),
        *scratch("temp_buffer", work),
    )
    passes = rows.passes(dtype, "mul add muls mul", "repeat_reduce_sum", "muls adds ln muls exp")
    return RmsNorm(name="rmsnorm", operands=operands, passes=passes, positional=3, length=rows.length)

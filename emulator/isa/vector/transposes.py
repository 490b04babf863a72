"""Transposes of a 16 by 16 tile, of sixteen scattered blocks, and between NCHW and NHWC."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from emulator.isa.dtype import DataType, uint64
from emulator.isa.hardware import BLOCK, REPEAT, Space
from emulator.isa.instruction import Access, Operand, VectorInstruction
from emulator.isa.layout import Array, Layout
from emulator.isa.vector.iteration import dense, nothing
from emulator.isa.vector.kinds import Rearrangement, scratch

SIDE = 16


class Transpose(Rearrangement):
    def compute(self, views: list[Array], value: Any) -> None:
        views[0][...] = views[1].swapaxes(1, 2)


@dataclass(frozen=True, eq=False, kw_only=True)
class TransposeBlocks(Rearrangement):
    """Sixteen targets, then sixteen sources, each by repeat and lane. 8-bit types use half of each block."""

    halves: tuple[slice, slice]

    def compute(self, views: list[Array], value: Any) -> None:
        columns = np.stack([source[:, self.halves[1]] for source in views[SIDE : 2 * SIDE]], axis=-1)
        rows = columns.reshape(len(columns), SIDE, -1)  # A column of 32-bit elements fills two blocks.
        for place, target in enumerate(views[:SIDE]):
            target[:, self.halves[0]] = rows[:, place]


@lru_cache(4096)
def transpose_instruction(dtype: DataType, batches: int, rows: int, columns: int, work: int) -> VectorInstruction:
    """`work` is the size of the work buffer."""
    if not batches * rows * columns:
        return nothing("transpose")
    operands = (
        dense("dst", Access.WRITE, dtype, batches, columns, rows),
        dense("src", Access.READ, dtype, batches, rows, columns),
        *scratch("shared_tmp_buffer", work),
    )
    # Through a work buffer, data are turned, regrouped and turned again.
    passes = (("transpose", dtype.size, -(-operands[0].layout.nbytes // REPEAT)),) * (3 if work else 1)
    return Transpose(name="transpose", operands=operands, passes=passes, positional=3, disjoint=bool(work))


@lru_cache(4096)
def transpose_blocks_instruction(
    dtype: DataType, repeats: int, strides: tuple[int, int], high_halves: tuple[bool, bool], from_tables: bool
) -> VectorInstruction:
    """Pairs are of the target and the source. With `from_tables`, two more operands hold their addresses."""
    if not repeats:
        return nothing("trans_data_to_5hd")
    lanes = BLOCK // dtype.size
    halves = [slice(SIDE, None) if high and lanes > SIDE else slice(SIDE) for high in high_halves]
    operands = []
    for side, access, stride, half in zip(("dst", "src"), (Access.WRITE, Access.READ), strides, halves, strict=True):
        mask = np.zeros(lanes, bool)
        mask[half] = True
        layout = Layout(dtype.numpy, (repeats, lanes), (stride * BLOCK, dtype.size), None if mask.all() else mask)
        operands += [Operand(f"{side}_list[{i}]", access, Space.UB, layout, repeat_stride=stride) for i in range(SIDE)]
    if from_tables:
        operands += [dense(f"{side}_or_list", Access.READ, uint64, SIDE) for side in ("dst", "src")]
    return TransposeBlocks(
        name="trans_data_to_5hd",
        operands=tuple(operands),
        passes=(("trans_data_to_5hd", dtype.size, 2 * repeats),),
        positional=0,
        halves=(halves[0], halves[1]),
    )

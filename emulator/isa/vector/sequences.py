"""Fills lanes with rising numbers."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from emulator.isa.dtype import DataType
from emulator.isa.hardware import REPEAT
from emulator.isa.instruction import Access, VectorInstruction
from emulator.isa.layout import Array
from emulator.isa.vector.iteration import Iteration, Strides, nothing, store_rows, walk

BLOCKS = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class Sequence(VectorInstruction):
    """The step's value is the first number."""

    iteration: Iteration

    def run(self, views: list[Array], value: Any) -> None:
        lanes, repeats = self.iteration.lanes, self.iteration.repeats
        numbers = (value + np.arange(repeats * lanes).reshape(repeats, lanes)).astype(views[0].dtype)
        store_rows(views[0], self.operands[0].layout, numbers)


@lru_cache(256)
def sequence_instruction(dtype: DataType, iteration: Iteration, strides: Strides) -> VectorInstruction:
    """The library writes the first block with the scalar unit, and adds to it block by block, then by repeats."""
    if iteration.empty:
        return nothing("create_vec_index")
    passes = (("adds", REPEAT // iteration.lanes, 1),) * (BLOCKS - 1) + iteration.passes("adds")
    operands = walk(iteration, [("dst", Access.WRITE, dtype, strides)])
    return Sequence(name="create_vec_index", operands=operands, passes=passes, iteration=iteration)

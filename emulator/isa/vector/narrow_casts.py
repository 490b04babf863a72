"""Casts whose narrow side is not a lane for each lane: int4, and the 8-bit results of cast_deq."""

from functools import lru_cache
from typing import Any

import numpy as np

from emulator.isa.cube.fixpipe import quantise
from emulator.isa.dtype import DataType, int4, int16, uint32
from emulator.isa.hardware import BLOCK, Space
from emulator.isa.instruction import Access, Operand, VectorInstruction
from emulator.isa.layout import Array, Layout
from emulator.isa.vector.elementwise import Elementwise, unary_instruction
from emulator.isa.vector.iteration import Iteration, Strides, nothing, store
from emulator.isa.vector.nibbles import pack, unpack
from emulator.isa.vector.rounding import convert

PER_BLOCK = BLOCK // int16.size


class CastInt4(Elementwise):
    """A lane is a pair of elements: a byte of int4, or a word of float16. `op` is the rounding mode."""

    def compute(self, views: list[Array], value: Any) -> Any:
        source = np.ascontiguousarray(views[1])
        if source.dtype == np.uint8:
            return unpack(source).astype(np.float16).view(np.uint32)
        return pack(convert(source.view(np.float16), np.dtype(np.int8), self.op).clip(-8, 7))


def int4_cast_instruction(
    mode: str, narrows: bool, iteration: Iteration, strides: tuple[Strides, ...]
) -> VectorInstruction:
    """`iteration` counts elements. A pair takes part if its first element does."""
    mask = sum((iteration.mask >> 2 * lane & 1) << lane for lane in range(iteration.lanes // 2))
    pairs = Iteration(iteration.lanes // 2, iteration.repeats, mask, iteration.total and -(-iteration.total // 2))
    source, target = (uint32, int4) if narrows else (int4, uint32)
    return unary_instruction(CastInt4, "cast", mode, source, target, pairs, strides)


class Requantise(VectorInstruction):
    """The step's value has a quantisation parameter, or one for each lane of a block."""

    def run(self, views: list[Array], value: Any) -> None:
        store(views[0], self.operands[0].layout, quantise(views[1], np.array(value, np.uint64), views[0].dtype))

    def propagate(self, marks: list[Array]) -> None:
        marks[0][...] = marks[1]


@lru_cache(4096)
def requantise_instruction(
    target: DataType, iteration: Iteration, strides: tuple[Strides, ...], high_half: bool
) -> VectorInstruction:
    """A block of int16 gives half a block of bytes. The other half keeps its contents."""
    if iteration.empty:
        return nothing("cast_deq")
    enabled = iteration.enabled().reshape(iteration.repeats, 8, 1, PER_BLOCK)
    written = enabled & np.array([[not high_half], [high_half]])
    to, of = ((repeat * BLOCK, block * BLOCK) for block, repeat in strides)
    operands = (
        Operand("dst", Access.WRITE, Space.UB, Layout(target.numpy, written.shape, (*to, PER_BLOCK, 1), written)),
        Operand("src", Access.READ, Space.UB, Layout(int16.numpy, enabled.shape, (*of, 0, int16.size), enabled)),
    )
    return Requantise(name="cast_deq", operands=operands, passes=iteration.passes("cast"))

"""Sums, maxima and minima, in the order in which the chip combines the elements."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from emulator.isa.dtype import DataType, uint32
from emulator.isa.hardware import BLOCK, Pipe
from emulator.isa.instruction import Access, Operand, VectorInstruction
from emulator.isa.layout import Array
from emulator.isa.vector.iteration import Iteration, Strides, by_repeat, dense, nothing, packed, store_rows, walk

NEUTRAL = {"sum": 0.0, "max": -np.inf, "min": np.inf}
Parts = tuple[str, ...]  # What a result consists of: "value" and "index", in their order in memory.
VALUE: Parts = ("value",)
VALUE_INDEX: Parts = ("value", "index")


def tree_sum(groups: Array) -> Array:
    """Adds neighbours along the last axis, whose length is a power of two, rounding at each level."""
    while groups.shape[-1] > 1:
        groups = groups[..., ::2] + groups[..., 1::2]
    return groups[..., 0]


def combine(op: str, groups: Array) -> Array:
    result: Array = tree_sum(groups) if op == "sum" else groups.max(-1) if op == "max" else groups.min(-1)
    return result


def with_indices(parts: Parts, groups: Array, enabled: Array, values: Array, dtype: np.dtype[Any]) -> Array:
    """Each group's result. An index is that of the first lane with the value, as an integer's bits."""
    index = (((groups == values[..., None]) | np.isnan(groups)) & enabled).argmax(-1)
    fields = {"value": values, "index": index.astype(f"u{dtype.itemsize}").view(dtype)}
    return np.stack([fields[part] for part in parts], axis=-1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Reduction(VectorInstruction):
    op: str
    iteration: Iteration
    parts: Parts

    def lanes(self, source: Array, fill: float) -> Array:
        return by_repeat(source, self.operands[1].layout, self.iteration.repeats, self.iteration.lanes, fill)


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupReduction(Reduction):
    """One result for each pair of lanes, each block or each repeat."""

    group: int
    lockstep: bool = True

    def groups(self, source: Array, fill: float) -> Array:
        return self.lanes(source, fill).reshape(self.iteration.repeats, -1, self.group)

    def run(self, views: list[Array], value: Any) -> None:
        groups = self.groups(views[1], NEUTRAL[self.op])
        results = combine(self.op, groups)
        if self.parts != VALUE:
            results = with_indices(self.parts, groups[:, 0], self.iteration.enabled(), results[:, 0], views[0].dtype)
        store_rows(views[0], self.operands[0].layout, results)

    def propagate(self, marks: list[Array]) -> None:
        store_rows(marks[0], self.operands[0].layout, self.groups(marks[1], 0).max(-1).repeat(len(self.parts), -1))


class TotalReduction(Reduction):
    """One result for all lanes. The repeats' own results pass through the work buffer, if there is one."""

    def run(self, views: list[Array], value: Any) -> None:
        lanes = self.lanes(views[1], NEUTRAL[self.op])
        partial = combine(self.op, lanes)
        if self.op != "sum":
            total, enabled, dtype = combine(self.op, partial[None]), self.iteration.enabled(), lanes.dtype
            result = with_indices(self.parts, lanes.reshape(1, -1), enabled.reshape(1, -1), total, dtype)[0]
            if self.parts != VALUE:  # The index counts the source's elements, gaps between repeats included.
                index = result[1:].view(f"u{dtype.itemsize}")
                repeat, lane = divmod(int(index[0]), self.iteration.lanes)
                index[0] = (
                    repeat * self.operands[1].repeat_stride * BLOCK // dtype.itemsize + lane
                ) % 256**index.itemsize
            views[2][: len(partial)] = with_indices(VALUE_INDEX, lanes, enabled, partial, dtype)
        elif len(views) > 2:
            padded = np.zeros(1 << (len(partial) - 1).bit_length(), partial.dtype)
            padded[: len(partial)] = views[2][:, 0] = partial
            result = tree_sum(padded)
        else:
            result = np.add.accumulate(partial)[-1:]
        views[0][...] = result

    def propagate(self, marks: list[Array]) -> None:
        marks[0][...] = marks[1].max()


def source(dtype: DataType, iteration: Iteration, strides: Strides) -> Operand:
    return walk(iteration, [("src", Access.READ, dtype, strides)])[0]


@lru_cache(4096)
def group_instruction(
    name: str, op: str, dtype: DataType, iteration: Iteration, group: int, stride: int, strides: Strides, parts: Parts
) -> VectorInstruction:
    """`stride` is the target's, and counts the results of one repeat. A group with no lane writes nothing."""
    if iteration.empty:
        return nothing(name)
    written = iteration.enabled().reshape(iteration.repeats, -1, group).any(-1).repeat(len(parts), -1)
    result = uint32 if parts == ("index",) else dtype
    unit = written.shape[1] * result.size
    target = packed("dst", Access.WRITE, result, written, stride * unit, min(unit, BLOCK))
    operands = target, source(dtype, iteration, strides)
    return GroupReduction(
        name=name,
        operands=operands,
        passes=iteration.passes(name),
        op=op,
        iteration=iteration,
        group=group,
        parts=parts,
    )


@lru_cache(4096)
def total_instruction(
    op: str, dtype: DataType, iteration: Iteration, stride: int, parts: Parts, uses_buffer: bool
) -> VectorInstruction:
    name, basic = f"reduce_{op}", f"whole_reduce_{op}"
    if iteration.empty:
        return nothing(name)
    operands = [dense("dst", Access.WRITE, dtype, len(parts), align=dtype.size), source(dtype, iteration, (1, stride))]
    passes = iteration.passes(basic)
    if uses_buffer:
        left = rows = iteration.repeats
        width = 1 if op == "sum" else 2
        per_block = BLOCK // dtype.size // width
        while left > 1:
            left = -(-left * width // iteration.lanes)
            passes += ((basic, dtype.size, left),)
            if parts != VALUE:  # To trace the index back, each round's results follow the last one's, on a new block.
                rows += -rows % per_block + left
        operands.append(dense("shared_tmp_buffer", Access.SCRATCH, dtype, rows, width))
    # The scalar unit stores the result, between flags that the call sets and awaits by itself.
    return TotalReduction(
        name=name,
        operands=tuple(operands),
        passes=passes,
        after=(Pipe.S, Pipe.MTE3),
        op=op,
        iteration=iteration,
        parts=parts,
    )

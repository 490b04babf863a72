"""Instructions that compute each lane of the target from the same lane of their sources."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np

from emulator.isa.dtype import DataType
from emulator.isa.instruction import Access, VectorInstruction
from emulator.isa.layout import Array
from emulator.isa.vector.iteration import Iteration, Strides, Walk, joined, lanes_of, nothing, store, walk
from emulator.isa.vector.ops import VECTOR_OPS
from emulator.isa.vector.rounding import convert, dequantize, saturate


@cache
def half_table(op: str) -> Array:
    """A function's value at every float16: quicker than numpy's own, correctly rounded, and the same on any CPU."""
    with np.errstate(all="ignore"):
        table: Array = VECTOR_OPS[op].compute(np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float64))
        return table.astype(np.float16)


@dataclass(frozen=True, eq=False, kw_only=True)
class Elementwise(VectorInstruction):
    op: str  # Its row in the table.
    lockstep: bool = True

    def compute(self, views: list[Array], value: Any) -> Any:
        op, target = VECTOR_OPS[self.op], views[0]
        inputs = views[0 if op.updates else 1 : len(op.sources) + 1]
        if op.scalar:
            return op.compute(*inputs, value)
        if len(inputs) == 1 and inputs[0].dtype == np.float16:
            return half_table(self.op).take(inputs[0].view(np.uint16))
        result = op.compute(*inputs)
        return saturate(result, target.dtype) if result.dtype.kind == "f" and target.dtype.kind in "iu" else result

    def run(self, views: list[Array], value: Any) -> None:
        target, layout = views[0], self.operands[0].layout
        if self.chained(views):
            for repeat, enabled in enumerate(layout.enabled()):
                result = self.compute([view[repeat] for view in views], value)
                np.copyto(target[repeat], result, "unsafe", enabled)
        else:
            store(target, layout, self.compute(views, value))

    def chained(self, views: list[Array]) -> bool:
        """Whether a repeat may use what the one before it wrote, as in a sum with a repeat stride of 0."""
        target = views[0]
        if target.ndim == 1 or len(target) == 1:
            return False
        return not target.strides[0] or any(not v.strides[0] and np.may_share_memory(v, target) for v in views[1:])

    def propagate(self, marks: list[Array]) -> None:
        super().propagate(marks)
        stays = [operand.access.reads and not operand.repeat_stride for operand in self.operands]
        if not self.operands[0].repeat_stride and any(stays):
            marks[0][...] = marks[0].max(axis=0)


class Direct(Elementwise):
    """The common case: one numpy call, straight into the target."""

    def run(self, views: list[Array], value: Any) -> None:
        if value is None:
            VECTOR_OPS[self.op].compute(*views[1:], out=views[0])
        else:
            VECTOR_OPS[self.op].compute(views[1], value, out=views[0])


class Move(Elementwise):
    def compute(self, views: list[Array], value: Any) -> Any:
        return views[1]


class RoundedShift(Elementwise):
    """A right shift that adds the last bit which it drops."""

    def compute(self, views: list[Array], value: Any) -> Any:
        return (views[1].astype(np.int64) + (1 << value >> 1)) >> value


class Cast(Elementwise):
    """`op` is the rounding mode. The step's value, if any, is the scale of a cast from int32 to float16."""

    def compute(self, views: list[Array], value: Any) -> Any:
        return convert(views[1], views[0].dtype, self.op) if value is None else dequantize(views[1], value)


@lru_cache(4096)
def elementwise_instruction(
    op: str, source: DataType, target: DataType, iteration: Iteration, strides: tuple[Strides, ...]
) -> VectorInstruction:
    """`strides` has those of the target, then of each source."""
    if iteration.empty:
        return nothing(op)
    row = VECTOR_OPS[op]
    walks: list[Walk] = [("dst", Access.UPDATE if row.updates else Access.WRITE, target, strides[0])]
    walks += [(name, Access.READ, source, each) for name, each in zip(row.sources, strides[1:], strict=True)]
    operands = walk(iteration, walks)
    tabled = len(row.sources) == 1 and not row.scalar and source.numpy == np.float16
    simple = operands[0].layout.mask is None and all(repeat for _, repeat in strides)
    kind = Direct if isinstance(row.compute, np.ufunc) and simple and not tabled else Elementwise
    apart = row.updates and source is not target  # A float32 sum of float16 products may share no byte with them.
    passes = iteration.passes(*row.passes or (op,))
    return kind(name=op, op=op, operands=operands, passes=passes, lockstep=not apart, disjoint=apart)


@lru_cache(4096)
def counted_instruction(op: str, source: DataType, target: DataType, count: int) -> VectorInstruction:
    lanes = lanes_of(source, target)
    strides = (joined(lanes, target), *[joined(lanes, source)] * len(VECTOR_OPS[op].sources))
    return elementwise_instruction(op, source, target, Iteration.counted(lanes, count), strides)


@lru_cache(4096)
def unary_instruction(
    kind: type[Elementwise],
    name: str,
    op: str,
    source: DataType,
    target: DataType,
    iteration: Iteration,
    strides: tuple[Strides, ...],
) -> VectorInstruction:
    """A copy or a cast."""
    if iteration.empty:
        return nothing(name)
    operands = walk(iteration, [("dst", Access.WRITE, target, strides[0]), ("src", Access.READ, source, strides[1])])
    return kind(name=name, op=op, operands=operands, passes=iteration.passes(name))

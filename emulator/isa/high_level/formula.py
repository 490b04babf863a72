"""An instruction whose arithmetic is a numpy function of whole operands."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np

from emulator.isa.dtype import DataType, float16
from emulator.isa.hardware import BLOCK, REPEAT, Space
from emulator.isa.instruction import Access, Operand, VectorInstruction
from emulator.isa.layout import Array, Layout
from emulator.isa.vector.iteration import Passes
from emulator.isa.vector.kinds import Routine, scratch

Shape = tuple[int, ...]
Results = dict[str, Any]  # By the names of the targets. It may have more than a call keeps.
# Takes the length of a row without its padding, then the step's scalars, and the sources by name. Floats are float32.
Function = Callable[..., Results]


class Part(NamedTuple):
    """An operand. A formula's parts have one rank, and broadcast against each other."""

    name: str
    access: Access
    dtype: DataType
    shape: Shape
    # Where it is not dense: a length and a stride in elements for each axis in memory. These may split the last axis,
    # or add one along which a result is repeated.
    axes: tuple[tuple[int, int], ...] = ()
    align: int = BLOCK

    def operand(self) -> Operand:
        shape, strides = tuple(n for n, _ in self.axes), tuple(step * self.dtype.size for _, step in self.axes)
        layout = Layout(self.dtype.numpy, shape, strides) if self.axes else Layout.dense(self.dtype.numpy, *self.shape)
        return Operand(self.name, self.access, Space.UB, layout, self.align)


class Work(NamedTuple):
    """The basic ops that run on every element, on one repeat of each row, and on one block of each row."""

    by_element: str
    by_row: str = ""
    by_column: str = ""

    def passes(self, dtype: DataType, height: int, pitch: int) -> Passes:
        """The library computes in float32."""
        elements = -(-4 * height * pitch // REPEAT)
        counts = zip(self, (elements, height, -(-height // 8)), strict=True)
        casts = (("cast", 4, elements),) * 2 if dtype is float16 else ()
        return tuple((op, 4, repeats) for ops, repeats in counts for op in ops.split()) + casts


def put(view: Array, shape: Shape, values: Any) -> None:
    values = np.broadcast_to(values, shape)
    view[...] = values.reshape(view.shape) if view.size == prod(shape) else values[..., None]


@dataclass(frozen=True, eq=False, kw_only=True)
class Formula(Routine):
    """The step's value, if any, is a tuple of scalars."""

    function: Function
    shapes: tuple[Shape, ...]
    length: int
    reduces: tuple[int, ...]  # The axes along which each result depends on all elements.

    def sources(self, views: list[Array]) -> dict[str, Array]:
        parts = zip(self.operands, self.shapes, views, strict=False)
        return {operand.name: view.reshape(shape) for operand, shape, view in parts if operand.access.reads}

    def targets(self, views: list[Array]) -> list[tuple[str, Shape, Array]]:
        parts = zip(self.operands, self.shapes, views, strict=False)
        return [(operand.name, shape, view) for operand, shape, view in parts if operand.access.writes]

    def compute(self, views: list[Array], value: Any) -> None:
        sources = {
            name: view.astype(view.dtype if view.dtype.kind in "iu" else np.float32)
            for name, view in self.sources(views).items()
        }
        results = self.function(self.length, *value or (), **sources)
        for name, shape, view in self.targets(views):
            put(view, shape, results[name])

    def propagate(self, marks: list[Array]) -> None:
        sources = [source.copy() for source in self.sources(marks).values()]
        for _, shape, view in self.targets(marks):
            result = np.zeros(shape, view.dtype)
            for source in sources:
                differing = tuple(axis for axis, length in enumerate(source.shape) if length not in (1, shape[axis]))
                if not differing and source.shape[-1] == shape[-1]:
                    np.maximum(result, source, out=result)
                # A source that varies along fewer axes than the reduction has, such as a weight, is not reduced.
                reduced = self.reduces if source.shape == max(self.shapes, key=prod) else ()
                axes = tuple({*differing, *(axis % len(shape) for axis in reduced)})
                if axes or source.shape[-1] != shape[-1]:
                    counted = source[..., : self.length] if len(shape) - 1 in axes else source
                    np.maximum(result, counted.max(axes, keepdims=True), out=result)
            put(view, shape, result)


class Choice(Formula):
    """The source `mask` chooses elements of `src`, so those that it leaves out have no part in the result."""

    def propagate_by_value(self, marks: list[Array], read: Callable[[int], Array]) -> None:
        mask = read(2).reshape(self.shapes[2])
        taken = self.function(self.length, 0.0, 1.0, src=np.ones(self.shapes[1], np.float32), mask=mask)["dst"]
        unknown = marks[2].reshape(self.shapes[2]).repeat(1 if self.shapes[2] == self.shapes[1] else 8, -1)
        chosen = marks[1].reshape(self.shapes[1]) * (taken != 0)
        put(marks[0], self.shapes[0], np.maximum(chosen, unknown[:, : self.length]))


class Scan(Formula):
    """Each result depends on the elements up to its own."""

    def propagate(self, marks: list[Array]) -> None:
        running = np.maximum.accumulate(self.sources(marks)["src"], self.reduces[0])
        for _, shape, view in self.targets(marks):
            put(view, shape, running[-shape[0] :])


@lru_cache(4096)
def formula_instruction(
    kind: Callable[..., Formula],
    name: str,
    function: Function,
    parts: tuple[Part, ...],
    positional: int,
    length: int,
    reduces: tuple[int, ...],
    work: Work,
    work_bytes: int,
) -> VectorInstruction:
    """It is timed by its largest part. `work_bytes` is how much of a work buffer it overwrites."""
    largest = max(parts, key=lambda part: prod(part.shape))
    return kind(
        name=name,
        operands=(*(part.operand() for part in parts), *scratch("temp_buffer", work_bytes)),
        passes=work.passes(largest.dtype, prod(largest.shape[:-1]), largest.shape[-1]),
        positional=positional,
        function=function,
        shapes=tuple(part.shape for part in parts),
        length=length,
        reduces=reduces,
    )

"""Comparisons, which give a bit per lane, lowest bit first, and the selection that those bits steer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from emulator.isa.dtype import DataType, uint8
from emulator.isa.instruction import Access, Operand, VectorInstruction
from emulator.isa.layout import Array
from emulator.isa.vector.iteration import Iteration, Strides, Walk, dense, nothing, store, used_lanes, walk

REGISTER_BYTES = 16  # Of the comparison register.
COMPARISONS = {
    "LT": np.less,
    "GT": np.greater,
    "EQ": np.equal,
    "LE": np.less_equal,
    "GE": np.greater_equal,
    "NE": np.not_equal,
}


def compare(mode: str, a: Array, b: Any) -> Array:
    return np.packbits(COMPARISONS[mode](a, b).ravel(), bitorder="little")


@dataclass(frozen=True, eq=False, kw_only=True)
class Compare(VectorInstruction):
    """The step's value, if any, stands for the second source."""

    mode: str

    def run(self, views: list[Array], value: Any) -> None:
        views[0][...] = compare(self.mode, views[1], views[2] if value is None else value)

    def propagate(self, marks: list[Array]) -> None:
        # Marks are kept by the byte. One that mixes good lanes and padding counts as good, or tails would raise alarms.
        marks[0][...] = np.maximum.reduce(marks[1:]).reshape(-1, 8).min(-1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Select(VectorInstruction):
    """The bits are operand 1, or else the step's value. With one source, the step's value stands for the other."""

    iteration: Iteration
    reuses_bits: bool  # Every repeat takes the same ones.

    def spread(self, per_lane: Array, target: Array) -> Array:
        """One item per bit of the selection mask, in the shape of the target."""
        rows = np.zeros((1 if self.reuses_bits else self.iteration.repeats, self.iteration.lanes), per_lane.dtype)
        rows.ravel()[: len(per_lane)] = per_lane[: rows.size]
        return used_lanes(np.broadcast_to(rows, (self.iteration.repeats, self.iteration.lanes)), target)

    def chosen(self, packed_bits: Array, target: Array) -> Array:
        return self.spread(np.unpackbits(packed_bits, bitorder="little").view(bool), target)

    def run(self, views: list[Array], value: Any) -> None:
        if isinstance(value, bytes):
            views = [views[0], np.frombuffer(value, np.uint8), *views[1:]]
        other = views[3] if len(views) > 3 else views[0].dtype.type(value)
        store(views[0], self.operands[0].layout, np.where(self.chosen(views[1], views[0]), views[2], other))

    def propagate(self, marks: list[Array]) -> None:
        """Without the bits, a lane is marked only if both sources are."""
        sources = [mark for each, mark in zip(self.operands[1:], marks[1:], strict=True) if each.name != "sel_mask"]
        marks[0][...] = np.minimum(*sources) if len(sources) > 1 else 0

    def propagate_by_value(self, marks: list[Array], read: Callable[[int], Array]) -> None:
        if self.operands[1].name != "sel_mask":  # The bits are in the register.
            return self.propagate(marks)
        picked = np.where(self.chosen(read(1), marks[0]), marks[2], marks[3] if len(marks) > 3 else 0)
        marks[0][...] = np.maximum(picked, self.spread(marks[1].repeat(8), marks[0]))


class StoreRegister(VectorInstruction):
    def run(self, views: list[Array], value: Any) -> None:
        views[0][...] = np.frombuffer(value, np.uint8)


def sources(dtype: DataType, strides: tuple[Strides, ...]) -> list[Walk]:
    return [(f"src{place}", Access.READ, dtype, each) for place, each in enumerate(strides)]


@lru_cache(4096)
def compare_instruction(
    name: str, mode: str, dtype: DataType, iteration: Iteration, strides: tuple[Strides, ...]
) -> VectorInstruction:
    """`strides` has those of each source. The bits are written without gaps."""
    if iteration.empty:
        return nothing(name)
    target = dense("dst", Access.WRITE, uint8, iteration.repeats * iteration.lanes // 8)
    operands = target, *walk(iteration, sources(dtype, strides))
    return Compare(name=name, operands=operands, passes=iteration.passes(name), mode=mode)


@lru_cache(4096)
def register_compare_instruction(
    dtype: DataType, iteration: Iteration, strides: tuple[Strides, ...]
) -> VectorInstruction:
    """Only reads. The steps that use the register carry its bits as their value."""
    operands = walk(iteration, sources(dtype, strides))
    return VectorInstruction(name="compare", operands=operands, passes=iteration.passes("compare"))


@lru_cache(4096)
def select_instruction(
    dtype: DataType, iteration: Iteration, strides: tuple[Strides, ...], reuses_bits: bool, from_register: bool
) -> VectorInstruction:
    """`strides` has those of the target, then of each source."""
    if iteration.empty:
        return nothing("select")
    target, *read = walk(iteration, [("dst", Access.WRITE, dtype, strides[0]), *sources(dtype, strides[1:])])
    last = int(np.flatnonzero(iteration.enabled()[0] if reuses_bits else iteration.enabled())[-1])
    bits: list[Operand] = [] if from_register else [dense("sel_mask", Access.READ, uint8, last // 8 + 1)]
    operands = target, *bits, *read
    return Select(
        name="select",
        operands=operands,
        passes=iteration.passes("select"),
        iteration=iteration,
        reuses_bits=reuses_bits,
        lockstep=True,
    )


def register_bytes(name: str, access: Access) -> tuple[Operand]:
    return (dense(name, access, uint8, REGISTER_BYTES, align=REGISTER_BYTES),)


GET_CMP_MASK = StoreRegister(
    name="get_cmp_mask", operands=register_bytes("dst", Access.WRITE), passes=(("copy", 2, 1),)
)
SET_CMP_MASK = VectorInstruction(
    name="set_cmp_mask", operands=register_bytes("src", Access.READ), passes=(("copy", 2, 1),)
)

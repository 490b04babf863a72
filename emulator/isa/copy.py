"""Copies of rows between GM and the on-chip memories: plain, padded and atomic."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from emulator.isa.dtype import DataType
from emulator.isa.execute import POISON
from emulator.isa.hardware import ALIGNMENT, BLOCK, REPEAT, Pipe, Space, Stage
from emulator.isa.instruction import UNWRITTEN, Access, Instruction, Operand, Transfer, VectorInstruction
from emulator.isa.layout import Array, Layout

# By source and target.
ROUTES = {
    (Space.GM, Space.UB): (Pipe.MTE2, Stage.CopyIn),
    (Space.GM, Space.L1): (Pipe.MTE2, Stage.CopyIn),
    (Space.UB, Space.GM): (Pipe.MTE3, Stage.CopyOut),
    (Space.L1, Space.GM): (Pipe.MTE3, Stage.CopyOut),
    (Space.UB, Space.UB): (Pipe.V, Stage.Compute),
}
ATOMICS = {"add": np.add, "max": np.maximum, "min": np.minimum}


def store(target: Array, values: Array, atomic: str | None) -> None:
    if atomic:
        ATOMICS[atomic](target, values, out=target)
    else:
        target[...] = values


class Copy(Transfer):
    def run(self, views: list[Array], value: Any) -> None:
        if self.atomic:
            store(views[0], views[1], self.atomic)
        else:
            views[0][...] = views[1]


@dataclass(frozen=True, eq=False, kw_only=True)
class LocalCopy(VectorInstruction):
    lockstep: bool = True

    def run(self, views: list[Array], value: Any) -> None:
        views[0][...] = views[1]


@dataclass(frozen=True, eq=False, kw_only=True)
class PaddedLoad(Transfer):
    """Each row lands `left` elements into a whole number of blocks.

    The filler is arbitrary, or the step's value, or else the row's first element.
    """

    left: int

    def run(self, views: list[Array], value: Any) -> None:
        target, source = views
        if self.arbitrary:
            target.view(np.uint8)[...] = POISON
        else:
            target[...] = source[:, :1] if value is None else value
        target[:, self.left : self.left + source.shape[1]] = source

    def propagate(self, marks: list[Array]) -> None:
        target, source = marks
        target[...] = UNWRITTEN if self.arbitrary else 0
        target[:, self.left : self.left + source.shape[1]] = source


def rows_of(dtype: DataType, rows: int, row_bytes: int, pitch: int) -> Layout:
    return Layout(dtype.numpy, (rows, row_bytes // dtype.size), (pitch, dtype.size))


@lru_cache(4096)
def copy_instruction(
    name: str,
    target: Space,
    source: Space,
    dtype: DataType,
    rows: int,
    row_bytes: int,
    target_pitch: int,
    source_pitch: int,
    atomic: str | None,
    bypasses_l2: bool,
) -> Instruction:
    pipe, stage = (Pipe.FIX, Stage.Aggregate) if target is Space.FB else ROUTES[source, target]
    access = Access.UPDATE if atomic else Access.WRITE
    operands = (
        Operand("dst", access, target, rows_of(dtype, rows, row_bytes, target_pitch), ALIGNMENT[target]),
        Operand("src", Access.READ, source, rows_of(dtype, rows, row_bytes, source_pitch), ALIGNMENT[source]),
    )
    if pipe is Pipe.V:
        return LocalCopy(name=name, operands=operands, passes=(("copy", dtype.size, rows * -(-row_bytes // REPEAT)),))
    return Copy(
        name=name,
        pipe=pipe,
        stage=stage,
        operands=operands,
        atomic=atomic,
        rows=rows,
        row_bytes=row_bytes,
        pitch=target_pitch if target is Space.GM else source_pitch,
        bypasses_l2=bypasses_l2,
    )


@lru_cache(4096)
def padded_load_instruction(
    target: Space,
    dtype: DataType,
    rows: int,
    row_bytes: int,
    target_gap: int,
    source_pitch: int,
    padding: tuple[int, int],
    arbitrary: bool,
    bypasses_l2: bool,
) -> Instruction:
    padded = whole_blocks(row_bytes + sum(padding) * dtype.size)
    written = Operand("dst", Access.WRITE, target, rows_of(dtype, rows, padded, padded + target_gap))
    read = Operand("src", Access.READ, Space.GM, rows_of(dtype, rows, row_bytes, source_pitch), align=1)
    return PaddedLoad(
        name="data_copy_pad",
        pipe=Pipe.MTE2,
        stage=Stage.CopyIn,
        operands=(written, read),
        rows=rows,
        row_bytes=row_bytes,
        pitch=source_pitch,
        bypasses_l2=bypasses_l2,
        left=padding[0],
        arbitrary=arbitrary,
    )


def whole_blocks(size: int) -> int:
    return -(-size // BLOCK) * BLOCK

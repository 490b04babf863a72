"""Moves of fractals, and between rows (ND) and fractals (NZ). Strides alone express every transposition."""

from dataclasses import fields, replace
from functools import lru_cache
from typing import Any

import numpy as np

from emulator.isa.copy import ROUTES, Copy
from emulator.isa.cube.fractal import FRACTAL, SIDE, ceil_div, per_block, round_up, side_unit
from emulator.isa.dtype import DataType, float32, int4, int8, uint8
from emulator.isa.hardware import ALIGNMENT, BLOCK, Pipe, Space, Stage
from emulator.isa.instruction import Access, Instruction, Operand, Transfer
from emulator.isa.layout import Array, Layout
from emulator.isa.vector.nibbles import pack, unpack

INDEX_FRACTAL = FRACTAL // 4  # Two bits for each element of a sparse B.
Axis = tuple[int, int, int]  # A length, then its stride in bytes in the target and in the source.


def operand(name: str, access: Access, space: Space, dtype: DataType, *axes: tuple[int, int]) -> Operand:
    """Each axis is a length and a stride in bytes."""
    shape, strides = zip(*axes, strict=True)
    return Operand(name, access, space, Layout(dtype.numpy, shape, strides), ALIGNMENT[space])


def move(
    name: str, target: Space, source: Space, dtype: DataType, axes: list[Axis], bypasses_l2: bool = False
) -> Instruction:
    """The first axis counts repeats."""
    dst = operand("dst", Access.WRITE, target, dtype, *((length, stride) for length, stride, _ in axes))
    src = operand("src", Access.READ, source, dtype, *((length, stride) for length, _, stride in axes))
    pipe, stage = (Pipe.MTE2, Stage.CopyIn) if source is Space.GM else (Pipe.MTE1, Stage.Split)
    rows, _, pitch = axes[0]
    row_bytes = src.layout.nbytes // rows
    return Copy(
        name=name,
        pipe=pipe,
        stage=stage,
        operands=(dst, src),
        rows=rows,
        row_bytes=row_bytes,
        pitch=pitch,
        bypasses_l2=bypasses_l2,
    )


def transposed_square(itemsize: int, target_pitch: int, source_pitch: int) -> list[Axis]:
    """One square: a fractal of 16-bit elements, or two of any other, each `pitch` bytes after the first."""
    if itemsize == 1:
        return [(2, target_pitch, SIDE), (SIDE, BLOCK, 1), (BLOCK, 1, BLOCK)]
    if itemsize == 2:
        return [(SIDE, BLOCK, 2), (SIDE, 2, BLOCK)]
    return [(2, target_pitch, FRACTAL // 2), (2, FRACTAL // 2, source_pitch), (8, BLOCK, 4), (8, 4, BLOCK)]


@lru_cache(4096)
def load_instruction(
    name: str,
    target: Space,
    source: Space,
    dtype: DataType,
    repeats: Axis,
    transposed_pitch: int | None,
    bypasses_l2: bool = False,
) -> Instruction:
    """Each repeat moves a fractal, or with a `transposed_pitch` a square whose two fractals land that far apart."""
    if transposed_pitch is None:
        inner = [(FRACTAL // dtype.size, dtype.size, dtype.size)]
    else:
        inner = transposed_square(dtype.size, transposed_pitch, FRACTAL)
    return move(name, target, source, dtype, [repeats, *inner], bypasses_l2)


@lru_cache(4096)
def split_instruction(target: Space, dtype: DataType, k_major: bool, height: int, side: int, depth: int) -> Instruction:
    """Brings a block of A to L0A as Zz, or of B to L0B as Zn, from an NZ matrix of `height` rows in L1.

    The block has `side` rows of A or columns of B, rounded up to `side_unit`, by `depth` along K.
    """
    size, column = dtype.size, height * BLOCK
    across, along = round_up(side, side_unit(dtype, k_major)) // SIDE, ceil_div(depth, per_block(dtype))
    side_pitch, k_pitch = (along * FRACTAL, FRACTAL) if target is Space.L0A else (FRACTAL, across * FRACTAL)
    if k_major:
        axes = [(across, side_pitch, FRACTAL), (along, k_pitch, column), (FRACTAL // size, size, size)]
    elif dtype is int4:
        squares = (across // 4, 4 * side_pitch, column), (along, k_pitch, 4 * FRACTAL)
        return transposed_int4_instruction("load_data", squares, side_pitch, target)
    elif size == 1:
        square = transposed_square(1, side_pitch, 0)
        axes = [(across // 2, 2 * side_pitch, column), (along, k_pitch, 2 * FRACTAL), *square]
    else:
        # A fractal of 32-bit elements is half a square: eight rows from each of two columns of blocks.
        inner = transposed_square(size, 0, column)[size // 4 :]
        axes = [(across, side_pitch, column * size // 2), (along, k_pitch, 2 * FRACTAL // size), *inner]
    return move("load_data", target, Space.L1, dtype, axes)


class TransposedInt4(Transfer):
    """Each repeat turns a square of 64 x 64 elements, which is four fractals."""

    def run(self, views: list[Array], value: Any) -> None:
        squares = unpack(np.ascontiguousarray(views[1])).reshape(-1, 4 * SIDE, 4 * SIDE)
        views[0][...] = pack(squares.swapaxes(1, 2)).reshape(views[0].shape)

    def propagate(self, marks: list[Array]) -> None:
        """A byte of the target has an element of two rows, one of which may be padding. It is bad only if both are."""
        squares = marks[1].repeat(2, -1).reshape(-1, 2 * SIDE, 2, 4 * SIDE)
        marks[0][...] = squares.min(2).swapaxes(1, 2).reshape(marks[0].shape)


@lru_cache(1024)
def transposed_int4_instruction(
    name: str, squares: tuple[Axis, ...], pitch: int, target: Space = Space.L0B
) -> Instruction:
    """The fractals of a square land `pitch` bytes apart."""
    plain = move(name, target, Space.L1, int4, [*squares, (4, pitch, FRACTAL), (FRACTAL, 1, 1)])
    return TransposedInt4(**{field.name: getattr(plain, field.name) for field in fields(plain)})


@lru_cache(1024)
def sparse_load_instruction(fractals: int) -> Instruction:
    plain = load_instruction("load_data_with_sparse", Space.L0B, Space.L1, int8, (fractals, FRACTAL, FRACTAL), None)
    indices = operand("idx", Access.READ, Space.L1, uint8, (fractals, INDEX_FRACTAL), (INDEX_FRACTAL, 1))
    return replace(plain, operands=(*plain.operands, indices))


class PaddedToFractals(Transfer):
    """ND to NZ where a row ends inside a block, whose rest is zeroed."""

    def run(self, views: list[Array], value: Any) -> None:
        target, source = views
        rows = np.zeros(target.shape, target.dtype)
        rows.reshape(*source.shape[:2], -1)[..., : source.shape[2]] = source
        target[...] = rows

    def propagate(self, marks: list[Array]) -> None:
        self.run(marks, None)


@lru_cache(4096)
def nd_to_nz_instruction(
    target: Space, dtype: DataType, matrices: Axis, rows: Axis, columns: int, column_pitch: int, bypasses_l2: bool
) -> Instruction:
    """`column_pitch` is the bytes from one column of blocks to the next. In UB, a float32 column is two blocks wide."""
    size = dtype.size
    c0 = SIDE if target is Space.UB and dtype is float32 else BLOCK // size
    blocks = ceil_div(columns, c0)
    dst = operand("dst", Access.WRITE, target, dtype, matrices[:2], rows[:2], (blocks, column_pitch), (c0, size))
    row = ((columns, size),) if columns % c0 else ((blocks, c0 * size), (c0, size))
    src = operand("src", Access.READ, Space.GM, dtype, matrices[::2], rows[::2], *row)
    return (PaddedToFractals if columns % c0 else Copy)(
        name="data_copy",
        pipe=Pipe.MTE2,
        stage=Stage.CopyIn,
        operands=(dst, src),
        rows=matrices[0] * rows[0],
        row_bytes=columns * size,
        pitch=rows[2],
        converts_layout=True,
        bypasses_l2=bypasses_l2,
        # Only the path to L1 converts. Into UB the library makes a copy for each column of blocks.
        issues=1 if target is Space.L1 else matrices[0] * blocks,
    )


@lru_cache(4096)
def nz_to_nd_instruction(
    dtype: DataType, matrices: Axis, rows: int, row_pitch: int, columns: int, column_pitch: int, atomic: str | None
) -> Instruction:
    """From UB, where a column of fractals is 16 elements wide whatever their size."""
    size, width = dtype.size, SIDE * dtype.size
    axes = [matrices, (rows, row_pitch, width), (columns // SIDE, width, column_pitch), (SIDE, size, size)]
    access = Access.UPDATE if atomic else Access.WRITE
    pipe, stage = ROUTES[Space.UB, Space.GM]
    return Copy(
        name="data_copy",
        pipe=pipe,
        stage=stage,
        operands=(
            operand("dst", access, Space.GM, dtype, *(axis[:2] for axis in axes)),
            operand("src", Access.READ, Space.UB, dtype, *(axis[::2] for axis in axes)),
        ),
        atomic=atomic,
        rows=matrices[0] * rows,
        row_bytes=columns * size,
        pitch=row_pitch,
        converts_layout=True,
        issues=matrices[0] * columns // SIDE,
    )


@lru_cache(1024)
def bias_instruction(
    target_dtype: DataType, dtype: DataType, rows: int, count: int, target_pitch: int, source_pitch: int
) -> Instruction:
    """From L1 to the bias table, which widens float16 on the way."""
    dst = operand("dst", Access.WRITE, Space.BT, target_dtype, (rows, target_pitch), (count, target_dtype.size))
    src = operand("src", Access.READ, Space.L1, dtype, (rows, source_pitch), (count, dtype.size))
    return Copy(
        name="data_copy",
        pipe=Pipe.MTE1,
        stage=Stage.Split,
        operands=(dst, src),
        rows=rows,
        row_bytes=count * dtype.size,
        pitch=source_pitch,
    )


class Fill(Instruction):
    def run(self, views: list[Array], value: Any) -> None:
        views[0][...] = value


@lru_cache(1024)
def fill_instruction(target: Space, dtype: DataType, repeats: int, length: int, pitch: int) -> Instruction:
    dst = operand("dst", Access.WRITE, target, dtype, (repeats, pitch), (length // dtype.size, dtype.size))
    pipe, stage = (Pipe.MTE2, Stage.CopyIn) if target is Space.L1 else (Pipe.MTE1, Stage.Split)
    return Fill(name="init_const_value", pipe=pipe, stage=stage, operands=(dst,))

"""Broadcasts and gathers. Where addresses depend on data, those data are part of the instruction's cache key."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from emulator.isa.dtype import DataType, float16, uint8, uint32
from emulator.isa.hardware import BLOCK, REPEAT, Space
from emulator.isa.instruction import Access, Operand, VectorInstruction
from emulator.isa.layout import Array, Layout
from emulator.isa.vector.elementwise import Move
from emulator.isa.vector.iteration import Iteration, Strides, dense, lanes_of, nothing, store, store_rows, walk
from emulator.isa.vector.kinds import Rearrangement, Routine, scratch

# gather_mask's built-in patterns: of each so many elements, which one is kept.
PATTERNS = {1: (2, 0), 2: (2, 1), 3: (4, 0), 4: (4, 1), 5: (4, 2), 6: (4, 3), 7: (1, 0)}


def blocks(name: str, access: Access, dtype: DataType, repeats: int, count: int, strides: Strides) -> Operand:
    """`count` elements in each repeat, however many blocks those take: by repeat, block and lane."""
    lanes = BLOCK // dtype.size
    shape = (repeats, -(-count // lanes), lanes)
    mask = (np.arange(shape[1] * lanes) < count).reshape(shape[1:]) if count % lanes else None
    layout = Layout(dtype.numpy, shape, (strides[1] * BLOCK, strides[0] * BLOCK, dtype.size), mask)
    return Operand(name, access, Space.UB, layout, BLOCK, *strides)


def indexed(name: str, dtype: DataType, offsets: Array, mask: Array | None = None) -> Operand:
    return Operand(name, Access.READ, Space.UB, Layout.indexed(dtype.numpy, offsets, mask))


def whole_blocks(name: str, dtype: DataType, starts: Array) -> Operand:
    return indexed(name, dtype, starts[..., None].astype(np.int64) + np.arange(0, BLOCK, dtype.size))


class Broadcast(Rearrangement):
    def compute(self, views: list[Array], value: Any) -> None:
        views[0][...] = views[1][..., None]


class Gather(VectorInstruction):
    """The source's layout has done the gathering. The last operand holds the offsets."""

    def run(self, views: list[Array], value: Any) -> None:
        store(views[0], self.operands[0].layout, views[1])

    def propagate(self, marks: list[Array]) -> None:
        marks[0][...] = np.maximum(marks[1], marks[2] if marks[2].ndim == marks[1].ndim else marks[2][..., None])


@dataclass(frozen=True, eq=False, kw_only=True)
class Compress(VectorInstruction):
    kept: Array  # In the shape of the source.

    def run(self, views: list[Array], value: Any) -> None:
        views[0][...] = views[1][self.kept]

    def propagate(self, marks: list[Array]) -> None:
        marks[0][...] = np.maximum(marks[1][self.kept], marks[2].max() if len(marks) > 2 else 0)


class Interpolate(Routine):
    """Weighs gathered blocks, and adds them up in sequence. Sources are by vertical and horizontal repeat."""

    def compute(self, views: list[Array], value: Any) -> None:
        sums = np.add.accumulate(views[1] * views[3][..., None], axis=1)[:, -1] + float16.numpy.type(0)
        store_rows(views[0], self.operands[0].layout, sums.reshape(len(sums), -1))

    def propagate(self, marks: list[Array]) -> None:
        result = np.maximum(marks[1], np.maximum(marks[2], marks[3])[..., None]).max(axis=1)
        store_rows(marks[0], self.operands[0].layout, result.reshape(len(result), -1))


@lru_cache(4096)
def brcb_instruction(dtype: DataType, repeats: int, strides: Strides) -> VectorInstruction:
    if not repeats:
        return nothing("brcb")
    target = blocks("dst", Access.WRITE, dtype, repeats, lanes_of(dtype), strides)
    operands = target, dense("src0", Access.READ, dtype, repeats, 8)
    return Broadcast(
        name="brcb", operands=operands, passes=(("brcb", dtype.size, repeats),), positional=2, disjoint=True
    )


@lru_cache(4096)
def copy_rows_instruction(dtype: DataType, repeats: int, count: int, strides: tuple[Strides, ...]) -> VectorInstruction:
    """`copy` in counter mode, where the count is that of each repeat."""
    if not repeats * count:
        return nothing("copy")
    target = blocks("dst", Access.WRITE, dtype, repeats, count, strides[0])
    source = blocks("src", Access.READ, dtype, repeats, count, strides[1])
    passes = (("copy", dtype.size, repeats * -(-count * dtype.size // REPEAT)),)
    return Move(name="copy", op="copy", operands=(target, source), passes=passes)


@lru_cache(4096)
def gather_operands(dtype: DataType, iteration: Iteration, stride: int) -> tuple[Operand, Operand]:
    """The target, and the offsets: one for each lane, without gaps."""
    [target] = walk(iteration, [("dst", Access.WRITE, dtype, (1, stride))])
    shape = target.layout.shape
    layout = Layout(uint32.numpy, shape, (4 * iteration.lanes, 4)[-len(shape) :], target.layout.mask)
    return target, Operand("src_offset", Access.READ, Space.UB, layout)


@lru_cache(256)
def gather_instruction(dtype: DataType, iteration: Iteration, stride: int, offsets: bytes) -> VectorInstruction:
    target, table = gather_operands(dtype, iteration, stride)
    source = indexed("src", dtype, np.frombuffer(offsets, np.int64).reshape(target.layout.shape), target.layout.mask)
    return Gather(name="gather", operands=(target, source, table), passes=iteration.passes("gather"), disjoint=True)


@lru_cache(256)
def gatherb_instruction(dtype: DataType, strides: Strides, offsets: bytes) -> VectorInstruction:
    starts = np.frombuffer(offsets, np.int64).reshape(-1, 8)
    operands = (
        blocks("dst", Access.WRITE, dtype, len(starts), lanes_of(dtype), strides),
        whole_blocks("src0", dtype, starts),
        dense("offset", Access.READ, uint32, *starts.shape),
    )
    return Gather(name="gatherb", operands=operands, passes=(("gatherb", dtype.size, len(starts)),), disjoint=True)


def pattern_layout(repeats: int, count: int, stride: int) -> Layout:
    return Layout(uint8.numpy, (repeats, -(-count // 8)), (stride * BLOCK, 1))


@lru_cache(256)
def gather_mask_instruction(
    dtype: DataType, repeats: int, count: int, strides: Strides, pattern: int | bytes, pattern_stride: int
) -> VectorInstruction:
    """`count` elements of each repeat are looked at. The pattern is a built-in one, or the bits of a tensor."""
    source = blocks("src0", Access.READ, dtype, repeats, count, strides)
    operands, kept = [source], np.zeros(source.layout.shape, bool)
    if isinstance(pattern, int):
        period, first = PATTERNS[pattern]
        kept.reshape(repeats, -1)[:, first:count:period] = True
    else:
        bits = np.frombuffer(pattern, np.uint8).reshape(repeats, -1)
        kept.reshape(repeats, -1)[:, :count] = np.unpackbits(bits, axis=1, count=count, bitorder="little")
        operands.append(Operand("src1_pattern", Access.READ, Space.UB, pattern_layout(repeats, count, pattern_stride)))
    target = dense("dst", Access.WRITE, dtype, int(np.count_nonzero(kept)))
    passes = (("gather_mask", dtype.size, repeats * -(-count * dtype.size // REPEAT)),)
    return Compress(name="gather_mask", operands=(target, *operands), passes=passes, kept=kept)


@lru_cache(256)
def bilinear_instruction(iteration: Iteration, strides: Strides, weights: int, offsets: bytes) -> VectorInstruction:
    """`weights` is how many a horizontal repeat takes: 1, or one for each block."""
    starts = np.frombuffer(offsets, np.int64).reshape(iteration.repeats, -1, 8)
    rows, columns, _ = starts.shape
    repeats = rows * columns
    operands = (
        *walk(iteration, [("dst", Access.WRITE, float16, strides)]),
        whole_blocks("src0", float16, starts),
        dense("src0_offset", Access.READ, uint32, *starts.shape),
        dense("src1", Access.READ, float16, rows, columns, weights),
        *scratch("shared_tmp_buffer", repeats * (REPEAT + weights * BLOCK)),
    )
    steps = ("gatherb", repeats), ("brcb", -(-repeats * weights // 8)), ("mul", repeats), *[("add", columns - 1)] * rows
    passes = tuple((op, 2, count) for op, count in (*steps, ("adds", rows)) if count)
    return Interpolate(name="bilinear_interpolation", operands=operands, passes=passes, positional=4)

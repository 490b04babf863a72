"""Calls that only move elements: broadcasts, padding, and changes of layout."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from emulator.isa.cube.fractal import SIDE, ceil_div, round_up
from emulator.isa.dtype import DataType
from emulator.isa.hardware import BLOCK, REPEAT
from emulator.isa.high_level.formula import Shape
from emulator.isa.instruction import Access, VectorInstruction
from emulator.isa.layout import Array
from emulator.isa.vector.iteration import dense
from emulator.isa.vector.kinds import Rearrangement, scratch

FILLED = -1
# Gives, for each element of the target, its place in the source or FILLED. It takes the elements in a block first.
Mapping = Callable[..., Array]


@dataclass(frozen=True, eq=False, kw_only=True)
class Remap(Rearrangement):
    """Filled elements get the step's value, or 0."""

    index: Array

    def compute(self, views: list[Array], value: Any) -> None:
        views[0][...] = np.append(views[1], np.array(value or 0, views[1].dtype))[self.index]


class Broadcast(Rearrangement):
    def compute(self, views: list[Array], value: Any) -> None:
        views[0][...] = views[1]


def places(*shape: int) -> Array:
    return np.arange(prod(shape)).reshape(shape)


def as_rows(shape: Shape, per_block: int) -> tuple[Array, int]:
    """Where each element lies when rows are padded to whole blocks, and the room that all take."""
    padded = places(*shape[:-1], round_up(shape[-1], per_block))
    return padded[..., : shape[-1]], padded.size


def as_fractals(shape: Shape, per_block: int) -> tuple[Array, int]:
    """The same for NZ, which applies to the last two axes."""
    *outer, rows, columns = shape
    stored = places(*outer, ceil_div(columns, SIDE), round_up(rows, SIDE), SIDE)
    return stored.swapaxes(-2, -3).reshape(*outer, stored.shape[-2], -1)[..., :rows, :columns], stored.size


def joined(target: tuple[Array, int], source: Array) -> Array:
    index = np.full(target[1], FILLED)
    index[target[0].ravel()] = source.ravel()
    return index


def pad(per_block: int, height: int, pitch: int, length: int, left: int) -> Array:
    index = np.full((height, round_up(left + length, per_block)), FILLED)
    index[:, left : left + length] = places(height, pitch)[:, :length]
    return index


def unpad(per_block: int, height: int, pitch: int, length: int) -> Array:
    return places(height, pitch)[:, :length]


def transpose(per_block: int, rows: int, columns: int) -> Array:
    return places(rows, columns).T


def swap_heads(per_block: int, shape: Shape, to_nz: bool, merge: bool) -> Array:
    """[B, N, S, D] in NZ to [B, S, N, D], or with the heads merged to [B, S, N * D]."""
    source = as_fractals(shape, per_block)[0].swapaxes(1, 2)
    source = source.reshape(*source.shape[:2], -1) if merge else source
    return joined((as_fractals if to_nz else as_rows)(source.shape, per_block), source)


def split_heads(per_block: int, shape: Shape, to_nz: bool) -> Array:
    """[B, S, N * D] in NZ to [B, N, S, D]."""
    batch, heads, rows, width = shape
    source = as_fractals((batch, rows, heads * width), per_block)[0].reshape(batch, rows, heads, width).swapaxes(1, 2)
    return joined((as_fractals if to_nz else as_rows)(shape, per_block), source)


def trans_data(per_block: int, shape: Shape, fractal: bool, to_plain: bool) -> Array:
    """Between NCDHW, whose planes are padded to whole blocks, and NDC1HWC0 or FRACTAL_Z_3D."""
    n, c, d, h, w = shape
    plain, c1 = as_rows((n, c, d, h * w), per_block), ceil_div(c, SIDE)
    if fractal:
        stored = places(d, c1, h * w, round_up(n, SIDE), SIDE).transpose(3, 1, 4, 0, 2)
    else:
        stored = places(n, d, c1, h * w, SIDE).transpose(0, 2, 4, 1, 3)
    blocked = stored.reshape(-1, c1 * SIDE, d, h * w)[:n, :c], stored.size
    return joined(plain, blocked[0]) if to_plain else joined(blocked, plain[0])


@lru_cache(1024)
def remap_instruction(
    name: str, dtype: DataType, mapping: Mapping, arguments: tuple[Any, ...], ops: str, work: int
) -> VectorInstruction:
    """Each of the basic `ops` runs on every element."""
    index = mapping(BLOCK // dtype.size, *arguments).ravel().astype(np.int32)
    source = dense("src", Access.READ, dtype, int(index.max()) + 1)
    return Remap(
        name=name,
        operands=(dense("dst", Access.WRITE, dtype, len(index)), source, *scratch("temp_buffer", work)),
        passes=tuple((op, dtype.size, ceil_div(len(index) * dtype.size, REPEAT)) for op in ops.split()),
        positional=2,
        disjoint=True,
        index=index,
    )


@lru_cache(4096)
def broadcast_instruction(dtype: DataType, target: Shape, source: Shape, work: int) -> VectorInstruction:
    """Along the last axis, the library first spreads each element over a block, and packs rows that end inside one."""
    operands = dense("dst", Access.WRITE, dtype, *target), dense("src", Access.READ, dtype, *source)
    repeats, spreads = ceil_div(prod(target) * dtype.size, REPEAT), source[-1] != target[-1] and prod(source) > 1
    passes = [("brcb", dtype.size, ceil_div(prod(source), 8))] * spreads + [("copy", dtype.size, repeats)]
    passes += [("gather_mask", dtype.size, repeats)] * (spreads and target[-1] * dtype.size % BLOCK != 0)
    return Broadcast(
        name="broadcast",
        operands=(*operands, *scratch("temp_buffer", work)),
        passes=tuple(passes),
        positional=2,
        disjoint=target != source,
    )

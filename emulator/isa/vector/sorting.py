"""Sorting, from high to low. A record has 8 bytes: the score in the low ones, and a uint32 index in the upper four."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from emulator.isa.dtype import DataType, uint32, uint64
from emulator.isa.hardware import Space
from emulator.isa.instruction import Access, Operand, VectorInstruction
from emulator.isa.layout import Array, Layout
from emulator.isa.vector.iteration import dense, nothing
from emulator.isa.vector.kinds import Routine, scratch

GROUP = 32  # Records in a repeat.
RECORD = 8
INDEX_SHIFT = np.uint64(32)


def scores_of(records: Array, dtype: DataType) -> Array:
    return split_records(records, dtype.numpy)[0]


def split_records(records: Array, score: np.dtype[Any]) -> tuple[Array, Array]:
    """Their scores and their indices."""
    return records.astype(f"u{score.itemsize}").view(score), records >> INDEX_SHIFT


def records(name: str, access: Access, dtype: DataType, *shape: int) -> Operand:
    return Operand(name, access, Space.UB, Layout.dense(uint64.numpy, *shape), score=dtype.numpy)


def descending(scores: Array) -> Array:
    """Equal scores keep their order."""
    return np.argsort(-scores.astype(np.float32), axis=-1, kind="stable")


def merge_order(lists: Sequence[Array], dtype: DataType) -> Array:
    """A merge sees only the heads of its lists, so in an unsorted one a record waits behind the lowest before it."""
    return descending(np.concatenate([np.minimum.accumulate(scores_of(each, dtype), -1) for each in lists], -1))


def taken_until_exhausted(lists: Sequence[Array], dtype: DataType) -> list[int]:
    """How many records each list has given when the first of them runs out."""
    lengths = [len(each) for each in lists]
    if not all(lengths):
        return [0] * len(lists)
    givers = np.repeat(np.arange(len(lists)), lengths)[merge_order(lists, dtype)]
    end = min(int(np.flatnonzero(givers == place)[-1]) for place in range(len(lists))) + 1
    return [int(count) for count in np.bincount(givers[:end], minlength=len(lists))]


class Sort(Routine):
    """Sorts each row."""

    def compute(self, views: list[Array], value: Any) -> None:
        target, scores, indices = views[:3]
        pairs = indices.astype(np.uint64) << INDEX_SHIFT | scores.view(f"u{scores.itemsize}")
        target[...] = np.take_along_axis(pairs, descending(scores), -1)

    def propagate(self, marks: list[Array]) -> None:
        marks[0][...] = np.maximum(marks[1], marks[2]).max(-1, keepdims=True)

    def propagate_by_value(self, marks: list[Array], read: Callable[[int], Array]) -> None:
        # An unwritten score may land anywhere in its row. An unwritten index only travels with its score.
        indices = np.take_along_axis(marks[2], descending(read(1)), -1)
        marks[0][...] = np.maximum(indices, marks[1].max(-1, keepdims=True))

    def propagate_origins(self, marks: list[Array], read: Callable[[int], Array]) -> None:
        marks[0][...] = np.take_along_axis(np.maximum(marks[1], marks[2]), descending(read(1)), -1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Merge(Routine):
    dtype: DataType

    def compute(self, views: list[Array], value: Any) -> None:
        views[0][...] = np.take_along_axis(np.concatenate(views[1:], -1), merge_order(views[1:], self.dtype), -1)

    def propagate_by_value(self, marks: list[Array], read: Callable[[int], Array]) -> None:
        order = merge_order([read(index) for index in range(1, len(marks))], self.dtype)
        marks[0][...] = np.take_along_axis(np.concatenate(marks[1:], -1), order, -1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Extract(VectorInstruction):
    dtype: DataType

    def run(self, views: list[Array], value: Any) -> None:
        views[0][...], views[1][...] = split_records(views[2], self.dtype.numpy)


@lru_cache(4096)
def sort_instruction(name: str, dtype: DataType, repeats: int, full: bool) -> VectorInstruction:
    if not repeats:
        return nothing(name)
    shape = (1, repeats * GROUP) if full else (repeats, GROUP)
    merges = -(-(repeats - 1).bit_length() // 2) if full else 0  # Each joins four lists.
    scores, indices = ("src0", "src1") if name == "sort32" else ("concat", "index")
    operands = (
        records("dst", Access.WRITE, dtype, *shape),
        dense(scores, Access.READ, dtype, *shape),
        dense(indices, Access.READ, uint32, *shape),
        *scratch("tmp", repeats * GROUP * RECORD if merges else 0),
    )
    passes = (("sort32", dtype.size, repeats), *[("mrg_sort", dtype.size, repeats)] * merges)
    return Sort(name=name, operands=operands, passes=passes, positional=4)


@lru_cache(4096)
def merge_instruction(dtype: DataType, lengths: tuple[int, ...], repeats: int) -> VectorInstruction:
    """Has an operand for each list that is not empty. Each repeat moves on by the length of all lists."""
    total = sum(lengths)
    if not total * repeats:
        return nothing("mrg_sort")
    operands = [records("dst", Access.WRITE, dtype, repeats, total)]
    for place, length in enumerate(lengths, 1):
        if length:
            layout = Layout(uint64.numpy, (repeats, length), (total * RECORD, RECORD))
            operands.append(Operand(f"sort_list.src{place}", Access.READ, Space.UB, layout, RECORD, score=dtype.numpy))
    passes = (("mrg_sort", dtype.size, repeats * -(-total // GROUP)),)
    return Merge(name="mrg_sort", operands=tuple(operands), passes=passes, positional=1, dtype=dtype, disjoint=True)


@lru_cache(4096)
def extract_instruction(dtype: DataType, repeats: int) -> VectorInstruction:
    if not repeats:
        return nothing("extract")
    operands = (
        dense("dst_value", Access.WRITE, dtype, repeats * GROUP),
        dense("dst_index", Access.WRITE, uint32, repeats * GROUP),
        records("src", Access.READ, dtype, repeats * GROUP),
    )
    return Extract(name="extract", operands=operands, passes=(("gather_mask", dtype.size, repeats),) * 2, dtype=dtype)

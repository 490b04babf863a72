"""Which core and tile touched each byte of the arrays in GM."""

from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from emulator.isa.hardware import Space
from emulator.isa.instruction import Transfer
from emulator.isa.layout import Array, ranges
from emulator.trace.accesses import Accesses
from emulator.trace.cache import per_launch
from emulator.trace.model import GlobalArray, Launch, gm_array

MAX_RUNS = 4_000_000  # Contiguous pieces in one array's accesses. More would hold up the interface.


class Cover(IntEnum):
    """How a stretch of bytes was touched, from the least remarkable to the most."""

    ONCE = 0
    SHARED = 1  # Read several times, or written atomically.
    GAP = 2
    REWRITTEN = 3  # By one core.
    OVERLAP = 4  # Written by several cores.


@dataclass(frozen=True, eq=False)
class Tiling:
    """An array cut into stretches, each touched throughout by the same steps. Offsets and lengths are in bytes."""

    array: GlobalArray
    written: bool  # The stretches come from the writes; for an array that is only read, from the reads.
    itemsize: int
    row_bytes: int  # Of a matrix; 0 for a flat array.
    edges: Array  # Where each stretch starts, and where the last one ends.
    step: Array  # The first step that touched each stretch, or -1.
    last_step: Array
    cover: Array

    def stretch_at(self, offset: int | Array) -> Array:
        found: Array = np.minimum(np.searchsorted(self.edges, offset, "right"), len(self.step)) - 1
        return found

    def elements(self, cover: Cover) -> int:
        return -(-int(np.diff(self.edges)[self.cover == cover].sum()) // self.itemsize)

    def bytes_before(self, cover: Cover, offsets: Array) -> Array:
        """How many bytes with this cover lie before each offset."""
        counts = np.append(0, np.cumsum(np.diff(self.edges) * (self.cover == cover)))
        return np.asarray(np.interp(offsets, self.edges, counts))

    @cached_property
    def steps(self) -> Array:
        """The steps that were the first to touch something, in order."""
        return np.unique(self.step[self.step >= 0])

    def extent(self, stretch: int) -> tuple[int, int]:
        """From the first byte to the last of a stretch's tile; of a gap or an overlap, its own."""
        alone = self.cover[stretch] >= Cover.GAP
        own = np.array([stretch]) if alone else np.flatnonzero(self.step == self.step[stretch])
        return int(self.edges[own[0]]), int(self.edges[own[-1] + 1])


@per_launch
def tilings(launch: Launch) -> list[Tiling]:
    """Raises ValueError if there are too many pieces."""
    in_gm = launch.column(lambda instruction: Space.GM in instruction.spaces, bool)
    accesses = Accesses.of(launch, np.flatnonzero(in_gm)).within(Space.GM)
    arrays = gm_array(accesses.address)
    return [_tiling(launch, it, accesses.where(arrays == index)) for index, it in enumerate(launch.arrays) if it.nbytes]


def _tiling(launch: Launch, array: GlobalArray, accesses: Accesses) -> Tiling:
    writes = accesses.writes()
    written = bool(len(writes.step))
    accesses = writes if written else accesses
    steps, start, end = _runs(array, accesses)
    edges = np.unique(np.concatenate([[0, array.nbytes], start, end]))
    first_stretch = np.searchsorted(edges, start)
    counts = np.searchsorted(edges, end) - first_stretch
    _refuse_too_many(array, int(counts.sum()))
    stretch, steps = ranges(first_stretch, counts), np.repeat(steps, counts)

    def span(values: Array) -> tuple[Array, Array]:
        """For each stretch, the least and the greatest of the values of its accesses."""
        low, high = np.full(len(edges) - 1, np.iinfo(np.int64).max), np.full(len(edges) - 1, -1)
        np.minimum.at(low, stretch, values)
        np.maximum.at(high, stretch, values)
        return np.minimum(low, high), high

    first, last = span(steps)
    cover = np.where(first < 0, Cover.GAP, np.where(first == last, Cover.ONCE, Cover.SHARED))
    if written:
        # Atomic writes are meant to meet, also after one plain write that clears their target.
        plain = launch.column(lambda instruction: instruction.atomic is None, bool)[steps]
        stretch, steps = stretch[plain], steps[plain]
        cover[np.not_equal(*span(steps))] = Cover.REWRITTEN
        cover[np.not_equal(*span(launch.core[steps].astype(np.int64)))] = Cover.OVERLAP
    itemsize = array.dtype.itemsize
    if itemsize == 1 and len(accesses.operand):  # A C++ host gives bytes, and the kernel decides what they are.
        itemsize = accesses.operands[accesses.operand[0]].layout.dtype.itemsize
    return Tiling(array, written, itemsize, _row_bytes(launch, array, accesses), edges, first, last, cover)


def _runs(array: GlobalArray, accesses: Accesses) -> tuple[Array, Array, Array]:
    """The step, start and end of each contiguous piece, as far as it lies in the array."""
    kinds, kind = np.unique(accesses.operand, return_inverse=True)
    runs = [accesses.operands[each].layout.runs for each in kinds]
    lengths = np.array([len(each) for each in runs], np.int64)
    counts = lengths[kind]
    _refuse_too_many(array, int(counts.sum()))
    pieces = np.concatenate([np.zeros((0, 2), np.int64), *runs])[ranges((np.cumsum(lengths) - lengths)[kind], counts)]
    start, end = np.clip(pieces + np.repeat(accesses.address - array.base, counts)[:, None], 0, array.nbytes).T
    return np.repeat(accesses.step, counts), start, end


def _refuse_too_many(array: GlobalArray, count: int) -> None:
    if count > MAX_RUNS:
        raise ValueError(f"{array.name} is touched in {count:,} pieces, and the map draws up to {MAX_RUNS:,}")


def _row_bytes(launch: Launch, array: GlobalArray, accesses: Accesses) -> int:
    """From the host's shape. A flat array counts as a matrix if it is copied in rows of one pitch."""
    if sum(length > 1 for length in array.shape) > 1:
        return next(length for length in reversed(array.shape) if length > 1) * array.dtype.itemsize
    copies = [launch.instructions[index] for index in np.unique(launch.instruction[accesses.step])]
    pitches = Counter(it.pitch for it in copies if isinstance(it, Transfer) and it.rows > 1 and it.pitch > it.row_bytes)
    return next((pitch for pitch, _ in pitches.most_common(1) if array.nbytes % pitch == 0), 0)

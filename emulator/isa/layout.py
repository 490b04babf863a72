"""Which bytes an operand touches, relative to its address."""

from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Layout:
    """An array of elements laid over memory by byte strides, or by a list of byte offsets."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    strides: tuple[int, ...] = ()  # In bytes, never negative.
    mask: Array | None = None  # Broadcasts to `shape`; elements that are False are left alone.
    index: Array | None = None  # Byte offsets, in place of strides.

    @classmethod
    def dense(cls, dtype: np.dtype[Any], *shape: int) -> "Layout":
        return cls(dtype, shape, tuple(dtype.itemsize * prod(shape[axis + 1 :]) for axis in range(len(shape))))

    @classmethod
    def indexed(cls, dtype: np.dtype[Any], index: Array, mask: Array | None = None) -> "Layout":
        return cls(dtype, index.shape, mask=mask, index=index.astype(np.int64))

    def offsets(self) -> Array:
        """The byte offset of each element, masked or not, in an array of `shape`."""
        if self.index is not None:
            return self.index
        offsets = np.zeros((), np.int64)
        for length, stride in zip(self.shape, self.strides, strict=True):
            offsets = offsets[..., None] + np.arange(length) * stride
        return offsets

    def enabled(self) -> Array:
        """Which elements take part, in an array of `shape`."""
        return np.broadcast_to(True if self.mask is None else self.mask, self.shape)

    @cached_property
    def count(self) -> int:
        """How many elements take part."""
        return prod(self.shape) if self.mask is None else int(np.count_nonzero(self.enabled()))

    @cached_property
    def nbytes(self) -> int:
        return self.count * self.dtype.itemsize

    @cached_property
    def is_dense(self) -> bool:
        """Whether its elements fill its span."""
        return self.index is None and self.mask is None and len(self.runs) == 1 and self.nbytes == self.span

    @cached_property
    def span(self) -> int:
        """Bytes up to the end of the furthest element, masked or not."""
        if 0 in self.shape:
            return 0
        if self.index is not None:
            return int(self.index.max()) + self.dtype.itemsize
        return sum((n - 1) * stride for n, stride in zip(self.shape, self.strides, strict=True)) + self.dtype.itemsize

    @cached_property
    def extent(self) -> int:
        """Bytes up to the end of the furthest element that takes part."""
        if self.mask is None:
            return self.span
        return int(self.runs[-1, 1]) if self.count else 0

    @cached_property
    def runs(self) -> Array:
        """The bytes touched, as sorted and disjoint rows of (start, end)."""
        if not self.count:
            return np.zeros((0, 2), np.int64)
        length = self.dtype.itemsize
        if self.mask is None and self.index is None:
            # Fold contiguous axes into the run length, so that a large dense operand costs nothing.
            axes = sorted((s, n) for s, n in zip(self.strides, self.shape, strict=True) if s and n > 1)
            while axes and axes[0][0] == length:
                length *= axes.pop(0)[1]
            starts = Layout(self.dtype, tuple(n for _, n in axes), tuple(s for s, _ in axes)).offsets().ravel()
        else:
            starts = self.offsets()[self.enabled()]
        starts = np.sort(starts)
        breaks = np.flatnonzero(starts[1:] > starts[:-1] + length)
        firsts, lasts = np.append(0, breaks + 1), np.append(breaks, len(starts) - 1)
        return np.stack([starts[firsts], starts[lasts] + length], axis=1)


def common_runs(a: Array, b: Array) -> Array:
    """The bytes that two lists of runs share, as runs."""
    first = np.searchsorted(b[:, 1], a[:, 0], "right")
    counts = np.searchsorted(b[:, 0], a[:, 1], "left") - first
    of_a, of_b = np.repeat(np.arange(len(a)), counts), ranges(first, counts)
    return np.stack([np.maximum(a[of_a, 0], b[of_b, 0]), np.minimum(a[of_a, 1], b[of_b, 1])], axis=1)


def without(runs: Array, start: int, end: int) -> Array:
    """Some runs, less a range of bytes."""
    limits = np.iinfo(np.int64)
    return common_runs(runs, np.array([[limits.min, start], [end, limits.max]]))


def ranges(starts: Array, counts: Array) -> Array:
    """`arange(start, start + count)` for each pair, joined."""
    joined: Array = np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
    return joined

"""Finds the elements of a launch's arrays that a failed comparison on the host is about."""

from math import prod

import numpy as np
from numpy.lib.stride_tricks import as_strided

from emulator.isa.layout import Array
from emulator.run.host_memory import HostMemory
from emulator.trace.model import ArrayPlace, Mismatch

MAX_PLACES = 64  # That a row could have come from. With more, it has nothing to be known by.


def mismatch(host: HostMemory, one: Array, other: Array, differs: Array) -> Mismatch:
    """Either of the two may be the kernel's. `differs` has their common shape."""
    for locate in (_by_address, _by_contents, _by_search):
        for actual, expected in ((one, other), (other, one)):
            if actual.shape == differs.shape and (found := locate(host, actual)):
                place, strides = found
                where = np.nonzero(np.atleast_1d(differs))
                offsets = place.offset + sum(index * stride for index, stride in zip(where, strides, strict=False))
                offsets = np.broadcast_to(offsets, where[0].shape)
                order = np.argsort(offsets, kind="stable")
                return Mismatch(_plain(actual), _plain(expected), np.flatnonzero(differs)[order], place, offsets[order])
    return Mismatch(_plain(one), _plain(other), np.flatnonzero(differs), None, np.zeros(0, np.int64))


def _plain(array: Array) -> Array:
    """In a type that every numpy can load."""
    return np.array(array, np.float32 if array.dtype.name == "bfloat16" else None)


def _by_address(host: HostMemory, actual: Array) -> tuple[ArrayPlace, tuple[int, ...]] | None:
    place = host.holder(actual)
    return (place, actual.strides) if place else None


def _by_contents(host: HostMemory, actual: Array) -> tuple[ArrayPlace, tuple[int, ...]] | None:
    """A copy, perhaps in another type, of a result's first elements or of its leading corner."""
    for result in host.results:
        whole = result.host
        parts = [whole.reshape(-1)[: actual.size].reshape(actual.shape)] if actual.size <= whole.size else []
        if whole.ndim == actual.ndim > 1:
            parts.append(whole[tuple(map(slice, actual.shape))])
        for part in parts:
            if part.shape == actual.shape and _same(part, actual).all():
                return ArrayPlace(result.launch, result.array, 0), part.strides
    return None


def _by_search(host: HostMemory, actual: Array) -> tuple[ArrayPlace, tuple[int, ...]] | None:
    """A copy of any evenly spaced rows of a result, perhaps transposed. It counts if it is found only once."""
    for result in host.results:
        flat, size = result.host.reshape(-1), result.host.itemsize
        for turned in (False, True)[: 1 + (actual.ndim == 2)]:
            part = actual.T if turned else actual
            if not part.ndim or not 1 < part.size <= flat.size:
                continue
            rows = part.reshape(-1, part.shape[-1])
            found = [
                (start, pitch)
                for start in _places(flat, rows[0])
                for pitch in ([each - start for each in _places(flat, rows[1])] if len(rows) > 1 else [rows.shape[1]])
                if pitch > 0 and start + pitch * (len(rows) - 1) + rows.shape[1] <= len(flat)
                if _same(as_strided(flat[start:], rows.shape, (pitch * size, size)), rows).all()
            ]
            if len(found) == 1:
                ((start, pitch),) = found
                strides = (*(pitch * size * prod(part.shape[axis + 1 : -1]) for axis in range(part.ndim - 1)), size)
                return ArrayPlace(result.launch, result.array, start * size), strides[:: -1 if turned else 1]
    return None


def _places(flat: Array, row: Array) -> list[int]:
    """Where a row may start, going by some of its elements."""
    starts = np.flatnonzero(_same(flat[: len(flat) - len(row) + 1], row[0]))
    for at in np.linspace(0, len(row) - 1, 16).astype(int):
        starts = starts[_same(flat[starts + at], row[at])]
    return [] if len(starts) > MAX_PLACES else list(starts.tolist())


def _same(one: Array, other: Array) -> Array:
    with np.errstate(all="ignore"):
        return np.asarray((one == other) | ((one != one) & (other != other)))

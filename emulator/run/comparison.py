"""Finds the elements of a launch's arrays that a failed comparison on the host is about."""

import numpy as np

from emulator.isa.layout import Array
from emulator.run.host_memory import HostMemory
from emulator.trace.model import ArrayPlace, Mismatch


def mismatch(host: HostMemory, one: Array, other: Array, differs: Array) -> Mismatch:
    """Either of the two may be the kernel's. `differs` has their common shape."""
    for locate in (_by_address, _by_contents):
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
            with np.errstate(all="ignore"):
                if part.shape == actual.shape and ((part == actual) | ((part != part) & (actual != actual))).all():
                    return ArrayPlace(result.launch, result.array, 0), part.strides
    return None

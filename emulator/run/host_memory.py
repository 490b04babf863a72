"""What a run knows of the host's arrays: which launch wrote them, and whether any was left unfilled."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from emulator.isa.layout import Array
from emulator.isa.unwritten_bytes import fill_as_unfilled
from emulator.trace.model import ArrayPlace

# Results are held so that their addresses are not used again. These limit how many, besides the last launch's.
MAX_RESULTS, MAX_RESULT_BYTES = 32, 256 << 20
MAX_UNFILLED_BYTES = 256 << 20  # A larger allocation is left alone, as the system may never have to provide it.


@dataclass(frozen=True, eq=False)
class Result:
    """A host array that a launch has written to."""

    launch: int
    array: int
    host: Array


def address_of(array: Array) -> int:
    return int(array.ctypes.data)


def bytes_of(array: Array) -> Array:
    return array.reshape(-1).view(np.uint8)


class HostMemory:
    def __init__(self) -> None:
        self.has_unfilled = False
        self.results: deque[Result] = deque()  # The latest first.

    def allocated(self, data: Array, doubles: bool = False) -> None:
        """Call with the bytes of new memory that promises no contents. A kernel that uses them gets a finding."""
        if len(data) <= MAX_UNFILLED_BYTES:
            fill_as_unfilled(data, doubles)
            self.has_unfilled = True

    def remember(self, launch: int, array: int, host: Array) -> None:
        results = self.results
        results.appendleft(Result(launch, array, np.ascontiguousarray(host)))
        while results[-1].launch < launch and (
            len(results) > MAX_RESULTS or sum(each.host.nbytes for each in results) > MAX_RESULT_BYTES
        ):
            results.pop()

    def holder(self, array: Array) -> ArrayPlace | None:
        """The latest result that shares memory with an array, and where in it that one starts."""
        for result in self.results:
            if np.may_share_memory(array, result.host):
                return ArrayPlace(result.launch, result.array, address_of(array) - address_of(result.host))
        return None

    def original(self, data: Array) -> ArrayPlace | None:
        """The latest result of which some bytes are a copy, as after a move between the host and the device."""
        for result in self.results:
            other = bytes_of(result.host)
            if len(other) == len(data) and np.array_equal(other[:64], data[:64]) and np.array_equal(other, data):
                return ArrayPlace(result.launch, result.array, 0) if data.any() else None
        return None

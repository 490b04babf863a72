"""The device's memory as the host knows it: allocations, and the pointers into them."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from emulator.frontends.cpp.program.streams import Work
from emulator.isa.dtype import DataType, uint8
from emulator.isa.layout import Array, without
from emulator.trace.values import Site

# Each allocation lies in the middle of a slot of its own, so a pointer that is far out of bounds still names it.
SLOTS = 4096


@dataclass(eq=False)
class Allocation:
    address: int
    size: int
    call: str  # aclrtMalloc, aclrtMallocHost or GmAlloc; or "" if the program did not make it.
    site: Site
    name: str  # What the user calls it.
    data: Array = field(default_factory=lambda: np.zeros(0, np.uint8))
    dtype: DataType = uint8  # As kernels have used it.
    shape: tuple[int, ...] | None = None
    freed: Site | None = None
    # Ranges of bytes that nothing has written. They hold zeros, which many programs count on.
    unfilled: Array = field(default_factory=lambda: np.zeros((0, 2), np.int64))
    # The latest work on each stream that uses it, by the stream and whether it writes.
    users: dict[tuple[int, bool], Work] = field(default_factory=dict)

    @property
    def on_device(self) -> bool:
        return self.call != "aclrtMallocHost"

    def mark_filled(self, start: int, end: int) -> None:
        self.unfilled = without(self.unfilled, start, end)

    def bytes_at(self, pointer: int, size: int) -> Array:
        if not len(self.data):  # It has been freed, and that has been reported.
            self.data = np.zeros(self.size, np.uint8)
        return self.data[pointer - self.address : pointer - self.address + size]


class DeviceMemory:
    def __init__(self) -> None:
        self.base = self.end = self.slot_bytes = 0
        self.slots: dict[int, Allocation] = {}
        self.pinned: dict[int, Allocation] = {}  # The host's own, by address.
        self._tables: dict[int, Allocation] = {}  # Copies of the source's `__gm__` arrays, by their own addresses.
        # Freed slots are reused last, so that a use after free can be detected for as long as possible.
        self._vacant = deque(range(SLOTS))

    def reserve(self, base: int, size: int) -> None:
        self.base, self.end, self.slot_bytes = base, base + size, size // SLOTS

    def on_device(self, pointer: int) -> bool:
        return self.base <= pointer < self.end

    def at(self, pointer: int) -> Allocation | None:
        """The allocation that a pointer was made from."""
        if self.on_device(pointer):
            return self.slots.get((pointer - self.base) // self.slot_bytes)
        return next((each for each in self.pinned.values() if 0 <= pointer - each.address < each.size), None)

    def allocate(self, size: int, call: str, site: Site, name: str) -> Allocation | None:
        """None if there is no room."""
        if not self._vacant or size > self.slot_bytes // 2:
            return None
        slot = self._vacant.popleft()
        address = self.base + slot * self.slot_bytes + self.slot_bytes // 2
        self.slots[slot] = Allocation(address, size, call, site, name, np.zeros(size, np.uint8))
        return self.slots[slot]

    def table(self, pointer: int, data: bytes, site: Site, name: str) -> Allocation | None:
        if pointer not in self._tables and (copy := self.allocate(len(data), "", site, name)):
            copy.data[:] = np.frombuffer(data, np.uint8)
            self._tables[pointer] = copy
        return self._tables.get(pointer)

    def in_gm(self, pointer: int) -> int:
        """For a pointer into a table, the one into its copy."""
        for start, copy in self._tables.items():
            if 0 <= pointer - start < copy.size:
                return copy.address + pointer - start
        return pointer

    def free(self, allocation: Allocation, site: Site) -> None:
        allocation.freed, allocation.data = site, np.zeros(0, np.uint8)
        if allocation.on_device:
            self._vacant.append((allocation.address - self.base) // self.slot_bytes)

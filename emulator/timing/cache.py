"""L2 as a write-back cache that drops the least recently used lines. It is cold at the start of a launch."""

import numpy as np

from emulator.isa.layout import Array


class Cache:
    """Takes requests in batches, and ages the lines of one batch together."""

    def __init__(self, capacity: int, lines: int, batches: int) -> None:
        self._capacity = capacity
        self._batch = 0
        self._oldest = 1  # Lines last used before this batch have been evicted.
        self._used = np.zeros(lines, np.int32)  # The batch that last used each line.
        self._dirty = np.zeros(lines, bool)
        self._first = np.zeros(lines, np.int32)
        # By batch: how many lines it was the last to use, and how many of those are dirty.
        self._held = np.zeros(batches + 1, np.int64)
        self._held_dirty = np.zeros(batches + 1, np.int64)

    def has_held(self, lines: Array) -> Array:
        """Which lines an earlier batch brought in, whether or not they are still there."""
        held: Array = self._used[lines] > 0
        return held

    def access(self, lines: Array, writes: Array) -> tuple[Array, int]:
        """Which requests miss, and how many dirty lines are evicted to make room."""
        self._batch += 1
        order = np.arange(len(lines), dtype=np.int32)
        self._first[lines[::-1]] = order[::-1].copy()
        first = self._first[lines] == order
        distinct = lines[first]
        used = self._used[distinct]
        present = used >= self._oldest
        dirty = self._dirty[distinct] & present
        self._held -= np.bincount(used[present], minlength=len(self._held))
        self._held_dirty -= np.bincount(used[dirty], minlength=len(self._held))
        self._used[distinct] = self._batch
        self._dirty[distinct] = dirty
        self._dirty[lines[writes]] = True
        self._held[self._batch] = len(distinct)
        self._held_dirty[self._batch] = np.count_nonzero(self._dirty[distinct])
        first[first] = ~present
        return first, self._evict()

    def _evict(self) -> int:
        written_back = 0
        excess = self._held[self._oldest :].sum() - self._capacity
        while excess > 0:
            excess -= self._held[self._oldest]
            written_back += int(self._held_dirty[self._oldest])
            self._oldest += 1
        return written_back

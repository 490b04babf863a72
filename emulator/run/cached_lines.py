"""The scalar unit's write-back cache, for `--hardware-order`. It holds only the lines that take part in a race."""

from collections import defaultdict

import numpy as np

from emulator.checks.races import Races
from emulator.checks.scalar_cache import incoherent
from emulator.isa.hardware import Pipe, Space
from emulator.isa.layout import Array
from emulator.isa.scalar import CACHE_LINE, FLUSH, Uncached
from emulator.trace.memories import Memories, locate

Line = tuple[int, int]  # A core, and an address divided by CACHE_LINE.


class CachedLines:
    def __init__(self, races: Races) -> None:
        self._launch = launch = races.launch
        missing_flush = incoherent(launch, races.pairs, races.order, np.flatnonzero(~races.racing))
        rows = np.concatenate([np.flatnonzero(races.racing & races.pairs.line_only), *missing_flush])
        self.ends = np.union1d(races.earlier[rows], races.later[rows])  # Of those races.
        cached = launch.column(
            lambda it: it.pipe is Pipe.S and Space.GM in it.spaces and not isinstance(it, Uncached), bool
        )
        self._lines: dict[int, Line] = {}  # By step, for all scalar accesses to the lines in question.
        self._sharers: defaultdict[int, set[int]] = defaultdict(set)  # By line: the racing steps that write to it.
        self._held: dict[Line, Array] = {}
        self._dirty: set[Line] = set()
        for earlier, later in zip(races.earlier[rows].tolist(), races.later[rows].tolist(), strict=True):
            self._sharers[self._line_of(earlier if cached[earlier] else later)[1]] |= {earlier, later}
        for step in np.flatnonzero(cached).tolist() if len(rows) else ():
            if (line := self._line_of(step))[1] in self._sharers:
                self._lines[step] = line
        self.flushes = np.flatnonzero(launch.column(lambda each: each.name == FLUSH.name and len(rows) > 0, bool))

    def _line_of(self, step: int) -> Line:
        return int(self._launch.core[step]), self._launch.addresses_at(step)[0] // CACHE_LINE

    def _in_memory(self, memories: Memories, line: Line) -> Array:
        key, offset = locate(self._launch, Space.GM, 0, line[1] * CACHE_LINE)
        return memories[key][max(offset, 0) : max(offset + CACHE_LINE, 0)]

    def element(self, memories: Memories, step: int) -> Array | None:
        """What a step reads or writes in the cache, if it goes there."""
        if (line := self._lines.get(step)) is None:
            return None
        if line not in self._held:
            self._held[line] = self._in_memory(memories, line).copy()
        (operand,), start = self._launch.instruction_at(step).operands, self._launch.addresses_at(step)[0] % CACHE_LINE
        if len(data := self._held[line][start : start + operand.layout.nbytes]) < operand.layout.nbytes:
            return None
        if operand.access.writes:
            self._dirty.add(line)
        return data.view(operand.layout.dtype)

    def flush(self, memories: Memories, step: int | None) -> set[int]:
        """By a step, or of all at the launch's end. Gives the racing steps whose bytes it may have changed."""
        changed, address = set(), None if step is None else self._launch.values.get(step)
        for line in list(self._held):
            is_meant = address is None or address // CACHE_LINE == line[1]
            if step is None or (line[0] == self._launch.core[step] and is_meant):
                data = self._held.pop(line)
                if line in self._dirty:
                    self._dirty.remove(line)
                    self._in_memory(memories, line)[...] = data
                    changed |= self._sharers[line[1]]
        return changed

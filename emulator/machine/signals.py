"""Signals that cores leave for each other in GM. A core that waits for one polls, which takes no hardware flag."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from functools import cache

from emulator.isa.hardware import Pipe
from emulator.isa.sync import Sync
from emulator.machine.core import running
from emulator.machine.flags import record
from emulator.machine.grid import Grid
from emulator.trace.recorder import recorder
from emulator.trace.values import Site

MAX_FLAG_BYTES = 4096  # A cache line for each core.
MAX_LOADS = 256  # That one loop may poll.


@cache
def _instruction(name: str, before: tuple[Pipe, ...], sets: bool) -> Sync:
    return Sync(name=name, before=before, sets=sets, cross_core=True)


class Signals:
    """One launch's. A signal is known by a key, and may be given many times."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._given: defaultdict[Hashable, list[int]] = defaultdict(list)  # The steps.
        self._taken: Counter[tuple[Hashable, Hashable]] = Counter()  # By the key and by who takes it.
        self._flushes: set[tuple[int, Site]] = set()  # With their cores.
        self.recent_reads: defaultdict[int, set[int]] = defaultdict(set)  # By core: what it may be polling.
        self._loads: defaultdict[int, set[tuple[Site, int]]] = defaultdict(set)  # By core: the same, for copies.
        self.reloaded: dict[int, int] = {}  # By core: an address that it has just copied from again.
        self.uncached_writes: dict[int, int] = {}  # By address: the last step that wrote there past the scalar cache.

    def before_flush(self) -> None:
        """A statement that flushes again and again may be polling, so the other cores get a turn."""
        core = running.core.index
        if (core, recorder.site) in self._flushes:
            self._grid.pause()
        self._flushes.add((core, recorder.site))

    def note_load(self, address: int, size: int) -> None:
        if size <= MAX_FLAG_BYTES:
            core, load = running.core.index, (recorder.site, address)
            loads = self._loads[core]
            if load in loads:
                self.reloaded[core] = address
            elif len(loads) >= MAX_LOADS:
                loads.clear()
            loads.add(load)

    def after_scalar_read(self) -> None:
        """A core that copies the same few bytes again and then reads a scalar may be polling too."""
        if (address := self.reloaded.pop(running.core.index, None)) is not None:
            if self._grid.sample:
                self._grid.note_read(address)
            self._grid.pause()

    def pending(self, key: Hashable, taker: Hashable = None) -> int:
        return len(self._given[key]) - self._taken[key, taker]

    def give(self, name: str, key: Hashable) -> None:
        """Once all of this core's earlier work has ended."""
        self._given[key].append(record(running.core, _instruction(name, running.core.info.pipes, True)))

    def take(self, name: str, keys: Sequence[Hashable], missing: str, taker: Hashable = None) -> None:
        """Waits for the next one of each key. Different takers each get every signal."""
        self._grid.wait(lambda: all(self.pending(key, taker) for key in keys), lambda: missing)
        step = record(running.core, _instruction(name, (), False))
        for key in keys:
            recorder.links += (step, self._given[key][self._taken[key, taker]])
            self._taken[key, taker] += 1

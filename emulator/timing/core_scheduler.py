"""Gives the steps of one physical core their cycles, in program order."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from heapq import heappop, heappush, heappushpop

import numpy as np

from emulator.isa.hardware import Pipe
from emulator.isa.layout import Array
from emulator.timing import costs
from emulator.timing.bus import Bus
from emulator.timing.workload import Kind, Workload

WAIT, SET, COPY = int(Kind.WAIT), int(Kind.SET), int(Kind.COPY)
# In place of a step's one link, for the rare steps that take the slow path: those with several links, a barrier or a
# unit flag, the first of a later block, and those that have to do with another core.
SLOW_PATH = -2
PARKED = -1
PIPES_IN_MASK = [[int(pipe) for pipe in Pipe if mask >> pipe & 1] for mask in range(1 << len(Pipe))]


class Shared:
    """What all cores work on. Columns have a row per step, and are memory views, which give plain ints."""

    def __init__(self, work: Workload, hold: Array, latency: Array, link: Array, head: Array) -> None:
        count, priced = len(work), work.costs
        self.kind, self.pipe, self.scalar = priced["kind"].data, priced["pipe"].data, priced["scalar"].data
        self.before, self.after = priced["before"].data, priced["after"].data
        self.unit_flag = priced["unit_flag"].view(np.int8).data
        self.latency, self.link, self.head = latency.data, link.data, head.data
        self.waiters, self.awaited = work.links[:, 0].data, work.links[:, 1].data

        self.issue = np.zeros(count, np.int64).data
        self.start = np.zeros(count, np.int64).data
        self.end = np.full(count + 1, -1, np.int64).data  # -1 until it is known. The last row stands for "no step".
        self.cause = np.full(count, -1, np.int32).data
        self.held_by = np.full(count, -1, np.int32).data
        self.active = hold.copy().data  # Scheduling turns this into what a step adds to its pipe's busy time.
        self.hbm, self.l2_writes, self.l2_reads = Bus(), Bus(), Bus()
        self.ready: list[tuple[int, int]] = []  # A heap of (cycle, physical core).
        self.parked: defaultdict[int, list[int]] = defaultdict(list)  # Physical cores, by the step they wait for.

    def links_of(self, step: int) -> list[int]:
        low = bisect_left(self.waiters, step)
        return self.awaited[low : bisect_right(self.waiters, step, low)].tolist()

    def latest(self, steps: list[int]) -> int:
        """The first of those that end last, or -1."""
        last = -1
        for step in steps:
            if self.end[step] > self.end[last]:
                last = step
        return last


class CoreScheduler:
    def __init__(self, shared: Shared, core: int, steps: Array, follows: dict[int, int], requests: Array) -> None:
        """`follows` gives the step before the first of each later block. `requests` has a row for each copy."""
        self.shared, self.core, self.steps, self.follows = shared, core, steps.data, follows
        self.requests, self.copies = requests.data, 0
        self.at = 0  # In `steps`.
        self.clock = 0  # Of the scalar unit.
        self.needs_bus = False  # The step before `at` is a copy that has started, and has yet to end.
        # By pipe: when it can begin another step and when its work so far is done, and the steps that decide those.
        self.free, self.freed_by = [0] * len(Pipe), [-1] * len(Pipe)
        self.done, self.done_by = [0] * len(Pipe), [-1] * len(Pipe)
        self.delayed = [0] * len(Pipe)  # Cycles lost to other cores.

    def advance(self) -> int:
        """Goes on until it needs a bus, and gives that cycle. PARKED if it waits for another core, or has ended."""
        if self.needs_bus:
            self._transfer(self.steps[self.at - 1])
        shared, steps, free, freed_by, clock = self.shared, self.steps, self.free, self.freed_by, self.clock
        start, end, cause = shared.start, shared.end, shared.cause
        for at in range(self.at, len(steps)):
            step = steps[at]
            kind, pipe, source, head = shared.kind[step], shared.pipe[step], shared.link[step], shared.head[step]
            slow, partner = source == SLOW_PATH, -1
            if slow:
                self.at, self.clock = at, clock
                if (sources := self._sources(step)) is None:
                    return PARKED
                clock, (source, partner) = self.clock, sources

            shared.issue[step] = clock
            clock += shared.scalar[step]
            if end[head] > clock:
                clock = end[head]
                shared.held_by[step] = cause[step] = head
            time = free[pipe]
            if time > clock:
                cause[step] = freed_by[pipe]
            else:
                time = clock
            if kind == WAIT:
                start[step] = time
            if end[source] > time:
                time, cause[step] = end[source], source

            if kind == WAIT:
                end[step] = free[pipe] = time
                freed_by[pipe] = step
            elif kind == SET:
                start[step] = time
                if self.done[pipe] > time:
                    time, cause[step] = self.done[pipe], self.done_by[pipe]
                end[step] = time + shared.latency[step]
            else:
                if partner >= 0:
                    # With unit flags it follows its partner fractal by fractal, and so ends just after it.
                    earliest = max(start[partner], end[partner] - shared.active[step] - shared.latency[step])
                    if earliest + costs.UNIT_FLAG_LAG > time:
                        time, cause[step] = earliest + costs.UNIT_FLAG_LAG, partner
                start[step] = time
                if kind == COPY:
                    self.at, self.clock, self.needs_bus = at + 1, clock, True
                    return time
                time += shared.active[step]
                self._occupy(step, pipe, time, shared.latency[step])
            if not pipe:
                clock = time
            if slow:
                clock = self._release_waiters(step, clock)
        self.at = len(steps)
        return PARKED

    def _sources(self, step: int) -> tuple[int, int] | None:
        """The step that it waits for longest, and its partner by unit flag. None while another core is behind."""
        shared = self.shared
        if step in self.follows:  # A block begins once the one before it on this core has drained.
            last, before = shared.latest(self.done_by + self.freed_by), self.follows[step]
            if shared.end[last] > self.clock:
                self.clock, shared.held_by[before] = shared.end[last], last
        sources, partner = [], -1
        for source in shared.links_of(step):
            if shared.end[source] < 0:
                shared.parked[source].append(self.core)
                return None
            if shared.unit_flag[step] and shared.unit_flag[source]:
                partner = max(partner, source)
            else:
                sources.append(source)
        for other in PIPES_IN_MASK[shared.before[step]]:
            sources += self.done_by[other], self.freed_by[other]
        return shared.latest(sources), partner

    def _transfer(self, step: int) -> None:
        """Books the buses for a copy that has started, and so finds its end."""
        shared, requests, row = self.shared, self.requests, self.copies
        self.needs_bus, self.copies = False, row + 1
        hbm, l2, reads = requests[row, 0], requests[row, 1], requests[row, 2]
        fully_loaded, ahead, behind = requests[row, 3], requests[row, 4], requests[row, 5]
        time, pipe, l2_bus = shared.start[step], shared.pipe[step], shared.l2_reads if reads else shared.l2_writes
        transfer_end = l2_bus.book(time, l2 * ahead)
        if hbm or not reads:
            by_hbm = shared.hbm.book(time, hbm * ahead) - (0 if reads else costs.WRITE_SLACK)
            if by_hbm > transfer_end:
                transfer_end = by_hbm
        if behind:
            l2_bus.book(time, l2 * behind)
            shared.hbm.book(time, hbm * behind)
        loaded = int(fully_loaded * shared.hbm.load(time) ** costs.LOAD_EXPONENT) if fully_loaded else 0
        release = time + shared.active[step]
        # The wait for the bus and `loaded` estimate the same queueing delay, so count it only once.
        waited = int(transfer_end) - release
        if waited > 0:
            release += waited
            self.delayed[pipe] += waited
            loaded = max(0, loaded - waited)
        if time >= self.done[pipe]:
            self.delayed[pipe] += loaded
        self._occupy(step, pipe, release, shared.latency[step] + loaded)
        if not pipe:
            self.clock = release
        if shared.link[step] == SLOW_PATH:
            self.clock = self._release_waiters(step, self.clock)

    def _occupy(self, step: int, pipe: int, release: int, latency: int) -> None:
        """A step that has started holds its pipe until `release`."""
        shared, earlier = self.shared, self.done[pipe]
        time, finish = shared.start[step], release + latency
        if finish < earlier:
            finish = earlier
        shared.active[step] = finish - (earlier if earlier > time else time)
        shared.end[step] = self.done[pipe] = finish
        self.free[pipe] = release
        self.done_by[pipe] = self.freed_by[pipe] = step

    def _release_waiters(self, step: int, clock: int) -> int:
        """Lets the pipes and cores go on that wait for a step's end. Gives the scalar unit's clock."""
        shared = self.shared
        for other in PIPES_IN_MASK[shared.after[step]]:
            if other == Pipe.S:
                clock, shared.held_by[step] = shared.end[step], step
            elif shared.end[step] > self.free[other]:
                self.free[other], self.freed_by[other] = shared.end[step], step
        for waiter in shared.parked.pop(step, ()):
            heappush(shared.ready, (shared.end[step], waiter))
        return clock


def run_cores(cores: dict[int, CoreScheduler], ready: list[tuple[int, int]]) -> None:
    """The core that needs a bus soonest goes next."""
    ready += [(0, core) for core in cores]
    while ready:
        _, core = heappop(ready)
        while (cycle := cores[core].advance()) != PARKED:
            _, core = heappushpop(ready, (cycle, core))

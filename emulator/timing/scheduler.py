"""Gives every step of a workload its cycles.

The scalar unit issues a core's steps in program order into a bounded queue per pipe. Each pipe takes its steps in
order, and waits only where a flag, a queue or a barrier says so. Cores advance together, as they share HBM and L2.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heappop, heappush, heappushpop

import numpy as np

from emulator.isa.hardware import Pipe
from emulator.isa.layout import Array
from emulator.timing import costs, memory
from emulator.timing.bus import Bus
from emulator.timing.workload import Kind, Workload

WAIT, SET, COPY = int(Kind.WAIT), int(Kind.SET), int(Kind.COPY)
# In place of a step's one link, for the rare steps that take the slow path: those with several links, a barrier or a
# unit flag, and those that have to do with another core.
SLOW_PATH = -2
PARKED = -1
PIPES_IN_MASK = [[int(pipe) for pipe in Pipe if mask >> pipe & 1] for mask in range(1 << len(Pipe))]


@dataclass(frozen=True)
class Times:
    """Columns have a row for each of the workload's, and mean what they do in `Schedule`."""

    issue: Array
    start: Array
    end: Array
    cause: Array
    active: Array
    held_by: Array
    hold: Array  # How long a step holds its pipe if no other core is in the way.
    cycles: int
    cycles_alone: int  # About what the last core to end would need with HBM and L2 to itself.
    memory_cycles: int


def times_of(work: Workload) -> Times:
    return Scheduler(work).run()


class Scheduler:
    def __init__(self, work: Workload) -> None:
        self.work, count = work, len(work)
        self.copies = np.flatnonzero(work.costs["kind"] == COPY)
        self.traffic = work.traffic[work.copy[self.copies]]
        self.demand = memory.demand(self.traffic, work.chip)
        self.hold = work.costs["hold"].copy()
        self.hold[self.copies] = np.rint(np.maximum(self.hold[self.copies], self.demand.hold) + self.demand.queued)
        self.latency = work.costs["latency"].copy()
        self.latency[self.copies] = self.demand.latency
        self.active = self.hold.copy()  # Scheduling turns this into what a step adds to its pipe's busy time.

        self.issue = np.zeros(count, np.int64)
        self.start = np.zeros(count, np.int64)
        self.end = np.full(count + 1, -1, np.int64)  # -1 until it is known. The last row stands for "no step".
        self.cause = np.full(count, -1, np.int32)
        self.held_by = np.full(count, -1, np.int32)
        self.delayed = [[0] * len(Pipe) for _ in work.weight]  # By physical core and pipe: cycles lost to other cores.
        self.hbm, self.l2_writes, self.l2_reads = Bus(), Bus(), Bus()
        self.ready: list[tuple[int, int]] = []  # A heap of (cycle, physical core).
        self.parked: defaultdict[int, list[int]] = defaultdict(list)  # Physical cores, by the step they wait for.
        self.link = self._single_links()

    def _single_links(self) -> Array:
        work = self.work
        step, source = work.links.T
        link = np.full(len(work), -1, np.int32)
        link[step] = source
        link[step[1:][step[1:] == step[:-1]]] = SLOW_PATH
        link[step[work.costs["unit_flag"][step]]] = SLOW_PATH
        crossing = work.physical[step] != work.physical[source]
        link[step[crossing]] = link[source[crossing]] = SLOW_PATH
        link[(work.costs["before"] | work.costs["after"]) != 0] = SLOW_PATH
        return link

    def run(self) -> Times:
        work, ready, count = self.work, self.ready, len(self.work.weight)
        shares = zip(_by_core(work.physical, count), _by_core(work.physical[self.copies], count), strict=True)
        cores = {core: self._run_core(core, *share) for core, share in enumerate(shares) if len(share[0])}
        ready += [(0, core) for core in cores]
        while ready:
            _, core = heappop(ready)
            while (cycle := next(cores[core], PARKED)) != PARKED:
                _, core = heappushpop(ready, (cycle, core))

        cycles, end = max(0, int(self.end.max())), self.end[:-1]
        weight, reads = work.weight[work.physical[self.copies]], self.traffic["reads"]
        buses = self.demand.hbm, self.demand.l2 * reads, self.demand.l2 * ~reads
        memory_cycles = round(max(float(np.sum(bus * weight)) for bus in buses))
        columns = self.issue, self.start, end, self.cause, self.active, self.held_by, self.hold
        return Times(*columns, cycles, self._cycles_alone(cycles), memory_cycles)

    def _cycles_alone(self, cycles: int) -> int:
        """Less the delay of the pipe that lost most, but no fewer than the busiest pipe needs."""
        if not len(self.work):
            return 0
        lane = self.work.physical.astype(np.int32) * len(Pipe) + self.work.costs["pipe"]
        busiest = max(
            np.bincount(lane, self.hold).max(), np.bincount(self.work.physical, self.work.costs["scalar"]).max()
        )
        return min(cycles, max(int(busiest), cycles - max(map(max, self.delayed))))

    def _requests(self, core: int, copies: Array) -> Iterator[tuple[float, float, bool, float, float, float]]:
        """For each copy of a core: its cycles of HBM and of L2, whether it reads, its latency under full load, and
        for how many cores it books the buses before its own turn and after it.

        A core that stands for several leads them, so that their copies overlap with its other work. At its last
        copies it comes last instead, as the launch ends with the slowest of them.
        """
        hbm, reads = self.demand.hbm[copies], self.traffic["reads"][copies]
        weight = float(self.work.weight[core])
        ahead = np.full(len(copies), min(1, weight))
        for kind in (reads, ~reads, hbm > 0):
            ahead[np.flatnonzero(kind)[-1:]] = weight
        loaded = (self.traffic["misses"][copies] > 0) * self.traffic["latencies"][copies] * costs.LOADED_LATENCY
        columns = hbm, self.demand.l2[copies], reads, loaded, ahead, weight - ahead
        return zip(*(column.data for column in columns), strict=True)

    def _run_core(self, core: int, steps: Array, copies: Array) -> Iterator[int]:
        """Yields the cycle at which it needs a bus, or PARKED while it waits for another core."""
        work, hbm_bus, l2_buses, delayed = self.work, self.hbm, (self.l2_writes, self.l2_reads), self.delayed[core]
        link, priced, requests = self.link[steps], work.costs[steps], self._requests(core, copies)
        # A block begins once the one before it on this core has drained.
        turns = np.flatnonzero(np.diff(work.core[steps])) + 1
        link[turns] = SLOW_PATH
        follows = dict(zip(steps[turns].tolist(), steps[turns - 1].tolist(), strict=True))
        # Memory views give plain ints at the speed of lists, without their size.
        issue, start, end, cause, active = (a.data for a in (self.issue, self.start, self.end, self.cause, self.active))
        held_by = self.held_by.data
        before, after, unit_flag = (work.costs[name].data for name in ("before", "after", "unit_flag"))
        kinds, pipes, scalars = (np.ascontiguousarray(priced[name]) for name in ("kind", "pipe", "scalar"))
        columns = steps, kinds, pipes, scalars, self.latency[steps], link, queue_heads(steps, pipes, priced["slots"])
        # By pipe: when it can begin another step and when its work so far is done, and the steps that decide those.
        free, freed_by = [0] * len(Pipe), [-1] * len(Pipe)
        done, done_by = [0] * len(Pipe), [-1] * len(Pipe)
        clock, partner = 0, -1
        for step, kind, pipe, scalar, latency, source, head in zip(*(column.data for column in columns), strict=True):
            slow = source == SLOW_PATH
            if slow:
                if step in follows and end[last := max(done_by + freed_by, key=end.__getitem__)] > clock:
                    clock, held_by[follows[step]] = end[last], last
                sources = self._links_of(step)
                for source in sources:
                    if end[source] < 0:
                        self.parked[source].append(core)
                        yield PARKED
                if unit_flag[step]:
                    partner = max((each for each in sources if unit_flag[each]), default=-1)
                    sources = [each for each in sources if not unit_flag[each]]
                for other in PIPES_IN_MASK[before[step]]:
                    sources += done_by[other], freed_by[other]
                source = max(sources, key=end.__getitem__, default=-1)

            issue[step] = clock
            clock += scalar
            if end[head] > clock:
                clock = end[head]
                held_by[step] = cause[step] = head
            time = free[pipe]
            if time > clock:
                cause[step] = freed_by[pipe]
            else:
                time = clock

            if kind == WAIT:
                start[step] = time
                if end[source] > time:
                    time, cause[step] = end[source], source
                end[step] = free[pipe] = time
                freed_by[pipe] = step
            elif kind == SET:
                if end[source] > time:
                    time, cause[step] = end[source], source
                start[step] = time
                if done[pipe] > time:
                    time, cause[step] = done[pipe], done_by[pipe]
                end[step] = time + latency
            else:
                if end[source] > time:
                    time, cause[step] = end[source], source
                if partner >= 0:
                    # With unit flags it follows its partner fractal by fractal, and so ends just after it.
                    earliest = max(start[partner], end[partner] - active[step] - latency) + costs.UNIT_FLAG_LAG
                    if earliest > time:
                        time, cause[step] = earliest, partner
                    partner = -1
                start[step] = time
                release = time + active[step]
                if kind == COPY:
                    yield time
                    hbm, l2, reads, fully_loaded, ahead, behind = next(requests)
                    transfer_end = l2_buses[reads].book(time, l2 * ahead)
                    if hbm or not reads:
                        by_hbm = hbm_bus.book(time, hbm * ahead) - (0 if reads else costs.WRITE_SLACK)
                        if by_hbm > transfer_end:
                            transfer_end = by_hbm
                    if behind:
                        l2_buses[reads].book(time, l2 * behind)
                        hbm_bus.book(time, hbm * behind)
                    loaded = int(fully_loaded * hbm_bus.load(time) ** costs.LOAD_EXPONENT) if fully_loaded else 0
                    # The wait for the bus and `loaded` estimate the same queueing delay, so count it only once.
                    waited = int(transfer_end) - release
                    if waited > 0:
                        release += waited
                        delayed[pipe] += waited
                        loaded = max(0, loaded - waited)
                    latency += loaded
                    if time >= done[pipe]:
                        delayed[pipe] += loaded
                earlier = done[pipe]
                finish = release + latency
                if finish < earlier:
                    finish = earlier
                active[step] = finish - (earlier if earlier > time else time)
                end[step] = done[pipe] = finish
                time = free[pipe] = release
                done_by[pipe] = freed_by[pipe] = step
            if not pipe:
                clock = time

            if slow:
                for other in PIPES_IN_MASK[after[step]]:
                    if other == Pipe.S:
                        clock, held_by[step] = end[step], step
                    elif end[step] > free[other]:
                        free[other], freed_by[other] = end[step], step
                for waiter in self.parked.pop(step, ()):
                    heappush(self.ready, (end[step], waiter))

    def _links_of(self, step: int) -> list[int]:
        links = self.work.links
        low = bisect_left(links[:, 0].data, step)
        sources: list[int] = links[low : bisect_right(links[:, 0].data, step, low), 1].tolist()
        return sources


def _by_core(physical: Array, count: int) -> list[Array]:
    """The rows of each physical core."""
    order = np.argsort(physical, kind="stable").astype(np.int32)
    return np.split(order, np.cumsum(np.bincount(physical, minlength=count))[:-1])


def queue_heads(steps: Array, pipes: Array, slots: Array) -> Array:
    """For each of a core's steps: the one that must leave its pipe's queue to make room for it, or -1."""
    heads = np.full(len(steps), -1, np.int32)
    for pipe in list(Pipe)[1:]:
        places = np.flatnonzero(pipes == pipe)
        taken = np.cumsum(slots[places], dtype=np.int64)
        late = taken > costs.QUEUE_DEPTH
        heads[places[late]] = steps[places[np.searchsorted(taken, taken[late] - costs.QUEUE_DEPTH)]]
    return heads

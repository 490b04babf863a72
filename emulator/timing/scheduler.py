"""Gives every step of a launch its cycles.

The scalar unit issues a core's steps in program order into a bounded queue per pipe. Each pipe takes its steps in
order, and waits only where a flag, a queue or a barrier says so. Cores advance together, as they share HBM and L2.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush, heappushpop

import numpy as np

from emulator.isa.hardware import Pipe
from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array
from emulator.isa.sync import Sync
from emulator.timing import banks, costs, memory
from emulator.timing.bus import Bus
from emulator.timing.instructions import cost_of
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch, Schedule

WAIT, SET, WORK, COPY = range(4)
# In place of a step's one link: it has several, or a barrier, or has to do with another core.
TANGLED = -2
PARKED = -1


def schedule(launch: Launch) -> Schedule:
    return Scheduler(launch).run()


@per_launch
def physical_cores(launch: Launch) -> Array:
    """Per core of the launch: a number from 0 that it shares with the blocks that take turns with it."""
    numbers: dict[tuple[bool, int], int] = {}
    return np.array([numbers.setdefault((core.cube, core.physical), len(numbers)) for core in launch.cores], np.int16)


def _kind(instruction: Instruction) -> int:
    if isinstance(instruction, Sync):
        return SET if instruction.sets else WAIT
    return COPY if memory.gm_operand(instruction) >= 0 else WORK


class Scheduler:
    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        count = len(launch)
        table = [cost_of(instruction) for instruction in launch.instructions]
        self.rows = [
            (_kind(instruction), int(instruction.pipe), cost.latency)
            for instruction, cost in zip(launch.instructions, table, strict=True)
        ]
        self.scalar = np.array([cost.issue for cost in table], np.int32)[launch.instruction]
        self.scalar += launch.work * costs.SCALAR_OPERATION
        # How long a step holds its pipe. Scheduling turns this into what it adds to the pipe's busy time.
        self.active = np.array([min(cost.hold, 1 << 30) for cost in table], np.int32)[launch.instruction]
        steps, lost = banks.conflicts(launch, np.flatnonzero(launch.pipe == Pipe.V))
        self.active[steps] += lost
        self.active[memory.scalar_misses(launch)] += costs.MISS_LATENCY
        self.demand = memory.demand(launch)
        copies = self.demand.steps
        self.active[copies] = np.maximum(self.active[copies], np.rint(self.demand.hold))

        self.issue = np.zeros(count, np.int64)
        self.start = np.zeros(count, np.int64)
        self.end = np.full(count + 1, -1, np.int64)  # -1 until it is known. The last row stands for "no step".
        self.cause = np.full(count, -1, np.int32)
        self.held_by = np.full(count, -1, np.int32)
        self.hbm, self.l2_writes, self.l2_reads = Bus(), Bus(), Bus()
        self.ready: list[tuple[int, int]] = []  # A heap of (cycle, physical core).
        self.parked: defaultdict[int, list[int]] = defaultdict(list)  # Physical cores, by the step they wait for.
        self.physical = physical_cores(launch)[launch.core]
        self.link = self._single_links()

    def _single_links(self) -> Array:
        launch = self.launch
        step, source = launch.links.T
        link = np.full(len(launch), -1, np.int32)
        link[step] = source
        link[step[1:][step[1:] == step[:-1]]] = TANGLED
        crossing = self.physical[step] != self.physical[source]
        link[step[crossing]] = link[source[crossing]] = TANGLED
        link[launch.column(lambda instruction: bool(instruction.before or instruction.after), bool)] = TANGLED
        return link

    def _by_core_and_pipe(self) -> Array:
        launch = self.launch
        lane = launch.core.astype(np.int32) * len(Pipe) + launch.pipe
        cycles = np.bincount(lane, self.active, len(launch.cores) * len(Pipe)).reshape(-1, len(Pipe))
        cycles[:, Pipe.S] += np.bincount(launch.core, self.scalar, len(cycles))
        return cycles.astype(np.int64)

    def run(self) -> Schedule:
        launch, ready, least = self.launch, self.ready, self._by_core_and_pipe()
        order = np.argsort(self.physical, kind="stable").astype(np.int32)
        counts = np.bincount(self.physical)
        copy_order = np.lexsort((self.demand.steps, self.physical[self.demand.steps]))
        copy_counts = np.bincount(self.physical[self.demand.steps], minlength=len(counts))
        shares = zip(
            np.split(order, np.cumsum(counts)[:-1]), np.split(copy_order, np.cumsum(copy_counts)[:-1]), strict=True
        )
        cores = [self._run_core(core, steps, copies) for core, (steps, copies) in enumerate(shares)]
        ready += [(0, core) for core in range(len(cores))]
        while ready:
            _, core = heappop(ready)
            while (cycle := next(cores[core], PARKED)) != PARKED:
                _, core = heappushpop(ready, (cycle, core))

        cycles = max(0, int(self.end.max()))
        started = len({core.physical for core in launch.cores if core.cube}) or len(set(physical_cores(launch)))
        return Schedule(
            issue=self.issue,
            start=self.start,
            end=self.end[:-1],
            cause=self.cause,
            busy=self._by_core_and_pipe(),
            cycles=cycles,
            time_us=cycles / launch.chip.mhz + costs.launch_overhead_us(started),
            scalar=self.scalar,
            active=self.active,
            held_by=self.held_by,
            least=least,
            hbm_bytes=self.demand.hbm_bytes,
            memory_cycles=self.demand.cycles,
        )

    def _run_core(self, core: int, steps: Array, copies: Array) -> Iterator[int]:
        """Yields the cycle at which it needs a bus, or PARKED while it waits for another core."""
        launch, rows, demand = self.launch, self.rows, self.demand
        link = self.link[steps]
        # A block begins once the one before it on this core has drained.
        turns = np.flatnonzero(np.diff(launch.core[steps])) + 1
        link[turns] = TANGLED
        follows = dict(zip(steps[turns].tolist(), steps[turns - 1].tolist(), strict=True))
        # Memory views give plain ints at the speed of lists, without their size.
        issue, start, end, cause, active = (a.data for a in (self.issue, self.start, self.end, self.cause, self.active))
        held_by = self.held_by.data
        columns = steps, launch.instruction[steps], self.scalar[steps], link, queue_heads(steps, launch.pipe[steps])
        wants = demand.latency, demand.hbm, demand.l2, demand.reads
        traffic = zip(*(column[copies].data for column in wants), strict=True)
        book_hbm, book_l2 = self.hbm.book, (self.l2_writes.book, self.l2_reads.book)
        # By pipe: when it can begin another step and when its work so far is done, and the steps that decide those.
        free, freed_by = [0] * len(Pipe), [-1] * len(Pipe)
        done, done_by = [0] * len(Pipe), [-1] * len(Pipe)
        clock = 0
        for step, instruction, scalar, source, head in zip(*(column.data for column in columns), strict=True):
            kind, pipe, latency = rows[instruction]
            tangled = source == TANGLED
            if tangled:
                if step in follows and end[last := max(done_by + freed_by, key=end.__getitem__)] > clock:
                    clock, held_by[follows[step]] = end[last], last
                sources = self._links_of(step)
                for source in sources:
                    if end[source] < 0:
                        self.parked[source].append(core)
                        yield PARKED
                for other in launch.instructions[instruction].before:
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
            else:
                if end[source] > time:
                    time, cause[step] = end[source], source
                start[step] = time
                if kind == SET:
                    if done[pipe] > time:
                        time, cause[step] = done[pipe], done_by[pipe]
                    end[step] = time + latency
                else:
                    release = time + active[step]
                    if kind == COPY:
                        yield time
                        latency, hbm, l2, reads = next(traffic)
                        served = book_l2[reads](time, l2)
                        if served > release:
                            release = int(served)
                        if hbm and (served := book_hbm(time, hbm)) > release:
                            release = int(served)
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

            if tangled:
                for other in launch.instructions[instruction].after:
                    if other == Pipe.S:
                        clock, held_by[step] = end[step], step
                    elif end[step] > free[other]:
                        free[other], freed_by[other] = end[step], step
                for waiter in self.parked.pop(step, ()):
                    heappush(self.ready, (end[step], waiter))

    def _links_of(self, step: int) -> list[int]:
        links = self.launch.links
        low = bisect_left(links[:, 0].data, step)
        sources: list[int] = links[low : bisect_right(links[:, 0].data, step, low), 1].tolist()
        return sources


def queue_heads(steps: Array, pipes: Array) -> Array:
    """For each of a core's steps: the one that must leave its pipe's queue to make room for it, or -1."""
    heads = np.full(len(steps), -1, np.int32)
    for pipe in list(Pipe)[1:]:
        places = np.flatnonzero(pipes == pipe)
        heads[places[costs.QUEUE_DEPTH :]] = steps[places[: -costs.QUEUE_DEPTH]]
    return heads

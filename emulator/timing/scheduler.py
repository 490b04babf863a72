"""Gives every step of a workload its cycles.

The scalar unit issues a core's steps in program order into a bounded queue per pipe. Each pipe takes its steps in
order, and waits only where a flag, a queue or a barrier says so. Cores advance together, as they share HBM and L2.
"""

from dataclasses import dataclass

import numpy as np

from emulator.isa.hardware import Pipe
from emulator.isa.layout import Array
from emulator.timing import costs, memory
from emulator.timing.core_scheduler import SLOW_PATH, CoreScheduler, Shared, run_cores
from emulator.timing.workload import Kind, Workload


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
    copies = np.flatnonzero(work.costs["kind"] == Kind.COPY)
    traffic = work.traffic.take(work.copy[copies])
    demand = memory.demand(traffic, work.chip)
    hold, latency = work.costs["hold"].copy(), work.costs["latency"].copy()
    hold[copies] = np.rint(np.maximum(hold[copies], demand.hold) + demand.queued)
    latency[copies] = demand.latency

    link, head = _single_links(work), np.empty(len(work), np.int32)
    shared, cores = Shared(work, hold, latency, link, head), {}
    shares = (_by_core(physical, len(work.weight)) for physical in (work.physical, work.physical[copies]))
    for core, (steps, its_copies) in enumerate(zip(*shares, strict=True)):
        if len(steps):
            head[steps] = queue_heads(steps, work.costs["pipe"][steps], work.costs["slots"][steps])
            turns = np.flatnonzero(np.diff(work.core[steps])) + 1
            link[steps[turns]] = SLOW_PATH
            follows = dict(zip(steps[turns].tolist(), steps[turns - 1].tolist(), strict=True))
            requests = _requests(traffic, demand, its_copies, float(work.weight[core]))
            cores[core] = CoreScheduler(shared, core, steps, follows, requests)
    run_cores(cores, shared.ready)

    columns = shared.issue, shared.start, shared.end, shared.cause, shared.active, shared.held_by
    issue, start, end, cause, active, held_by = map(np.asarray, columns)
    cycles = max(0, int(end.max()))
    alone = _cycles_alone(work, hold, cycles, max((max(core.delayed) for core in cores.values()), default=0))
    weight, reads = work.weight[work.physical[copies]], traffic["reads"]
    buses = demand.hbm, demand.l2 * reads, demand.l2 * ~reads
    memory_cycles = round(max(float(np.sum(bus * weight)) for bus in buses))
    return Times(issue, start, end[:-1], cause, active, held_by, hold, cycles, alone, memory_cycles)


def _single_links(work: Workload) -> Array:
    step, source = work.links.T
    link = np.full(len(work), -1, np.int32)
    link[step] = source
    link[step[1:][step[1:] == step[:-1]]] = SLOW_PATH
    link[step[work.costs["unit_flag"][step]]] = SLOW_PATH
    crossing = work.physical[step] != work.physical[source]
    link[step[crossing]] = link[source[crossing]] = SLOW_PATH
    link[(work.costs["before"] | work.costs["after"]) != 0] = SLOW_PATH
    return link


def _cycles_alone(work: Workload, hold: Array, cycles: int, delay: int) -> int:
    """Less the delay of the pipe that lost most, but no fewer than the busiest pipe needs."""
    if not len(work):
        return 0
    lane = work.physical.astype(np.int32) * len(Pipe) + work.costs["pipe"]
    busiest = max(np.bincount(lane, hold).max(), np.bincount(work.physical, work.costs["scalar"]).max())
    return min(cycles, max(int(busiest), cycles - delay))


def _requests(traffic: Array, demand: memory.Demand, copies: Array, weight: float) -> Array:
    """For each copy of a core: its cycles of HBM and of L2, whether it reads, its latency under full load, and
    for how many cores it books the buses before its own turn and after it.

    A core that stands for several leads them, so that their copies overlap with its other work. At its last
    copies it comes last instead, as the launch ends with the slowest of them.
    """
    hbm, reads = demand.hbm[copies], traffic["reads"][copies]
    ahead = np.full(len(copies), min(1, weight))
    for kind in (reads, ~reads, hbm > 0):
        ahead[np.flatnonzero(kind)[-1:]] = weight
    loaded = (traffic["misses"][copies] > 0) * traffic["latencies"][copies] * costs.LOADED_LATENCY
    return np.array([hbm, demand.l2[copies], reads, loaded, ahead, weight - ahead], float).T


def _by_core(physical: Array, count: int) -> list[Array]:
    """The rows of each physical core."""
    order = np.argsort(physical, kind="stable")
    return np.split(order, np.cumsum(np.bincount(physical, minlength=count))[:-1])


def queue_heads(steps: Array, pipes: Array, slots: Array) -> Array:
    """For each of a core's steps: the one that must leave its pipe's queue to make room for it, or -1."""
    heads = np.full(len(steps), -1, np.int32)
    for pipe in np.flatnonzero(np.bincount(pipes, slots)[1:] > costs.QUEUE_DEPTH).astype(np.int8) + 1:
        places = np.flatnonzero(pipes == pipe)
        taken = np.cumsum(slots[places], dtype=np.int64)
        late = taken > costs.QUEUE_DEPTH
        heads[places[late]] = steps[places[np.searchsorted(taken, taken[late] - costs.QUEUE_DEPTH)]]
    return heads

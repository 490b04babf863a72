"""The schedule of a launch: its traffic, its steps' cycles, and the task's time."""

import numpy as np

from emulator.isa.hardware import Pipe
from emulator.isa.layout import Array
from emulator.timing.memory import traffic_of
from emulator.timing.overhead import overhead_of
from emulator.timing.scheduler import times_of
from emulator.timing.workload import Workload, physical_cores, workload_of
from emulator.trace.model import Launch, Schedule


def schedule(launch: Launch) -> Schedule:
    traffic, weight = traffic_of(launch), np.ones(physical_cores(launch).max() + 1)
    work = workload_of(launch, traffic, weight)
    times, overhead = times_of(work), overhead_of(launch)
    to_and_from_hbm = (traffic["fetched"] + traffic["stored"]) * weight[work.physical[traffic["step"]]]
    return Schedule(
        issue=times.issue,
        start=times.start,
        end=times.end,
        cause=times.cause,
        busy=_by_core_and_pipe(launch, work, times.active),
        cycles=times.cycles,
        core_time_us=overhead.core_time_us(times.cycles),
        time_us=overhead.time_us(times.cycles, times.cycles_alone),
        scalar=work.costs["scalar"].copy(),
        active=times.active,
        held_by=times.held_by,
        least=_by_core_and_pipe(launch, work, times.hold),
        traffic=traffic,
        weight=weight,
        hbm_bytes=round(to_and_from_hbm.sum()),
        memory_cycles=times.memory_cycles,
    )


def _by_core_and_pipe(launch: Launch, work: Workload, cycles: Array) -> Array:
    lane = launch.core.astype(np.int32) * len(Pipe) + launch.pipe
    sums = np.bincount(lane, cycles, len(launch.cores) * len(Pipe)).reshape(-1, len(Pipe))
    sums[:, Pipe.S] += np.bincount(launch.core, work.costs["scalar"], len(sums))
    return sums.astype(np.int64)

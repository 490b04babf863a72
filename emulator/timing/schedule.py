"""The schedule of a launch: its traffic, its steps' cycles, and the task's time."""

import numpy as np

from emulator.isa.hardware import Pipe
from emulator.isa.layout import Array
from emulator.timing import sample
from emulator.timing.memory import traffic_of
from emulator.timing.overhead import overhead_of
from emulator.timing.scheduler import times_of
from emulator.timing.workload import Workload, workload_of
from emulator.trace.model import Launch, Schedule


def _physical_cores(launch: Launch) -> tuple[Array, Array]:
    """`Schedule.physical` and `weight`. In a sample, every emulated block has cores of its own."""
    if not launch.sample:
        numbers: dict[tuple[bool, int], int] = {}
        physical = [numbers.setdefault((core.cube, core.physical), len(numbers)) for core in launch.cores]
        return np.array(physical, np.int32), np.ones(len(numbers))
    size = len(launch.cores) // launch.blocks
    standing = (sample.stand_ins(launch)[:, None] * size + np.arange(size)).ravel()
    return standing, np.bincount(standing) / sample.rounds_of(launch)


def schedule(launch: Launch) -> Schedule:
    traffic = sample.sampled_traffic(launch) if launch.sample else traffic_of(launch)
    physical, weight = _physical_cores(launch)
    work = workload_of(launch, traffic, physical, weight)
    times, overhead = times_of(work), overhead_of(launch)
    cycles, alone = sample.whole_cycles(launch, times) if launch.sample else (times.cycles, times.cycles_alone)
    rounds = sample.rounds_of(launch) if launch.sample else 1.0
    to_and_from_hbm = (traffic["fetched"] + traffic["stored"]) * weight[work.physical[traffic["step"]]]
    return Schedule(
        issue=times.issue,
        start=times.start,
        end=times.end,
        cause=times.cause,
        busy=_by_core_and_pipe(launch, work, times.active),
        cycles=cycles,
        core_time_us=overhead.core_time_us(cycles),
        time_us=overhead.time_us(cycles, alone),
        scalar=work.costs["scalar"].copy(),
        active=times.active,
        held_by=times.held_by,
        least=_by_core_and_pipe(launch, work, times.hold),
        traffic=traffic,
        physical=physical,
        weight=weight,
        rounds=rounds,
        hbm_bytes=round(to_and_from_hbm.sum() * rounds),
        memory_cycles=round(times.memory_cycles * rounds),
    )


def _by_core_and_pipe(launch: Launch, work: Workload, cycles: Array) -> Array:
    lane = launch.core.astype(np.int32) * len(Pipe) + launch.pipe
    sums = np.bincount(lane, cycles, len(launch.cores) * len(Pipe)).reshape(-1, len(Pipe))
    sums[:, Pipe.S] += np.bincount(launch.core, work.costs["scalar"], len(sums))
    return sums.astype(np.int64)

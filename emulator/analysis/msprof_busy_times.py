"""Times as Huawei's profiler counts them, which includes two kinds of waiting that the chart shows as idle."""

import numpy as np

from emulator.analysis.bottleneck import by_physical_core, load, mean_of
from emulator.isa.hardware import CUBE_PIPES, VECTOR_PIPES, Pipe
from emulator.isa.layout import Array
from emulator.timing.overhead import overhead_of
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch


def cold_start_cycles(launch: Launch) -> Array:
    """By core. Only the first block on a physical core finds its caches cold."""
    cycles = np.zeros(len(launch.cores), np.int64)
    emulated = np.flatnonzero([not launch.sample or core.group in launch.sample for core in launch.cores])
    firsts = emulated[np.unique(launch.schedule.physical[emulated], return_index=True)[1]]
    cycles[firsts] = overhead_of(launch).mean_cold_start_us * launch.chip.mhz / launch.schedule.rounds
    return cycles


@per_launch
def counted_cycles(launch: Launch) -> Array:
    """By core and Pipe. Scalar's include the cold start, and FIX's the time that a fixpipe waits on its unit flags."""
    schedule = launch.schedule
    cycles: Array = schedule.busy.copy()
    cycles[:, Pipe.S] += cold_start_cycles(launch)
    flagged = launch.column(lambda each: each.pipe == Pipe.FIX and getattr(each, "unit_flag", False), bool)
    for core in np.unique(launch.core[flagged]):
        steps = launch.steps_of(core)[flagged[launch.steps_of(core)]]
        end = schedule.end[steps]
        waiting_since = np.maximum(schedule.issue[steps] + schedule.scalar[steps], np.append(0, end[:-1]))
        cycles[core, Pipe.FIX] += np.maximum(0, end - schedule.active[steps] - waiting_since).sum()
    return cycles


def counted_us(launch: Launch, cube: bool | None = None) -> dict[Pipe, float]:
    """Each pipe's mean over the cores that have it: over all, or over those of one kind."""
    cycles, is_cube = by_physical_core(launch, counted_cycles(launch))
    means = {}
    for pipe in load(launch).busy_us:
        has = np.where(is_cube, pipe in CUBE_PIPES, pipe in VECTOR_PIPES) & (cube is None or is_cube == cube)
        if has.any():
            means[pipe] = mean_of(launch, cycles[:, pipe], has) / launch.chip.mhz
    return means

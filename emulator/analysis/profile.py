"""Where the cycles go, by source line and by stage."""

from dataclasses import dataclass

import numpy as np

from emulator.analysis.critical_path import critical_path
from emulator.analysis.lanes import is_wait
from emulator.isa.hardware import Pipe, Stage
from emulator.isa.layout import Array
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch


@dataclass(frozen=True)
class Cost:
    """Cycles are those of one core: the mean over the physical cores that ran these steps."""

    steps: int  # On all cores.
    first_step: int
    cores: int
    cycles: int  # Of work, on its pipe and on the scalar unit. Pipes overlap, so these add up to more than the launch.
    pipe: Pipe  # Where most of them go.
    waited: int  # How long its flags, barriers and queue calls held a pipe.
    critical: int  # On the critical path. These add up to the launch's cycles.


@per_launch
def by_line(launch: Launch) -> dict[tuple[str, int], Cost]:
    """By file and line, in that order. Scalar arithmetic counts at the line of the step that follows it."""
    lines = sorted({(site.file, site.line) for site in launch.sites})
    numbers = {line: number for number, line in enumerate(lines)}
    group = np.array([numbers[site.file, site.line] for site in launch.sites], np.int64)[launch.site]
    return {lines[number]: cost for number, cost in _costs(launch, group, len(lines)).items()}


@per_launch
def by_stage(launch: Launch) -> dict[Stage | None, Cost]:
    """None stands for the steps of no stage: scalar accesses, flags and queue calls."""
    stages = [*Stage, None]
    group = launch.stage.astype(np.int64) % len(stages)
    return {stages[number]: cost for number, cost in _costs(launch, group, len(stages)).items()}


def _costs(launch: Launch, group: Array, groups: int) -> dict[int, Cost]:
    if not len(launch):
        return {}
    schedule, path, physical = launch.schedule, critical_path(launch), launch.schedule.physical
    work = np.bincount(group * len(Pipe) + launch.pipe, schedule.active, groups * len(Pipe)).reshape(groups, -1)
    work[:, Pipe.S] += np.bincount(group, schedule.scalar, groups)
    waits = np.flatnonzero(is_wait(launch))
    waited = np.bincount(group[waits], schedule.end[waits] - schedule.start[waits], groups)
    critical = np.bincount(group[path.steps], path.cycles, groups)
    ran = np.zeros((groups, physical.max() + 1), bool)
    ran[group, physical[launch.core]] = True
    first = np.zeros(groups, np.int64)
    first[group[::-1].copy()] = np.arange(len(launch) - 1, -1, -1)
    steps, cores = np.bincount(group, minlength=groups), ran.sum(axis=1)
    return {
        at: Cost(
            steps=int(steps[at]),
            first_step=int(first[at]),
            cores=int(cores[at]),
            cycles=round(work[at].sum() / cores[at]),
            pipe=Pipe(work[at].argmax()),
            waited=round(waited[at] / cores[at]),
            critical=round(critical[at]),
        )
        for at in np.flatnonzero(steps).tolist()
    }

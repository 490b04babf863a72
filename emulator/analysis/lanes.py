"""When each pipe of a core is busy."""

from typing import NamedTuple

import numpy as np

from emulator.isa.hardware import Pipe
from emulator.isa.layout import Array
from emulator.isa.sync import Sync
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch


class Intervals(NamedTuple):
    """Sorted, disjoint and never empty ranges of cycles, each with its step."""

    start: Array
    end: Array
    step: Array


@per_launch
def is_sync(launch: Launch) -> Array:
    return launch.column(lambda instruction: isinstance(instruction, Sync), bool)


@per_launch
def is_wait(launch: Launch) -> Array:
    """The flags, barriers and queue calls that can hold a pipe."""
    return launch.column(lambda instruction: isinstance(instruction, Sync) and not instruction.sets, bool)


@per_launch
def steps_on(launch: Launch, core: int, pipe: Pipe) -> Array:
    steps = launch.steps_of(core)
    return steps[np.flatnonzero(launch.pipe[steps] == pipe)]


@per_launch
def busy_intervals(launch: Launch, core: int, pipe: Pipe) -> Intervals:
    """They add up to `Schedule.busy`. The scalar unit also works for the steps that it issues to other pipes."""
    schedule = launch.schedule
    steps = launch.steps_of(core) if pipe == Pipe.S else steps_on(launch, core, pipe)
    end = schedule.end[steps]
    start = end - schedule.active[steps] * (launch.pipe[steps] == pipe)
    if pipe == Pipe.S:
        issue = schedule.issue[steps]
        start = np.stack([issue, start], axis=1).ravel()
        end = np.stack([issue + schedule.scalar[steps], end], axis=1).ravel()
        steps = np.repeat(steps, 2)
    busy = end > start
    return Intervals(start[busy], end[busy], steps[busy])


class Issue(NamedTuple):
    """The steps that one scalar unit issues, through all the blocks that take turns on it."""

    steps: Array
    stalls: Array  # Places in `steps` at which it stood still.


def issue_of(launch: Launch, step: int) -> Issue:
    return _issue(launch, int(launch.schedule.physical[launch.core[step]]))


@per_launch
def _issue(launch: Launch, physical: int) -> Issue:
    schedule = launch.schedule
    steps = np.flatnonzero((launch.schedule.physical == physical)[launch.core])
    waits = (launch.pipe[steps] == Pipe.S) & (schedule.cause[steps] >= 0)
    return Issue(steps, np.flatnonzero(waits | (schedule.held_by[steps] >= 0)))

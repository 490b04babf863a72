"""The chain of work that decides how long a launch takes: shortening anything else gains nothing."""

from dataclasses import dataclass

import numpy as np

from emulator.analysis.lanes import is_sync, issue_of
from emulator.isa.layout import Array
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch


@dataclass(frozen=True)
class CriticalPath:
    """Columns with a row per stretch of work, in order of time. They cover the launch's cycles without a gap."""

    steps: Array
    pipe: Array  # The step's own, or S while the scalar unit issues it.
    start: Array
    end: Array
    waits: Array  # Not a column: the flags, barriers and queue calls through which the path runs.

    @property
    def cycles(self) -> Array:
        cycles: Array = self.end - self.start
        return cycles


@per_launch
def critical_path(launch: Launch) -> CriticalPath:
    schedule = launch.schedule
    start, end, cause, sync = schedule.start.data, schedule.end.data, schedule.cause.data, is_sync(launch).data
    # Walk backwards. Each piece is steps, pipes and start times; one stretch ends where the next starts.
    pieces: list[tuple[Array, Array, Array]] = []
    waits: list[int] = []
    step = int(schedule.end.argmax()) if len(launch) else -1
    while step >= 0:
        chain: list[int] = []
        while step >= 0:
            last, step = step, cause[step]
            if not sync[last]:
                chain += last, start[last]
                continue
            waits.append(last)
            # A set for another core takes time to get there.
            went = max(start[last], end[step]) if step >= 0 else start[last]
            if went < end[last]:
                chain += last, went
        steps, starts = np.array(chain, np.int64).reshape(-1, 2)[::-1].T
        pieces.append((steps, launch.pipe[steps], starts))
        steps, starts, step = _scalar_run(launch, last)
        pieces.append((steps, np.zeros(len(steps), np.int8), starts))
    none = np.zeros(0, np.int64)
    steps, pipe, starts = (np.concatenate(column) for column in zip((none, none, none), *pieces[::-1], strict=True))
    ends = np.append(starts[1:], schedule.end.max(initial=0))[: len(starts)]
    lasts = ends > starts
    return CriticalPath(steps[lasts], pipe[lasts], starts[lasts], ends[lasts], np.array(waits[::-1], np.int64))


def _scalar_run(launch: Launch, step: int) -> tuple[Array, Array, int]:
    """The scalar unit's work since its last stall, up to a step that went as soon as it was issued.

    Gives the steps, their start times, and the step at which the path goes on.
    """
    schedule = launch.schedule
    steps, stalls = issue_of(launch, step)
    at = int(steps.searchsorted(step))
    earlier = int(stalls.searchsorted(at))
    stalled = int(stalls[earlier - 1]) if earlier else -1
    run = steps[stalled + 1 : at + 1]
    if stalled < 0:
        return run, schedule.issue[run], -1
    holder = int(schedule.held_by[steps[stalled]])
    return run, schedule.issue[run], holder if holder >= 0 else int(steps[stalled])

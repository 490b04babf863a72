"""Finding the stops of breakpoints in the order of execution, or against it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ascend_tui.debugger.breakpoints import Breakpoint
from ascend_tui.debugger.cursor import Cursor
from ascend_tui.debugger.motions import busy_cores
from ascend_tui.debugger.stop_candidates import places
from emulator.trace.cache import per_launch
from emulator.trace.matmul_requests import callers
from emulator.trace.model import Launch, Trace
from emulator.trace.program_order import timeline_of


class Time(NamedTuple):
    """It sorts as the run went."""

    launch: int
    step: int = -1
    moment: int = -1

    @classmethod
    def of(cls, cursor: Cursor) -> "Time":
        return cls(cursor.launch_index, cursor.step, cursor.moment)


START, END = Time(0), Time(1 << 62)


@dataclass(frozen=True)
class Span:
    """A part of the run, without its two ends."""

    after: Time = START
    before: Time = END
    core: int | None = None  # Only what this core's statements do.

    @classmethod
    def beyond(cls, cursor: Cursor, backwards: bool) -> "Span":
        return cls(before=Time.of(cursor)) if backwards else cls(after=Time.of(cursor))


@dataclass(frozen=True)
class Hit:
    time: Time
    breakpoint: Breakpoint
    problem: str = ""  # Why its condition could not be decided.

    def cursor(self, trace: Trace) -> Cursor:
        launch, step, moment = self.time
        return Cursor.at_moment(trace, launch, int(trace.launches[launch].core[step]), moment)


@per_launch
def _interleaved_cores(launch: Launch) -> list[tuple[int, int, list[int]]]:
    """Cores that took turns, with their first step and their last. Mostly each runs alone."""
    sets: list[tuple[int, int, list[int]]] = []
    for first, last, core in sorted((*launch.steps_of(core)[[0, -1]].tolist(), core) for core in busy_cores(launch)):
        if sets and first < sets[-1][1]:
            sets[-1] = (sets[-1][0], max(last, sets[-1][1]), [*sets[-1][2], core])
        else:
            sets.append((first, last, [core]))
    return sets


def _candidates(
    trace: Trace, index: int, cores: list[int], breakpoints: Sequence[Breakpoint], span: Span, backwards: bool
) -> Iterator[Hit]:
    launch, found = trace.launches[index], []
    for core in cores:
        timeline = timeline_of(launch, core)
        for which, breakpoint in enumerate(breakpoints):
            moments = places(trace, launch, core, breakpoint)
            steps = timeline.rows[(np.searchsorted(timeline.steps, moments, "right") - 1).clip(0)]
            found.append(np.stack([steps, moments, np.full(len(moments), which)]))
    table = np.concatenate(found, axis=1)
    for sign, (at, step, moment) in ((1, span.after), (-1, span.before)):
        if at == index:
            table = table[:, sign * np.where(table[0] == step, table[1] - moment, table[0] - step) > 0]
    if span.core is not None:
        table = table[:, callers(launch)[table[0]] == span.core]
    sign = -1 if backwards else 1
    for column in np.lexsort((table[2], sign * table[1], sign * table[0])):
        step, moment, which = table[:, column].tolist()
        yield Hit(Time(index, step, moment), breakpoints[which])


def hits(
    trace: Trace,
    breakpoints: Sequence[Breakpoint],
    span: Span,
    backwards: bool = False,
    confirm: Callable[[Hit], Hit | None] = lambda hit: hit,
    progress: Callable[[], None] = lambda: None,
) -> Iterator[Hit]:
    """At most one per moment. `confirm` decides what takes the user's code or a replay."""
    sets = [
        (index, cores)
        for index, launch in enumerate(trace.launches if breakpoints else ())
        for first, last, cores in _interleaved_cores(launch)
        if span.after[:2] <= (index, last) and (index, first) <= span.before[:2]
    ]
    stopped = None
    for index, cores in reversed(sets) if backwards else sets:
        progress()
        for candidate in _candidates(trace, index, cores, breakpoints, span, backwards):
            if candidate.time != stopped and (hit := confirm(candidate)):
                stopped = hit.time
                yield hit

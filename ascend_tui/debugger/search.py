"""Finding the stops of breakpoints, in either direction."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ascend_tui.debugger.breakpoints import Breakpoint
from ascend_tui.debugger.cursor import Cursor
from ascend_tui.debugger.motions import busy_cores
from ascend_tui.debugger.places import places
from emulator.trace.model import Trace

END = 1 << 62  # A moment after all others.


@dataclass(frozen=True)
class Span:
    """Some moments of one core, both ends included."""

    launch: int
    core: int
    first: int = 0
    last: int = END


@dataclass(frozen=True)
class Hit:
    launch: int
    core: int
    moment: int
    breakpoint: Breakpoint
    problem: str = ""  # Why its condition could not be decided.

    def cursor(self, trace: Trace) -> Cursor:
        return Cursor.at_moment(trace, self.launch, self.core, self.moment)


def everywhere(trace: Trace) -> list[Span]:
    return [Span(index, core) for index, launch in enumerate(trace.launches) for core in busy_cores(launch)]


def onwards(cursor: Cursor, backwards: bool) -> list[Span]:
    """The rest of the cursor's core, and then the cores and launches beyond it."""
    spans, launch, core = everywhere(cursor.trace), cursor.launch_index, cursor.core
    here = spans.index(Span(launch, core))
    if backwards:
        return [Span(launch, core, last=cursor.moment - 1), *spans[:here][::-1]]
    return [Span(launch, core, cursor.moment + 1), *spans[here + 1 :]]


def hits(
    trace: Trace,
    breakpoints: Sequence[Breakpoint],
    spans: Sequence[Span],
    backwards: bool = False,
    confirm: Callable[[Hit], Hit | None] = lambda hit: hit,
) -> Iterator[Hit]:
    """At most one per moment. `confirm` decides what takes the user's code or a replay."""
    for span in spans if breakpoints else ():
        found = [places(trace, trace.launches[span.launch], span.core, breakpoint) for breakpoint in breakpoints]
        moments, which = np.concatenate(found), np.repeat(np.arange(len(found)), [len(each) for each in found])
        inside = np.flatnonzero((moments >= span.first) & (moments <= span.last))
        stopped = -1
        for row in inside[np.argsort(-moments[inside] if backwards else moments[inside], kind="stable")]:
            moment = int(moments[row])
            if moment != stopped and (hit := confirm(Hit(span.launch, span.core, moment, breakpoints[which[row]]))):
                stopped = moment
                yield hit

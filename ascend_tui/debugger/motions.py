"""Where each motion takes the cursor, breakpoints aside.

The cursor stands just after the statement that is marked, so stepping over a call ends at the end of that call.
"""

import numpy as np

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.debugger.line_mapping import follow_line
from emulator.trace.finding import Finding
from emulator.trace.matmul_requests import callers, requests, steps_for
from emulator.trace.model import Launch, Trace


def busy_cores(launch: Launch) -> list[int]:
    """The cores with a step. No other can hold the cursor."""
    return [core for core in range(len(launch.cores)) if len(launch.steps_of(core))]


def opening(trace: Trace, launch_index: int) -> Cursor:
    """Step 1 of the first core. A cube core that serves Matmul calls runs little of the user's, so it is passed."""
    launch = trace.launches[launch_index]
    asked = requests(launch)[requests(launch) >= 0]
    core = int(launch.core[asked].min()) if len(asked) else busy_cores(launch)[0]
    return Cursor(trace, launch_index, int(launch.steps_of(core)[0]))


def numbered(cursor: Cursor, number: int, core: int | None = None) -> Cursor:
    """Step `number` of a core, or the nearest that it has."""
    steps = cursor.launch.steps_of(cursor.core if core is None else core)
    return cursor.at(steps[max(1, min(number, len(steps))) - 1])


def along(cursor: Cursor, by: int) -> Cursor:
    """Some steps on or back, through the cube core's part of each Matmul call."""
    launch = cursor.launch
    steps = steps_for(launch, int(callers(launch)[cursor.step]))
    return cursor.at(steps[max(0, min(int(np.searchsorted(steps, cursor.step)) + by, len(steps) - 1))])


def _at(cursor: Cursor, moment: int) -> Cursor:
    return Cursor.at_moment(cursor.trace, cursor.launch_index, cursor.core, moment)


def _statement_end(cursor: Cursor, index: int, level: int) -> int:
    """When the statement ends, at `level` or outside it, that holds one of the core's steps."""
    timeline = cursor.timeline
    moment = int(timeline.steps[index])
    return int(timeline.last[timeline.visit(moment, min(level, int(timeline.level[moment])))])


def _before_statement(cursor: Cursor, level: int) -> Cursor:
    timeline = cursor.timeline
    index = timeline.steps_until(int(timeline.first[timeline.visit(cursor.moment, level)]) - 1) - 1
    if index < 0:
        return numbered(cursor, 1)
    end = _statement_end(cursor, index, level)
    return _at(cursor, end) if end < cursor.moment else numbered(cursor, index + 1)


def over(cursor: Cursor, level: int, backwards: bool) -> Cursor:
    """To the end of the next statement that makes a step, without entering calls made at `level`."""
    if backwards:
        return _before_statement(cursor.request or cursor, level)
    cursor = cursor.request or cursor
    index = cursor.timeline.steps_until(cursor.moment)
    return _at(cursor, _statement_end(cursor, index, level)) if index < cursor.total else cursor


def out(cursor: Cursor, level: int, backwards: bool) -> Cursor:
    """To the end of the statement that is running at `level`, or to just before it."""
    caller = cursor.request or cursor
    if backwards:
        return _before_statement(caller, level)
    goal = _at(caller, int(caller.timeline.last[caller.timeline.visit(caller.moment, level)]))
    # A vector core that does not wait for the cube has no step after the cube's in that statement.
    return goal if goal.step >= cursor.step else over(goal, level, backwards)


def same_place(old: Cursor, trace: Trace) -> Cursor:
    """In another run, which has steps: the same pass of the same statement, or else the same step number."""
    launches = [index for index, launch in enumerate(trace.launches) if len(launch)]
    kernel = old.launch.kernel
    earlier = sum(launch.kernel == kernel and len(launch) > 0 for launch in old.trace.launches[: old.launch_index])
    alike = [index for index in launches if trace.launches[index].kernel == kernel]
    distances = {index: abs(index - old.launch_index) for index in launches}
    index = alike[min(earlier, len(alike) - 1)] if alike else min(launches, key=distances.__getitem__)
    launch, was = trace.launches[index], old.launch.cores[old.core]
    unlike = [(info.cube != was.cube, abs(info.block - was.block)) for info in launch.cores]
    core = min(busy_cores(launch), key=unlike.__getitem__)
    fallback = numbered(opening(trace, index), old.number, core)
    site = old.launch.sites[old.timeline.site[old.moment]] if old.between is not None else old.site
    if (old.number == 1 and old.between is None) or site.file not in trace.sources.keys() & old.trace.sources:
        return fallback

    line = follow_line(old.trace.sources[site.file], trace.sources[site.file], site.line)
    same = np.array([each.file == site.file and each.line == line for each in launch.sites])
    site_index = old.launch.sites.index(site)
    if old.between is None:
        passes = np.count_nonzero(old.launch.site[old.launch.steps_of(old.core)[: old.number]] == site_index)
        steps = launch.steps_of(core)
        found = steps[same[launch.site[steps]]]
        return fallback.at(found[min(int(passes), len(found)) - 1]) if len(found) else fallback
    before, after = old.timeline, fallback.timeline
    passes = np.count_nonzero((before.site[before.first] == site_index) & (before.last <= old.between))
    found = np.sort(after.last[same[after.site[after.first]]])
    return _at(fallback, int(found[min(int(passes), len(found)) - 1])) if len(found) else fallback


def stopping_finding(trace: Trace) -> Finding | None:
    """The error that stopped a launch, if one did."""
    return next((finding for finding in trace.findings if finding.stops), None)

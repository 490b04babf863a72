"""The moments of one core at which a breakpoint may stop, before its condition is asked."""

import os
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import PurePath

import numpy as np

from ascend_tui.debugger.breakpoints import Breakpoint, fold, matmul_calls
from ascend_tui.debugger.expressions import GIVEN_NAMES, expression, tensor_root
from emulator.frontends.languages import language_of
from emulator.isa.hardware import Pipe, Stage
from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array
from emulator.isa.sync import InitBuffer, QueueCall, Sync
from emulator.machine.guards.report import STOP
from emulator.trace.cache import per_launch
from emulator.trace.language import Language
from emulator.trace.matmul_requests import requests
from emulator.trace.model import Launch, Trace
from emulator.trace.program_order import Timeline, recorded_sites, timeline_of
from emulator.trace.values import Site
from emulator.trace.variables import variable_names


def find_file(trace: Trace, name: str) -> str | None:
    """The file of the run that a path, or the end of one, stands for. No name is the script."""
    paths = {os.path.realpath(file): file for file in trace.sources}
    if file := paths.get(os.path.realpath(name or trace.script)):
        return file
    end = PurePath(name.lower()).parts
    return next((file for file in trace.sources if PurePath(file.lower()).parts[-len(end) :] == end), None)


@lru_cache(maxsize=16)
def _statements(language: Language, text: str) -> list[tuple[int, int, int]]:
    return language.statements(text)


def _line(trace: Trace, launch: Launch, timeline: Timeline, breakpoint: Breakpoint) -> Array:
    """The end of each run of the statement at or after the line.

    One that leaves no record, such as an `if` or a `def`, stops with the first that does in the rest of its block.
    """
    file = find_file(trace, breakpoint.name)
    statements = _statements(language_of(file), trace.sources[file]) if file else []
    first, _, last = next((each for each in statements if each[1] >= breakpoint.line), (-1, -1, -1))
    site_lines = np.array([site.line if site.file == file else 0 for site in launch.sites])
    sites = timeline.site[timeline.first]
    lines = site_lines[sites]
    if recorded_sites(launch)[site_lines == first].any():
        chosen = lines == first
    else:
        inside = (lines >= first) & (lines <= last)
        chosen = inside & (timeline.opens_frame | ~np.roll(inside, 1))
    return np.unique(timeline.last[chosen & _own_visits(launch, timeline.core)])


def _first_steps(timeline: Timeline) -> Array:
    """Per visit: which of the core's steps it makes first, or -1."""
    firsts = np.searchsorted(timeline.steps, timeline.first)
    return np.where(np.append(timeline.steps, len(timeline))[firsts] <= timeline.last, firsts, -1)


@per_launch
def _own_visits(launch: Launch, core: int) -> Array:
    """The visits of the user's statements. The frame of a Matmul call keeps its caller's, perhaps from another core."""
    timeline = timeline_of(launch, core)
    frame_start = timeline.first[timeline.opens_frame][np.cumsum(timeline.opens_frame) - 1]
    for_vector_core = np.append(requests(launch)[timeline.rows] >= 0, False)[_first_steps(timeline)]
    own: Array = (timeline.site[frame_start - 1] != timeline.site[timeline.first]) & ~for_vector_core
    return own


def _mentions(trace: Trace, site: Site, call: str, target: str) -> bool:
    """Whether a statement gives `target` to a call, or makes the call on it."""
    name = rf"(?<!\w){re.escape(target)}(?!\w)"
    source = "\n".join(trace.sources.get(site.file, "").split("\n")[site.line - 1 : site.end_line])
    arguments = [text for callee, given in site.calls if fold(callee) == fold(call) for _, text in given]
    method = rf"{name}\s*(?:\.|->)\s*(?:template\s+)?{call.replace('_', '_?')}\b"
    return bool(re.search(method, source, re.I) or re.search(name, ",".join(arguments), re.I))


def _call(trace: Trace, launch: Launch, timeline: Timeline, breakpoint: Breakpoint) -> Array:
    name, target = fold(breakpoint.name), breakpoint.target.lower().removeprefix("self.")

    def owned(instruction: Instruction) -> bool:
        return isinstance(instruction, QueueCall) and instruction.buffer.owner.lower().removeprefix("self.") == target

    if name in matmul_calls():  # It stops at its first step, from where one can step into it or over it.
        calling = np.array([any(fold(callee) == name for callee, _ in site.calls) for site in launch.sites])
        visits = calling[timeline.site[timeline.first]] & _own_visits(launch, timeline.core)
        chosen = np.isin(np.arange(len(timeline.rows)), _first_steps(timeline)[visits])
    else:
        chosen = _steps_with(launch, timeline, lambda instruction: fold(instruction.name) == name)
    if target:
        mentions = np.array([_mentions(trace, site, breakpoint.name, target) for site in launch.sites])
        chosen &= mentions[launch.site[timeline.rows]] | _steps_with(launch, timeline, owned)
    return chosen


def _steps_with(launch: Launch, timeline: Timeline, test: Callable[[Instruction], bool]) -> Array:
    chosen: Array = np.array([test(each) for each in launch.instructions], bool)[launch.instruction[timeline.rows]]
    return chosen


def _is_work(instruction: Instruction) -> bool:
    return not isinstance(instruction, Sync | InitBuffer) and instruction.name != STOP.name


def _steps(trace: Trace, launch: Launch, timeline: Timeline, breakpoint: Breakpoint) -> Array:
    """Which of the core's steps match."""
    match breakpoint.kind:
        case "stage":
            stages = launch.stage[timeline.rows]
            staged = np.flatnonzero(stages >= 0)
            inside = stages[staged] == Stage[breakpoint.name]
            chosen = np.zeros(len(stages), bool)
            chosen[staged] = inside & np.diff(inside, prepend=False)
            return chosen
        case "pipe":
            pipe = Pipe[breakpoint.name]
            return _steps_with(launch, timeline, lambda it: it.pipe == pipe and _is_work(it))
        case "call":
            return _call(trace, launch, timeline, breakpoint)
        case "finding":
            index = trace.launches.index(launch)
            steps = [each.step for each in trace.findings if each.launch == index and each.step is not None]
            return np.isin(timeline.rows, steps)
        case _:
            return _steps_with(launch, timeline, lambda it: any(operand.access.writes for operand in it.operands))


def places(trace: Trace, launch: Launch, core: int, breakpoint: Breakpoint) -> Array:
    timeline = timeline_of(launch, core)
    if breakpoint.kind == "line":
        return _line(trace, launch, timeline, breakpoint)
    return timeline.after_steps(np.flatnonzero(_steps(trace, launch, timeline, breakpoint)))


def why_never_hit(trace: Trace, breakpoint: Breakpoint) -> str:
    """Why a breakpoint cannot stop in this run, where that is plain; or else ""."""
    names = {name for launch in trace.launches for name in variable_names(launch)}
    if breakpoint.kind == "line":
        file = find_file(trace, breakpoint.name)
        if file is None:
            return f"the run used no file {breakpoint.name}"
        if breakpoint.line > (count := len(trace.sources[file].rstrip("\n").split("\n"))):
            return f"{PurePath(file).name} has only {count} lines"
    if breakpoint.kind == "write" and "self" not in names:  # A field may be given without its `self.`.
        root = tensor_root(breakpoint.target)
        if root.lower() not in map(str.lower, names):
            return f"no kernel has a variable {root}"
    if breakpoint.condition and (unknown := expression(breakpoint.condition).names - names - GIVEN_NAMES):
        return f"no kernel has a variable {min(unknown)}"
    cores = ((launch, core) for launch in trace.launches for core in range(len(launch.cores)))
    if not any(len(launch.steps_of(core)) and len(places(trace, launch, core, breakpoint)) for launch, core in cores):
        return "no kernel runs that line" if breakpoint.kind == "line" else "no step of this run matches it"
    return ""

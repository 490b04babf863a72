"""Which `get_value` steps a step's scalar was computed from.

Scalar arithmetic is not recorded, so this follows the names in each statement back through the variable log.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array
from emulator.trace.model import Launch
from emulator.trace.program_order import Timeline, timeline_of
from emulator.trace.values import Site

MAX_SOURCES = 8
MAX_STATEMENTS = 200
MAX_COMPARED = 64
NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*(?!\w|\s*(\.|->)\s*\w+\s*[(<])")  # Not the object of a method call.
PLAIN_ASSIGNMENT = re.compile(r"^[\w\s,:<>&]+=(?!=)")


def is_scalar_read(instruction: Instruction) -> bool:
    return instruction.name == "get_value"


def scalar_reads(launch: Launch, step: int) -> Array:
    """The scalar reads that the step's core made before it."""
    steps = launch.steps_of(int(launch.core[step]))
    reads: Array = steps[launch.column(is_scalar_read, bool)[steps] & (steps < step)]
    return reads


def scalar_sources(launch: Launch, step: int, sources: Mapping[str, str], value_of: Callable[[int], Any]) -> list[int]:
    """The nearest first. `sources` has the text of each file, and `value_of` gives what a `get_value` read."""
    scalar, reads = launch.values.get(step), scalar_reads(launch, step)
    if not isinstance(scalar, int | float | np.number) or not len(reads):
        return []
    found = list(dict.fromkeys(_by_name(launch, step, sources, reads)))[:MAX_SOURCES]
    if not found and scalar not in (0, 1):  # It may have come by a way that the log does not show, such as a field.
        found = next(([read] for read in reads[: -MAX_COMPARED - 1 : -1].tolist() if value_of(read) == scalar), [])
    return found


def _by_name(launch: Launch, step: int, sources: Mapping[str, str], reads: Array) -> Iterator[int]:
    timeline = timeline_of(launch, int(launch.core[step]))
    read_moments = timeline.steps[np.searchsorted(timeline.rows, reads)]
    instruction, moment = launch.instruction_at(step), int(timeline.steps[launch.number(step) - 1])
    argument = launch.site_at(step).argument(instruction.name, len(instruction.operands), "scalar")
    pending, seen = deque([(moment, argument)]), {moment}
    while pending and len(seen) < MAX_STATEMENTS:
        moment, text = pending.popleft()
        level = int(timeline.level[moment])
        start = int(timeline.first[timeline.visit(moment, level)])
        yield from reads[(read_moments >= start) & (read_moments < moment)][::-1].tolist()
        text = text or _right_side(sources, launch.sites[int(timeline.site[moment])])
        for name in dict.fromkeys(match[0] for match in NAME.finditer(text)):
            if (assigned := _last_assignment(launch, timeline, name, start, level)) and assigned[0] not in seen:
                seen.add(assigned[0])
                pending.append(assigned)


def _right_side(sources: Mapping[str, str], site: Site) -> str:
    lines = sources.get(site.file, "").split("\n")[site.line - 1 : site.end_line]
    return PLAIN_ASSIGNMENT.sub("", " ".join(re.split(r"[#;]", line)[0] for line in lines))


def _last_assignment(
    launch: Launch, timeline: Timeline, name: str, before: int, level: int
) -> tuple[int, str | None] | None:
    """Its moment. For a parameter that is the call, and the text of the argument comes with it."""
    calls = timeline.calls(before)
    if not 0 < level <= len(calls):
        return None
    call, notes = int(calls[level - 1]), launch.log.notes
    for moment in timeline.assignments(call, before - 1)[::-1].tolist():
        if name in notes[int(timeline.note[moment])].names:
            return moment, None
    entered = notes[int(timeline.note[call])]
    if name not in entered.names:
        return None
    parameters = [each for each in entered.names if each not in ("self", "this")]
    site = launch.sites[int(timeline.site[call])]
    return call, site.argument(entered.function, parameters.index(name), name) if name in parameters else None

"""The call stack and its variables at any moment, rebuilt from the launch's log."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from emulator.isa.layout import Array
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch
from emulator.trace.program_order import Timeline, timeline_of
from emulator.trace.values import Fields, Site

THIS = "this"


@per_launch
def first_values(launch: Launch) -> Array:
    """Per log entry: where its values start."""
    counts = np.array([len(note.names) for note in launch.log.notes], np.int64)[launch.log.note]
    firsts: Array = np.cumsum(counts) - counts
    return firsts


@per_launch
def variable_names(launch: Launch) -> frozenset[str]:
    return frozenset(name for note in launch.log.notes for name in (*note.names, *note.members))


@dataclass(frozen=True, eq=False)
class Frame:
    launch: Launch
    timeline: Timeline
    call: int  # The moment at which it was entered.
    moment: int
    site: Site  # The statement that it is running.

    @property
    def function(self) -> str:
        return self.launch.log.notes[int(self.timeline.note[self.call])].function

    @property
    def level(self) -> int:
        return int(self.timeline.level[self.call]) + 1

    @cached_property
    def variables(self) -> dict[str, Any]:
        """Parameters first, then in the order of their first assignment in the launch."""
        log, timeline = self.launch.log, self.timeline
        moments = np.append(self.call, timeline.assignments(self.call, self.moment))
        notes = timeline.note[moments].tolist()
        variables = {name: None for note in [notes[0], *sorted(notes[1:])] for name in log.notes[note].names}
        for note, first in zip(notes, first_values(self.launch)[timeline.entry[moments]].tolist(), strict=True):
            names = log.notes[note].names
            variables.update(zip(names, log.values[first : first + len(names)], strict=True))
        return variables

    @cached_property
    def names(self) -> dict[str, Any]:
        """All that the function's code can name: its variables, and in C++ the members of `this`."""
        return dict(members(THIS, self.variables.get(THIS))) | self.variables


def stack(launch: Launch, core: int, moment: int) -> list[Frame]:
    """Innermost first. The last frame holds the script's constants."""
    timeline = timeline_of(launch, core)
    calls = timeline.calls(moment).tolist()
    sites = timeline.site[[*calls[1:], moment]].tolist()
    frames = [
        Frame(launch, timeline, call, moment, launch.sites[site]) for call, site in zip(calls, sites, strict=False)
    ]
    return frames[::-1]


def members(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The fields or items of a value, each by the expression that gives it."""
    if isinstance(value, Fields):
        yield from ((field if name == THIS else f"{name}.{field}", item) for field, item in value.fields.items())
    elif type(value) is list:
        yield from ((f"{name}[{index}]", item) for index, item in enumerate(value))


def flatten(variables: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each variable, followed by its members and theirs."""
    for name, value in variables.items():
        yield name, value
        if isinstance(value, Fields | list):
            yield from flatten(dict(members(name, value)))

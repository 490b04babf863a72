"""The one moment that every pane shows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emulator.isa.hardware import Space
from emulator.isa.instruction import Instruction
from emulator.trace.finding import Finding
from emulator.trace.matmul_requests import requests
from emulator.trace.model import Launch, Trace
from emulator.trace.program_order import Timeline, timeline_of
from emulator.trace.values import Site
from emulator.trace.variables import Frame, stack


@dataclass(frozen=True)
class Cursor:
    """Just after a step. A launch without steps has no cursor."""

    trace: Trace
    launch_index: int
    step: int  # A row of the launch's table.
    # A moment of the core's timeline, when the program stands between steps, as after stepping over a call.
    between: int | None = None

    def at(self, step: int) -> "Cursor":
        return Cursor(self.trace, self.launch_index, int(step))

    @classmethod
    def at_moment(cls, trace: Trace, launch_index: int, core: int, moment: int) -> "Cursor":
        timeline = timeline_of(trace.launches[launch_index], core)
        cursor = cls(trace, launch_index, int(timeline.rows[max(0, timeline.steps_until(moment) - 1)]))
        return cursor if cursor.moment == moment else cls(trace, launch_index, cursor.step, int(moment))

    @property
    def launch(self) -> Launch:
        return self.trace.launches[self.launch_index]

    @property
    def core(self) -> int:
        return int(self.launch.core[self.step])

    @property
    def number(self) -> int:
        return self.launch.number(self.step)

    @property
    def total(self) -> int:
        return len(self.launch.steps_of(self.core))

    @property
    def instruction(self) -> Instruction:
        return self.launch.instruction_at(self.step)

    @property
    def call(self) -> str:
        """The step's name, as the kernel's language spells it."""
        return self.launch.language.call(self.instruction.name)

    @property
    def site(self) -> Site:
        return self.launch.site_at(self.step)

    @property
    def cycle(self) -> int:
        return int(self.launch.schedule.start[self.step])

    @property
    def timeline(self) -> Timeline:
        return timeline_of(self.launch, self.core)

    @property
    def moment(self) -> int:
        return int(self.timeline.after_steps(np.array(self.number - 1))) if self.between is None else self.between

    @property
    def executed(self) -> int:
        """The last row that memory shows. Only before the core's first step is this not `step`."""
        return self.step - (self.between is not None and self.between < int(self.timeline.steps[0]))

    @cached_property
    def request(self) -> "Cursor | None":
        """On a cube core that serves a vector core's Matmul call: that call."""
        step = requests(self.launch)[self.step]
        return self.at(step) if step >= 0 else None

    def core_of(self, space: Space) -> int:
        """Whose memory the variables point into."""
        return self.request.core if self.request and space == Space.UB else self.core

    @cached_property
    def frames(self) -> list[Frame]:
        """The call stack, innermost first, down to the script's constants."""
        frames = stack(self.launch, self.core, self.moment)
        return [*frames[: self.in_matmul], *self.request.frames] if self.request else frames

    @cached_property
    def in_matmul(self) -> bool:
        """Inside a Matmul call, whose frame keeps its caller's statement."""
        sites = self.timeline.site[[*self.timeline.calls(self.moment)[-1:], self.moment]]
        return len(sites) > 1 and bool(sites[0] == sites[1])

    @property
    def findings(self) -> list[Finding]:
        """The findings that were first met at this step, the gravest first."""
        met = [each for each in self.trace.findings if (each.launch, each.step) == (self.launch_index, self.step)]
        return sorted(met, key=lambda each: (not each.stops, each.severity != "error", each.severity == "note"))

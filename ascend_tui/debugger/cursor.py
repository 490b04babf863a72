"""The one moment that every pane shows."""

from dataclasses import dataclass, replace

from emulator.isa.instruction import Instruction
from emulator.trace.model import Launch, Trace
from emulator.trace.values import Site


@dataclass(frozen=True)
class Cursor:
    """Just after a step. A launch without steps has no cursor."""

    trace: Trace
    launch_index: int
    step: int  # A row of the launch's table.

    def at(self, step: int) -> "Cursor":
        return replace(self, step=int(step))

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
    def site(self) -> Site:
        return self.launch.site_at(self.step)

    @property
    def cycle(self) -> int:
        return int(self.launch.schedule.start[self.step])

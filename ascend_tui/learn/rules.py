"""What some exercises ask of a launch, besides its values."""

from collections.abc import Callable

import numpy as np

from ascend_tui.learn.words import Fault
from emulator.isa.hardware import Space
from emulator.isa.instruction import Instruction
from emulator.trace.accesses import Accesses
from emulator.trace.model import Launch

Rule = Callable[[Launch], Fault | None]


def each_core_greets(launch: Launch) -> Fault | None:
    for core in range(launch.blocks):
        steps = [step for step in launch.steps_of(core).tolist() if launch.instruction_at(step).name == "printf"]
        lines = "".join(launch.values[step] for step in steps).splitlines()
        if (expected := f"Hello from core {core} of {launch.blocks}") not in lines:
            values = {"core": core, "got": " ".join(lines), "expected": expected}
            return Fault("greeting", values, steps[0] if steps else None)
    return None


def each_core_writes(launch: Launch) -> Fault | None:
    writers = launch.core[Accesses.of(launch, np.arange(len(launch))).writes().within(Space.GM).step]
    idle = np.setdiff1d(np.arange(launch.blocks), writers)
    return Fault("idle_core", {"core": int(idle[0])}) if len(idle) else None


def one_add(launch: Launch) -> Fault | None:
    def computes(instruction: Instruction) -> bool:
        return instruction.spaces == {Space.UB} and instruction.name != "duplicate"

    steps = np.flatnonzero(launch.column(computes, bool))
    return Fault("one_add", {"count": len(steps)}, int(steps[1])) if len(steps) > 1 else None

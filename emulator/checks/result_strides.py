"""`bad-parameter`, for a `fixpipe` that walks L0C with another stride than its `mmad` wrote it with."""

from collections.abc import Iterator

import numpy as np

from emulator.isa.cube.fixpipe import Fixpipe
from emulator.isa.cube.fractal import L0C_ROW, SIDE
from emulator.isa.hardware import Space
from emulator.isa.instruction import CubeInstruction
from emulator.machine.guards.report import related
from emulator.trace.accesses import Element, last_writer, uses
from emulator.trace.cache import per_launch
from emulator.trace.finding import Finding
from emulator.trace.model import Launch

MAX_CHECKED = 16


def wrong_strides(launch: Launch, found: list[Finding]) -> Iterator[Finding]:
    """One that takes in unwritten or stale bytes has its finding already."""
    known = {(each.file, each.line) for each in found if each.code in ("uninitialized", "out-of-bounds")}
    for step, writer in _mismatches(launch):
        site, name = launch.site_at(step), launch.instruction_at(step).name
        given, needed = _height(launch, step), _height(launch, writer)
        if (site.file, site.line) not in known:
            yield Finding(
                "bad-parameter",
                "warning",
                f"{name} has src_stride = {given:,}, and the columns of its mmad's result are {needed:,} rows apart",
                f"pass src_stride={needed}, which is that mmad's m, rounded up to {SIDE}",
                site.file,
                site.line,
                (related(launch.site_at(writer), "this mmad writes the result", writer),),
                step=step,
                met=step + 0.75,
            )


def _height(launch: Launch, step: int) -> int:
    """The rows from one column of fractals in L0C to the next, or 0 if there is only one."""
    instruction = launch.instruction_at(step)
    operand, axis = (0, 0) if isinstance(instruction, CubeInstruction) else (1, 2)
    layout = instruction.operands[operand].layout
    return layout.strides[axis] // L0C_ROW if layout.shape[axis] > 1 else 0


@per_launch
def _mismatches(launch: Launch) -> list[tuple[int, int]]:
    """Of the first and the last step of each different fixpipe."""
    found = []
    for number in [index for index, each in enumerate(launch.instructions) if isinstance(each, Fixpipe)][:MAX_CHECKED]:
        for step in np.unique(np.flatnonzero(launch.instruction == number)[[0, -1]]).tolist():
            start = Element(Space.L0C, int(launch.core[step]), uses(launch, step)[1].address, 1)
            writer = last_writer(launch, start, step) if _height(launch, step) else None
            if writer is not None and _height(launch, writer) not in (0, _height(launch, step)):
                found.append((step, writer))
    return found

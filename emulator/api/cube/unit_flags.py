"""Unit flags: with them an mmad and a fixpipe on the same part of L0C wait for each other, and need no other flag."""

from typing import Any

from emulator.isa.hardware import Space
from emulator.isa.instruction import Instruction
from emulator.machine.core import running
from emulator.machine.issue import issue
from emulator.machine.tensor import Tensor
from emulator.trace.recorder import recorder


def issue_with_unit_flag(unit_flag: int, instruction: Instruction, *tensors: Tensor, value: Any = None) -> None:
    """Both 2 and 3 wait for the other unit, and only 3 hands the range over to it."""
    step = issue(instruction, *tensors, value=value)
    if step >= 0 and unit_flag > 1:
        writes = instruction.operands[0].space is Space.L0C
        start = tensors[not writes].address
        end = start + instruction.operands[not writes].layout.span
        latest = running.core.unit_flags
        for key in [key for key in latest if key[0] != writes and key[1] < end and start < key[2]]:
            # An mmad's result may leave in several parts, but a fixpipe frees its range once.
            recorder.links += (step, latest.pop(key) if writes else latest[key])
        if unit_flag > 2:
            latest[writes, start, end] = step

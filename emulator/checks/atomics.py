"""Tells a store that atomic mode has leaked into from one that is meant to be atomic too."""

import numpy as np

from emulator.isa.hardware import Pipe
from emulator.trace.accesses import array_accesses
from emulator.trace.finding import Finding
from emulator.trace.memories import InitialBytes
from emulator.trace.model import Launch, gm_array


def may_be_meant(launch: Launch, initial: InitialBytes, finding: Finding, finished: bool) -> bool:
    """For any finding. It is true only of those that `guards/modes.py` files for atomic stores."""
    if finding.code != "state-leak" or len(finding.related) != 2 or finding.step is None:
        return False
    step, first = finding.step, finding.related[1].step
    if launch.sample or not finished or first is None or step >= len(launch) or not launch.instruction_at(step).atomic:
        return True
    if _is_combined(launch, step):
        return True
    address = launch.addresses_at(step)[0]
    writes = array_accesses(launch, gm_array(address)).writes().step
    is_plain = launch.column(lambda each: not each.atomic, bool)[writes]
    if _is_combined(launch, first) or (is_plain & (launch.site[writes] == launch.site[step])).any():
        return False
    # Neither store meets another. Then it takes both a phase of work in between, and old values that it spoils.
    steps = launch.steps_of(int(launch.core[step]))
    between = steps[(steps > first) & (steps < step)]
    works = launch.column(lambda each: bool(each.operands) and each.pipe not in (Pipe.MTE3, Pipe.FIX), bool)
    array = launch.arrays[gm_array(address)]
    start, end = launch.instruction_at(step).operands[0].layout.runs[0] + address - array.base
    return not (works[between].any() and initial(array)[start:end].any())


def _is_combined(launch: Launch, step: int) -> bool:
    """Whether some atomic store of this statement, to this array, shares bytes with another store."""
    writes = array_accesses(launch, gm_array(launch.addresses_at(step)[0])).writes()
    row, starts, ends = writes.runs()
    order = np.argsort(starts, kind="stable")
    steps, starts, ends = writes.step[row[order]], starts[order], ends[order]
    meets = np.zeros(len(steps), bool)
    meets[1:] = starts[1:] < np.maximum.accumulate(ends)[:-1]
    meets[:-1] |= starts[1:] < ends[:-1]
    is_atomic = launch.column(lambda each: bool(each.atomic), bool)[steps]
    return bool((meets & is_atomic & (launch.site[steps] == launch.site[step])).any())

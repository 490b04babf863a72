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
    array, writes = launch.arrays[gm_array(address)], array_accesses(launch, gm_array(address)).writes()
    is_plain = launch.column(lambda each: not each.atomic, bool)[writes.step]
    if (is_plain & (launch.site[writes.step] == launch.site[step])).any():
        return False
    start, end = launch.instruction_at(step).operands[0].layout.runs[0] + address - array.base
    spoils = initial(array)[start:end].any()
    if _is_combined(launch, first):
        _, starts, ends = writes.runs()
        is_dealt_out = len(np.unique(launch.core[writes.step])) > 1 and (ends - starts).sum() >= array.nbytes
        return not (spoils or is_dealt_out)
    # Neither store meets another. Then it also takes a phase of work in between.
    steps = launch.steps_of(int(launch.core[step]))
    works = launch.column(lambda each: bool(each.operands) and each.pipe not in (Pipe.MTE3, Pipe.FIX), bool)
    return not (spoils and works[steps[(steps > first) & (steps < step)]].any())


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

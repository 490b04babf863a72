"""`state-leak`: modes that outlive the code that needed them, and calls that count on a mode which is gone."""

from emulator.machine.core import Core
from emulator.machine.guards.report import related, report
from emulator.machine.registers import Registers, Setting
from emulator.trace.finding import LAST

NEXT_KERNEL = "so a later kernel on this core that does not reset it"


def check_modes_at_end(core: Core) -> None:
    registers = core.registers
    if registers.atomic:
        _left_on(
            registers.atomic_set,
            f"atomic {registers.atomic} is still on when the kernel ends, {NEXT_KERNEL} combines its stores with GM",
            "call api::set_atomic_none() right after the last atomic store",
        )
    if registers.counter_mode:
        _left_on(
            registers.counter_set,
            f"the mask is still in counter mode when the kernel ends, {NEXT_KERNEL} takes each mask for a count",
            "call api::set_mask_norm() and api::reset_mask() after the last call that needs the count",
        )
    for result in core.unit_flag_results:
        if not result.released and not result.reported:
            _left_on(
                result.set_by,
                "the unit flags that this mmad sets are still set when the kernel ends, so a later mmad waits for ever",
                "give the last fixpipe of each result unit_flag=3",
            )


def _left_on(setting: Setting | None, message: str, help: str) -> None:
    if setting:
        report("state-leak", message, help, site=setting.site, step=setting.step)


def check_mask_as_count(registers: Registers, call: str, lanes: int, repeats: int) -> None:
    """In counter mode, for a call that sets the mask itself. The first such call is what the mode was set for."""
    if registers.counter_used and repeats > 1 and registers.counter_set and registers.mask <= lanes:
        report(
            "state-leak",
            f"{call} runs in counter mode, so it takes its mask of {registers.mask} for the count of all elements,"
            f" and ignores its {repeats} repeats",
            "call api::set_mask_norm() and api::reset_mask() before this line",
            [related(registers.counter_set.site, "counter mode is set here", registers.counter_set.step)],
        )


def note_unset_mask(registers: Registers, call: str) -> None:
    """For a call that uses the mask register as it stands."""
    if (lost := registers.mask_lost) and registers.counter_used and registers.mask & (registers.mask + 1):
        report(
            "state-leak",
            f"{call} takes the mask register for a bit per lane, and it still holds the count {registers.mask:,}",
            "call api::reset_mask() or api::set_vector_mask after api::set_mask_norm()",
            [related(lost.site, "counter mode ends here", lost.step)],
        )
    elif lost:
        report(
            "state-leak",
            f"{call} uses the mask register, which the call at line {lost.site.line} has reset",
            "set the mask and its mode again after each call that takes a count",
            [related(lost.site, "a call with a count leaves normal mode and a full mask behind", lost.step)],
            severity="note",
        )
    else:
        message = f"{call} uses the mask register, which the kernel has not set, so all lanes take part"
        help = "call api::set_vector_mask first, or let the call set the mask"
        report("uninitialized", message, help, severity="note").met = LAST

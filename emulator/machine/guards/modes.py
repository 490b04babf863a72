"""`state-leak`: modes that outlive the code that needed them, and calls that count on a mode which is gone."""

from emulator.isa.dtype import bfloat16, float16, float32, int8, int16, int32
from emulator.machine.core import Core, running
from emulator.machine.guards.arguments import require_dtype
from emulator.machine.guards.report import related, report, stop
from emulator.machine.memory import Memory
from emulator.machine.registers import FlaggedResult, Registers, Setting
from emulator.machine.tensor import Tensor
from emulator.trace.finding import LAST

ATOMIC_TYPES = (int8, int16, int32, float16, bfloat16, float32)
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
        check_drained_whole(result)
        if not result.released and not result.reported:
            _left_on(
                result.set_by,
                "the unit flags that this mmad sets are still set when the kernel ends, so a later mmad waits for ever",
                "give the last fixpipe of each result unit_flag=3",
            )


def check_drained_whole(result: FlaggedResult) -> None:
    """When its part of L0C is needed again."""
    if result.last_release and (taken := sum(result.released.values())) < result.fractals:
        report(
            "bad-parameter",
            f"only {taken:,} of the mmad's {result.fractals:,} fractals leave L0C here, so the unit flags of the rest"
            " stay set, and a later mmad may wait for ever",
            "give the mmad the sizes that leave, or clear the flags with api::set_fix_pipe_config",
            [related(result.set_by.site, "this mmad sets them", result.set_by.step)],
            severity="warning",
            site=result.last_release.site,
            step=result.last_release.step,
        )


def _left_on(setting: Setting | None, message: str, help: str) -> None:
    if setting:
        report("state-leak", message, help, site=setting.site, step=setting.step)


def atomic_mode_of(call: str, target: Tensor) -> str | None:
    """For a store to GM."""
    registers, dtype = running.core.registers, target.dtype
    if registers.atomic:
        mode = registers.atomic_type or dtype
        _note_atomic_store(registers, call, target.memory, fits=mode is dtype)
        require_dtype(f"an atomic {call}", dtype, ATOMIC_TYPES)
        if mode is not dtype:
            help = f"set it with api::{dtype}; or end it first, with api::set_atomic_none()"
            stop("bad-dtype", f"the atomic mode is for {mode}, and this copy moves {dtype}", help)
    return registers.atomic


def _note_atomic_store(registers: Registers, call: str, target: Memory, fits: bool) -> None:
    """Files each store but the one that the mode was set for. `checks/atomics.py` drops those that may be meant.

    It looks only at findings that name the first store, so one whose type the mode does not fit always stays.
    """
    first, setting = registers.first_atomic_store, registers.atomic_set
    if first is None:
        registers.first_atomic_store = Setting.here(), target
    elif setting and first[1] is not target:
        report(
            "state-leak",
            f"{call} does an atomic {registers.atomic} onto {target.name}, as the mode is still on from the store to"
            f" {first[1].name} at line {first[0].site.line}",
            "call api::set_atomic_none() right after that store; or set the mode again before this one, if it is meant",
            [related(setting.site, "atomic mode is set here", setting.step)]
            + [related(first[0].site, "the first store in that mode", first[0].step)] * fits,
        )


def _counter_mode_left_on(registers: Registers, message: str) -> None:
    setting = registers.counter_set
    where = [related(setting.site, "counter mode is set here", setting.step)] if setting else []
    report("state-leak", message, "call api::set_mask_norm() and api::reset_mask() before this line", where)


def check_mask_as_count(registers: Registers, call: str, lanes: int, repeats: int, in_list: bool) -> None:
    """In counter mode, for a call that sets the mask itself. The first such call is what the mode was set for."""
    if not registers.counter_used:
        registers.counts_in_lists = in_list
    elif in_list and not registers.counts_in_lists:
        message = f"{call} runs in counter mode, so it takes its bit mask {registers.mask:#x} for a count of elements"
        _counter_mode_left_on(registers, message)
    elif repeats > 1 and registers.mask <= lanes:
        _counter_mode_left_on(
            registers,
            f"{call} runs in counter mode, so it takes its mask of {registers.mask} for the count of all elements,"
            f" and ignores its {repeats} repeats",
        )


def check_normal_mode(registers: Registers, call: str) -> None:
    """For a call that the library makes of masked instructions, without setting the mode."""
    if registers.counter_mode:
        _counter_mode_left_on(registers, f"{call} runs in counter mode, so it takes its own lane masks for counts")


def report_bits_as_count(registers: Registers, call: str, used_before: bool) -> None:
    message = f"{call} runs in counter mode, but the mask register holds lane bits, not a count"
    if used_before:
        _counter_mode_left_on(registers, message)
    else:
        report("bad-parameter", message, "call set_vector_mask with mode=api::MaskMode.COUNTER, or set_mask_norm")


def check_mask_register(registers: Registers, call: str, lanes: int) -> None:
    """For a call in normal mode that uses the register as it stands."""
    meant, lost, is_full = registers.mask_meant, registers.mask_lost, not ~registers.mask & (1 << lanes) - 1
    if meant and meant.is_count:
        report(
            "state-leak",
            f"{call} takes the mask register for a bit per lane, and it still holds the count {registers.mask:,}",
            "call api::reset_mask() first; or api::set_mask_count(), as each call with a count ends counter mode",
            [related(meant.site, "it holds a count from here on", meant.step)],
        )
    elif registers.mask_is_set:
        return
    elif lost and not is_full:
        report(
            "state-leak",
            f"{call} uses the mask register, where the call at line {lost.site.line} has left a mask of its own",
            "call api::set_vector_mask or api::reset_mask() after that call",
            [related(lost.site, "the library makes this call of masked instructions", lost.step)],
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
        outcome = "all lanes take part" if is_full else "it holds what an earlier call has left"
        message = f"{call} uses the mask register, which the kernel has not set, so {outcome}"
        help = "call api::set_vector_mask first, or let the call set the mask"
        report("uninitialized", message, help, severity="note").met = LAST

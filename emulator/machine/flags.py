"""Sets and waits for the flags between the pipes of one core, and reports those that do not pair up."""

from functools import cache
from typing import NoReturn

from emulator.isa.hardware import Pipe
from emulator.isa.instruction import Instruction
from emulator.isa.sync import Event, Sync, event_name
from emulator.machine.core import Core
from emulator.machine.event_flags import EarlyWait, EventFlags
from emulator.machine.guards.report import related, report, stop
from emulator.trace.recorder import recorder


@cache
def flag_instruction(event: Event, flag_id: int, sets: bool, releases: bool = False) -> Sync:
    name, pipe = ("set_flag", event[0]) if sets else ("wait_flag", event[1])
    return Sync(name=name, pipe=pipe, sets=sets, event=event, flag_id=flag_id, after=event[1:] if releases else ())


@cache
def barrier_instruction(pipes: tuple[Pipe, ...]) -> Sync:
    return Sync(name="pipe_barrier", pipe=pipes[0] if len(pipes) == 1 else Pipe.S, before=pipes)


def set_flag(core: Core, event: Event, flag_id: int) -> None:
    early = core.early_waits.get(event[1])
    if early and (early.event, early.flag_id) == (event, flag_id):
        del core.early_waits[event[1]]
        record(core, flag_instruction(event, flag_id, True, True))
        return
    step = record(core, flag_instruction(event, flag_id, True))
    flags = core.flags[event]
    if flag_id in flags.by_hand or (flags.by_queues | flags.by_pipe) >> flag_id & 1:
        report_second_set(flags, event, flag_id, step)
    flags.by_hand[flag_id] = (step, recorder.site)


def wait_flag(core: Core, event: Event, flag_id: int) -> None:
    flags = core.flags[event]
    source, _ = flags.by_hand.pop(flag_id, (-1, None))
    step = record(core, flag_instruction(event, flag_id, False), source)
    if source < 0 and flags.by_pipe >> flag_id & 1:
        flags.by_pipe ^= 1 << flag_id
        flags.preset_awaited |= 1 << flag_id
    elif source < 0:
        core.early_waits[event[1]] = early = EarlyWait(event, flag_id, step, recorder.site)
        if event[1] is Pipe.S:
            deadlock(core, early)


def barrier(core: Core, pipe: Pipe | None) -> None:
    """`None` drains every pipe."""
    record(core, barrier_instruction(core.info.pipes if pipe is None else (pipe,)))


def record(core: Core, instruction: Instruction, waits_for: int = -1) -> int:
    if core.early_waits:
        check_not_held(core, instruction)
    return recorder.step(instruction, -1, waits_for)


def check_not_held(core: Core, instruction: Instruction) -> None:
    for pipe in (instruction.pipe, *instruction.before):
        if pipe in core.early_waits:
            deadlock(core, core.early_waits[pipe], instruction)


def deadlock(core: Core, wait: EarlyWait, behind: Instruction | None = None) -> NoReturn:
    name, (source, target) = event_name(wait.event), wait.event
    notes = [related(recorder.site, f"{behind.name} is stuck behind that wait")] if behind else []
    for event, flags in core.flags.items():
        if set(event) & set(wait.event):
            notes += [
                related(site, f"the flag that is set here is {event_name(event)} id {flag_id}", step)
                for flag_id, (step, site) in flags.by_hand.items()
            ]
    mixed_up = "give a set and its wait the same event and id; or " if len(notes) > bool(behind) else ""
    stop(
        "deadlock",
        f"{target.name} waits for ever for {name} id {wait.flag_id}: {source.name} has not set that flag ({core.name})",
        f"{mixed_up}call api::set_flag(api::HardEvent.{name}, {wait.flag_id}) before this wait; if a loop sets the flag"
        " at the end of each pass, also set it once before the loop and wait for it once after",
        notes,
        site=wait.site,
        step=wait.step,
    )


def report_second_set(flags: EventFlags, event: Event, flag_id: int, step: int) -> None:
    name = f"{event_name(event)} id {flag_id}"
    if (flags.by_queues | flags.by_pipe) >> flag_id & 1:
        other = "a queue" if flags.by_queues >> flag_id & 1 else "TPipe()"
        message = f"{name} is set both by hand and by {other}, with no wait in between"
        help = f"take the id from the pipe: pipe.alloc_event_id(api::HardEvent.{event_name(event)})"
    else:
        message = f"{name} is set again before its wait; a flag is one bit, so one of the sets is lost"
        help = f"call api::wait_flag(api::HardEvent.{event_name(event)}, {flag_id}) between the sets, or use another id"
    first = flags.by_hand.get(flag_id)
    report("unmatched-flag", message, help, [related(first[1], "set here", first[0])] if first else [], step=step)


def check_drained(core: Core) -> None:
    """At the kernel's end."""
    for wait in core.early_waits.values():
        deadlock(core, wait)
    for event, flags in core.flags.items():
        for flag_id, (step, site) in flags.by_hand.items():
            if flags.preset_awaited >> flag_id & 1:
                continue
            report(
                "unmatched-flag",
                f"{event_name(event)} id {flag_id} is still set when the kernel ends, and leaks into the next one",
                f"add api::wait_flag(api::HardEvent.{event_name(event)}, {flag_id}) after the last set",
                site=site,
                step=step,
            )

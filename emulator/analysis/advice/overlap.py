"""Advice on what keeps the pipes from overlapping: single buffers, and barriers on all pipes."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np

from emulator.analysis.advice import what_if
from emulator.analysis.advice.evidence import WORTH_SHARE, Advice, advice_at, by_site, slack, worth
from emulator.analysis.critical_path import critical_path
from emulator.analysis.lanes import is_sync
from emulator.analysis.usage import peak_bytes
from emulator.analysis.words import PIPE_NAMES, call_at
from emulator.isa.hardware import CAPACITY, Pipe
from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array
from emulator.isa.sync import InitBuffer, QueueCall, Sync, event_name
from emulator.trace.model import Launch

# Data moves through the pipes in this order, so a flag that runs against it hands a buffer back.
FLOW = (Pipe.MTE2, Pipe.MTE1, Pipe.M, Pipe.FIX, Pipe.V, Pipe.MTE3)


def lost_overlap(launch: Launch) -> Iterator[Advice]:
    if not worth(launch, slack(launch)):
        return
    single = _single_queues(launch)
    suspects = np.array([_drains_all(each) or _awaits_buffer(each, single) for each in launch.instructions])
    waits = critical_path(launch).waits
    waits = waits[suspects[launch.instruction[waits]]]
    if len(waits) < 2:  # The barrier that ends a kernel is always there.
        return
    part, steps = what_if.excerpt(launch, int(np.bincount(launch.core[waits]).argmax()))
    buffers, barriers = _single_buffer_waits(part, single), _needless_barriers(part)

    def pays(doubled: list[int], removed: dict[int, str]) -> bool:
        limit = (1 - WORTH_SHARE) * part.schedule.cycles
        return bool(doubled or removed) and what_if.cycles_with(part, set(doubled), removed) <= limit

    doubling, removing = pays(buffers, {}), pays([], barriers)
    if buffers and barriers and not doubling and not removing:
        doubling = removing = pays(buffers, barriers)  # Each may hide the other.
    if doubling:
        yield _buffer_advice(launch, steps[buffers])
    if removing:
        mine = np.array(list(barriers))
        worst, _ = next(by_site(part, mine, part.schedule.end[mine] - part.schedule.start[mine] + 1))
        lines = sorted({part.site_at(step).line for step in mine} - {part.site_at(worst[0]).line})
        also = f", and so for line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}" if lines else ""
        yield advice_at(
            launch,
            steps[worst[0]],
            "needless-barrier",
            slack(launch),
            f"PIPE_ALL stops every pipe, but {barriers[worst[0]]}",
            f"remove it{also}; if a race is then reported, order just those two pipes with a flag or a queue",
        )


def _single_queues(launch: Launch) -> set[str]:
    queues = (each.buffers for each in launch.instructions if isinstance(each, InitBuffer))
    return {buffers[0].owner for buffers in queues if len(buffers) == 1 and buffers[0].depth is not None}


def _drains_all(instruction: Instruction) -> bool:
    return instruction.name == "pipe_barrier" and len(instruction.before) > 1


def _awaits_buffer(instruction: Instruction, single: set[str]) -> bool:
    if isinstance(instruction, QueueCall):
        return instruction.name == "alloc_tensor" and instruction.buffer.owner in single
    if not isinstance(instruction, Sync) or instruction.sets or not instruction.event or Pipe.S in instruction.event:
        return False
    return FLOW.index(instruction.event[0]) > FLOW.index(instruction.event[1])


def _single_buffer_waits(part: Launch, single: set[str]) -> list[int]:
    """The waits for a buffer that has no twin. Behind a flag, that shows as work that always has one target."""
    waits = np.flatnonzero(part.column(lambda each: _awaits_buffer(each, single), bool)).tolist()
    work = {pipe: np.flatnonzero(~is_sync(part) & (part.pipe == pipe)) for pipe in FLOW}
    targets: defaultdict[tuple[int, int], set[int]] = defaultdict(set)
    for step in waits:
        later = work[part.instruction_at(step).pipe]
        for following in later[np.searchsorted(later, step) :][:1]:
            targets[part.site[step], part.site[following]].update(part.addresses_at(following)[:1])
    alternating = {key[0] for key, addresses in targets.items() if len(addresses) > 1}
    return [
        step for step in waits if isinstance(part.instruction_at(step), QueueCall) or part.site[step] not in alternating
    ]


def _buffer_advice(launch: Launch, waits: Array) -> Advice:
    schedule = launch.schedule
    worst, _ = next(by_site(launch, waits, schedule.end[waits] - schedule.start[waits] + 1))
    step = int(worst[np.argmax(schedule.end[worst] - schedule.start[worst])])
    wait = launch.instruction_at(step)
    assert isinstance(wait, Sync) and wait.event
    held = f"{PIPE_NAMES[wait.pipe]} cannot refill it until {PIPE_NAMES[wait.event[0]]} has finished with it"
    if not isinstance(wait, QueueCall):
        help = "alternate between two buffers, each with a flag id of its own"
        message = f"one buffer serves every pass behind {event_name(wait.event)}: {held}"
        return advice_at(launch, step, "single-buffer", slack(launch), message, help)
    calls = [launch.instructions[index] for index in np.unique(launch.instruction[waits])]
    buffers = {call.buffer.owner: call.buffer for call in calls if isinstance(call, QueueCall)}
    needed = dict(peak_bytes(launch))
    for buffer in buffers.values():
        needed[buffer.space] += buffer.size
    full = " and ".join(space.name for space, size in needed.items() if size > CAPACITY[space])
    help = f"give {', '.join(buffers)} 2 buffers in init_buffer" + f", and halve the tile to fit {full}" * bool(full)
    declares = launch.column(lambda each: isinstance(each, InitBuffer) and wait.buffer in each.buffers, bool)
    message = f"{wait.buffer.owner} has one buffer: {held}"
    return advice_at(launch, int(declares.argmax()), "single-buffer", slack(launch), message, help)


def _needless_barriers(part: Launch) -> dict[int, str]:
    """The barriers of the statements at which the work that follows never needs one, each with the reason."""
    reasons: dict[int, str] = {}
    needed = set()
    for step in np.flatnonzero(part.column(_drains_all, bool)).tolist():
        mine = part.steps_of(part.core[step])
        work = mine[~is_sync(part)[mine] & (part.first_address[mine + 1] > part.first_address[mine])]
        at = int(np.searchsorted(work, step))
        if 0 < at < len(work):
            if reason := _why_needless(part, int(work[at - 1]), int(work[at])):
                reasons[step] = reason
            else:
                needed.add(part.site[step])
    return {step: reason for step, reason in reasons.items() if part.site[step] not in needed}


def _why_needless(part: Launch, earlier: int, later: int) -> str | None:
    first, second = call_at(part, earlier, later), call_at(part, later, later)
    if not _share_memory(part, earlier, later):
        return f"{second} shares no memory with {first}"
    if part.pipe[earlier] == part.pipe[later] == Pipe.V and part.auto_sync:
        return f"the compiler already orders {second} after {first}"
    low, high = np.searchsorted(part.links[:, 0], (earlier, later + 1))
    for wait, source in part.links[low:high].tolist():
        if source >= earlier and (part.pipe[source], part.pipe[wait]) == (part.pipe[earlier], part.pipe[later]):
            return f"{call_at(part, wait, later)} already orders {second} after {first}"
    return None


def _share_memory(part: Launch, one: int, other: int) -> bool:
    """Whether one of two steps writes within an operand of the other."""
    ones, others = (
        zip(part.instruction_at(step).operands, part.addresses_at(step), strict=True) for step in (one, other)
    )
    return any(
        a.space == b.space
        and (a.access.writes or b.access.writes)
        and at < bt + b.layout.extent
        and bt < at + a.layout.extent
        for (a, at), (b, bt) in product(ones, others)
    )

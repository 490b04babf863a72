"""The state of each buffer and flag of a core on both clocks: in the program, and in the pipes."""

from dataclasses import dataclass

import numpy as np

from ascend_tui.debugger.cursor import Cursor
from emulator.isa.hardware import Pipe
from emulator.isa.instruction import Transfer
from emulator.isa.layout import Array, ranges
from emulator.isa.sync import Buffer, Event, InitBuffer, QueueCall, Sync
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch

AFTER_CALL = {"alloc_tensor": "allocated", "enque": "queued", "deque": "dequeued", "free_tensor": "free"}


@dataclass(frozen=True)
class Flag:
    event: Event | None  # None across cores.
    id: int | None


@dataclass(frozen=True)
class Slot:
    of: Buffer | Flag
    program: str  # Its state just after the cursor's step...
    program_tile: int
    activity: str  # ...and at the cursor's cycle; empty for none.
    activity_tile: int
    pipe: Pipe | None  # Which is at work on it, or waits for it.
    step: int  # The last that changed its state in the program, or else the first that will.
    current: bool  # The cursor's step uses it.


@dataclass(frozen=True)
class Uses:
    """The steps that use a buffer or a flag, by their start."""

    steps: Array
    start: Array
    latest_end: Array  # The latest end so far.
    produces: Array  # It writes the buffer and does not read it, or sets the flag.
    ordered: Array  # `steps` in program order.

    @classmethod
    def of(cls, launch: Launch, steps: Array, produces: Array) -> "Uses":
        order = np.argsort(launch.schedule.start[steps], kind="stable")
        start, end = (column[steps[order]].astype(np.int64) for column in (launch.schedule.start, launch.schedule.end))
        return cls(steps[order], start, np.maximum.accumulate(end), produces[order], steps)


@dataclass(frozen=True)
class BufferHistory:
    init: int
    calls: Array  # Its queue calls.
    uses: Uses


def _last(steps: Array, step: int) -> int:
    """The last of some steps up to a given one, or -1."""
    count = int(np.searchsorted(steps, step, "right"))
    return int(steps[count - 1]) if count else -1


@per_launch
def _operand_table(launch: Launch) -> Array:
    """By instruction and operand: its space, and whether it is read."""
    table = np.zeros((len(launch.instructions), max(len(each.operands) for each in launch.instructions), 2), np.int8)
    for row, instruction in zip(table, launch.instructions, strict=True):
        for cell, operand in zip(row, instruction.operands, strict=False):
            cell[:] = operand.space, operand.access.reads
    return table


@per_launch
def _buffers(launch: Launch, core: int) -> dict[Buffer, BufferHistory]:
    steps = launch.steps_of(core)
    kinds = launch.instruction[steps]
    inits: dict[Buffer, int] = {}
    calls: dict[Buffer, list[int]] = {}
    for kind in np.flatnonzero(np.bincount(kinds)).tolist():
        instruction = launch.instructions[kind]
        if isinstance(instruction, InitBuffer):
            first = int(steps[np.argmax(kinds == kind)])
            inits |= {buffer: min(first, inits.get(buffer, first)) for buffer in instruction.buffers}
        elif isinstance(instruction, QueueCall):
            calls.setdefault(instruction.buffer, []).append(kind)

    firsts = launch.first_address[steps]
    counts = launch.first_address[steps + 1] - firsts
    owners, addresses = np.repeat(steps, counts), launch.addresses[ranges(firsts, counts)]
    space, reads = _operand_table(launch)[np.repeat(kinds, counts), ranges(np.zeros_like(counts), counts)].T
    histories = {}
    for buffer, init in sorted(inits.items(), key=lambda item: item[1]):
        inside = (space == buffer.space) & (addresses >= buffer.address) & (addresses < buffer.address + buffer.size)
        users, starts = np.unique(owners[inside], return_index=True)
        uses = Uses.of(launch, users, np.maximum.reduceat(reads[inside], starts) == 0)
        histories[buffer] = BufferHistory(init, steps[np.isin(kinds, calls.get(buffer, []))], uses)
    return histories


@dataclass(frozen=True)
class FlagHistory:
    calls: Array
    raised: Array  # When each set ends.
    waits: Uses


@per_launch
def _flags(launch: Launch, core: int) -> dict[Flag, FlagHistory]:
    steps = launch.steps_of(core)
    kinds = launch.instruction[steps]
    calls: dict[Flag, list[int]] = {}
    setters = np.zeros(len(launch.instructions), bool)
    for kind in np.flatnonzero(np.bincount(kinds)).tolist():
        sync = launch.instructions[kind]
        if isinstance(sync, Sync) and not isinstance(sync, QueueCall) and sync.flag_id is not None:
            calls.setdefault(Flag(None if sync.cross_core else sync.event, sync.flag_id), []).append(kind)
            setters[kind] = sync.sets
    histories = {}
    for flag, of_flag in calls.items():
        mine = steps[np.isin(kinds, of_flag)]
        sets = setters[launch.instruction[mine]]
        raised = np.sort(launch.schedule.end[mine[sets]]).astype(np.int64)
        histories[flag] = FlagHistory(mine, raised, Uses.of(launch, mine[~sets], sets[~sets]))
    return histories


def _buffer_slot(cursor: Cursor, buffer: Buffer, history: BufferHistory) -> Slot:
    launch, uses, cycle = cursor.launch, history.uses, cursor.cycle
    call = _last(history.calls, cursor.step)
    if cursor.step < history.init:
        program = "not set up"
    elif buffer.depth is None:
        program = "TBuf"
    else:
        program = AFTER_CALL.get(launch.instruction_at(call).name, "free") if call >= 0 else "free"

    activity, pipe, user = "", None, -1
    begun = int(np.searchsorted(uses.start, cycle, "right"))
    if begun and uses.latest_end[begun - 1] > cycle:
        index = int(np.searchsorted(uses.latest_end, cycle, "right"))
        user = int(uses.steps[index])
        instruction = launch.instruction_at(user)
        moving = isinstance(instruction, Transfer) and instruction.pipe != Pipe.V
        activity = ("filling" if uses.produces[index] else "draining") if moving else "in use"
        pipe = instruction.pipe
    elif 0 < begun < len(uses.steps) and not uses.produces[begun]:  # What it holds is yet to be read.
        activity, user = "ready", int(uses.steps[begun - 1])

    return Slot(
        buffer,
        program,
        int(launch.tile[call]) if call >= 0 and program != "free" else -1,
        activity,
        int(launch.tile[user]) if user >= 0 else -1,
        pipe,
        max(call, history.init),
        cursor.step in (call, history.init, _last(uses.ordered, cursor.step)),
    )


def _flag_slot(cursor: Cursor, flag: Flag, history: FlagHistory) -> Slot:
    launch, waits, cycle = cursor.launch, history.waits, cursor.cycle
    call = _last(history.calls, cursor.step)
    sync = launch.instruction_at(call)
    program = "set" if call >= 0 and isinstance(sync, Sync) and sync.sets else "clear"
    waits_over = int(np.searchsorted(waits.latest_end, cycle, "right"))
    activity, pipe = "", None
    if np.searchsorted(waits.start, cycle, "right") > waits_over:
        activity, pipe = "awaited", launch.instruction_at(int(waits.steps[waits_over])).pipe
    elif flag.event and np.searchsorted(history.raised, cycle, "right") > waits_over:
        activity = "raised"
    return Slot(flag, program, -1, activity, -1, pipe, max(call, int(history.calls[0])), call == cursor.step)


def slots(cursor: Cursor) -> list[Slot]:
    """The buffers of the cursor's core, queues before TBufs, and then its flags."""
    buffers = sorted(_buffers(cursor.launch, cursor.core).items(), key=lambda item: item[0].depth is None)
    flags = _flags(cursor.launch, cursor.core).items()
    return [_buffer_slot(cursor, *item) for item in buffers] + [_flag_slot(cursor, *item) for item in flags]

"""Finds the queues and flags with a single buffer, so that filling it cannot overlap with using it."""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from emulator.analysis.advice.evidence import Advice, advice_at, by_site, waited
from emulator.analysis.advice.sync_trial import buffer_key
from emulator.analysis.lanes import is_sync
from emulator.analysis.trials import Gain
from emulator.analysis.usage import peak_bytes
from emulator.analysis.words import PIPE_NAMES, spelled
from emulator.isa.hardware import CAPACITY, Pipe
from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array
from emulator.isa.sync import Buffer, InitBuffer, QueueCall, Sync, event_name
from emulator.trace.model import Launch

# Data moves through the pipes in this order, so a flag that runs against it hands a buffer back.
FLOW = (Pipe.MTE2, Pipe.MTE1, Pipe.M, Pipe.FIX, Pipe.V, Pipe.MTE3)
# What counts the buffers of a Matmul's own queues, by position. The others always have one.
TILING_FIELDS = {"A1": "depth_a1", "B1": "depth_b1", "A2": "db_l0a", "B2": "db_l0b", "CO1": "db_l0c"}


def single_queues(launch: Launch) -> set[str]:
    """The queues to which the user can give a second buffer."""
    queues = (each.buffers for each in launch.instructions if isinstance(each, InitBuffer))
    single = (buffers[0] for buffers in queues if len(buffers) == 1 and buffers[0].depth is not None)
    return {each.owner for each in single if not each.of_matmul or each.owner.rpartition(".")[2] in TILING_FIELDS}


def awaits_buffer(instruction: Instruction, single: set[str]) -> bool:
    if isinstance(instruction, QueueCall):
        return instruction.name == "alloc_tensor" and instruction.buffer.owner in single
    if not isinstance(instruction, Sync) or instruction.sets or not instruction.event or Pipe.S in instruction.event:
        return False
    return FLOW.index(instruction.event[0]) > FLOW.index(instruction.event[1])


def single_buffer_waits(part: Launch, single: set[str], reloads: Array) -> list[int]:
    """The waits for a single buffer. Behind a flag, that shows as work that always has one target.

    A flag before one of the `reloads` waits for the data in GM, and a second buffer would not end that.
    """
    waits = np.flatnonzero(part.column(lambda each: awaits_buffer(each, single), bool)).tolist()
    work = {pipe: np.flatnonzero(~is_sync(part) & (part.pipe == pipe)) for pipe in FLOW}
    targets: defaultdict[int, set[int]] = defaultdict(set)
    by_flag: dict[int, int] = {}  # For each wait_flag, the statement whose work it lets through.
    for step in waits:
        later = work[part.instruction_at(step).pipe]
        for following in later[np.searchsorted(later, step) :][:1]:
            if following in reloads:
                continue
            by_flag[step] = int(part.site[following])
            targets[by_flag[step]].update(part.addresses_at(following)[:1])
    return [
        step
        for step in waits
        if isinstance(part.instruction_at(step), QueueCall) or (step in by_flag and len(targets[by_flag[step]]) == 1)
    ]


def by_queue(launch: Launch, waits: list[int]) -> list[set[int]]:
    """Waits for buffers by their queue or flag, those that held their pipe least first."""
    groups: defaultdict[Hashable, set[int]] = defaultdict(set)
    for step in waits:
        groups[buffer_key(launch.instruction_at(step))].add(step)
    return sorted(groups.values(), key=lambda steps: int(waited(launch, np.array(list(steps))).sum()))


def advice(launch: Launch, waits: Array, gain: Gain) -> Advice:
    worst, _ = next(by_site(launch, waits, waited(launch, waits)))
    step = int(worst[waited(launch, worst).argmax()])
    wait = launch.instruction_at(step)
    assert isinstance(wait, Sync) and wait.event
    held = f"{PIPE_NAMES[wait.pipe]} cannot refill it until {PIPE_NAMES[wait.event[0]]} has finished with it"
    if not isinstance(wait, QueueCall):
        help = "alternate between two buffers, each with a flag id of its own"
        message = f"one buffer serves every pass behind {event_name(wait.event)}: {held}"
        return advice_at(launch, step, "single-buffer", gain, message, help)
    calls = (launch.instructions[index] for index in np.unique(launch.instruction[waits]))
    buffers = list({call.buffer.owner: call.buffer for call in calls if isinstance(call, QueueCall)}.values())
    declares = launch.column(lambda each: isinstance(each, InitBuffer) and wait.buffer in each.buffers, bool)
    message = f"{wait.buffer.owner} has one buffer: {held}"
    return advice_at(launch, int(declares.argmax()), "single-buffer", gain, message, _help(launch, buffers))


def _help(launch: Launch, buffers: list[Buffer]) -> str:
    changes = []
    if own := [buffer.owner for buffer in buffers if not buffer.of_matmul]:
        changes.append(f"give {', '.join(own)} 2 buffers in {spelled(launch, 'init_buffer')}")
    if fields := sorted(
        {launch.language.field(TILING_FIELDS[buffer.position]) for buffer in buffers if buffer.of_matmul}
    ):
        changes.append(f"double {', '.join(fields)} in the Matmul's tiling")
    needed = dict(peak_bytes(launch))
    for buffer in buffers:
        needed[buffer.space] += buffer.size
    if full := [space.name for space, size in needed.items() if size > CAPACITY[space]]:
        changes.append(f"halve the tile to fit {' and '.join(full)}")
    return ", and ".join(changes)

"""Tries a change of synchronisation on the start of a launch, by scheduling that again."""

from collections.abc import Collection, Hashable
from dataclasses import replace

import numpy as np

from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array, ranges
from emulator.isa.sync import QueueCall, Sync
from emulator.timing.scheduler import schedule
from emulator.trace.model import Launch

EXCERPT_STEPS = 2000  # Of each core of one group.
NOTHING = Sync(name="nothing")


def excerpt(launch: Launch, core: int) -> tuple[Launch, Array]:
    """The first steps of a core's group as a launch of their own, and which steps those are."""
    group = [index for index, info in enumerate(launch.cores) if info.group == launch.cores[core].group]
    steps = np.sort(np.concatenate([launch.steps_of(index)[:EXCERPT_STEPS] for index in group]))
    links = launch.links[np.isin(launch.links[:, 0], steps)]
    first = launch.first_address
    used, instruction = np.unique(launch.instruction[steps], return_inverse=True)
    part = replace(
        launch,
        instructions=[launch.instructions[index] for index in used],
        core=launch.core[steps],
        instruction=instruction,
        site=launch.site[steps],
        tile=launch.tile[steps],
        work=launch.work[steps],
        log_end=launch.log_end[steps],
        addresses=launch.addresses[ranges(first[steps], first[steps + 1] - first[steps])],
        links=np.searchsorted(steps, links[np.isin(links[:, 1], steps)]),
    )
    part.schedule = schedule(part)
    return part, steps


def buffer_key(instruction: Instruction) -> Hashable:
    """What a wait for a buffer to come free waits on: a queue, or one flag."""
    if isinstance(instruction, QueueCall):
        return instruction.buffer.owner
    return (instruction.event, instruction.flag_id) if isinstance(instruction, Sync) else None


def cycles_with(part: Launch, doubled: Collection[int] = (), removed: Collection[int] = ()) -> int:
    """With a second buffer behind the waits `doubled`, and without the steps `removed`."""
    instruction = part.instruction.copy()
    instruction[list(removed)] = len(part.instructions)
    links, previous = [], dict[Hashable, int]()
    for step, source in part.links.tolist():
        if step in doubled:  # It now waits for the free before the last one.
            key = part.core[step], buffer_key(part.instruction_at(step))
            source, previous[key] = previous.get(key, -1), source
        if source >= 0:
            links.append((step, source))
    changed = replace(
        part,
        instructions=[*part.instructions, NOTHING],
        instruction=instruction,
        links=np.array(links, np.int32).reshape(-1, 2),
    )
    return schedule(changed).cycles

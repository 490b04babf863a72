"""Tries a change of synchronisation on the start of a launch, which is short enough to check and schedule again."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace

import numpy as np

from emulator.checks.conflicts import conflicts
from emulator.checks.races import races
from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array, ranges
from emulator.isa.sync import QueueCall, Sync
from emulator.timing.schedule import schedule
from emulator.trace.model import Launch

EXCERPT_STEPS = 2000  # Of each core of one group.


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


def with_instructions(part: Launch, changes: Mapping[int, Sync]) -> Launch:
    """With other flags or barriers in place of some, by step."""
    added = list(dict.fromkeys(changes.values()))
    instruction = part.instruction.copy()
    instruction[list(changes)] = [len(part.instructions) + added.index(each) for each in changes.values()]
    return replace(part, instructions=[*part.instructions, *added], instruction=instruction)


def with_second_buffers(part: Launch, waits: Collection[int]) -> Launch:
    """Each of these waits for a free buffer now waits for the free before the last one."""
    links, previous = [], dict[Hashable, int]()
    for step, source in part.links.tolist():
        if step in waits:
            key = part.core[step], buffer_key(part.instruction_at(step))
            source, previous[key] = previous.get(key, -1), source
        if source >= 0:
            links.append((step, source))
    return replace(part, links=np.array(links, np.int32).reshape(-1, 2))


def buffer_key(instruction: Instruction) -> Hashable:
    """What a wait for a free buffer waits on: a queue, or one flag."""
    if isinstance(instruction, QueueCall):
        return instruction.buffer.owner
    return (instruction.event, instruction.flag_id) if isinstance(instruction, Sync) else None


def races_in(part: Launch) -> set[tuple[str, int, int]]:
    return {(race.file, race.line, race.count) for race in races(part, conflicts(part), [], {})}

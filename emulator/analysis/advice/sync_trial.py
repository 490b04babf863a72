"""Changes of synchronisation: checked for races on the start of a launch, and made in a trial's workload."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace

import numpy as np

from emulator.checks.conflicts import conflicts
from emulator.checks.races import races
from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array, ranges
from emulator.isa.sync import QueueCall, Sync
from emulator.timing.workload import Workload, pipe_mask
from emulator.trace.model import Launch

CHECKED_STEPS = 2000  # Of each core of one group.


def first_steps(launch: Launch, core: int) -> tuple[Launch, Array]:
    """The first steps of a core's group as a launch of their own, and which steps those are."""
    group = [index for index, info in enumerate(launch.cores) if info.group == launch.cores[core].group]
    steps = np.sort(np.concatenate([launch.steps_of(index)[:CHECKED_STEPS] for index in group]))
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
    part.schedule = replace(launch.schedule, start=launch.schedule.start[steps], end=launch.schedule.end[steps])
    return part, steps


def with_instructions(part: Launch, changes: Mapping[int, Sync]) -> Launch:
    """With other flags or barriers in place of some, by step."""
    added = list(dict.fromkeys(changes.values()))
    instruction = part.instruction.copy()
    instruction[list(changes)] = [len(part.instructions) + added.index(each) for each in changes.values()]
    return replace(part, instructions=[*part.instructions, *added], instruction=instruction)


def with_barriers(launch: Launch, work: Workload, changes: Mapping[int, Sync]) -> Workload:
    """With other barriers in place of some steps, wherever their statements run."""
    for site, instead in {int(launch.site[step]): instead for step, instead in changes.items()}.items():
        rows = np.flatnonzero((launch.site[work.step] == site) & (work.costs["before"] != 0))
        work = work.with_costs(rows, pipe=instead.pipe, before=pipe_mask(instead.before))
    return work


def with_second_buffers(launch: Launch, work: Workload, waits: Collection[int] | Array) -> Workload:
    """Each wait for a free buffer that is like one of these now waits for the free before the last one."""
    numbers: dict[Hashable, int] = {}
    keys = np.array([numbers.setdefault(buffer_key(each), len(numbers)) for each in launch.instructions])
    wanted = np.array(list(waits), int)
    steps = work.step[work.links[:, 0]]
    chosen = np.flatnonzero(np.isin(launch.instruction[steps], launch.instruction[wanted]))
    group = launch.core[steps[chosen]].astype(np.int64) * len(numbers) + keys[launch.instruction[steps[chosen]]]
    order = np.argsort(group, kind="stable")
    links, chosen = work.links.copy(), chosen[order]
    links[chosen, 1] = np.where(np.diff(group[order], prepend=-1) == 0, np.roll(links[chosen, 1], 1), -1)
    return work.with_links(links[links[:, 1] >= 0])


def buffer_key(instruction: Instruction) -> Hashable:
    """What a wait for a free buffer waits on: a queue, or one flag."""
    if isinstance(instruction, QueueCall):
        return instruction.buffer.owner
    return (instruction.event, instruction.flag_id) if isinstance(instruction, Sync) else None


def races_in(part: Launch) -> set[tuple[str, int, int]]:
    return {(race.file, race.line, race.count) for race in races(part, conflicts(part), [], {})}

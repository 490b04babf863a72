"""Advice on what keeps the pipes from overlapping. Single buffers and barriers are tried together."""

from collections.abc import Iterator

import numpy as np

from emulator.analysis.advice import barriers, buffers, what_if
from emulator.analysis.advice.evidence import WORTH_SHARE, Advice, slack, worth
from emulator.analysis.critical_path import critical_path
from emulator.isa.sync import Sync
from emulator.timing.schedule import schedule
from emulator.trace.model import Launch

NEARLY = 1.02


def lost_overlap(launch: Launch) -> Iterator[Advice]:
    if not worth(launch, slack(launch)):
        return
    single = buffers.single_queues(launch)
    suspects = [barriers.drains_all(each) or buffers.awaits_buffer(each, single) for each in launch.instructions]
    waits = critical_path(launch).waits
    waits = waits[np.array(suspects)[launch.instruction[waits]]]
    if len(waits) < 2:  # The barrier that ends a kernel is always there.
        return
    part, steps = what_if.excerpt(launch, int(np.bincount(launch.core[waits]).argmax()))
    lonely, needless = buffers.single_buffer_waits(part, single), barriers.needless(part)

    def cycles(doubled: list[int], changes: dict[int, Sync]) -> int:
        if not doubled and not changes:
            return part.schedule.cycles
        return schedule(what_if.with_instructions(what_if.with_second_buffers(part, set(doubled)), changes)).cycles

    goal = (1 - WORTH_SHARE) * part.schedule.cycles
    best = cycles(lonely, needless)
    if best > goal:
        return
    # Leave out whatever the gain does not depend on. Changes can hide each other, so none is judged alone.
    for queue in buffers.by_queue(part, lonely):
        if cycles(rest := sorted(set(lonely) - queue), needless) <= best * NEARLY:
            lonely = rest
    if lonely:
        yield buffers.advice(launch, steps[lonely])
    if needless and cycles(lonely, {}) > best * NEARLY:
        yield barriers.advice(launch, {int(steps[step]): instead for step, instead in needless.items()})

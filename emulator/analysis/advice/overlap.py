"""Advice on what keeps the pipes from overlapping. Single buffers and barriers are tried together."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from emulator.analysis.advice import barriers, buffers, reuse, sync_trial
from emulator.analysis.advice.evidence import Advice, pays
from emulator.analysis.bottleneck import load
from emulator.analysis.critical_path import critical_path
from emulator.analysis.trials import Gain, gain_of
from emulator.isa.sync import Sync
from emulator.timing.workload import Workload
from emulator.trace.model import Launch

NEGLIGIBLE = 0.02  # Of the launch's cycles.


def lost_overlap(launch: Launch) -> Iterator[Advice]:
    if not pays(launch, Gain(0, launch.schedule.cycles - load(launch).lower_bound)):
        return
    single = buffers.single_queues(launch)
    suspects = [barriers.drains_all(each) or buffers.awaits_buffer(each, single) for each in launch.instructions]
    waits = critical_path(launch).waits
    waits = waits[np.array(suspects)[launch.instruction[waits]]]
    if len(waits) < 2:  # The barrier that ends a kernel is always there.
        return
    part, steps = sync_trial.first_steps(launch, int(np.bincount(launch.core[waits]).argmax()))
    reloads = np.flatnonzero(np.isin(steps, reuse.reloads(launch)[0]))
    singles = steps[buffers.single_buffer_waits(part, single, reloads)].tolist()
    needless = {int(steps[step]): instead for step, instead in barriers.needless(part).items()}

    def gain(doubled: list[int], changes: dict[int, Sync]) -> Gain:
        def change(work: Workload) -> Workload:
            return sync_trial.with_barriers(launch, sync_trial.with_second_buffers(launch, work, doubled), changes)

        return gain_of(launch, change) if doubled or changes else Gain(0.0, 0)

    best = gain(singles, needless)
    if not pays(launch, best):
        return
    # Leave out whatever the gain does not depend on. Changes can hide each other, so none is judged alone.
    enough = best.cycles - NEGLIGIBLE * launch.schedule.cycles
    for queue in buffers.by_queue(launch, singles):
        if (without := gain(rest := sorted(set(singles) - queue), needless)).cycles >= enough:
            singles, best = rest, without
    found = [buffers.advice(launch, np.array(singles), best)] if singles else []
    if needless and (not singles or gain(singles, {}).cycles < enough):
        found.append(barriers.advice(launch, needless, best))
    if len(found) == 2:
        for advice, other in (found, found[::-1]):
            yield replace(advice, help=f"{advice.help}; the gain is with the {other.code} advice followed too")
    else:
        yield from found

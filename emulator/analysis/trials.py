"""Measures what a change would save, by scheduling the launch's steps again with that change made.

A short launch is scheduled whole. Of a long one a few cores stand for the rest, in a few windows of time.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from emulator.isa.layout import Array
from emulator.timing.overhead import overhead_of
from emulator.timing.scheduler import Times, times_of
from emulator.timing.workload import Workload, workload_of
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch

LEAST_STEPS = 4000  # That a trial may schedule; of a longer launch it takes a share.
STEP_SHARE = 1 / 24
MAX_GROUPS = 3
WINDOWS = 4
ALIKE = 0.05  # Cores whose pipes' work differs by less than this share of the launch can stand for each other.


class Part(NamedTuple):
    work: Workload
    times: Times  # As it is.


class Gain(NamedTuple):
    share: float  # Of the task's time.
    cycles: int


Change = Callable[[Workload], Workload]


@dataclass(frozen=True)
class Excerpt:
    parts: tuple[Part, ...]  # One for each window.
    windowed: bool

    @property
    def cycles(self) -> int:
        return max(1, sum(part.times.cycles for part in self.parts))


def gain_of(launch: Launch, change: Change, added: float = 0) -> Gain:
    """`added` is any cycles that the change costs once, outside its steps."""
    times = [times_of(change(part.work)) for part in excerpt(launch).parts]
    return gain_at(launch, sum(each.cycles for each in times), sum(each.cycles_alone for each in times), added)


def gain_at(launch: Launch, cycles: float, alone: float, added: float = 0, blocks: int | None = None) -> Gain:
    """If the excerpt took so many cycles, perhaps with another number of blocks."""
    schedule, base = launch.schedule, excerpt(launch)
    scale, base_alone = schedule.cycles / base.cycles, sum(part.times.cycles_alone for part in base.parts)
    before = overhead_of(launch).time_us(schedule.cycles, base_alone * scale)
    after = overhead_of(launch, blocks).time_us(cycles * scale + added, alone * scale + added)
    return Gain(max(0.0, float(1 - after / before)), round(schedule.cycles - cycles * scale - added))


@per_launch
def excerpt(launch: Launch) -> Excerpt:
    schedule, budget = launch.schedule, max(LEAST_STEPS, int(len(launch) * STEP_SHARE))
    if len(launch) <= budget:
        work = workload_of(launch, schedule.traffic, schedule.physical, schedule.weight)
        return Excerpt((Part(work, times_of(work)),), windowed=False)
    weight = _representatives(launch)
    steps = np.flatnonzero((weight > 0)[launch.schedule.physical][launch.core])
    windows = _windows(schedule.issue[steps], budget) if len(steps) > budget else [np.arange(len(steps))]
    work = workload_of(launch, schedule.traffic, schedule.physical, weight, steps[np.sort(np.concatenate(windows))])
    parts = [work.take(np.searchsorted(work.step, steps[window])) for window in windows]
    return Excerpt(tuple(Part(part, times_of(part)) for part in parts), windowed=len(steps) > budget)


def groups_of(launch: Launch) -> Array:
    """Per physical core: a number from 0 that a cube core shares with its vector cores."""
    first_block = np.zeros(len(launch.schedule.weight), np.int64)
    first_block[launch.schedule.physical[::-1]] = [core.group for core in launch.cores[::-1]]
    groups: Array = np.unique(first_block, return_inverse=True)[1]
    return groups


def _representatives(launch: Launch) -> Array:
    """Weights by physical core: the group that ends last and those least like it stand for the groups nearest them."""
    schedule, physical, group = launch.schedule, launch.schedule.physical, groups_of(launch)
    work = np.zeros((2 * (group.max() + 1), schedule.least.shape[1]))
    np.add.at(work, 2 * group[physical] + [core.cube for core in launch.cores], schedule.least)
    work = work.reshape(len(work) // 2, -1)
    chosen = [int(group[physical[launch.core[schedule.end.argmax()]]])]
    while True:
        distance = np.abs(work[:, None] - work[chosen]).max(axis=2)
        if len(chosen) == MAX_GROUPS or distance.min(axis=1).max() <= ALIKE * schedule.end.max():
            break
        chosen.append(int(distance.min(axis=1).argmax()))
    own = np.zeros(len(work))
    own[group] = schedule.weight
    weights: Array = np.bincount(np.array(chosen)[distance.argmin(axis=1)], own, len(work))[group]
    return weights


def _windows(issue: Array, budget: int) -> list[Array]:
    """Places in `issue`, in evenly spaced spans of time that together hold about `budget` of them."""
    end = int(issue.max()) + 1
    width = end * budget / len(issue) / WINDOWS
    starts = (np.arange(WINDOWS) + 0.5) * end / WINDOWS - width / 2
    windows = (np.flatnonzero((issue >= start) & (issue < start + width))[:budget] for start in starts)
    return [window for window in windows if len(window)] or [np.arange(budget)]


def with_weight(work: Workload, factor: float) -> Workload:
    """As if `factor` times as many cores did the same work."""
    return replace(work, weight=np.maximum(1, work.weight * factor))

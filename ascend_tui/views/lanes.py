"""What a chart is drawn from. After one pass over a core's steps, each question costs a few binary searches."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import floor

import numpy as np

from emulator.analysis.lanes import busy_intervals, is_sync, steps_on
from emulator.isa.hardware import Pipe
from emulator.isa.layout import Array
from emulator.isa.sync import Sync
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch


@dataclass(frozen=True)
class Window:
    """The cycles in sight."""

    start: float
    scale: float  # Cycles to a column.
    width: int

    @classmethod
    def whole(cls, cycles: int, width: int) -> "Window":
        return cls(0, max(cycles, 1) / width, width)

    @property
    def span(self) -> float:
        return self.scale * self.width

    @property
    def end(self) -> float:
        return self.start + self.span

    @cached_property
    def halves(self) -> Array:
        """The edges and the middles of the columns."""
        return self.start + np.arange(2 * self.width + 1) * (self.scale / 2)

    @property
    def edges(self) -> Array:
        return self.halves[::2]

    def column(self, cycle: float) -> int:
        """It may be out of sight. The window's very end counts as its last column."""
        exact = (cycle - self.start) / self.scale
        return self.width - 1 if abs(exact - self.width) < 1e-6 else floor(exact + 1e-9)

    def shows(self, cycle: float) -> bool:
        return 0 <= self.column(cycle) < self.width

    def moved(self, start: float, cycles: int) -> "Window":
        """As near to `start` as a launch of so many cycles allows, and on whole columns, so that bars keep shape."""
        last = max(0, cycles - self.span)
        return replace(self, start=max(0, min(round(start / self.scale) * self.scale, last)))


class Stretches:
    """Sorted, disjoint ranges of cycles, each with a step."""

    def __init__(self, start: Array, end: Array, steps: Array) -> None:
        # Floats, like the edges of columns: `searchsorted` would convert a column of integers on every call.
        self.start, self.end, self.steps = start.astype(float), end.astype(float), steps
        self._before = np.append(0, np.cumsum(self.end - self.start))

    def __len__(self) -> int:
        return len(self.steps)

    @property
    def cycles(self) -> int:
        return int(self._before[-1])

    def shares(self, edges: Array) -> Array:
        """How much of each column they cover, from 0 to 1."""
        if not len(self):
            return np.zeros(len(edges) - 1)
        last = np.maximum(self.start.searchsorted(edges, "right") - 1, 0)
        covered = self._before[last] + np.clip(edges, self.start[last], self.end[last]) - self.start[last]
        shares: Array = np.diff(covered).round(6) / np.diff(edges)
        return shares

    def owners(self, edges: Array) -> Array:
        """For each column that they touch, the stretch that stands for it: the longer one around its middle."""
        left, right = edges[:-1], edges[1:]
        after = self.start.searchsorted((left + right) / 2, "right")
        both = np.clip([after - 1, after], 0, len(self) - 1)
        inside = np.minimum(self.end[both], right) - np.maximum(self.start[both], left)
        owners: Array = np.where(inside[0] >= inside[1], both[0], both[1])
        return owners

    def within(self, start: float, end: float) -> range:
        return range(self.end.searchsorted(float(start), "right"), self.start.searchsorted(float(end)))

    def at(self, cycle: int) -> int | None:
        return next(iter(self.within(cycle, cycle + 1)), None)


@dataclass(frozen=True)
class Lane:
    """One pipe of a physical core, through all the blocks that take turns on it."""

    pipe: Pipe
    work: Stretches
    waits: Stretches  # It has been given something to do, and may not do it yet. Work goes on top of these.
    tiles: Array  # For each stretch of work.
    changes: Array  # How often the tile has changed up to there.

    def tiles_within(self, window: Window) -> int:
        seen = self.work.within(window.start, window.end)
        return int(self.changes[seen[-1]] - self.changes[seen[0]]) + 1 if seen else 0


@per_launch
def turns(launch: Launch) -> dict[int, tuple[int, ...]]:
    """For each core of a launch: all that share its physical core, in the order of their turns.

    A block that was left out of a sample gets the one that stands for it.
    """
    sharing: dict[int, list[int]] = {}
    physical = launch.schedule.physical.tolist()
    for core, info in enumerate(launch.cores):
        if not launch.sample or info.group in launch.sample:
            sharing.setdefault(physical[core], []).append(core)
    shared = {number: tuple(cores) for number, cores in sharing.items()}
    return {core: shared[number] for core, number in enumerate(physical)}


def core_at(launch: Launch, core: int, cycle: int) -> int:
    """Whose turn it is at a cycle, on the physical core of `core`."""
    cores = turns(launch)[core]
    begun = (each for each in reversed(cores) if (launch.schedule.issue[launch.steps_of(each)[:1]] <= cycle).any())
    return next(begun, cores[0])


def lane(launch: Launch, core: int, pipe: Pipe) -> Lane:
    return _lane(launch, turns(launch)[core], pipe)


@per_launch
def _lane(launch: Launch, cores: tuple[int, ...], pipe: Pipe) -> Lane:
    work = Stretches(*map(np.concatenate, zip(*(busy_intervals(launch, core, pipe) for core in cores), strict=True)))
    steps = np.concatenate([steps_on(launch, core, pipe) for core in cores])
    tiles = np.full(len(work), -1) if pipe == Pipe.S else launch.tile[work.steps]
    if pipe == Pipe.S or not len(work):  # Every gap of Scalar's is a wait; an unused pipe has none.
        last = launch.schedule.end[steps].max(initial=0)
        start, end, steps = work.start[:1], np.maximum(work.end[-1:], last), work.steps[:1]
    else:
        start, end, steps = _waits(launch, steps)
    return Lane(pipe, work, Stretches(start, end, steps), tiles, np.cumsum(np.diff(tiles, prepend=-1) != 0))


@per_launch
def is_set(launch: Launch) -> Array:
    return launch.column(lambda instruction: isinstance(instruction, Sync) and instruction.sets, bool)


def _waits(launch: Launch, steps: Array) -> tuple[Array, Array, Array]:
    """From when each step was handed to its pipe, and the steps before it had gone ahead, until it did."""
    schedule, steps = launch.schedule, steps[~is_set(launch)[steps]]
    end = np.maximum.accumulate(np.where(is_sync(launch)[steps], schedule.end[steps], schedule.start[steps]))
    start = np.maximum(schedule.issue[steps] + schedule.scalar[steps], np.append(0, end)[:-1])
    lasts = end > start
    return start[lasts], end[lasts], steps[lasts]

"""What bounds a launch: the pipe whose work, if it were free, would save most."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from emulator.analysis.critical_path import critical_path
from emulator.analysis.trials import Gain, gain_of
from emulator.analysis.words import PIPE_NAMES
from emulator.isa.hardware import CUBE_PIPES, VECTOR_PIPES, Pipe
from emulator.isa.layout import Array
from emulator.timing.overhead import chip_cores
from emulator.timing.workload import Kind, Workload
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch

CHART_ORDER = (Pipe.S, Pipe.MTE2, Pipe.MTE1, Pipe.M, Pipe.FIX, Pipe.V, Pipe.MTE3)
# One pipe bounds a launch if it would save this share of the cycles, and so many times as much as any other.
BOUND_SHARE = 0.15
BOUND_LEAD = 1.25
CHAIN_SHARE = 0.05  # Of the critical path: a pipe with less is left out of the chain of waits.


@dataclass(frozen=True)
class Load:
    """How busy the pipes and the cores are."""

    busy_us: dict[Pipe, float]  # Averaged over the physical cores that have the pipe, in the order of the chart.
    utilisation: dict[Pipe, float]  # As a share of the launch's cycles; in a mixed kernel, on the busier kind of core.
    cores: int  # Physical cores in use, and on the chip. A mixed kernel counts cube cores.
    chip_cores: int
    balance: float  # The mean core's work over the busiest one's: 1 is even.
    lower_bound: int  # Cycles that these instructions need even if nothing ever waits.
    bound_by: str  # What sets that: a pipe's name, or "memory bandwidth".
    efficiency: float  # The lower bound over the launch's cycles: 1 is as good as these instructions allow.


@dataclass(frozen=True)
class Verdict:
    gains: dict[Pipe, Gain]  # What making each pipe's work free would save.
    bottleneck: Pipe  # The pipe with the largest gain.
    single: bool  # Whether it stands out. Otherwise the time is in the chain of waits.


class ChainLink(NamedTuple):
    pipe: Pipe
    step: int  # One of the statement that has most of the pipe's critical cycles.
    share: float  # Of the critical path.


def by_physical_core(launch: Launch, cycles: Array) -> tuple[Array, Array]:
    """Sums a table by core and Pipe over the blocks that share a core. Also gives which are cube cores."""
    physical = launch.schedule.physical
    sums = np.zeros((physical.max() + 1, len(Pipe)), np.int64)
    np.add.at(sums, physical, cycles)
    cube = np.zeros(len(sums), bool)
    cube[physical] = [core.cube for core in launch.cores]
    return np.rint(sums * launch.schedule.rounds).astype(np.int64), cube


def mean_of(launch: Launch, cycles: Array, cores: Array) -> float:
    """The mean of a column by physical core, over some of them, as it would be if every block had been emulated."""
    return float(np.average(cycles[cores], weights=launch.schedule.weight[cores]))


@per_launch
def load(launch: Launch) -> Load:
    schedule = launch.schedule
    busy, cube = by_physical_core(launch, schedule.busy)
    least, _ = by_physical_core(launch, schedule.least)
    mean, share = {}, {}
    for pipe in CHART_ORDER:
        has = np.where(cube, pipe in CUBE_PIPES, pipe in VECTOR_PIPES)
        if has.any():
            mean[pipe] = mean_of(launch, busy[:, pipe], has)
            kinds = (mean_of(launch, busy[:, pipe], kind) for kind in (has & cube, has & ~cube) if kind.any())
            share[pipe] = max(kinds) / max(1, schedule.cycles)
    core, longest = np.unravel_index(least.argmax(), least.shape)
    work = least.max(axis=1)
    bound = min(max(int(least.max()), schedule.memory_cycles), schedule.cycles)
    return Load(
        busy_us={pipe: cycles / launch.chip.mhz for pipe, cycles in mean.items()},
        utilisation=share,
        cores=min(launch.blocks, chip_cores(launch)),
        chip_cores=chip_cores(launch),
        balance=mean_of(launch, work, cube == cube[core]) / work.max() if work.any() else 1.0,
        lower_bound=bound,
        bound_by="memory bandwidth" if schedule.memory_cycles > least.max() else PIPE_NAMES[Pipe(int(longest))],
        efficiency=bound / schedule.cycles if schedule.cycles else 1.0,
    )


def without_work_of(pipe: Pipe, work: Workload) -> Workload:
    """Flags stay, and so does the time that one takes to reach another core."""
    free = work.free_of_cost(np.flatnonzero((work.costs["pipe"] == pipe) & (work.costs["kind"] >= Kind.WORK)))
    return free.with_costs(np.arange(len(work)), scalar=0) if pipe == Pipe.S else free


@per_launch
def verdict(launch: Launch) -> Verdict:
    shares = load(launch).utilisation
    gains = {
        pipe: gain_of(launch, lambda work: without_work_of(pipe, work)) if share else Gain(0.0, 0)  # noqa: B023
        for pipe, share in shares.items()
    }
    first, second, *_ = sorted(gains, key=lambda pipe: (gains[pipe].share, shares[pipe]), reverse=True)
    saved = gains[first].cycles
    single = saved >= max(BOUND_SHARE * launch.schedule.cycles, BOUND_LEAD * gains[second].cycles)
    return Verdict(gains, first, single)


@per_launch
def chain_of_waits(launch: Launch) -> tuple[ChainLink, ...]:
    """The pipes through which the critical path runs, in the order in which data passes through them."""
    path = critical_path(launch)
    links = []
    for pipe in (*CHART_ORDER[1:], Pipe.S):
        steps, cycles = path.steps[path.pipe == pipe], path.cycles[path.pipe == pipe]
        if len(steps) and cycles.sum() >= CHAIN_SHARE * path.cycles.sum():
            site = np.bincount(launch.site[steps], cycles).argmax()
            share = float(cycles.sum() / path.cycles.sum())
            links.append(ChainLink(pipe, int(steps[launch.site[steps] == site][0]), share))
    return tuple(links)

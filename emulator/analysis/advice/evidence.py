"""A piece of advice, and the measures that the rules share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from emulator.analysis.critical_path import critical_path
from emulator.analysis.lanes import issue_of
from emulator.analysis.trials import Gain
from emulator.analysis.usage import peak_bytes
from emulator.isa.hardware import CAPACITY, Space
from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array
from emulator.isa.sync import Sync
from emulator.timing.overhead import uses_matmul
from emulator.timing.workload import Workload
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch

# Advice is given only where a trial saves this much: a share of the launch's cycles, and a number of them.
WORTH_SHARE = 0.1
WORTH_CYCLES = 200


@dataclass(frozen=True)
class Advice:
    code: str
    file: str
    line: int
    step: int  # An example to jump to.
    message: str  # What the trace shows.
    help: str  # What to change.
    gain: float  # The share of the task's time that the change would save.
    cycles: int  # The cycles that it would save.


def advice_at(launch: Launch, step: int, code: str, gain: Gain, message: str, help: str) -> Advice:
    site = launch.site_at(step)
    return Advice(code, site.file, site.line, int(step), message, help, gain.share, gain.cycles)


def worth(launch: Launch, cycles: float) -> bool:
    """Whether some cycles of the steps are enough to try a change."""
    return pays(launch, Gain(0, round(cycles * launch.schedule.rounds)))


def pays(launch: Launch, gain: Gain, share: float = WORTH_SHARE) -> bool:
    return gain.cycles >= max(WORTH_CYCLES, share * launch.schedule.cycles)


def steps_where(launch: Launch, wanted: Callable[[Instruction], object]) -> Array:
    return np.flatnonzero(launch.column(lambda instruction: bool(wanted(instruction)), bool))


def rows_of(work: Workload, steps: Array) -> Array:
    """Where those of some steps are that a trial's workload has."""
    return np.flatnonzero(np.isin(work.step, steps))


@per_launch
def slowest_steps(launch: Launch) -> Array:
    """The steps of the physical core that ends last."""
    return issue_of(launch, int(launch.schedule.end.argmax())).steps


@per_launch
def crosses_cores(launch: Launch) -> bool:
    return any(isinstance(each, Sync) and each.cross_core for each in launch.instructions)


def by_matmul(launch: Launch, steps: Array | int) -> Array:
    """Which steps the Matmul library made, and not the kernel's own calls."""
    made: Array = np.array([core.cube for core in launch.cores])[launch.core[steps]] & uses_matmul(launch)
    return made


def spare_bytes(launch: Launch, space: Space) -> int:
    return CAPACITY[space] - peak_bytes(launch).get(space, 0)


def waited(launch: Launch, steps: Array) -> Array:
    """How long each of some waits held its pipe, plus 1 so that `by_site` leaves none out."""
    cycles: Array = launch.schedule.end[steps] - launch.schedule.start[steps] + 1
    return cycles


def critical_work(launch: Launch, wanted: Array) -> tuple[Array, Array]:
    """The critical steps whose instruction is `wanted`, and their cycles on their own pipe."""
    path = critical_path(launch)
    keep = wanted[launch.instruction[path.steps]] & (path.pipe == launch.pipe[path.steps])
    return path.steps[keep], path.cycles[keep]


def by_site(launch: Launch, steps: Array, cycles: Array) -> Iterator[tuple[Array, float]]:
    """Some steps by statement, with the sum of their cycles, the costliest statement first."""
    sites = launch.site[steps]
    totals = np.bincount(sites, cycles)
    for site in np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]:
        yield steps[sites == site], float(totals[site])


def costliest(launch: Launch, steps: Array) -> int:
    """The first of some steps in the statement that keeps its pipe and the scalar unit busiest with them."""
    schedule = launch.schedule
    return int(next(by_site(launch, steps, schedule.active[steps] + schedule.scalar[steps] + 1))[0][0])

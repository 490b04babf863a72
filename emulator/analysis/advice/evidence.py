"""A piece of advice, and the measures from which each kind is drawn."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from emulator.analysis.bottleneck import verdict
from emulator.analysis.critical_path import critical_path
from emulator.isa.layout import Array
from emulator.isa.sync import Buffer
from emulator.timing import costs
from emulator.trace.model import Launch

# Advice is given only where the trace shows this much to gain: a share of the launch, and cycles.
WORTH_SHARE = 0.1
WORTH_CYCLES = 200


@dataclass(frozen=True)
class Advice:
    # One of scalar-loop, single-buffer, needless-barrier, small-copies, unaligned-copies, bank-conflict, idle-cores
    # and uneven-cores.
    kind: str
    file: str
    line: int
    step: int  # An example to jump to.
    message: str  # What the trace shows.
    help: str  # What to change.
    gain: int  # The most cycles that the change can save.


def advice_at(launch: Launch, step: int, kind: str, gain: float, message: str, help: str) -> Advice:
    site = launch.site_at(step)
    return Advice(kind, site.file, site.line, int(step), message, help, round(gain))


def worth(launch: Launch, cycles: float) -> bool:
    return cycles >= max(WORTH_CYCLES, WORTH_SHARE * launch.schedule.cycles)


def slack(launch: Launch) -> int:
    """The most that better overlap can save."""
    return launch.schedule.cycles - verdict(launch).lower_bound


def above_memory(launch: Launch) -> int:
    """The most that any change can save if the same bytes still move."""
    return max(0, launch.schedule.cycles - launch.schedule.memory_cycles)


def above_hbm(launch: Launch) -> float:
    """The most that copies of another shape can save: they may ask less of L2, but HBM still has to deliver."""
    return max(0, launch.schedule.cycles - launch.schedule.hbm_bytes * costs.cycles_per_byte(launch.chip).hbm)


def waited(launch: Launch, steps: Array) -> Array:
    """How long each of some waits held its pipe, plus 1 so that `by_site` leaves none out."""
    cycles: Array = launch.schedule.end[steps] - launch.schedule.start[steps] + 1
    return cycles


def of_matmul(buffer: Buffer) -> bool:
    """A Matmul's own queues have names such as `mm.A1`."""
    return buffer.owner.rpartition(".")[2].partition("_")[0] == buffer.position != buffer.owner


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

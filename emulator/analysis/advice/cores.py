"""Advice on how the work is spread over the cores."""

from collections.abc import Iterator

import numpy as np

from emulator.analysis.advice.evidence import Advice, above_memory, advice_at, by_site, worth
from emulator.analysis.bottleneck import by_physical_core, verdict
from emulator.analysis.critical_path import critical_path
from emulator.timing import costs
from emulator.timing.workload import physical_cores
from emulator.trace.model import Launch

WORTH_TIME = 0.2  # Of the task's time, which unlike its cycles includes the start of each core.


def idle_cores(launch: Launch) -> Iterator[Advice]:
    schedule, summary = launch.schedule, verdict(launch)
    if summary.cores == summary.chip_cores:
        return
    # A core's work splits into as many pieces as its main loop has passes, and each core fills its pipes anew.
    heaviest = _heaviest(launch)
    mine = launch.steps_of(launch.core[heaviest])
    passes = int(np.count_nonzero(launch.site[mine] == launch.site[heaviest]))
    counts = np.arange(summary.cores, min(summary.chip_cores, summary.cores * passes) + 1)
    fill = costs.MISS_LATENCY + costs.WRITE_LATENCY
    cycles = np.maximum((schedule.cycles - fill) * summary.cores / counts, schedule.memory_cycles) + fill
    times = cycles / launch.chip.mhz + [costs.launch_overhead_us(count) for count in counts.tolist()]
    if times.min() > (1 - WORTH_TIME) * schedule.time_us:
        return
    best = int(counts[times.argmin()])
    if best == summary.chip_cores:
        why = ""
    elif best == counts[-1]:
        why = ": more would need smaller tiles"
    elif (schedule.cycles - fill) * summary.cores / (best + 1) <= schedule.memory_cycles:
        why = ": more would only wait for memory"
    else:
        why = ": more would take longer to start than they save"
    yield advice_at(
        launch,
        heaviest,
        "idle-cores",
        min(schedule.cycles * (1 - summary.cores / summary.chip_cores), above_memory(launch)),
        f"{summary.cores} of the chip's {summary.chip_cores} cores run{'s' * (summary.cores == 1)} this line, and the"
        " rest are idle",
        f"launch {'about ' * bool(why)}{best} blocks and split the data among them{why}",
    )


def uneven_cores(launch: Launch) -> Iterator[Advice]:
    summary = verdict(launch)
    gain = min(launch.schedule.cycles * (1 - summary.balance), above_memory(launch))
    least, _ = by_physical_core(launch, launch.schedule.least)
    if not worth(launch, min(gain, least.max() * (1 - summary.balance))):
        return
    busiest = np.flatnonzero(physical_cores(launch) == least.max(axis=1).argmax())
    if launch.blocks > summary.cores and launch.blocks % summary.cores:
        help = f"{launch.blocks} blocks take turns on {summary.cores} cores: launch a multiple of {summary.cores}"
    else:
        help = "give every core the same share, and spread what is left over one tile to a core"
    message = f"{launch.core_name(int(busiest[0]))} has {1 / summary.balance:.1f} times the work of the mean core"
    yield advice_at(launch, _heaviest(launch), "uneven-cores", gain, message, help)


def _heaviest(launch: Launch) -> int:
    """A step of the statement that has the most critical cycles."""
    path = critical_path(launch)
    steps, _ = next(by_site(launch, path.steps, path.cycles))
    return int(steps[0])

"""Advice on loads that are issued only after the previous tile's work, although a buffer is free for them."""

from collections.abc import Iterator

import numpy as np

from emulator.analysis.advice.evidence import Advice, advice_at, by_matmul, by_site, pays, worth
from emulator.analysis.critical_path import critical_path
from emulator.analysis.trials import gain_of
from emulator.analysis.words import call_at, spelled
from emulator.isa.hardware import Pipe
from emulator.isa.layout import Array
from emulator.isa.sync import Sync
from emulator.timing.workload import Kind, Workload
from emulator.trace.model import Launch

MIN_LOADS = 3


def late_loads(launch: Launch) -> Iterator[Advice]:
    path, schedule = critical_path(launch), launch.schedule
    on_pipe = np.flatnonzero((path.pipe == Pipe.MTE2)[1:]) + 1
    late = on_pipe[path.pipe[on_pipe - 1] == Pipe.S]  # The path comes to these straight from the scalar unit.
    late = late[~by_matmul(launch, path.steps[late])]
    if len(late) < MIN_LOADS or not worth(launch, path.cycles[on_pipe].sum()):
        return
    loads, _ = next(by_site(launch, path.steps[late], path.cycles[late]))
    site = int(launch.site[loads[0]])
    gain = gain_of(launch, lambda work: _hoisted(launch, work, site))
    if not pays(launch, gain):
        return
    step = int(loads[len(loads) // 2])
    earlier = launch.steps_of(launch.core[step])[: launch.number(step)]
    stalls = earlier[
        (schedule.held_by[earlier] >= 0) | (launch.pipe[earlier] == Pipe.S) & (schedule.cause[earlier] >= 0)
    ]
    why = f": Scalar first waits for {call_at(launch, int(stalls[-1]), step)}" if len(stalls) else ""
    message = (
        f"{spelled(launch, launch.instruction_at(step).name)} is issued too late to overlap with the tile before{why}"
    )
    help = "load the first tile before the loop; in the loop, issue the next tile's load before this tile's compute"
    yield advice_at(launch, step, "late-load", gain, message, help)


def _hoisted(launch: Launch, work: Workload, site: int) -> Workload:
    """With every step of MTE2 issued one pass earlier, where its buffer is free by then and no barrier is between."""
    fences = np.array([isinstance(each, Sync) and each.cross_core for each in launch.instructions])
    fence = fences[launch.instruction[work.step]] | (work.costs["before"] >> Pipe.MTE2 & 1).astype(bool)
    place = np.arange(len(work), dtype=float)
    least = np.zeros(len(work))
    np.maximum.at(least, work.links[:, 0], work.links[:, 1] + 0.5)
    for core in np.unique(work.core):
        mine = np.flatnonzero(work.core == core)
        after_fence = np.maximum.accumulate(np.where(fence[mine], mine + 0.5, mine[0]))
        on_pipe = (work.costs["pipe"][mine] == Pipe.MTE2) & ~fence[mine]
        rows = mine[on_pipe]
        passes = np.flatnonzero((launch.site[work.step[rows]] == site) & (work.costs["kind"][rows] == Kind.COPY))
        if len(passes) < 2:
            continue
        wanted: Array = rows[np.maximum(0, np.arange(len(rows)) - int(np.median(np.diff(passes))))] + 0.25
        wanted = np.maximum.accumulate(np.maximum(np.maximum(wanted, least[rows]), after_fence[on_pipe]))
        place[rows] = np.minimum(rows, wanted)
    return work.take(np.argsort(place, kind="stable"))

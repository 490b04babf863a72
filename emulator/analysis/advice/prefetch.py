"""Advice on loads that are issued only after the previous tile's work, although a buffer is free for them."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from emulator.analysis.advice.evidence import Advice, advice_at, by_matmul, by_site, pays, slowest_steps, waited, worth
from emulator.analysis.critical_path import critical_path
from emulator.analysis.trials import gain_of
from emulator.analysis.words import call_at, spelled
from emulator.isa.hardware import Pipe
from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array
from emulator.isa.sync import Sync
from emulator.timing.workload import Kind, Workload
from emulator.trace.accesses import Accesses, uses, written_arrays
from emulator.trace.model import Launch, gm_array

MIN_LOADS = 3
HELP = "load the first tile before the loop; in the loop, issue the next tile's load before this tile's compute"
NEAR_STEPS = 2000


def late_loads(launch: Launch) -> Iterator[Advice]:
    yield from islice(chain(_behind_scalar(launch), _behind_flag(launch)), 1)


def _behind_scalar(launch: Launch) -> Iterator[Advice]:
    path, schedule = critical_path(launch), launch.schedule
    on_pipe = np.flatnonzero((path.pipe == Pipe.MTE2)[1:]) + 1
    late = on_pipe[path.pipe[on_pipe - 1] == Pipe.S]  # The path comes to these straight from the scalar unit.
    late = late[~by_matmul(launch, path.steps[late])]
    if len(late) < MIN_LOADS or not worth(launch, path.cycles[on_pipe].sum()):
        return
    loads, _ = next(by_site(launch, path.steps[late], path.cycles[late]))
    site = int(launch.site[loads[0]])
    step = int(loads[len(loads) // 2])
    if _is_ahead(launch, step) or not pays(launch, gain := gain_of(launch, lambda work: _hoisted(launch, work, site))):
        return
    earlier = launch.steps_of(launch.core[step])[: launch.number(step)]
    stalls = earlier[
        (schedule.held_by[earlier] >= 0) | (launch.pipe[earlier] == Pipe.S) & (schedule.cause[earlier] >= 0)
    ]
    why = f": Scalar first waits for {call_at(launch, int(stalls[-1]), step)}" if len(stalls) else ""
    message = (
        f"{spelled(launch, launch.instruction_at(step).name)} is issued too late to overlap with the tile before{why}"
    )
    yield advice_at(launch, step, "late-load", gain, message, HELP)


def _is_ahead(launch: Launch, load: int) -> bool:
    """Whether the kernel prefetches already: it finishes other work between this load and the use of its data."""
    later = launch.steps_of(launch.core[load])[launch.number(load) - 1 :][:NEAR_STEPS]
    later = later[launch.has_operands[later]]
    if not len(later):
        return False
    target = uses(launch, int(later[0]))[0]
    reads = Accesses.of(launch, later).reads().within(target.operand.space)
    readers = reads.step[(reads.address < target.address + target.operand.layout.extent) & (reads.end > target.address)]
    between = later[later < readers.min(initial=len(launch))]
    return bool(len(readers) and np.isin(launch.pipe[between], (Pipe.S, Pipe.M, Pipe.MTE3, Pipe.FIX)).any())


def _behind_flag(launch: Launch) -> Iterator[Advice]:
    """Loads that take turns on two buffers, and still wait for the work on the other one."""
    is_wait = launch.column(_holds_loads, bool)
    if not is_wait.any():
        return
    mine = slowest_steps(launch)
    loads = mine[(launch.pipe[mine] == Pipe.MTE2) & launch.has_operands[mine]]
    waits, sets = launch.links[np.isin(launch.links[:, 0], mine[is_wait[mine]])].T
    following = np.searchsorted(loads, waits)
    keep = (following > 0) & (following < len(loads))
    waits, sets, following = waits[keep], sets[keep], following[keep]
    # The flag was set after the load before, so it is about that load's tile.
    keep = (sets > loads[following - 1]) & ~by_matmul(launch, waits)
    if np.count_nonzero(keep) < MIN_LOADS:
        return
    its, cycles = next(by_site(launch, waits[keep], waited(launch, waits[keep])))
    held = loads[np.searchsorted(loads, its)]
    target, source = (launch.addresses[launch.first_address[held] + operand] for operand in (0, 1))
    reloads = np.isin(gm_array(source), written_arrays(launch)).any() and (np.diff(source) <= 0).any()
    if reloads or not np.diff(target).all() or len(its) < MIN_LOADS or not worth(launch, cycles):
        return
    if _is_ahead(launch, step := int(held[len(held) // 2])):
        return
    if pays(launch, gain := gain_of(launch, lambda work: _one_pass_back(launch, work, int(launch.site[its[0]])))):
        message = (
            f"{spelled(launch, launch.instruction_at(step).name)} has a buffer of its own, and still waits for the"
            f" tile before, at {call_at(launch, int(its[0]), step)}"
        )
        yield advice_at(launch, step, "late-load", gain, message, HELP)


def _holds_loads(each: Instruction) -> bool:
    return each.name == "wait_flag" and each.pipe is Pipe.MTE2


def _one_pass_back(launch: Launch, work: Workload, site: int) -> Workload:
    """Each wait of a statement now waits for what it waited for in the pass before."""
    steps = work.step[work.links[:, 0]]
    chosen = np.flatnonzero((launch.site[steps] == site) & launch.column(_holds_loads, bool)[steps])
    chosen, links = chosen[np.argsort(launch.core[steps[chosen]], kind="stable")], work.links.copy()
    follows = np.diff(launch.core[steps[chosen]], prepend=-1) == 0
    links[chosen, 1] = np.where(follows, np.roll(links[chosen, 1], 1), -1)
    return work.with_links(links[links[:, 1] >= 0])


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

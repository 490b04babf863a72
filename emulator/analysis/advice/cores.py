"""Advice on how many cores a launch takes, and on how the work is spread over them."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np

from emulator.analysis.advice.evidence import Advice, advice_at, by_site, pays, slowest_steps
from emulator.analysis.bottleneck import by_physical_core, load
from emulator.analysis.critical_path import critical_path
from emulator.analysis.trials import Gain, excerpt, gain_at, with_weight
from emulator.isa.layout import Array
from emulator.timing import costs
from emulator.timing.memory import copy_addresses
from emulator.timing.overhead import overhead_of
from emulator.timing.scheduler import times_of
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch, gm_array

WORTH_TIME = 0.2  # Of the task's time.
PROMISING = 0.17  # A first guess that saves less gets no more trials.
# Fewer cores are advised only where starting takes so many times as long as the work, as that cost is known roughly.
START_DOMINATES = 8
FILL_CYCLES = costs.MISS_LATENCY + costs.WRITE_LATENCY  # Each core's first load and last store overlap with nothing.


class Split(NamedTuple):
    """The work that more cores could share."""

    steps: Array  # A mask: those of the loops that divide the data, as against what every core does alike.
    passes: int  # Of the main loop, on the slowest core.
    all_passes: float
    reduces: bool = False  # The loops store nothing, so their result is a sum or the like.


def _statements(launch: Launch) -> Array:
    """Per step: a number for its statement and its array in GM, or -1 if it moves and computes nothing."""
    keys = launch.site.astype(np.int64) * (len(launch.arrays) + 1)
    copies = launch.schedule.traffic["step"]
    keys[copies] += 1 + gm_array(copy_addresses(launch, copies)).clip(0, len(launch.arrays) - 1)
    keys[~launch.has_operands] = -1
    return keys


def _loops(keys: Array) -> Iterator[tuple[Array, int]]:
    """The outermost loops among a core's statements: the statements in each, and one that runs once a pass."""
    known, first, count = np.unique(keys, return_index=True, return_counts=True)
    last = len(keys) - 1 - np.unique(keys[::-1], return_index=True)[1]
    order = np.array([each for each in np.argsort(first) if count[each] > 1 and known[each] >= 0], int)
    starts = np.flatnonzero(first[order][1:] > np.maximum.accumulate(last[order])[:-1]) + 1
    for loop in np.split(order, starts) if len(order) else ():
        spans = last[loop] - first[loop]
        outer = loop[2 * spans >= spans.max()]
        yield known[loop], int(known[outer[count[outer].argmin()]])


@per_launch
def _split(launch: Launch) -> Split:
    keys, mine, copies = _statements(launch), slowest_steps(launch), launch.schedule.traffic["step"]
    groups = np.array([core.group for core in launch.cores])[launch.core[copies]]
    divided, marker, longest = [], -1, 0
    for statements, once in _loops(keys[mine]):
        inside = np.isin(keys[copies], statements)
        first, last = (copy_addresses(launch, copies[inside & (groups == group)]) for group in (0, launch.blocks - 1))
        if launch.blocks > 1 and len(first) and np.array_equal(first, last):
            continue
        divided += statements.tolist()
        steps = mine[keys[mine] == once]
        if (cycles := launch.schedule.end[steps[-1]] - launch.schedule.start[steps[0]]) > longest:
            marker, longest = once, cycles
    if marker < 0:
        return Split(np.zeros(len(launch), bool), 1, load(launch).cores)
    weights = launch.schedule.weight[launch.schedule.physical][launch.core[keys == marker]]
    passes = int(np.count_nonzero(keys[mine] == marker))
    if launch.cores[0].cube and not launch.cores[launch.core[mine[0]]].cube:
        weights = weights / (
            sum(core.group == 0 for core in launch.cores) - 1
        )  # A block's vector cores share its passes.
    stores = np.isin(keys[copies[~launch.schedule.traffic["reads"]]], divided)
    return Split(np.isin(keys, divided), passes, float(weights.sum()), not stores.any())


def _spread(launch: Launch, blocks: int, share: float) -> Gain:
    """With so many blocks, of which the slowest has `share` times the passes that it has now."""
    cores, divided, schedule = load(launch).cores, _split(launch).steps, launch.schedule
    cycles = alone = 0.0
    for work, times in excerpt(launch).parts:
        if blocks > cores:
            # What all cores read alike is fetched once, and they queue for it.
            alike = np.flatnonzero((work.copy >= 0) & ~divided[work.step])
            work = with_weight(work, blocks / cores).scaled(alike, misses=cores / blocks, fetched=cores / blocks)
            work.traffic["same_line_cores"][work.copy[alike]] = blocks - 1
            times = times_of(work)
        rows = np.flatnonzero((work.physical == work.physical[times.end.argmax()]) & (times.active > 0))
        rows = rows[np.argsort(times.end[rows])]
        inside = divided[work.step[rows]]
        # Scalar steps and barriers have no statement of their own there, and belong to the loop that they are in.
        inside |= ~launch.has_operands[work.step[rows]] & (np.cumsum(inside) > 0) & (np.cumsum(inside[::-1])[::-1] > 0)
        in_loops = np.diff(times.end[rows], prepend=0)[inside].sum() if divided.any() else times.cycles
        in_loops = max(0, in_loops - FILL_CYCLES * (not excerpt(launch).windowed)) / max(1, times.cycles)
        factor = 1 - in_loops * (1 - share)
        cycles += factor * (times.cycles if blocks >= cores else times.cycles_alone)
        alone += factor * times.cycles_alone
    floor = (schedule.memory_cycles + FILL_CYCLES / 2) * excerpt(launch).cycles / schedule.cycles
    return gain_at(launch, max(cycles, floor), alone, blocks=blocks)


def core_count(launch: Launch) -> Iterator[Advice]:
    schedule, summary = launch.schedule, load(launch)
    start_us = schedule.time_us - schedule.cycles / launch.chip.mhz
    too_many = overhead_of(launch).start_us >= START_DOMINATES * schedule.cycles / launch.chip.mhz
    if not too_many and summary.cores == summary.chip_cores:
        return
    split = _split(launch)
    most = summary.cores if too_many else max(summary.cores, min(summary.chip_cores, int(split.all_passes)))

    def share(blocks: int) -> float:
        return ceil(split.all_passes / blocks) / split.passes

    def rough_us(blocks: int) -> float:
        looping = schedule.cycles - FILL_CYCLES if split.steps.any() else int(schedule.busy.max())
        alone = schedule.cycles + looping * (share(blocks) - 1)
        return overhead_of(launch, blocks).time_us(max(alone, schedule.memory_cycles + FILL_CYCLES), alone)

    guess = min(range(1 if too_many else summary.cores, most + 1), key=rough_us)
    if rough_us(guess) > (1 - PROMISING) * schedule.time_us:
        return
    gains = {guess: _spread(launch, guess, share(guess))}
    if gains[guess].share < PROMISING:
        return
    others = sorted({max(1, guess * 3 // 4), min(most, guess * 4 // 3), most} - {guess, summary.cores})
    gains |= {blocks: _spread(launch, blocks, share(blocks)) for blocks in others}
    best = max(gains, key=lambda blocks: gains[blocks].share)
    if gains[best].share < WORTH_TIME:
        return
    if best < summary.cores:
        message = f"starting {summary.cores} cores takes {start_us:.1f} of the task's {schedule.time_us:.1f} us"
        help = f"launch {'about ' * (best > 2)}{best} block{'s' * (best > 1)}, and give each more of the data"
        yield advice_at(launch, _heaviest(launch), "too-many-cores", gains[best], message, help)
        return
    help = f"launch {best} blocks and split the data among them"
    if split.reduces and not launch.schedule.traffic["reads"].all():
        help += ", then combine their partial results, as with an atomic add"
    if best < most:
        all_save = f"only {gains[most].share:.0%}" if gains[most].share >= 0.01 else "nothing"
        help += f"; {most} would save {all_save}, as each core takes time to start"
    elif best < summary.chip_cores:
        help += "; more would need smaller tiles"
    message = f"{summary.cores} of the chip's {summary.chip_cores} cores run{'s' * (summary.cores == 1)} this line"
    yield advice_at(launch, _heaviest(launch), "idle-cores", gains[best], f"{message}, and the rest are idle", help)


def uneven_cores(launch: Launch) -> Iterator[Advice]:
    summary = load(launch)
    least, _ = by_physical_core(launch, launch.schedule.least)
    if not pays(launch, Gain(0, least.max() * (1 - summary.balance))):
        return
    split = _split(launch)
    # Tiles cannot be cut, unless the cores differ in the size of their tiles and not in the number.
    whole_tiles = ceil(split.all_passes / summary.cores) / split.passes
    if launch.sample and launch.blocks > summary.cores:
        whole_tiles = 1  # The emulated blocks are one round, and show nothing of the last.
    share = whole_tiles if split.all_passes < split.passes * summary.cores else summary.balance
    gain = _spread(launch, summary.cores, share)
    if not pays(launch, gain):
        return
    busiest = launch.core[launch.schedule.physical[launch.core] == least.max(axis=1).argmax()]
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

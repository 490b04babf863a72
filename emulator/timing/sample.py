"""Estimates a whole launch from the few blocks of it that were emulated.

The emulated blocks run side by side, and each books HBM and L2 for the blocks that it stands for. What those others
would have shared with it follows from the arrays' sizes: blocks that together read more than an array holds must be
reading the same bytes.
"""

from typing import NamedTuple

import numpy as np

from emulator.isa.hardware import Pipe
from emulator.isa.layout import Array
from emulator.timing.costs import LINE
from emulator.timing.memory import copy_addresses, copy_shapes, staggered, traffic_of
from emulator.timing.overhead import chip_cores
from emulator.timing.scheduler import Times
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch, gm_array

UNEQUAL = 0.02  # Blocks whose results differ in size by more than this have different shares.


class Use(NamedTuple):
    """The copies that one pipe makes to or from one array."""

    copies: Array  # A mask over the copies.
    reads: bool
    footprints: Array  # Distinct bytes, by emulated block.
    together: float  # Distinct bytes of them all.
    extent: float  # The most that the whole launch can touch.
    distance: int  # From the first block's first copy to the last block's.


def _copies(launch: Launch) -> Array:
    return np.flatnonzero((copy_shapes(launch)["operand"] >= 0)[launch.instruction])


def _sampled_block(launch: Launch, steps: Array) -> Array:
    """For some steps: their block's place in `launch.sample`."""
    return np.searchsorted(launch.sample, np.array([core.group for core in launch.cores])[launch.core[steps]])


@per_launch
def _uses(launch: Launch) -> list[Use]:
    steps = _copies(launch)
    shapes, address = copy_shapes(launch)[launch.instruction[steps]], copy_addresses(launch, steps)
    size = shapes["rows"].astype(np.int64) * shapes["row_bytes"]
    end = address + (shapes["rows"] - 1) * shapes["pitch"] + shapes["row_bytes"]
    block = _sampled_block(launch, steps)

    def distinct(copies: Array) -> float:
        return float(size[copies][np.unique(address[copies], return_index=True)[1]].sum())

    # Cube and vector cores may pass over one array in tiles of different shapes, so each pipe counts by itself.
    cube = np.array([core.cube for core in launch.cores])[launch.core[steps]]
    kinds = (gm_array(address) * 2 + cube) * len(Pipe) + launch.pipe[steps]
    uses = []
    for kind in np.unique(kinds):
        copies, index = kinds == kind, kind // (2 * len(Pipe))
        if 0 <= index < len(launch.arrays):
            nbytes = launch.arrays[index].nbytes
            footprints = np.array([distinct(copies & (block == each)) for each in range(len(launch.sample))])
            # The first and the last block lie at the two ends of the data, unless the last has none.
            extent = min(nbytes, end[copies].max() - address[copies].min()) if footprints[-1] else nbytes
            starts = address[copies][np.unique(block[copies], return_index=True)[1]]
            reads = bool(shapes["operand"][copies][0])
            uses.append(Use(copies, reads, footprints, distinct(copies), float(extent), int(starts[-1] - starts[0])))
    return uses


@per_launch
def stand_ins(launch: Launch) -> Array:
    """For each block: the place in `launch.sample` of the block that is taken to be like it.

    That is the nearest one, unless the last block's share differs: the result's size then says how many are like it.
    """
    sample, blocks = np.array(launch.sample), np.arange(launch.blocks)
    nearest = np.searchsorted((sample[:-1] + sample[1:]) / 2, blocks)
    result = max((use for use in _uses(launch) if not use.reads), key=lambda use: use.extent, default=None)
    if result is None or abs((usual := result.footprints[-2]) - result.footprints[-1]) <= UNEQUAL * usual:
        return nearest
    like_usual = np.minimum(nearest, len(sample) - 2)
    like_last = (result.footprints[like_usual].sum() - result.extent) / (usual - result.footprints[-1])
    count = int(np.clip(round(like_last), 1, launch.blocks - 1 - sample[-2]))
    like_usual[-count:] = len(sample) - 1
    return like_usual


def rounds_of(launch: Launch) -> float:
    """How many blocks each core of the chip runs, on average."""
    return max(1.0, launch.blocks / chip_cores(launch))


def _worst_shift(launch: Launch, copies: Array, distance: int, places: int) -> int:
    """The first block starts on a line of GM, and the others may not. It takes the offset of the worst placed.

    The blocks' data lies at so many `places`, evenly spaced over the `distance`.
    """
    stride = distance // (places - 1) if places > 1 and distance % (places - 1) == 0 else distance
    offsets = np.unique(np.arange(min(places, LINE)) * stride % LINE)
    shapes, address = copy_shapes(launch)[launch.instruction[copies]], copy_addresses(launch, copies)
    lines = [shapes["rows"] @ (((address + offset) % LINE + shapes["row_bytes"] - 1) // LINE) for offset in offsets]
    return int(offsets[np.argmax(lines)]) if lines else 0


def sampled_traffic(launch: Launch) -> Array:
    """As `traffic_of`, with the hits and the waits that the other blocks would have caused."""
    uses, counts = _uses(launch), np.bincount(stand_ins(launch), minlength=len(launch.sample))
    wholes = [max(use.together, min(use.extent, float(use.footprints @ counts))) for use in uses]
    steps = _copies(launch)
    shifts, first = np.zeros(len(steps), np.int64), _sampled_block(launch, steps) == 0
    for use, whole in zip(uses, wholes, strict=True):
        places = round(launch.blocks * whole / float(use.footprints @ counts))
        shifts[use.copies & first] = _worst_shift(launch, steps[use.copies & first], use.distance, places)
    traffic = traffic_of(launch, sum(use.together for use in uses) / sum(wholes) if uses else 1.0, shifts)
    cached = ~copy_shapes(launch)["bypasses"][launch.instruction[traffic["step"]]]
    blocks_like = counts[_sampled_block(launch, traffic["step"])]
    for use, whole in zip(uses, wholes, strict=True):
        sharers, seen_sharers = use.footprints @ counts / whole, use.footprints.sum() / use.together
        # However many blocks read a line, only one of them is the first.
        first_touches = (traffic["first_touches"] * blocks_like)[use.copies & cached].sum() * LINE
        for column in ("misses", "repeat_misses", "fetched", "stored"):
            traffic[column][use.copies & cached] *= min(1, (use.extent + LINE) / max(1, first_touches))
        same_line_cores = max(0, sharers / rounds_of(launch) - 1)
        if seen_sharers > 1:  # The sample shows whether they come at the same moment.
            same_line_cores *= np.minimum(1, traffic["same_line_cores"][use.copies] / (seen_sharers - 1))
        traffic["same_line_cores"][use.copies] = same_line_cores
    traffic["same_line_cores"][staggered(launch)[launch.instruction[steps]]] = 0
    return traffic


def whole_cycles(launch: Launch, times: Times) -> tuple[int, int]:
    """`Times.cycles` and `cycles_alone`, where each of the chip's cores runs its blocks in turn."""
    cores, alone = chip_cores(launch), times.cycles_alone / max(1, times.cycles)
    if launch.blocks <= cores:
        return times.cycles, times.cycles_alone
    own = np.zeros(len(launch.sample))
    np.maximum.at(own, _sampled_block(launch, np.arange(len(launch))), times.end)
    cycles, core = own[stand_ins(launch)], np.arange(launch.blocks) % cores
    cycles_alone = np.bincount(core, cycles * alone).max()
    # After the first round the cores are out of step and queue less, and in a last round that is not full less still.
    shares = np.full(launch.blocks, (1 + max(alone, times.memory_cycles / max(1, times.cycles))) / 2)
    shares[:cores] = 1
    if left := launch.blocks % cores:
        shares[-left:] = max(shares[-1] * left / cores, alone)
    return max(times.cycles, round(np.bincount(core, cycles * shares).max())), round(cycles_alone)

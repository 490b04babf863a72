"""Estimates a whole launch from the few blocks of it that were emulated.

The emulated blocks run side by side, and each books HBM and L2 for the blocks that it stands for. What those others
would have shared with it follows from the arrays' sizes: blocks that together read more than an array holds must be
reading the same bytes.
"""

from typing import NamedTuple

import numpy as np

from emulator.isa.layout import Array
from emulator.timing.memory import copy_addresses, copy_shapes, traffic_of
from emulator.timing.overhead import chip_cores
from emulator.timing.scheduler import Times
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch, gm_array

UNEQUAL = 0.02  # Blocks whose results differ in size by more than this have different shares.


class Use(NamedTuple):
    """The sample's reads of one array, or its writes."""

    copies: Array  # A mask over the copies.
    reads: bool
    footprints: Array  # Distinct bytes, by emulated block.
    together: float  # Distinct bytes of them all.
    extent: float  # The most that the whole launch can touch.


@per_launch
def _uses(launch: Launch) -> list[Use]:
    steps = np.flatnonzero((copy_shapes(launch)["operand"] >= 0)[launch.instruction])
    shapes, address = copy_shapes(launch)[launch.instruction[steps]], copy_addresses(launch, steps)
    size = shapes["rows"].astype(np.int64) * shapes["row_bytes"]
    end = address + (shapes["rows"] - 1) * shapes["pitch"] + shapes["row_bytes"]
    block = np.searchsorted(launch.sample, np.array([core.group for core in launch.cores])[launch.core[steps]])

    def distinct(copies: Array) -> float:
        return float(size[copies][np.unique(address[copies], return_index=True)[1]].sum())

    uses = []
    for index, array in enumerate(launch.arrays):
        for reads in (True, False):
            copies = (gm_array(address) == index) & (shapes["operand"] == reads)
            if copies.any():
                footprints = np.array([distinct(copies & (block == each)) for each in range(len(launch.sample))])
                # The first and the last block lie at the two ends of the data, unless the last has none.
                extent = end[copies].max() - address[copies].min() if footprints[-1] else array.nbytes
                uses.append(Use(copies, reads, footprints, distinct(copies), float(min(extent, array.nbytes))))
    return uses


@per_launch
def stand_ins(launch: Launch) -> Array:
    """For each block: the place in `launch.sample` of the block that is taken to be like it.

    That is the nearest one, unless the last block's share differs. The size of the result then says how many are like it.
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


def sampled_traffic(launch: Launch) -> Array:
    """As `traffic_of`, with the hits and the waits that the other blocks would have caused."""
    uses, counts = _uses(launch), np.bincount(stand_ins(launch), minlength=len(launch.sample))
    wholes = [max(use.together, min(use.extent, use.footprints @ counts)) for use in uses]
    traffic = traffic_of(launch, sum(use.together for use in uses) / sum(wholes) if uses else 1.0)
    cached = ~copy_shapes(launch)["bypasses"][launch.instruction[traffic["step"]]]
    for use, whole in zip(uses, wholes, strict=True):
        sharers, seen_sharers = use.footprints @ counts / whole, use.footprints.sum() / use.together
        for column in ("misses", "repeat_misses", "fetched", "stored"):
            traffic[column][use.copies & cached] *= min(1, seen_sharers / sharers)
        rivals = max(0, sharers / rounds_of(launch) - 1)
        if seen_sharers > 1:  # The sample shows whether they come at the same moment.
            rivals *= np.minimum(1, traffic["rivals"][use.copies] / (seen_sharers - 1))
        traffic["rivals"][use.copies] = rivals
    return traffic


def whole_cycles(launch: Launch, times: Times, block_of_step: Array) -> int:
    """Each of the chip's cores runs its blocks in turn. In a last round that is not full they wait less for memory."""
    cores = chip_cores(launch)
    if launch.blocks <= cores:
        return times.cycles
    own = np.zeros(len(launch.sample))
    np.maximum.at(own, np.searchsorted(launch.sample, block_of_step), times.end)
    cycles = own[stand_ins(launch)]
    if left := launch.blocks % cores:
        cycles[-left:] *= max(left / cores, times.cycles_alone / max(1, times.cycles))
    return max(times.cycles, round(np.bincount(np.arange(launch.blocks) % cores, cycles).max()))

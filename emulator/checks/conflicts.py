"""Finds the steps that touch the same bytes, where at least one writes. `order` says whether that is a race.

A footprint is an operand at an address. A loop reuses a few of them many times, so bytes are compared once for each
two footprints. Of two lists of steps only neighbours need an order, because a pipe's steps end in turn.
Where thousands of different footprints overlap, `shadow` takes over.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from emulator.checks.shadow import READS, WRITES, shadow_pairs
from emulator.isa.copy import ATOMICS
from emulator.isa.execute import MAX_STRAY_BYTES
from emulator.isa.hardware import Pipe, Space
from emulator.isa.instruction import Operand
from emulator.isa.layout import Array, ranges
from emulator.isa.scalar import CACHE_LINE, Uncached
from emulator.isa.soft_barrier import BarrierCopy
from emulator.trace.accesses import Accesses, all_accesses
from emulator.trace.model import Launch, gm_array

SPACE_SHIFT = 34  # Sets the on-chip memories apart, below GM's addresses.
# A region of memory is crowded when it would give more than so many pairs for each access, beyond a few.
CROWDED, FEW_PAIRS = 32, 50_000


@dataclass(frozen=True)
class Conflicts:
    """Rows of `accesses`, in pairs."""

    accesses: Accesses
    earlier: Array
    later: Array

    @cached_property
    def line_only(self) -> Array:
        """Per pair: the two share a cache line and no byte, which no compiler sees."""
        start, end = self.accesses.address, self.accesses.end
        line_only: Array = (start[self.earlier] >= end[self.later]) | (start[self.later] >= end[self.earlier])
        return line_only

    def operand(self, row: int) -> Operand:
        return self.accesses.operands[int(self.accesses.operand[row])]

    def runs(self, row: int) -> Array:
        runs: Array = self.operand(row).layout.runs + self.accesses.address[row]
        return runs


@dataclass(frozen=True)
class Footprints:
    """Columns with a row per footprint. In GM, each core has its own."""

    operand: Array
    origin: Array  # The address, with the memories set apart.
    span: Array
    uses: Array
    core: Array
    pipe: Array
    writes: Array
    in_gm: Array
    atomic: Array  # 0, or the number of the mode.
    no_race_group: Array  # Footprints with one id never race with each other; -1 is none.

    @classmethod
    def of(cls, launch: Launch, first_uses: Accesses, uses: Array) -> "Footprints":
        step, operand, operands = first_uses.step, first_uses.operand, first_uses.operands
        space = np.array([each.space for each in operands], np.int64)[operand]
        span = np.array([min(each.layout.span, 1 << SPACE_SHIFT) for each in operands], np.int64)[operand]
        writes = np.array([each.access.writes for each in operands], bool)[operand]
        pipe, in_gm = launch.pipe[step], space == Space.GM
        atomic = launch.column(lambda each: ("", *ATOMICS).index(each.atomic or ""), np.int8)[step] * in_gm
        in_order = (pipe == Pipe.S) | ((launch.auto_sync or launch.insert_sync) & (pipe == Pipe.V))
        no_race_group = np.where(atomic > 0, len(Pipe) + atomic, np.where(in_order & ~in_gm, pipe.astype(np.int64), -1))
        polls = launch.column(lambda each: isinstance(each, BarrierCopy | Uncached), bool)[step] & in_gm
        no_race_group = np.where(polls, len(Pipe), no_race_group)
        origin = first_uses.address + (space << SPACE_SHIFT)
        return cls(operand, origin, span, uses, launch.core[step], pipe, writes, in_gm, atomic, no_race_group)

    @cached_property
    def cached(self) -> Array:
        cached: Array = self.in_gm & (self.pipe == Pipe.S) & (self.no_race_group < 0)
        return cached

    @cached_property
    def by_lines(self) -> Array:
        """The scalar unit writes GM by whole cache lines."""
        by_lines: Array = self.cached & self.writes
        return by_lines

    def widen_to_lines(self, owner: Array, start: Array, end: Array) -> tuple[Array, Array]:
        lines = self.by_lines[owner]
        return np.where(lines, start & -CACHE_LINE, start), np.where(lines, -(-end & -CACHE_LINE), end)

    def may_conflict(self, one: Array, other: Array) -> Array:
        """For footprints that share a byte or a written cache line."""
        start, end = self.origin, self.origin + self.span
        same_core = self.core[one] == self.core[other]
        keep: Array = (start[one] < end[other]) & (start[other] < end[one])
        keep |= self.writes[one] & self.writes[other] & (~same_core | self.cached[one] | self.cached[other])
        keep &= ~(same_core & self.cached[one] & self.cached[other])
        keep &= (self.no_race_group[one] != self.no_race_group[other]) | (self.no_race_group[one] < 0)
        return keep


class Runs(NamedTuple):
    """The footprints' pieces, by their start."""

    owner: Array
    low: Array
    high: Array


def conflicts(launch: Launch) -> Conflicts:
    accesses = _relevant_accesses(launch)
    in_gm = np.array([operand.space is Space.GM for operand in accesses.operands], bool)[accesses.operand]
    core = launch.core[accesses.step]
    kind = accesses.operand * (len(launch.cores) + 1) + np.where(in_gm, core + 1, 0)
    order = np.lexsort((core, accesses.address, kind))
    accesses, kind, core, in_gm = accesses.where(order), kind[order], core[order], in_gm[order]
    new = np.ones(len(order), bool)
    new[1:] = (kind[1:] != kind[:-1]) | (accesses.address[1:] != accesses.address[:-1])
    first, footprint = np.flatnonzero(new), np.cumsum(new) - 1
    counts = np.diff(first, append=len(order))
    footprints = Footprints.of(launch, accesses.where(first), counts)
    runs = _runs(accesses.operands, footprints)
    region = _crowded_regions(footprints, runs)
    one, other = _overlapping(footprints, Runs(*(column[region[runs.owner] < 0] for column in runs)))
    keep = footprints.may_conflict(one, other) & (region[one] < 0)
    one, other = one[keep], other[keep]

    # Walk the shorter list of each two, and look up its neighbours in the longer one, on the same core unless in GM.
    swap = counts[one] > counts[other]
    one, other = np.where(swap, other, one), np.where(swap, one, other)
    group = footprint * len(launch.cores) + np.where(in_gm, 0, core)
    key = group * (len(launch) + 1) + accesses.step
    rows = ranges(first[one], counts[one])
    wanted = group[rows] + np.repeat(other - one, counts[one]) * len(launch.cores)
    sought = wanted * (len(launch) + 1) + accesses.step[rows]
    after = np.searchsorted(key, sought, "right")
    before = after - 1 - (key[after - 1] == sought)
    group = np.append(group, -1)
    has_before, has_after = group[before] == wanted, group[after] == wanted
    # Where a list is paired with itself, take only the previous access, or each pair would be found twice.
    has_after &= wanted != group[rows]
    found = [before[has_before], rows[has_before]], [rows[has_after], after[has_after]]
    return Conflicts(
        accesses, *np.concatenate([*found, _crowded_pairs(launch, accesses, footprints, footprint, region)], axis=1)
    )


def _relevant_accesses(launch: Launch) -> Accesses:
    """Leaves out accesses to arrays that are only read, and those far out of bounds, which have their own finding."""
    accesses = all_accesses(launch)
    operands = accesses.operands
    in_gm = np.array([operand.space is Space.GM for operand in operands], bool)[accesses.operand]
    writes = np.array([operand.access.writes for operand in operands], bool)[accesses.operand]
    in_range = np.array([0 < operand.layout.nbytes <= MAX_STRAY_BYTES for operand in operands], bool)[accesses.operand]
    array = gm_array(accesses.address)
    return accesses.where(in_range & (~in_gm | np.isin(array, np.unique(array[in_gm & writes]))))


def _runs(operands: list[Operand], footprints: Footprints) -> Runs:
    """Leaves out those that touch no other."""
    used, index = np.unique(footprints.operand, return_inverse=True)
    runs = [operands[each].layout.runs for each in used]
    lengths = np.array([len(each) for each in runs], np.int64)
    owner = np.repeat(np.arange(len(index)), lengths[index])
    table = np.concatenate([np.zeros((0, 2), np.int64), *runs])
    rows = ranges((np.cumsum(lengths) - lengths)[index], lengths[index])
    low, high = footprints.widen_to_lines(owner, *(table[rows, side] + footprints.origin[owner] for side in (0, 1)))
    order = np.argsort(low, kind="stable")
    owner, low, high = owner[order], low[order], high[order]
    touches = np.zeros(len(low) + 1, bool)
    touches[1:-1] = low[1:] < np.maximum.accumulate(high)[:-1]
    keep = touches[:-1] | touches[1:]
    return Runs(owner[keep], low[keep], high[keep])


def _candidates(footprints: Footprints, runs: Runs) -> Iterator[tuple[Array, Array, Array, Array]]:
    """Outer runs, inner ones, and for each outer one the first and the number of inner ones that start inside it."""
    no_race_group, writes = footprints.no_race_group[runs.owner], footprints.writes[runs.owner]
    for each in np.unique(no_race_group):  # Comparing by group keeps the pairs within one from being made.
        written, others = (
            np.flatnonzero(writes & (no_race_group == each)),
            np.flatnonzero((no_race_group != each) | (each < 0)),
        )
        for outer, inner in ((written, others), (others, written)):
            first = np.searchsorted(runs.low[inner], runs.low[outer])
            yield outer, inner, first, np.searchsorted(runs.low[inner], runs.high[outer]) - first


def _crowded_regions(footprints: Footprints, runs: Runs) -> Array:
    """Per footprint: the number of its region of memory if that is crowded, or else -1."""
    low, high = footprints.widen_to_lines(
        np.arange(len(footprints.origin)), footprints.origin, footprints.origin + footprints.span
    )
    order = np.argsort(low, kind="stable")
    region = np.zeros(len(order), np.int64)
    region[order[1:]] = np.cumsum(low[order][1:] >= np.maximum.accumulate(high[order])[:-1])
    pieces = np.bincount(runs.owner, minlength=len(order))
    work = np.zeros(len(order))
    for outer, _, _, counts in _candidates(footprints, runs):
        owner = runs.owner[outer]
        work += np.bincount(region[owner], counts * np.maximum(footprints.uses[owner] / pieces[owner], 1), len(order))
    size = np.bincount(region, footprints.uses + pieces, len(order))
    return np.where((work > CROWDED * size + FEW_PAIRS)[region], region, -1)


def _overlapping(footprints: Footprints, runs: Runs) -> tuple[Array, Array]:
    """Each two footprints that may conflict. One that is used again is paired with itself."""
    found = [np.zeros(0, np.int64)]
    for outer, inner, first, counts in _candidates(footprints, runs):
        one, other = runs.owner[np.repeat(outer, counts)], runs.owner[inner[ranges(first, counts)]]
        found.append((np.minimum(one, other) * len(footprints.origin) + np.maximum(one, other))[one != other])
    one, other = np.divmod(np.unique(np.concatenate(found)), max(len(footprints.origin), 1))
    again = np.flatnonzero(footprints.writes & (footprints.uses > 1))
    return np.append(one, again), np.append(other, again)


def _crowded_pairs(
    launch: Launch, accesses: Accesses, footprints: Footprints, footprint: Array, region: Array
) -> Array:
    """Pairs of rows, for the footprints of crowded regions."""
    rows = np.flatnonzero(region[footprint] >= 0)
    core = launch.core[accesses.step[rows]].astype(np.int64)
    memory = region[footprint[rows]] * len(launch.cores) + np.where(footprints.in_gm[footprint[rows]], 0, core)
    kinds = np.where(footprints.atomic > 0, READS + footprints.atomic, np.where(footprints.writes, WRITES, READS))
    # A step's reads go before its writes.
    order = np.lexsort((footprints.writes[footprint[rows]], accesses.step[rows], memory))
    found = [np.zeros((2, 0), np.int64)]
    for its in np.split(order, np.flatnonzero(np.diff(memory[order])) + 1) if len(rows) else ():
        its_rows, its_footprints = rows[its], footprint[rows[its]]
        used, index = np.unique(its_footprints, return_inverse=True)
        runs = [accesses.operands[footprints.operand[each]].layout.runs + footprints.origin[each] for each in used]
        runs = [np.stack(footprints.widen_to_lines(each, *run.T), axis=1) for each, run in zip(used, runs, strict=True)]
        lane = core[its] * len(Pipe) + footprints.pipe[its_footprints]
        found.append(its_rows[shadow_pairs(runs, index, kinds[its_footprints], lane)])
    pairs = np.concatenate(found, axis=1)
    return pairs[:, (accesses.step[pairs[0]] != accesses.step[pairs[1]]) & footprints.may_conflict(*footprint[pairs])]

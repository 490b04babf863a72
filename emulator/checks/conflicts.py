"""Finds the steps that touch the same bytes, where at least one writes. `order` says whether that is a race.

A footprint is an operand at an address. A loop reuses a few of them many times, so bytes are compared once for each
two footprints. Of two lists of steps only neighbours need an order, because a pipe's steps end in turn.
"""

from dataclasses import dataclass

import numpy as np

from emulator.isa.execute import MAX_STRAY_BYTES
from emulator.isa.hardware import Pipe, Space
from emulator.isa.instruction import Operand
from emulator.isa.layout import Array, ranges
from emulator.isa.scalar import CACHE_LINE
from emulator.trace.accesses import Accesses
from emulator.trace.model import Launch, gm_array

SPACE_SHIFT = 34  # Sets the on-chip memories apart, below GM's addresses.


@dataclass(frozen=True)
class Conflicts:
    """Rows of `accesses`, in pairs."""

    accesses: Accesses
    earlier: Array
    later: Array

    def operand(self, row: int) -> Operand:
        return self.accesses.operands[int(self.accesses.operand[row])]

    def runs(self, row: int) -> Array:
        runs: Array = self.operand(row).layout.runs + self.accesses.address[row]
        return runs


@dataclass(frozen=True)
class Footprints:
    """Columns with a row per footprint. In GM, each core has its own."""

    operand: Array
    address: Array
    core: Array
    pipe: Array
    writes: Array
    in_gm: Array


def conflicts(launch: Launch) -> Conflicts:
    accesses = _contested(launch)
    in_gm = np.array([operand.space is Space.GM for operand in accesses.operands], bool)[accesses.operand]
    core = launch.core[accesses.step]
    kind = accesses.operand * (len(launch.cores) + 1) + np.where(in_gm, core + 1, 0)
    order = np.lexsort((core, accesses.address, kind))
    accesses, kind, core, in_gm = accesses.where(order), kind[order], core[order], in_gm[order]
    new = np.ones(len(order), bool)
    new[1:] = (kind[1:] != kind[:-1]) | (accesses.address[1:] != accesses.address[:-1])
    first = np.flatnonzero(new)
    counts = np.diff(first, append=len(order))
    operand = accesses.operand[first]
    writes = np.array([each.access.writes for each in accesses.operands], bool)[operand]
    pipe = launch.pipe[accesses.step[first]]
    prints = Footprints(operand, accesses.address[first], core[first], pipe, writes, in_gm[first])
    one, other = _overlapping(launch, accesses.operands, prints)

    # Walk the shorter list of each two, and look up its neighbours in the longer one, on the same core unless in GM.
    swap = counts[one] > counts[other]
    one, other = np.where(swap, other, one), np.where(swap, one, other)
    group = (np.cumsum(new) - 1) * len(launch.cores) + np.where(in_gm, 0, core)
    key = group * (len(launch) + 1) + accesses.step
    rows = ranges(first[one], counts[one])
    wanted = group[rows] + np.repeat(other - one, counts[one]) * len(launch.cores)
    sought = wanted * (len(launch) + 1) + accesses.step[rows]
    after = np.searchsorted(key, sought, "right")
    before = after - 1 - (key[after - 1] == sought)
    group = np.append(group, -1)
    has_before, has_after = group[before] == wanted, group[after] == wanted
    has_after &= wanted != group[rows]  # Within one list, each two are found from the later.
    earlier = np.concatenate([before[has_before], rows[has_after]])
    return Conflicts(accesses, earlier, np.concatenate([rows[has_before], after[has_after]]))


def _contested(launch: Launch) -> Accesses:
    """All accesses but those to arrays that are only read, and wild ones, which have their own finding."""
    accesses = Accesses.of(launch, np.arange(len(launch), dtype=np.int32))
    operands = accesses.operands
    in_gm = np.array([operand.space is Space.GM for operand in operands], bool)[accesses.operand]
    writes = np.array([operand.access.writes for operand in operands], bool)[accesses.operand]
    sane = np.array([0 < operand.layout.nbytes <= MAX_STRAY_BYTES for operand in operands], bool)[accesses.operand]
    array = gm_array(accesses.address)
    return accesses.where(sane & (~in_gm | np.isin(array, np.unique(array[in_gm & writes]))))


def _overlapping(launch: Launch, operands: list[Operand], prints: Footprints) -> tuple[Array, Array]:
    """Each two footprints that share a byte, one of which is written, unless their pipe always orders them."""
    used, index = np.unique(prints.operand, return_inverse=True)
    runs = [operands[each].layout.runs for each in used]
    lengths = np.array([len(each) for each in runs], np.int64)
    owner = np.repeat(np.arange(len(index)), lengths[index])
    space = np.array([operands[each].space for each in used], np.int64)[index]
    table = np.concatenate([np.zeros((0, 2), np.int64), *runs])
    origin = prints.address + (space << SPACE_SHIFT)
    start, end = (table[ranges((np.cumsum(lengths) - lengths)[index], lengths[index])] + origin[owner, None]).T
    # The scalar unit writes GM by whole cache lines.
    lined = (prints.in_gm & prints.writes & (prints.pipe == Pipe.S))[owner]
    low = np.where(lined, start & -CACHE_LINE, start)
    high = np.where(lined, -(-end & -CACHE_LINE), end)

    # On the chip, these pipes keep their own steps in order. Comparing by pipe keeps those pairs from being made.
    vector_only = launch.auto_sync or launch.insert_sync
    ordered = ~prints.in_gm & ((prints.pipe == Pipe.S) | (vector_only & (prints.pipe == Pipe.V)))
    party = np.where(ordered, prints.pipe, -1)[owner]
    found = [np.zeros((2, 0), np.int64)]
    for each in np.unique(party):
        written = np.flatnonzero(prints.writes[owner] & (party == each))
        others = np.flatnonzero((party != each) | (each < 0))
        found += [_starting_within(written, others, low, high), _starting_within(others, written, low, high)]
    a, b = np.concatenate(found, axis=1)
    one, other = owner[a], owner[b]
    same_core = prints.core[one] == prints.core[other]
    exact = (start[a] < end[b]) & (start[b] < end[a])
    keep = exact | (~same_core & prints.writes[one] & prints.writes[other])
    keep &= ~(prints.in_gm[one] & same_core & (prints.pipe[one] == Pipe.S) & (prints.pipe[other] == Pipe.S))
    pairs = np.unique(np.minimum(one, other)[keep] * len(index) + np.maximum(one, other)[keep])
    return np.divmod(pairs, max(len(index), 1))


def _starting_within(outer: Array, inner: Array, low: Array, high: Array) -> Array:
    """Pairs of an outer run, and an inner one that starts inside it."""
    inner = inner[np.argsort(low[inner], kind="stable")]
    first = np.searchsorted(low[inner], low[outer])
    counts = np.searchsorted(low[inner], high[outer]) - first
    return np.stack([np.repeat(outer, counts), inner[ranges(first, counts)]])

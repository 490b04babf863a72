"""What each copy asks of global memory: its requests, which of them miss L2, and the traffic that follows."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from emulator.isa.hardware import Pipe, Space
from emulator.isa.instruction import Instruction, Transfer
from emulator.isa.layout import Array, ranges
from emulator.timing import costs
from emulator.timing.cache import Cache
from emulator.timing.costs import LINE, SECTOR
from emulator.trace.model import Launch, gm_array, gm_base

BATCH_LINES = 8192
MAX_COPY_BYTES = 1 << 20  # No on-chip memory is larger, so this cuts only a copy that is out of bounds.
COPY = np.dtype([("operand", "i1"), ("rows", "i4"), ("row_bytes", "i4"), ("pitch", "i8"), ("bypasses", "?")])


@dataclass(frozen=True)
class Demand:
    """Columns with a row per copy to or from GM."""

    steps: Array
    hold: Array  # Cycles for its requests, if the chip's bandwidth is no limit.
    latency: Array
    hbm: Array  # Cycles of the whole chip's HBM that it takes.
    l2: Array  # The same of L2, which has one channel for reads and one for writes.
    reads: Array
    hbm_bytes: int  # Of the launch.

    @property
    def cycles(self) -> int:
        """How long the busiest of HBM and L2's channels takes over all copies."""
        buses = self.hbm, self.l2[self.reads], self.l2[~self.reads]
        return round(max(float(bus.sum(dtype=float)) for bus in buses))


def gm_operand(instruction: Instruction) -> int:
    """Which operand of a copy lies in GM: 0 for a write, 1 for a read, -1 if it is no such copy."""
    if not isinstance(instruction, Transfer) or instruction.rows <= 0 or instruction.row_bytes <= 0:
        return -1
    return next((index for index in (0, 1) if instruction.operands[index].space == Space.GM), -1)


def _describe(instruction: Instruction) -> tuple[int, int, int, int, bool]:
    operand = gm_operand(instruction)
    if operand < 0:
        return -1, 0, 0, 0, False
    assert isinstance(instruction, Transfer)
    rows = min(instruction.rows, MAX_COPY_BYTES // 32)
    return operand, rows, min(instruction.row_bytes, MAX_COPY_BYTES // rows), instruction.pitch, instruction.bypasses_l2


def copy_shapes(launch: Launch) -> Array:
    """A record of `COPY` for each instruction. One that is no copy to or from GM has operand -1 and no rows."""
    shapes = np.array([_describe(instruction) for instruction in launch.instructions], COPY)
    shapes["bypasses"] |= not launch.l2
    return shapes


def demand(launch: Launch) -> Demand:
    shapes = copy_shapes(launch)
    steps = np.flatnonzero((shapes["operand"] >= 0)[launch.instruction])
    if not len(steps) or not launch.arrays:
        none = steps[:0]
        return Demand(none, none, none, none, none, none.astype(bool), 0)
    lines_each = shapes["rows"] * (shapes["row_bytes"] // LINE + 1)
    progress = _progress(launch, steps, lines_each[launch.instruction[steps]])
    order = np.argsort(progress, kind="stable")
    steps, progress = steps[order], progress[order]
    kind = launch.instruction[steps]
    operand = shapes["operand"][kind]
    address, lines = _packed(launch, launch.addresses[launch.first_address[steps] + operand])

    batch = np.cumsum(lines_each[kind]) // BATCH_LINES
    edges = [0, *(np.flatnonzero(np.diff(batch)) + 1), len(steps)]
    cache = Cache((launch.chip.l2_mib << 20) // LINE, lines, len(edges))
    counts = np.empty((5, len(steps)), np.float32)
    for low, high in pairwise(edges):
        counts[:, low:high] = _requests(shapes[kind[low:high]], address[low:high], cache, lines)
    requests, misses, fetched, stored, moved = counts

    # Cores that read one place at one moment queue for it. Whichever is first takes the miss, so they share that.
    reads = operand == 1
    _, crowd, sharers = np.unique(
        progress * (lines * LINE // 32) + address // 32, return_inverse=True, return_counts=True
    )
    crowded = np.flatnonzero(reads & (sharers[crowd] > 1))
    others = np.zeros(len(steps), np.float32)
    others[crowded] = sharers[crowd[crowded]] - 1
    for column in (misses, fetched):
        column[crowded] = (np.bincount(crowd, column) / sharers)[crowd[crowded]]

    hold = requests * (costs.HIT_REQUEST + others * costs.SHARED_REQUEST)
    hold += misses * (costs.MISS_REQUEST - costs.HIT_REQUEST)
    latency = np.where(reads, np.where(misses > 0, costs.MISS_LATENCY, costs.HIT_LATENCY), costs.WRITE_LATENCY)
    per_byte = costs.cycles_per_byte(launch.chip)
    hbm = (fetched + stored * costs.HBM_WRITE_COST) * per_byte.hbm
    # A miss passes through L2 at the pace of HBM, and hits wait behind it.
    l2 = np.maximum(0, moved - fetched) * per_byte.l2 + fetched * per_byte.hbm
    return Demand(steps, hold, latency, hbm, l2, reads, round(fetched.sum(dtype=float) + stored.sum(dtype=float)))


def _progress(launch: Launch, steps: Array, size: Array) -> Array:
    """A stand-in for time, which is not known yet: how many lines a copy's core had asked for before it.

    A cube core and its vector cores count together, so that what one writes is in L2 when the other reads it.
    """
    mixed = len({core.cube for core in launch.cores}) > 1
    teams = [core.physical // 2 if mixed and not core.cube else core.physical for core in launch.cores]
    team = np.array(teams, np.int16)[launch.core[steps]]
    order = np.argsort(team, kind="stable")
    team, size = team[order], size[order]
    before = np.cumsum(size, dtype=np.int64) - size
    progress = np.empty_like(before)
    progress[order] = before - before[np.searchsorted(team, team)]
    return progress


def _packed(launch: Launch, address: Array) -> tuple[Array, int]:
    """Addresses as they would be with the arrays side by side, and how many lines those take."""
    sizes = np.array([(array.nbytes // LINE + 2) * LINE for array in launch.arrays])
    array = np.clip(gm_array(address), 0, len(sizes) - 1)
    bases = np.array([gm_base(index) for index in range(len(sizes))])
    offset = np.clip(address - bases[array], 0, sizes[array])
    return (np.cumsum(sizes) - sizes)[array] + offset, int(sizes.sum()) // LINE


def _requests(copies: Array, address: Array, cache: Cache, lines: int) -> tuple[Array, ...]:
    """Per copy: its requests, those that wait for HBM, bytes read from and written to HBM, and bytes through L2."""
    rows, writes, bypasses = copies["rows"], copies["operand"] == 0, copies["bypasses"]
    first_row = np.cumsum(rows) - rows
    start = np.repeat(address - first_row * copies["pitch"], rows)
    start += np.arange(len(start)) * np.repeat(copies["pitch"], rows)
    last = start + np.repeat(copies["row_bytes"] - 1, rows)
    per_row = last // LINE - start // LINE + 1
    first_request = np.cumsum(per_row) - per_row
    requests = np.add.reduceat(per_row, first_row)
    # A row that starts inside a sector and runs on into the next line fetches its first line anew.
    ragged = (start & (SECTOR - 1) != 0) & (per_row > 1)
    moved = np.add.reduceat((last // SECTOR - start // SECTOR + 1) * SECTOR + ragged * (LINE - SECTOR), first_row)

    line = np.minimum(ranges(start // LINE, per_row), lines - 1)
    missed = np.repeat(bypasses, requests)
    cached = ~missed
    missed[cached], evicted = cache.access(line[cached], np.repeat(writes, requests)[cached])
    heads = first_request[ragged]
    missed[heads] |= missed[heads + 1]
    misses = np.add.reduceat(missed, first_request[first_row], dtype=np.int64)

    allocated = misses * ~bypasses
    fetched = np.where(bypasses, moved, misses * LINE) * ~writes
    stored = moved * (bypasses & writes) + allocated * (evicted * LINE / max(1, allocated.sum()))
    return requests, misses * ~writes, fetched, stored, moved


def scalar_misses(launch: Launch) -> Array:
    """The scalar accesses to GM that are their core's first to a line of its data cache."""

    def in_gm(instruction: Instruction) -> bool:
        return instruction.pipe == Pipe.S and any(each.space == Space.GM for each in instruction.operands[:1])

    steps = np.flatnonzero(launch.column(in_gm, bool))
    line = launch.addresses[launch.first_address[steps]] // costs.SCALAR_CACHE_LINE
    firsts: Array = steps[np.unique(line * len(launch.cores) + launch.core[steps], return_index=True)[1]]
    return firsts

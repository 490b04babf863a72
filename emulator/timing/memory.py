"""What each copy asks of global memory: its requests, which of them miss L2, and the traffic that follows."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from emulator.isa.chips import Chip
from emulator.isa.hardware import Pipe, Space
from emulator.isa.instruction import Instruction, Transfer
from emulator.isa.layout import Array, ranges
from emulator.timing import costs
from emulator.timing.cache import Cache
from emulator.timing.costs import LINE, SECTOR
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch, gm_array, gm_base

BATCH_LINES = 8192
MAX_COPY_BYTES = 1 << 20  # No on-chip memory is larger, so this cuts only a copy that is out of bounds.
COPY = np.dtype(
    [("operand", "i1"), ("rows", "i4"), ("row_bytes", "i4"), ("pitch", "i8"), ("bypasses", "?"), ("atomic", "?")]
)
# A record for each copy to or from GM. Cores that fetch one line at one moment each count a share of it.
TRAFFIC = np.dtype(
    [
        ("step", "i4"),
        ("reads", "?"),
        ("requests", "f4"),  # One for each line that each row touches.
        ("misses", "f4"),  # The requests that wait for HBM.
        ("first_touches", "f4"),  # The lines that it is the first to bring into L2.
        ("repeat_misses", "f4"),  # The misses on lines that L2 had held before.
        ("fetched", "f4"),  # Bytes from HBM.
        ("stored", "f4"),  # Bytes to HBM: its own if it bypasses L2, or else the dirty lines that it evicts.
        ("moved", "f4"),  # Bytes through L2.
        ("same_line_cores", "f4"),  # Other cores that ask for the same line at the same moment.
        ("latencies", "f4"),  # 1, or less in a trial that joins several copies into one.
    ]
)


class Demand(NamedTuple):
    """What copies cost, in cycles. Columns have a row per copy."""

    hold: Array  # For its requests, if the chip's bandwidth is no limit.
    queued: Array  # Behind other cores at the same lines. Its path stands still meanwhile.
    latency: Array
    hbm: Array  # Of the whole chip's HBM.
    l2: Array  # The same of L2, which has one channel for reads and one for writes.


def demand(traffic: Array, chip: Chip) -> Demand:
    misses, fetched, per_byte = traffic["misses"], traffic["fetched"], costs.cycles_per_byte(chip)
    hold = traffic["requests"] * costs.HIT_REQUEST + misses * (costs.MISS_REQUEST - costs.HIT_REQUEST)
    queued = traffic["requests"] * traffic["same_line_cores"] * costs.SHARED_REQUEST
    unmissed = np.where(traffic["reads"], costs.HIT_LATENCY, costs.WRITE_LATENCY)
    hbm = (fetched + traffic["stored"] * costs.HBM_WRITE_COST) * per_byte.hbm
    # A miss passes through L2 at the pace of HBM, and hits wait behind it.
    l2 = np.maximum(0, traffic["moved"] - fetched) * per_byte.l2 + fetched * per_byte.hbm
    return Demand(hold, queued, np.where(misses > 0, costs.MISS_LATENCY, unmissed) * traffic["latencies"], hbm, l2)


def gm_operand(instruction: Instruction) -> int:
    """Which operand of a copy lies in GM: 0 for a write, 1 for a read, -1 if it is no such copy."""
    if not isinstance(instruction, Transfer) or instruction.rows <= 0 or instruction.row_bytes <= 0:
        return -1
    return next((index for index in (0, 1) if instruction.operands[index].space == Space.GM), -1)


def _describe(instruction: Instruction) -> tuple[int, int, int, int, bool, bool]:
    operand = gm_operand(instruction)
    if operand < 0:
        return -1, 0, 0, 0, False, False
    assert isinstance(instruction, Transfer)
    rows = min(instruction.rows, MAX_COPY_BYTES // 32)
    row_bytes = min(instruction.row_bytes, MAX_COPY_BYTES // rows)
    return operand, rows, row_bytes, instruction.pitch, instruction.bypasses_l2, instruction.atomic is not None


@per_launch
def copy_shapes(launch: Launch) -> Array:
    """A record of `COPY` for each instruction. One that is no copy to or from GM has operand -1 and no rows."""
    shapes = np.array([_describe(instruction) for instruction in launch.instructions], COPY)
    shapes["bypasses"] |= not launch.l2
    return shapes


def staggered(launch: Launch) -> Array:
    """By instruction."""
    return np.array([isinstance(each, Transfer) and each.staggered for each in launch.instructions], bool)


def copy_addresses(launch: Launch, steps: Array) -> Array:
    """Where some copies start in GM."""
    operand = copy_shapes(launch)["operand"][launch.instruction[steps]]
    addresses: Array = launch.addresses[launch.first_address[steps] + operand]
    return addresses


def traffic_of(launch: Launch, l2_share: float = 1.0, shifts: Array | int = 0) -> Array:
    """Records of `TRAFFIC`, in the order of the steps.

    For a sample: `l2_share` is how much of L2 its copies have to themselves, and `shifts` moves each in GM.
    """
    shapes = copy_shapes(launch)
    steps = np.flatnonzero((shapes["operand"] >= 0)[launch.instruction])
    if not len(steps) or not launch.arrays:
        return np.zeros(0, TRAFFIC)
    lines_each = shapes["rows"] * (shapes["row_bytes"] // LINE + 1)
    progress = _progress(launch, steps, lines_each[launch.instruction[steps]])
    order = np.argsort(progress, kind="stable")
    address, lines = _packed(launch, (copy_addresses(launch, steps) + shifts)[order])
    steps, progress = steps[order], progress[order]
    kind = launch.instruction[steps]

    batch = np.cumsum(lines_each[kind]) // int(BATCH_LINES * max(l2_share, 1 / 4))
    edges = [0, *(np.flatnonzero(np.diff(batch)) + 1), len(steps)]
    cache = Cache(int((launch.chip.l2_mib << 20) * l2_share) // LINE, lines, len(edges))
    traffic = np.zeros(len(steps), TRAFFIC)
    traffic["step"], traffic["reads"], traffic["latencies"] = steps, shapes["operand"][kind] == 1, 1
    for low, high in pairwise(edges):
        _count_requests(traffic[low:high], shapes.take(kind[low:high]), address[low:high], cache, lines)

    # Cores that ask for one line at one moment queue for it. Whichever is first takes the miss, so they share that.
    _, group, size = np.unique(progress * (lines + 1) + address // LINE, return_inverse=True, return_counts=True)
    traffic["same_line_cores"] = (size[group] - 1) * ~staggered(launch)[kind]
    for column in ("misses", "first_touches", "repeat_misses", "fetched"):
        traffic[column] = (np.bincount(group, traffic[column]) / size)[group]
    in_order: Array = traffic.take(np.argsort(steps))
    return in_order


def _progress(launch: Launch, steps: Array, size: Array) -> Array:
    """A stand-in for time, which is not known yet: how many lines a copy's core had asked for before it.

    A cube core and its vector cores count together, so that what one writes is in L2 when the other reads it.
    """
    mixed = len({core.cube for core in launch.cores}) > 1
    groups = [core.physical // 2 if mixed and not core.cube else core.physical for core in launch.cores]
    group = np.array(groups, np.int16)[launch.core[steps]]
    order = np.argsort(group, kind="stable")
    group, size = group[order], size[order]
    before = np.cumsum(size, dtype=np.int64) - size
    progress = np.empty_like(before)
    progress[order] = before - before[np.searchsorted(group, group)]
    return progress


def _packed(launch: Launch, address: Array) -> tuple[Array, int]:
    """Addresses as they would be with the arrays side by side, and how many lines those take."""
    sizes = np.array([(array.nbytes // LINE + 2) * LINE for array in launch.arrays])
    array = np.clip(gm_array(address), 0, len(sizes) - 1)
    bases = np.array([gm_base(index) for index in range(len(sizes))])
    offset = np.clip(address - bases[array], 0, sizes[array])
    return (np.cumsum(sizes) - sizes)[array] + offset, int(sizes.sum()) // LINE


def _count_requests(traffic: Array, copies: Array, address: Array, cache: Cache, lines: int) -> None:
    """Fills in the traffic of one batch of copies."""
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
    known = cache.has_held(line)
    missed[cached], evicted = cache.access(line[cached], np.repeat(writes, requests)[cached])
    repeat_misses = np.add.reduceat(missed & known, first_request[first_row], dtype=np.int64)
    traffic["first_touches"] = np.add.reduceat(missed & ~known, first_request[first_row], dtype=np.int64)
    heads = first_request[ragged]
    missed[heads] |= missed[heads + 1]
    misses = np.add.reduceat(missed, first_request[first_row], dtype=np.int64)

    # An atomic write reads its line, changes it and writes it back. A plain one needs nothing from HBM.
    fetches, passes = ~writes | copies["atomic"], 1 + copies["atomic"]
    allocated = misses * ~bypasses
    traffic["requests"], traffic["moved"], traffic["misses"] = requests * passes, moved * passes, misses * fetches
    traffic["repeat_misses"] = repeat_misses * fetches
    traffic["fetched"] = np.where(bypasses, moved, misses * LINE) * fetches
    traffic["stored"] = moved * (bypasses & writes) + allocated * (evicted * LINE / max(1, allocated.sum()))


@per_launch
def scalar_misses(launch: Launch) -> Array:
    """The scalar accesses to GM that are their core's first to a line of its data cache."""

    def in_gm(instruction: Instruction) -> bool:
        return instruction.pipe == Pipe.S and any(each.space == Space.GM for each in instruction.operands[:1])

    steps = np.flatnonzero(launch.column(in_gm, bool))
    line = launch.addresses[launch.first_address[steps]] // costs.SCALAR_CACHE_LINE
    firsts: Array = steps[np.unique(line * len(launch.cores) + launch.core[steps], return_index=True)[1]]
    return firsts

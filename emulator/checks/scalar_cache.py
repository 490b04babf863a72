"""The scalar unit reaches GM through a write-back cache, which is coherent with neither copies nor other cores."""

from bisect import bisect
from collections import defaultdict

import numpy as np

from emulator.checks.conflicts import Conflicts
from emulator.checks.order import Order
from emulator.isa.hardware import Pipe, Space
from emulator.isa.layout import Array
from emulator.isa.scalar import CACHE_LINE, FLUSH, Uncached
from emulator.trace.model import Launch


def incoherent(launch: Launch, pairs: Conflicts, order: Order, ordered: Array) -> tuple[Array, Array]:
    """Of these rows of `pairs`: those where a set_value is still in the cache, and those where a stale line is."""
    accesses = pairs.accesses
    in_gm = np.array([each.space is Space.GM for each in accesses.operands], bool)[accesses.operand]
    uses_cache = launch.column(lambda each: each.pipe is Pipe.S and not isinstance(each, Uncached), bool)
    cached = in_gm & uses_cache[accesses.step]
    writes = np.array([each.access.writes for each in accesses.operands], bool)[accesses.operand]
    ordered = ordered[writes[pairs.earlier[ordered]]]
    unwritten, stale = ordered[cached[pairs.earlier[ordered]]], ordered[cached[pairs.later[ordered]]]
    if not len(unwritten) and not len(stale):
        return unwritten, stale

    # By core and line, in order. A flush of the entire cache has the line None.
    flushes: defaultdict[tuple[int, int | None], list[int]] = defaultdict(list)
    for step in np.flatnonzero(launch.column(lambda each: each.name == FLUSH.name, bool)).tolist():
        address = launch.values.get(step)
        flushes[launch.core[step], None if address is None else address // CACHE_LINE].append(step)
    uses: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for step, address in sorted(zip(accesses.step[cached].tolist(), accesses.address[cached].tolist(), strict=True)):
        uses[launch.core[step], address // CACHE_LINE].append(step)

    def around(row: int) -> tuple[int, int]:
        """For a scalar access: the step that brought its line into the cache, and the next flush of it."""
        step = int(accesses.step[row])
        core, line = launch.core[step], int(accesses.address[row]) // CACHE_LINE
        before, after = -1, len(launch)
        for steps in (flushes[core, None], flushes[core, line]):
            place = bisect(steps, step)
            before, after = max([before, *steps[max(place - 1, 0) : place]]), min([after, *steps[place : place + 1]])
        return uses[core, line][bisect(uses[core, line], before)], after

    flushed = np.array([around(row)[1] for row in pairs.earlier[unwritten]], np.int64)
    loaded = np.array([around(row)[0] for row in pairs.later[stale]], np.int64)
    written = accesses.step[pairs.earlier[stale]]
    return unwritten[flushed > accesses.step[pairs.later[unwritten]]], stale[~order.holds(written, loaded)]

"""Computes a launch's values again in the order of its estimated times, so that a race shows its wrong numbers.

A step takes effect as it starts, unless it is an end of a race. Then it reads as it starts and writes as it ends, and
where two such steps overlap in time, the outcome is the unlucky one. So a launch without races keeps its values.
"""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from emulator.checks.conflicts import conflicts
from emulator.checks.order import Order
from emulator.checks.races import Races
from emulator.isa.hardware import Pipe
from emulator.isa.instruction import Access
from emulator.isa.layout import Array
from emulator.machine.grid import ScalarReads
from emulator.run.cached_lines import CachedLines
from emulator.trace.memories import InitialBytes, Memories
from emulator.trace.model import Launch, Schedule
from emulator.trace.scalar_sources import is_scalar_read

READ, WRITE, OVERWRITTEN = range(3)  # Kinds of event.


@dataclass
class Reordered:
    memories: Memories  # After the launch.
    contents: dict[int, dict[int, Array]] = field(default_factory=dict)  # See `Launch.racing_contents`.
    scalars: dict[int, Array] = field(default_factory=dict)  # By step: what a scalar read gave.


@dataclass(frozen=True)
class ChangedReads:
    by_place: ScalarReads
    passed_on: dict[int, Any]  # By step: its new scalar, where that is a changed value as it was read.


def reorder(launch: Launch, schedule: Schedule, initial: InitialBytes) -> Reordered | None:
    """None if nothing races."""
    races = Races(Order(launch), conflicts(launch))
    cache = CachedLines(races)
    if not races.racing.any() and not len(cache.ends):
        return None
    reads_at, writes_at = _times(races, schedule)
    racing = np.unique(np.concatenate([races.earlier[races.racing], races.later[races.racing], cache.ends]))
    steps = np.union1d(np.flatnonzero(launch.has_operands), cache.flushes)
    # Of two writes, the one that is earlier in the program may land last. A replay needs to know what that leaves.
    writes = races.pairs.accesses.column(lambda each: each.access.writes, bool)
    inverted = races.racing & writes[races.pairs.earlier] & writes[races.pairs.later]
    inverted &= writes_at[races.earlier] > writes_at[races.later]
    overwrites = defaultdict(list)
    for earlier, later in zip(races.earlier[inverted].tolist(), races.later[inverted].tolist(), strict=True):
        overwrites[earlier].append(later)

    step = np.append(racing, steps)
    kind = np.repeat([READ, WRITE], [len(racing), len(steps)])
    order = np.lexsort((kind, step, np.append(reads_at[racing], writes_at[steps])))
    result = Reordered(Memories(launch, initial))
    with np.errstate(all="ignore"):
        for its_step, its_kind in zip(step[order].tolist(), kind[order].tolist(), strict=True):
            if not _through_cache(launch, result, cache, its_step, its_kind):
                _apply(launch, result, its_step, its_kind)
            for later in overwrites.get(its_step, ()) if its_kind == WRITE else ():
                _apply(launch, result, later, OVERWRITTEN)
        for changed in cache.flush(result.memories, None):
            _apply(launch, result, changed, OVERWRITTEN)
    return result


def _through_cache(launch: Launch, result: Reordered, cache: CachedLines, step: int, kind: int) -> bool:
    instruction = launch.instruction_at(step)
    if not instruction.operands:
        for changed in cache.flush(result.memories, step):
            if changed in result.contents:  # It has begun.
                _apply(launch, result, changed, OVERWRITTEN)
        return True
    if kind != WRITE or (element := cache.element(result.memories, step)) is None:
        return False
    if is_scalar_read(instruction):
        result.scalars[step] = result.contents.setdefault(step, {})[0] = element.copy()
    else:
        instruction.run([element], launch.values.get(step))
    return True


def changed_reads(launch: Launch, initial: InitialBytes, reordered: Reordered) -> ChangedReads | None:
    """None if each scalar read gives what it gave in program order."""
    if not reordered.scalars:
        return None
    memories, changed = Memories(launch, initial), ChangedReads(defaultdict(deque), {})
    replaced: dict[tuple[int, Any], Any] = {}  # By core and the value in program order.
    differs = False
    with np.errstate(all="ignore"):
        for step in np.flatnonzero(launch.has_operands).tolist():
            core, scalar = int(launch.core[step]), launch.values.get(step)
            if step in reordered.scalars:
                old, new = memories.read(step, 0), reordered.scalars[step]
                changed.by_place[core, launch.addresses_at(step)[0]].append(new.item())
                replaced.pop((core, old.item()), None)
                if old.tobytes() != new.tobytes():
                    replaced[core, old.item()], differs = new.item(), True
            else:
                memories.execute(step)
                if isinstance(scalar, int | float) and isinstance(other := replaced.get((core, scalar)), type(scalar)):
                    changed.passed_on[step] = other
    return changed if differs else None


def _apply(launch: Launch, result: Reordered, step: int, kind: int) -> None:
    instruction, memories = launch.instruction_at(step), result.memories
    if kind != WRITE:
        wanted = Access.READ if kind == READ else Access.WRITE
        found = {i: memories.read(step, i) for i, each in enumerate(instruction.operands) if each.access is wanted}
        result.contents.setdefault(step, {}).update(found)
    elif is_scalar_read(instruction):
        result.scalars[step] = result.contents[step][0] if step in result.contents else memories.read(step, 0)
    else:
        memories.execute(step, result.contents.get(step))


def _times(races: Races, schedule: Schedule) -> tuple[Array, Array]:
    """When each step reads, and when it writes. At one time, steps go in program order."""
    launch, pairs, earlier, later = races.launch, races.pairs, races.earlier, races.later
    start, racing = schedule.start, races.racing
    # Whatever is ordered after a step must see all of it, though the estimate may let the two overlap.
    end = schedule.end.copy()
    # Vector calls overlap in their pipe, though the estimate lays them end to end.
    overtakes = (
        racing & (launch.pipe[earlier] == Pipe.V) & (launch.pipe[later] == Pipe.V) & (start[later] <= end[earlier])
    )
    np.maximum.at(end, earlier[overtakes], start[later[overtakes]] + 1)
    np.minimum.at(end, earlier[~racing], start[later[~racing]])
    in_order = (launch.pipe == Pipe.S) | ((launch.pipe == Pipe.V) & (launch.auto_sync or launch.insert_sync))
    steps = np.flatnonzero(in_order & launch.has_operands)
    lane = launch.core[steps].astype(np.int64) * len(Pipe) + launch.pipe[steps]
    steps, follows = steps[np.argsort(lane, kind="stable")], np.diff(np.sort(lane)) == 0
    end[steps[:-1][follows]] = np.minimum(end[steps[:-1][follows]], start[steps[1:][follows]])
    end = np.maximum(end, start)

    writes = pairs.accesses.column(lambda each: each.access.writes, bool)
    late_write, late_read, early_read = (np.zeros(len(launch), bool) for _ in range(3))
    late_write[earlier[racing & writes[pairs.earlier]]] = True
    late_read[earlier[racing & ~writes[pairs.earlier]]] = True
    early_read[later[racing & ~writes[pairs.later]]] = True
    late_read &= ~early_read
    return np.where(late_read, end, start), np.where(late_read | late_write, end, start)

"""What follows from a launch's steps and addresses, whatever data they worked on: their order, races, and times."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from emulator.checks.conflicts import conflicts
from emulator.checks.order import Order, compiler_links
from emulator.checks.outputs import stores_in_flight, unwritten_outputs
from emulator.checks.overlap import overlaps
from emulator.checks.polling import poll_links, polls
from emulator.checks.races import Races, race_findings
from emulator.isa.hardware import Pipe, Stage
from emulator.timing.schedule import schedule
from emulator.trace.finding import Finding
from emulator.trace.model import Launch, Schedule

Changes = dict[int, tuple[int, int]]  # By step: the addresses that changed, for writes to GM that may follow another.
MAX_KEPT, MAX_KEPT_STEPS = 32, 4096


@dataclass(frozen=True)
class Examined:
    launch: Launch  # The one that was given, or an earlier one with the same steps, whose indexes are built.
    findings: list[Finding]
    schedule: Schedule | None


# A decode loop makes the same small launches again and again, and examining one takes longer than running it.
_kept: dict[Hashable, Examined] = {}


def examine(
    launch: Launch, so_far: list[Finding], sources: dict[str, str], changes: Changes, *, finished: bool, timed: bool
) -> Examined:
    """Also completes the launch's `links` and `tile`."""
    key = None if so_far or not finished or len(launch) > MAX_KEPT_STEPS else _key(launch, changes, timed)
    if key in _kept:
        earlier = _kept[key].launch
        launch.links, launch.tile, launch.polls = earlier.links, earlier.tile, earlier.polls
        earlier.values, earlier.arrays = launch.values, launch.arrays
        return _kept[key]
    findings = _order_and_check(launch, so_far, sources, changes, finished)
    examined = Examined(launch, findings, schedule(launch) if timed else None)
    if key is not None:
        _kept[key] = examined
        if len(_kept) > MAX_KEPT:
            del _kept[next(iter(_kept))]
    return examined


def drops_a_tail(findings: list[Finding]) -> bool:
    """A short copy or a wrapped length has been reported, and explains both a gap and what is left in a buffer."""
    return any(finding.code in ("truncated-copy", "integer-overflow") for finding in findings)


def _key(launch: Launch, changes: Changes, timed: bool) -> Hashable:
    columns = launch.core, launch.instruction, launch.site, launch.tile, launch.work, launch.addresses, launch.links
    return (
        (launch.chip.name, launch.blocks, launch.auto_sync, launch.insert_sync, launch.l2, launch.sample, timed),
        (launch.cores[0], len(launch.cores)),
        tuple((array.name, array.dtype, array.shape) for array in launch.arrays),
        tuple(launch.instructions),
        tuple(launch.sites),
        tuple(column.tobytes() for column in columns),
        tuple(changes.items()),
        tuple((step, repr(value)) for step, value in launch.values.items() if launch.pipe[step] != Pipe.V),
    )


def _order_and_check(
    launch: Launch, so_far: list[Finding], sources: dict[str, str], changes: Changes, finished: bool
) -> list[Finding]:
    pairs = conflicts(launch)
    launch.polls = polls(launch, sources)
    links = np.concatenate([launch.links, compiler_links(launch, pairs), poll_links(launch, launch.polls)])
    launch.links = links[np.argsort(links[:, 0], kind="stable")].astype(np.int32)
    _number_tiles(launch)
    order = Order(launch)
    found = [*overlaps(launch, so_far), *race_findings(Races(order, pairs), so_far, changes)]
    if finished and len(launch):
        found += [*(() if drops_a_tail(so_far) else unwritten_outputs(launch)), *stores_in_flight(order)]
    return found


def _number_tiles(launch: Launch) -> None:
    """Work on no queue's tensor belongs to the tile before it. Without queues, each pass of the main load is one."""
    works = launch.has_operands
    for core in np.unique(launch.core[works & (launch.tile < 0)]):
        steps = launch.steps_of(core)
        steps = steps[works[steps]]
        tile = launch.tile[steps]
        if (tile >= 0).any():
            launch.tile[steps] = tile[np.maximum.accumulate(np.where(tile >= 0, np.arange(len(tile)), 0))]
        elif len(loads := launch.site[steps[launch.stage[steps] == Stage.CopyIn]]):
            main = np.bincount(loads).argmax()
            launch.tile[steps] = np.cumsum((launch.site[steps] == main) & (launch.stage[steps] == Stage.CopyIn)) - 1

"""The work on a launch's columns once it has run: what the compiler orders, the last checks, and the schedule."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from emulator.checks.conflicts import conflicts
from emulator.checks.host_types import blame_host_array
from emulator.checks.not_finite import not_finite
from emulator.checks.order import Order, compiler_links
from emulator.checks.outputs import stores_in_flight, unwritten_outputs
from emulator.checks.overlap import overlaps
from emulator.checks.polling import poll_links, polls
from emulator.checks.races import Races, race_findings
from emulator.checks.stale import stale_data
from emulator.isa.hardware import Stage
from emulator.isa.layout import Array
from emulator.machine.guards.report import fold
from emulator.machine.memory import Memory
from emulator.timing.schedule import schedule
from emulator.trace.finding import Finding
from emulator.trace.language import Language
from emulator.trace.memories import InitialBytes
from emulator.trace.model import GlobalArray, Launch, Schedule, gm_array

IGNORE = re.compile(r"(?:#|//)\s*ascend:\s*ignore\[([^]]*)\]")


@dataclass(frozen=True)
class Result:
    links: Array
    tile: Array
    findings: list[Finding]
    schedule: Schedule | None
    finished: bool
    # What `--hardware-order` changes of the launch.
    racing_contents: dict[int, dict[int, Array]] = field(default_factory=dict)
    values: dict[int, Any] = field(default_factory=dict)


def finish(
    launch: Launch,
    so_far: list[Finding],
    sources: dict[str, str],
    memories: Sequence[Memory],
    *,
    finished: bool,
    timed: bool,
) -> Result:
    """`memories` are the launch's GM arrays. Only a launch that has finished needs them."""
    pairs = conflicts(launch)
    launch.polls = polls(launch, sources)
    links = np.concatenate([launch.links, compiler_links(launch, pairs), poll_links(launch, launch.polls)]).astype(
        np.int32
    )
    launch.links = links[np.argsort(links[:, 0], kind="stable")]
    _number_tiles(launch)
    folded: dict[tuple[str, str, int], Finding] = {}
    changes = {step: span for memory in memories for step, span in memory.changes.items()}
    order = Order(launch)
    found = [*so_far, *overlaps(launch, so_far), *race_findings(Races(order, pairs), so_far, changes)]
    if finished and len(launch):
        found += [*_result_findings(launch, {finding.code for finding in so_far}, memories), *stores_in_flight(order)]
    for finding in sorted(found, key=lambda it: it.met):
        if finding.stops or not _ignored(finding, launch, sources):
            if finding.step is not None:
                finding.step = None if not len(launch) else min(max(finding.step, 0), len(launch) - 1)
            fold(folded, finding)
    del pairs, order
    for finding in folded.values():
        blame_host_array(launch, finding)
        _spell(finding, launch.language)
    return Result(launch.links, launch.tile, list(folded.values()), schedule(launch) if timed else None, finished)


def initial_bytes_of(memories: Sequence[Memory]) -> InitialBytes:
    def initial(array: GlobalArray) -> Array:
        memory = memories[gm_array(array.base)]
        data: Array = memory.data if memory.initial is None else memory.initial
        return data.copy()

    return initial


def _result_findings(launch: Launch, codes: set[str], memories: Sequence[Memory]) -> Iterator[Finding]:
    """A copy that drops its tail has been reported, and explains both a gap and what is left in a buffer."""
    initial = initial_bytes_of(memories)
    if "truncated-copy" not in codes:
        yield from stale_data(launch, initial)
        yield from unwritten_outputs(launch)
    yield from not_finite(launch, initial, [memory.data for memory in memories])


def _spell(finding: Finding, language: Language) -> None:
    finding.message, finding.help = language.message(finding.message), language.message(finding.help)
    finding.related = tuple(replace(other, message=language.message(other.message)) for other in finding.related)


def _ignored(finding: Finding, launch: Launch, sources: dict[str, str]) -> bool:
    """The comment may be on any line of the statement, and for a race at either end."""
    places = [(finding.file, finding.line)]
    if finding.code.endswith("race"):
        places += [(other.file, other.line) for other in finding.related]
    for file, line in places:
        if "ascend:" in (text := sources.get(file, "")):
            end = max([line, *(site.end_line for site in launch.sites if (site.file, site.line) == (file, line))])
            codes = ",".join(IGNORE.findall("\n".join(text.split("\n")[line - 1 : end])))
            if finding.code in map(str.strip, codes.split(",")):
                return True
    return False


def _number_tiles(launch: Launch) -> None:
    """Work on no queue's tensor belongs to the tile before it. Without queues, each pass of the main load is one."""
    works = launch.column(lambda instruction: bool(instruction.operands), bool)
    for core in np.unique(launch.core[works & (launch.tile < 0)]):
        steps = launch.steps_of(core)
        steps = steps[works[steps]]
        tile = launch.tile[steps]
        if (tile >= 0).any():
            launch.tile[steps] = tile[np.maximum.accumulate(np.where(tile >= 0, np.arange(len(tile)), 0))]
        elif len(loads := launch.site[steps[launch.stage[steps] == Stage.CopyIn]]):
            main = np.bincount(loads).argmax()
            launch.tile[steps] = np.cumsum((launch.site[steps] == main) & (launch.stage[steps] == Stage.CopyIn)) - 1

"""The work on a launch's columns once it has run: what the compiler orders, the last checks, and the schedule."""

import re
from dataclasses import dataclass, replace

import numpy as np

from emulator.checks.conflicts import conflicts
from emulator.checks.order import Order, compiler_links
from emulator.checks.overlap import overlaps
from emulator.checks.races import Races, race_findings
from emulator.isa.hardware import Stage
from emulator.isa.layout import Array
from emulator.machine.guards.report import fold
from emulator.timing.schedule import schedule
from emulator.trace.finding import Finding
from emulator.trace.language import Language
from emulator.trace.model import Launch, Schedule

IGNORE = re.compile(r"(?:#|//)\s*ascend:\s*ignore\[([^]]*)\]")


@dataclass(frozen=True)
class Result:
    links: Array
    tile: Array
    findings: list[Finding]
    schedule: Schedule | None
    finished: bool


def finish(
    launch: Launch,
    so_far: list[Finding],
    sources: dict[str, str],
    changes: dict[int, tuple[int, int]],
    *,
    finished: bool,
    timed: bool,
) -> Result:
    """`changes` has the span of bytes that a step changed, for writes to GM that may follow another."""
    pairs = conflicts(launch)
    links = np.concatenate([launch.links, compiler_links(launch, pairs)]).astype(np.int32)
    launch.links = links[np.argsort(links[:, 0], kind="stable")]
    _number_tiles(launch)
    folded: dict[tuple[str, str, int], Finding] = {}
    for finding in sorted(
        [*so_far, *overlaps(launch, so_far), *race_findings(Races(Order(launch), pairs), so_far, changes)],
        key=lambda it: it.met,
    ):
        if finding.stops or not _ignored(finding, launch, sources):
            if finding.step is not None:
                finding.step = None if not len(launch) else min(max(finding.step, 0), len(launch) - 1)
            fold(folded, finding)
    del pairs
    for finding in folded.values():
        _spell(finding, launch.language)
    return Result(launch.links, launch.tile, list(folded.values()), schedule(launch) if timed else None, finished)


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

"""The work on a launch once it has run: the last checks, the schedule, and the findings as users get them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from emulator.checks.atomics import may_be_meant
from emulator.checks.host_types import add_host_dtype_help
from emulator.checks.not_finite import not_finite
from emulator.checks.outputs import downgrade_padding_to_note
from emulator.checks.result_strides import wrong_strides
from emulator.checks.stale import stale_data
from emulator.isa.layout import Array
from emulator.machine.guards.report import fold
from emulator.machine.memory import Memory
from emulator.run.examine import examine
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
    memories: Sequence[Memory] = (),
    overflows: Iterable[int] = (),
    *,
    finished: bool,
    timed: bool,
) -> Result:
    """`memories` are the launch's GM arrays, and `overflows` some steps that overflowed, if it has finished."""
    changes = {step: span for memory in memories for step, span in memory.changes.items()}
    if so_far:
        so_far = [each for each in so_far if not may_be_meant(launch, initial_bytes_of(memories), each, finished)]
    examined = examine(launch, so_far, sources, changes, finished=finished, timed=timed)
    found = [*so_far, *map(replace, examined.findings)]
    if finished and len(launch):
        for finding in so_far:
            downgrade_padding_to_note(examined.launch, finding)
        initial = initial_bytes_of(memories)
        found += stale_data(examined.launch, initial, so_far)
        found += list(wrong_strides(examined.launch, found))
        found += not_finite(examined.launch, initial, [memory.data for memory in memories], sorted(overflows))
    folded: dict[tuple[str, str, int], Finding] = {}
    for finding in sorted(found, key=lambda it: it.met):
        if finding.stops or not _ignored(finding, launch, sources):
            if finding.step is not None:
                finding.step = None if not len(launch) else min(max(finding.step, 0), len(launch) - 1)
            fold(folded, finding)
    for finding in folded.values():
        add_host_dtype_help(launch, finding)
        _spell(finding, launch.language)
    return Result(launch.links, launch.tile, list(folded.values()), examined.schedule, finished)


def initial_bytes_of(memories: Sequence[Memory]) -> InitialBytes:
    def initial(array: GlobalArray) -> Array:
        memory = memories[gm_array(array.base)]
        data: Array = memory.data if memory.initial is None else memory.initial
        return data.copy()

    return initial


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

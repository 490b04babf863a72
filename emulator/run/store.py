"""A trace on its way from the worker: records that are appended to a file, so that a killed worker leaves one too.

The file lasts only as long as the run is open, so it has no format number.
"""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, TypeAlias

import numpy as np

from emulator.isa.chips import Chip
from emulator.machine.guards.report import fold
from emulator.run import sampling
from emulator.run.finish import Result, finish
from emulator.trace.finding import Finding
from emulator.trace.language import Language
from emulator.trace.model import CoreInfo, Failure, GlobalArray, Launch, Log, Trace
from emulator.trace.recorder import Chunk

RECORDS = "records"


@dataclass(frozen=True)
class Source:
    """The first one is the script."""

    file: str
    text: str


@dataclass(frozen=True)
class Header:
    kernel: str
    chip: Chip
    blocks: int
    cores: list[CoreInfo]
    arrays: list[GlobalArray]
    auto_sync: bool
    insert_sync: bool
    l2: bool
    language: Language
    sample: tuple[int, ...] = ()  # As planned.


Record: TypeAlias = Source | Header | Chunk | Result | Finding | Failure


def write(file: BinaryIO, record: Record) -> None:
    pickle.dump(record, file, pickle.HIGHEST_PROTOCOL)
    file.flush()


def assemble(header: Header, chunks: list[Chunk]) -> Launch:
    chunks = [Chunk.empty(), *chunks]
    steps = np.concatenate([chunk.steps for chunk in chunks], axis=1)
    instructions = [instruction for chunk in chunks for instruction in chunk.instructions]
    addresses = np.concatenate([chunk.addresses for chunk in chunks])
    # An interrupt can come between a step and its addresses.
    missing = np.array([len(each.operands) for each in instructions], np.int64)[steps[1]].sum() - len(addresses)
    core, instruction, site, tile, work, log_end = map(np.ascontiguousarray, steps)
    log_note, log_site, log_core = np.concatenate([chunk.log for chunk in chunks], axis=1)
    notes = [note for chunk in chunks for note in chunk.notes]
    ran_in_full = not len(core) or any(finding.code == "sampled" for finding in chunks[-1].findings)
    return Launch(
        **vars(replace(header, sample=()) if ran_in_full else header),
        instructions=instructions,
        sites=[site for chunk in chunks for site in chunk.sites],
        core=core,
        instruction=instruction,
        site=site,
        tile=tile,
        work=work,
        log_end=log_end,
        addresses=np.append(addresses, np.zeros(missing, np.int64)) if missing else addresses,
        links=np.concatenate([chunk.links for chunk in chunks]),
        values={step: value for chunk in chunks for step, value in chunk.values.items()},
        log=Log(notes, log_note, log_site, log_core, [value for chunk in chunks for value in chunk.log_values]),
    )


class Reader:
    """Builds a trace from records."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self._header: Header | None = None
        self._chunks: list[Chunk] = []
        self._findings: dict[tuple[str, str, int], Finding] = {}

    def add(self, record: Record) -> None:
        match record:
            case Source(file, text):
                if not self.trace.sources:
                    self.trace.script = Path(file)
                self.trace.sources[file] = text
            case Header():
                self.end_launch()
                self._header = record
            case Chunk():
                self._chunks.append(record)
            case Result():
                self.end_launch(record)
            case Finding():  # The host's, between launches.
                fold(self._findings, record)
                self.trace.findings = list(self._findings.values())
            case Failure(is_check=True) if self.trace.sampled and self.trace.launches[-1].finished:
                self._add_finding(sampling.not_checked_note(record, str(self.trace.script)))
            case Failure():
                self.trace.failure = record

    def end_launch(self, result: Result | None = None) -> None:
        """Without a result, the worker did not get that far."""
        if self._header is None:
            return
        launch = assemble(self._header, self._chunks)
        so_far = self._chunks[-1].findings if self._chunks else []
        self._header, self._chunks = None, []
        result = result or finish(launch, so_far, self.trace.sources, finished=False, timed=True)
        launch.links, launch.tile, launch.finished = result.links, result.tile, result.finished
        launch.racing_contents, launch.values = result.racing_contents, launch.values | result.values
        if result.schedule:
            launch.schedule = result.schedule
        findings, unsound = result.findings, sampling.INCOMPLETE_INPUT if self.trace.sampled else frozenset()
        if launch.sample:
            findings, unsound = [sampling.sample_note(launch), *findings], unsound | sampling.INCOMPLETE_OUTPUT
        for finding in findings:
            if finding.stops or finding.code not in unsound:
                finding.launch = len(self.trace.launches)
                self._add_finding(finding)
        self.trace.launches.append(launch)

    def _add_finding(self, finding: Finding) -> None:
        fold(self._findings, finding)
        self.trace.findings = list(self._findings.values())


def _records(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        while True:
            try:
                yield pickle.load(file)
            except (EOFError, pickle.UnpicklingError, UnicodeError):  # The end, which a kill may have left ragged.
                return


def load(folder: Path) -> Trace:
    reader = Reader(Trace(Path(), folder=folder))
    for record in _records(folder / RECORDS):
        reader.add(record)
    reader.end_launch()
    return reader.trace

"""Collects the steps, variables and findings of the launch that is running, in chunks of columns."""

import struct
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeVar

import numpy as np

from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array
from emulator.trace.finding import Finding
from emulator.trace.language import Language
from emulator.trace.values import Action, Handle, Note, Site, snapshot

# A worker that is killed loses the steps of its open chunk. So chunks are small at first, and grow with the run.
MIN_CHUNK_STEPS, CHUNK_STEPS, CHUNK_GROWTH = 16, 8192, 16
CHUNK_NOTES = 65536
STEP_FIELDS, NOTE_FIELDS = 5, 3
NOWHERE = Site("", 0, 0, "")
T = TypeVar("T")
_note = cache(Note)


@dataclass(frozen=True)
class Chunk:
    """What was recorded since the previous chunk. Ids count through the tables of all chunks of the launch."""

    instructions: list[Instruction]
    sites: list[Site]
    notes: list[Note]
    steps: Array  # The columns core, instruction, site, tile, work and log_end.
    addresses: Array
    links: Array
    values: dict[int, Any]
    log: Array  # The columns note, site and core.
    log_values: list[Any]
    findings: list[Finding]  # All of the launch's so far, as their counts keep growing.

    @classmethod
    def empty(cls) -> "Chunk":
        steps, links, log = (np.zeros(shape, np.int32) for shape in ((6, 0), (0, 2), (3, 0)))
        return cls([], [], [], steps, np.zeros(0, np.int64), links, {}, log, [], [])

    def without_log(self) -> "Chunk":
        return replace(self, log=self.log[:, :0].copy(), log_values=[])


def _column(numbers: list[int]) -> Array:
    """Nearly twice as quick as numpy's own ways from a list."""
    return np.frombuffer(struct.pack(f"{len(numbers)}i", *numbers), np.int32)


class Numbering(dict[T, int]):
    """Numbers objects as they first appear."""

    def __init__(self) -> None:
        self.fresh: list[T] = []

    def __missing__(self, key: T) -> int:
        self.fresh.append(key)
        self[key] = len(self)
        return self[key]

    def number(self, items: list[T]) -> Array:
        return _column(list(map(self.__getitem__, items)))

    def take_fresh(self) -> list[T]:
        fresh, self.fresh = self.fresh, []
        return fresh


class Recorder:
    """The machine calls `step`. A front end calls `statement`, `enter`, `assign`, `leave` and `scalar_work`.

    To save a call, code that runs for every statement may set `site`, add to `work` and call `note` itself.
    """

    def __init__(self) -> None:
        self.is_flushing = False
        self.reset()

    def reset(self) -> None:
        self.start(lambda chunk: None, Language(), replayable=False, max_steps=sys.maxsize)

    def start(
        self,
        sink: Callable[[Chunk], None],
        language: Language,
        *,
        replayable: bool,
        max_steps: int,
        steps_before: int = 0,
    ) -> None:
        """`steps_before` are those of the run's earlier launches."""
        self.language = language
        self.site = NOWHERE  # The statement that is running.
        self.work = 0  # Scalar operations and loop passes since the last step.
        self.count = 0  # Steps so far, which is the number of the next one.
        self.replayable = replayable
        self.addresses: list[int] = []
        self.links: list[int] = []  # Pairs of a step and the one that it waits for, joined.
        self.values: dict[int, Any] = {}
        self.findings: dict[tuple[str, str, int], Finding] = {}
        self._sink = sink
        self._max_steps = max_steps
        self._steps_before = steps_before
        self._plan_flush()
        self._steps: list[Any] = []
        self._log: list[Any] = []
        self._log_values: list[Any] = []
        self._number: Any = None  # The latest int that was logged, as a loop passes its index to each call.
        self._number_kept: Any = None
        self._flushed_notes = 0
        self._turns = [
            (0, 0, 0)
        ]  # For each run of one core in this chunk: the core, and where its steps and notes begin.
        self._instructions: Numbering[Instruction] = Numbering()
        self._sites: Numbering[Site] = Numbering()
        self._notes: Numbering[Note] = Numbering()

    def step(self, instruction: Instruction, tile: int = -1, waits_for: int = -1) -> int:
        """Record a step, and give its number. Its addresses, value and further links are added afterwards."""
        step = self.count
        if step >= self._next_flush:
            self.flush()
            if step >= self._max_steps:
                raise StepLimit(f"the launch passed the limit of {step:,} steps; raise it with --max-steps")
        self._steps += (instruction, self.site, tile, self.work, waits_for)
        self.work = 0
        self.count = step + 1
        return step

    def switch_to(self, core: int) -> None:
        self._turns.append((core, len(self._steps) // STEP_FIELDS, len(self._log) // NOTE_FIELDS))

    def statement(self, site: Site) -> None:
        self.site = site

    def scalar_work(self, operations: int) -> None:
        self.work += operations

    def go_to(self, site: Site, operations: int) -> None:
        """`statement` and `scalar_work`, in one call."""
        self.site = site
        self.work += operations

    def enter(self, function: str, /, **parameters: Any) -> None:
        """A call from the running statement."""
        self.note(_note(Action.ENTER, function, tuple(parameters)), *parameters.values())

    def assign(self, function: str, /, **variables: Any) -> None:
        self.note(_note(Action.ASSIGN, function, tuple(variables)), *variables.values())

    def leave(self, function: str) -> None:
        self.note(_note(Action.LEAVE, function, ()))

    def return_to(self, note: Note, caller: Site, value: T) -> T:
        """`leave`, which also goes back to the calling statement. Gives `value`, so that it fits a `return`."""
        if self.replayable:
            self._add_note(note)
        self.site = caller
        return value

    def note(self, note: Note, *values: Any) -> None:
        """Log a call, an assignment or a return."""
        if self.replayable:
            for value in values:
                if value is self._number:
                    kept = self._number_kept
                else:
                    kept = (value.logged or value.snapshot()) if isinstance(value, Handle) else snapshot(value)
                    if isinstance(value, int):
                        self._number, self._number_kept = value, kept
                self._log_values.append(kept)
            self._add_note(note)

    def note_plain(self, note: Note, site: Site, values: Iterable[Any]) -> None:
        """The same at a statement, for values that are plain data already."""
        self.site = site
        self._log_values += values
        self._add_note(note)

    def _add_note(self, note: Note) -> None:
        self._log.append(note)
        self._log.append(self.site)
        self._log.append(self.count)
        if len(self._log) >= CHUNK_NOTES * NOTE_FIELDS:
            self.flush()

    def flush_soon(self) -> None:
        """With the next step. Any thread may call this."""
        self._next_flush = 0

    def _plan_flush(self) -> None:
        size = min(max((self._steps_before + self.count) // CHUNK_GROWTH, MIN_CHUNK_STEPS), CHUNK_STEPS)
        self._next_flush = min(self.count + size, self._max_steps)

    def flush(self) -> None:
        self.is_flushing = True
        try:
            self._sink(self._take_chunk())
        finally:
            self.is_flushing = False

    def _take_chunk(self) -> Chunk:
        steps, log, first = self._steps, self._log, self.count - len(self._steps) // STEP_FIELDS
        instruction, site = self._instructions.number(steps[0::STEP_FIELDS]), self._sites.number(steps[1::STEP_FIELDS])
        tile, work, waits_for = (_column(steps[field::STEP_FIELDS]) for field in range(2, STEP_FIELDS))
        note, note_site = self._notes.number(log[0::NOTE_FIELDS]), self._sites.number(log[1::NOTE_FIELDS])
        numbers = np.arange(first, self.count, dtype=np.int32)
        log_end = self._flushed_notes + np.searchsorted(_column(log[2::NOTE_FIELDS]), numbers, "right")
        turns = np.array([*self._turns, (0, len(site), len(note))], np.int32)
        core, note_core = (np.repeat(turns[:-1, 0], turns[1:, field] - turns[:-1, field]) for field in (1, 2))
        waits = np.array([numbers, waits_for]).T[waits_for >= 0]
        chunk = Chunk(
            self._instructions.take_fresh(),
            self._sites.take_fresh(),
            self._notes.take_fresh(),
            np.array([core, instruction, site, tile, work, log_end], np.int32),
            np.array(self.addresses, np.int64),
            np.concatenate([waits, np.array(self.links, np.int32).reshape(-1, 2)]),
            self.values,
            np.array([note, note_site, note_core], np.int32),
            self._log_values,
            list(self.findings.values()),
        )
        self._flushed_notes += len(note)
        self._turns = [(self._turns[-1][0], 0, 0)]
        self._steps, self.addresses, self.links, self.values, self._log, self._log_values = [], [], [], {}, [], []
        self._plan_flush()
        return chunk


class StepLimit(Exception):
    pass


recorder = Recorder()

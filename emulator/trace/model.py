"""The recording of a run: plain data that replays without user code.

A launch keeps the steps of all its cores in one table, in the order in which they were executed. A "step" in code is
a row of that table. What users see as step N of a core is row `launch.steps_of(core)[N - 1]`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from emulator.isa.chips import Chip
from emulator.isa.hardware import CUBE_PIPES, VECTOR_PIPES, Pipe
from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array
from emulator.isa.unwritten_bytes import Ranges
from emulator.trace.finding import Finding
from emulator.trace.language import Language
from emulator.trace.values import Note, Site

# Each GM array has an address range of its own, so wide that a stray access never lands in another array.
GM_SHIFT = 40


def gm_base(array: int) -> int:
    return (2 * array + 1) << GM_SHIFT


def gm_array(address: Any) -> Any:
    """The index in `Launch.arrays` for a GM address, or for a column of them."""
    return address >> (GM_SHIFT + 1)


@dataclass(frozen=True)
class CoreInfo:
    """One run of the kernel's body. With more blocks than cores, several take turns on one physical core."""

    cube: bool
    block: int  # What `get_block_idx` gives.
    group: int  # A mixed kernel's cube core and its vector cores share one; otherwise it equals `block`.
    physical: int  # Among the cores of its kind.

    @property
    def pipes(self) -> tuple[Pipe, ...]:
        return CUBE_PIPES if self.cube else VECTOR_PIPES

    def name(self, mixed: bool) -> str:
        """`core 3`; in a mixed kernel, `cube 1` or `vector 3`."""
        return f"{('cube' if self.cube else 'vector') if mixed else 'core'} {self.block}"


@dataclass(frozen=True)
class ArrayPlace:
    """A byte of a launch's GM array."""

    launch: int
    array: int
    offset: int


@dataclass(frozen=True)
class GlobalArray:
    name: str  # The kernel's parameter.
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    base: int
    nbytes: int
    file: Path | None  # Its raw bytes before the launch. None if they are all zero, or the run is not replayable.
    written_by: ArrayPlace | None = None  # Where its first byte was in the last earlier launch that wrote to it.
    unfilled: Ranges = ()  # Bytes that were never written, where their contents do not show it.


@dataclass(frozen=True)
class Log:
    """Calls, assignments and returns of all cores, in the order of execution."""

    notes: list[Note]
    note: Array  # Per entry: an index into `notes`.
    site: Array  # Per entry: the statement that was running, which for ENTER is the caller's.
    core: Array
    values: list[Any]  # Those of all entries, joined.


@dataclass(frozen=True)
class Schedule:
    """Estimated times, in cycles from the start of the launch. Columns have a row per step."""

    issue: Array  # When the scalar unit reached it.
    start: Array  # When its pipe began it. A wait starts when it begins to hold its pipe...
    end: Array  # ...and ends when it lets go. Transfers of one pipe may overlap.
    cause: Array  # The step that decided when it could go ahead, or -1 if it went as soon as it was issued.
    busy: Array  # Cycles by core and Pipe, without waiting.
    cycles: int  # Without the launch overhead.
    core_time_us: float  # The slowest core's time: `cycles`, and its start with cold caches.
    time_us: float  # The profiler's Task Duration.
    scalar: Array  # Cycles that the scalar unit works from `issue` on, to compute its arguments and to issue it.
    active: Array  # What it adds to its pipe's busy time: the cycles before `end` that no earlier step covers.
    held_by: Array  # The step that kept the scalar unit from going on, as by a full queue; otherwise -1.
    least: Array  # Cycles by core and Pipe if no latency showed and no other core were in the way.
    traffic: Array  # A record for each copy to or from GM; see `emulator.timing.memory.TRAFFIC`.
    physical: Array  # By core: the physical core that it runs on, or that stands for it.
    weight: Array  # By physical core: how many of the chip's cores it stands for. 1 unless the launch is sampled.
    rounds: float  # How many times over the chip's cores do the steps' work. 1 unless the launch is sampled.
    hbm_bytes: int  # What reached HBM, past L2.
    memory_cycles: int  # How long the chip's HBM or L2, whichever takes longer, needs for all copies.


@dataclass(eq=False)
class Launch:
    kernel: str
    chip: Chip
    blocks: int  # The N of `kernel[N]`.
    cores: list[CoreInfo]
    arrays: list[GlobalArray]
    auto_sync: bool
    l2: bool
    instructions: list[Instruction]
    sites: list[Site]
    # Columns, with a row per step.
    core: Array  # An index into `cores`.
    instruction: Array  # An index into `instructions`.
    site: Array  # An index into `sites`.
    tile: Array  # Which piece of the core's data it works on, from 0; -1 for none.
    work: Array  # Scalar operations and loop passes since the core's previous step.
    log_end: Array  # How many log entries came before it.
    addresses: Array  # One per operand, of all steps, joined.
    links: Array  # Rows of (step, an earlier step that it waits for), sorted. The compiler's auto-sync is included.
    values: dict[int, Any]  # By step: its run-time scalar, or the text that it printed.
    log: Log
    language: Language = field(default_factory=Language)
    insert_sync: bool = False
    sample: tuple[int, ...] = ()  # The blocks that were emulated, if not all were. The others' cores have no steps.
    finished: bool = False
    polls: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # The reads that wait for a flag in GM.
    # After `--hardware-order`, by racing step and operand: what a source gave, or what a target was left with.
    racing_contents: dict[int, dict[int, Array]] = field(default_factory=dict)
    schedule: Schedule = field(init=False, repr=False)

    def __len__(self) -> int:
        return len(self.core)

    def column(self, of: Callable[[Instruction], Any], dtype: Any) -> Array:
        """Some property of each step's instruction."""
        column: Array = np.array([of(instruction) for instruction in self.instructions], dtype).take(self.instruction)
        return column

    @cached_property
    def pipe(self) -> Array:
        return self.column(lambda instruction: instruction.pipe, np.int8)

    @cached_property
    def stage(self) -> Array:
        """A Stage per step, or -1."""
        return self.column(lambda instruction: -1 if instruction.stage is None else instruction.stage, np.int8)

    @cached_property
    def has_operands(self) -> Array:
        """Per step: whether it touches memory, as a flag or a queue call does not."""
        return self.column(lambda instruction: bool(instruction.operands), bool)

    @cached_property
    def first_address(self) -> Array:
        """Per step, and once more for the end: where its operands start in `addresses`."""
        return np.append(0, np.cumsum(self.column(lambda instruction: len(instruction.operands), np.int64)))

    @cached_property
    def _steps_by_core(self) -> list[Array]:
        ends = np.cumsum(np.bincount(self.core, minlength=len(self.cores)))
        return np.split(np.argsort(self.core, kind="stable"), ends[:-1])

    def steps_of(self, core: int) -> Array:
        return self._steps_by_core[core]

    def number(self, step: int) -> int:
        """A step as users count it: from 1, on its core."""
        return int(np.searchsorted(self.steps_of(self.core[step]), step)) + 1

    def instruction_at(self, step: int) -> Instruction:
        return self.instructions[int(self.instruction[step])]

    def site_at(self, step: int) -> Site:
        return self.sites[int(self.site[step])]

    def addresses_at(self, step: int) -> list[int]:
        addresses: list[int] = self.addresses[self.first_address[step] : self.first_address[step + 1]].tolist()
        return addresses

    def core_name(self, core: int) -> str:
        return self.cores[core].name(mixed=len(self.cores) > self.blocks)


@dataclass(frozen=True, eq=False)
class Mismatch:
    """The two sides of a comparison that a script failed on."""

    actual: Array
    expected: Array
    wrong: Array  # Flat indexes into `actual`.
    place: ArrayPlace | None  # Where `actual` starts, if a launch wrote it.
    offsets: Array  # Of the wrong elements in that launch's array, in bytes and sorted.


@dataclass(frozen=True)
class Failure:
    """Why a script did not run to its end."""

    message: str  # As in `ValueError: bad shape`. It may have several lines.
    frames: tuple[tuple[str, int, str], ...] = ()  # The user's own (file, line, function), innermost last.
    is_finding: bool = False  # A finding stopped the launch, and says the rest.
    is_check: bool = False  # The script gave up by itself, as after a comparison: it did not crash.
    mismatch: Mismatch | None = None
    is_disk: bool = False  # The run could not be recorded, through no fault of the script.


@dataclass(eq=False)
class Trace:
    script: Path
    launches: list[Launch] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)  # In the order met, one per code and place.
    sources: dict[str, str] = field(default_factory=dict)  # The user's files by absolute path, as they ran.
    output: str = ""  # What the script and its kernels printed.
    failure: Failure | None = None
    folder: Path | None = None  # `emulator.run.store.load` reads the trace from here, while this object lives.

    @property
    def sampled(self) -> bool:
        return any(launch.sample for launch in self.launches)

    @property
    def ok(self) -> bool:
        return self.failure is None and all(finding.severity != "error" for finding in self.findings)

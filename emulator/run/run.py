"""One run of a script or a test: its settings, and where its launches are recorded."""

import linecache
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from emulator.isa.chips import CHIPS, DEFAULT_CHIP
from emulator.isa.layout import Array
from emulator.machine.device import device
from emulator.machine.guards.report import STOP, KernelStop
from emulator.machine.memory import Memory
from emulator.run.array_files import ArrayFiles
from emulator.run.finish import Result, finish
from emulator.run.host_memory import HostMemory
from emulator.run.progress import share_done
from emulator.run.store import Header, Record, Source, assemble
from emulator.trace.model import GlobalArray, Launch
from emulator.trace.recorder import Chunk, StepLimit, recorder

Revise = Callable[[Launch, Result], Result]


class Interrupted(BaseException):
    """Ends a run from outside. Its text says why."""


@dataclass(kw_only=True)
class Run:
    sink: Callable[[Record], None]
    folder: Path | None = None  # For the arrays of each launch, which make it replayable.
    platform: str | None = None  # Overrides the script's.
    l2: bool = True
    timed: bool = True
    sample: int | None = None  # How many blocks of each launch to emulate.
    hardware_order: bool = False
    max_steps: int = sys.maxsize
    process: int | None = field(default_factory=os.getpid)  # The one whose launches are recorded.
    launches: int = 0
    estimated_us: float = 0  # Of all launches so far.
    steps: int = 0  # Of the launches that have ended.
    sources: dict[str, str] = field(default_factory=dict)
    host: HostMemory = field(default_factory=HostMemory)
    write_error: OSError | None = None  # From storing an array. The script meets it too, and is not at fault.
    _array_files: ArrayFiles = field(default_factory=ArrayFiles)
    _running: tuple[list[Memory], float] = field(default_factory=lambda: ([], 0))  # A launch's arrays and its start.
    _current: ClassVar[list["Run"]] = []

    @classmethod
    def current(cls) -> "Run":
        if not cls._current:
            raise RuntimeError("the emulator works only under ascend-tui or pytest --ascend")
        return cls._current[-1]

    def __enter__(self) -> "Run":
        self._chip_before = device.chip
        self.choose_chip(DEFAULT_CHIP.name)
        self._current.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        self._current.pop()
        device.chip = self._chip_before

    def choose_chip(self, name: str) -> None:
        device.chip = CHIPS[self.platform or name]

    def check_process(self) -> None:
        if os.getpid() != self.process:
            sys.tracebacklimit = 0  # The child prints this itself, and our frames are no help.
            raise RuntimeError(
                "a kernel cannot be launched from a child process, such as a pool's: launch it from the script's own"
            )

    def progress(self) -> tuple[float, float] | tuple[()]:
        """The share of the running launch that is done, and the seconds that it still needs, if they can be told."""
        memories, began = self._running
        share = share_done(memories)
        return (share, (time.monotonic() - began) * (1 - share) / share) if share else ()

    def keep_source(self, file: str) -> None:
        if file not in self.sources and (text := "".join(linecache.getlines(file))):
            self.sources[file] = text
            self.sink(Source(file, text))

    def describe(self, memory: Memory, host: Array) -> GlobalArray:
        file = None
        if self.folder and (memory.data[:64].any() or memory.data.max(initial=0)):
            try:
                file = self._array_files.store(memory.data, self.folder)
            except OSError as error:
                self.write_error = error
                raise
        written_by = self.host.holder(memory.data) or (self.host.original(memory.data) if file else None)
        dtype = host.dtype.newbyteorder("=")
        return GlobalArray(memory.name, dtype, host.shape, memory.base, len(memory.data), file, written_by)

    @contextmanager
    def recording(
        self, header: Header, memories: list[Memory], overflows: Iterable[int] = (), revise: Revise | None = None
    ) -> Iterator[None]:
        """Brackets one launch. However it ends, its steps so far are kept. If it finishes, `revise` gets a turn."""
        chunks: list[Chunk] = []

        def take(chunk: Chunk) -> None:
            for file in {site.file for site in chunk.sites} | {finding.file for finding in chunk.findings}:
                self.keep_source(file)
            self.sink(chunk)
            chunks.append(chunk.without_log())

        self.launches += 1
        self._running = memories, time.monotonic()
        self.sink(header)
        recorder.start(
            take, header.language, replayable=self.folder is not None, max_steps=self.max_steps, steps_before=self.steps
        )
        finished = interrupted = False
        try:
            yield
            finished = True
        except (Exception, Interrupted) as error:
            interrupted = isinstance(error, Interrupted)
            if not isinstance(error, KernelStop):
                with suppress(StepLimit):
                    recorder.step(STOP)  # So that the debugger can stand on the line that failed.
            raise
        finally:
            self._running = [], 0
            recorder.flush()
            self.steps += recorder.count
            recorder.reset()
            # After an interrupt the worker must exit quickly, so the process that loads the trace finishes the launch.
            if not interrupted:
                launch, findings = assemble(header, chunks), chunks[-1].findings
                chunks.clear()
                result = finish(
                    launch, findings, self.sources, memories, overflows, finished=finished, timed=self.timed
                )
                result = revise(launch, result) if revise and finished else result
                self.estimated_us += result.schedule.time_us if result.schedule else 0
                self.sink(result)

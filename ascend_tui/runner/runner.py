"""Runs a job in a worker process, so that an endless loop, an exit or a crash costs only that worker."""

import codecs
import os
import queue
import shutil
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ascend_tui.errors import UsageError
from ascend_tui.runner.full_disk import NO_ROOM, NOT_RECORDED, not_recorded, why_unwritable
from ascend_tui.runner.job import Job
from ascend_tui.runner.source import source_of
from ascend_tui.runner.worker_handle import Worker
from emulator.run.child_process import temporary_folder

if TYPE_CHECKING:
    from emulator.trace.model import Trace

OUTPUT = "output"
POLL_SECONDS = 0.05
GRACE_SECONDS = 1.5  # For a worker that is told to stop, before it is killed.


@dataclass(frozen=True)
class Progress:
    launch: int = 0  # From 1; 0 before the first.
    steps: int = 0
    file: str = ""
    line: int = 0
    share: float | None = None  # Of the launch, if that can be told.
    seconds_left: float = 0
    setting_up: str = ""  # What must be done once before the run can start. Its time does not count.


def _suggest_sample(job: Job, trace: "Trace") -> None:
    failure = trace.failure
    if job.sample or not failure or not failure.message.endswith(("--timeout", "--max-steps")):
        return
    if any(launch.blocks > 2 for launch in trace.launches):
        trace.failure = replace(failure, message=f"{failure.message}, or emulate only two blocks with --sample 2")


class Runner:
    """Runs one job at a time; `cancel` may come from another thread. No worker is used twice."""

    def __init__(self, spare: bool = False) -> None:
        """With `spare`, the next worker starts as a run ends; or as soon as it imports torch, to import that too."""
        self._spare = spare
        self._next: Worker | None = Worker([])
        self._preload: list[str] = []
        self._cancelled = self._discarded = False

    def cancel(self, keep: bool = True) -> None:
        """`run` then returns the trace so far; or at once, and with an empty one, if that is not to be kept."""
        self._cancelled, self._discarded = True, self._discarded or not keep

    def close(self) -> None:
        self._spare = False
        if self._next:
            self._next.process.end()
            self._next = None

    def run(
        self,
        job: Job,
        on_progress: Callable[[Progress], object] | None = None,
        on_output: Callable[[str], object] | None = None,
    ) -> "Trace":
        """Whatever goes wrong is the trace's `failure`."""
        self._cancelled = self._discarded = False
        script, folder, trace, disk = Path(os.path.abspath(job.script)), None, None, ""
        try:
            source = source_of(job)
            folder = temporary_folder()
            output, ending, last = self._follow(job, source, folder, on_progress, on_output)
            from emulator.run.store import RECORDS, load  # Late, so that the worker starts while numpy loads here.

            if not folder.exists():
                ending = "the run's temporary folder was removed while it ran; run it again"
            trace = load(folder) if not self._discarded and (folder / RECORDS).exists() else None
            if ending or (trace and trace.failure):
                disk = ending if ending.startswith(NOT_RECORDED) else why_unwritable(folder)
        except (UsageError, OSError) as error:
            output, ending, last = "", str(error), Progress()
            disk = not_recorded(error, folder) if isinstance(error, OSError) and error.errno in NO_ROOM else ""
        finally:
            if folder and trace:
                weakref.finalize(trace, shutil.rmtree, folder, ignore_errors=True)
            elif folder:
                shutil.rmtree(folder, ignore_errors=True)
        from emulator.trace.model import Failure, Trace

        trace = trace or Trace(script)
        trace.script, trace.output = script, output
        if disk:
            trace.failure = Failure(disk, is_disk=True)
        elif ending and not trace.failure:
            launch = trace.launches[-1] if trace.launches else None
            if launch and not launch.finished and last.steps < len(launch):  # Its last step is the later news.
                last = Progress(file=(site := launch.site_at(len(launch) - 1)).file, line=site.line)
            trace.failure = Failure(ending, ((last.file, last.line, ""),) if last.line else ())
        _suggest_sample(job, trace)
        self._start_spare(self._preload)
        return trace

    def _start_spare(self, preload: list[str]) -> None:
        self._preload = preload
        if self._spare and not self._next:
            self._next = Worker(preload)

    def _follow(
        self,
        job: Job,
        source: str,
        folder: Path,
        on_progress: Callable[[Progress], object] | None,
        on_output: Callable[[str], object] | None,
    ) -> tuple[str, str, Progress]:
        """Gives the output, why the run did not end by itself, and where it was last seen."""
        with (folder / OUTPUT).open("w+b") as file:
            worker = self._next if self._next and self._next.process.status is None else Worker([])
            self._next = None
            decoder, parts, limits = codecs.getincrementaldecoder("utf-8")("replace"), [], job.limits
            began, stopped, ending, progress, message = time.monotonic(), 0.0, "", Progress(), {}
            try:
                worker.send((job, source, folder))
                while not self._discarded:
                    with suppress(queue.Empty):
                        message = worker.messages.get(timeout=POLL_SECONDS)
                    if uses := message.pop("uses", None):
                        self._start_spare(uses)
                    if "setting_up" in message or progress.setting_up:
                        progress, began = (
                            Progress(setting_up=message.pop("setting_up", progress.setting_up)),
                            time.monotonic(),
                        )
                        message.pop("progress", None)
                        if on_progress:
                            on_progress(progress)
                    if "progress" in message:
                        progress = Progress(*message.pop("progress"))
                        if on_progress:
                            on_progress(progress)
                    if text := decoder.decode(file.read(limits.output_bytes - file.tell())):
                        parts.append(text)
                        if on_output:
                            on_output(text)
                    if not ending and (ending := self._reason_to_stop(job, began, os.fstat(file.fileno()).st_size)):
                        worker.send(ending)
                        stopped = time.monotonic()
                    if message.keys() & {"done", "gone"} or (ending and time.monotonic() - stopped > GRACE_SECONDS):
                        break
                if "done" in message:
                    ending = ending or message["done"]
                elif not ending and not self._discarded:
                    ending = worker.why_gone()
            finally:
                worker.process.end()
        return "".join(parts), "the run was cancelled" if self._discarded else ending, progress

    def _reason_to_stop(self, job: Job, began: float, printed: int) -> str:
        if self._cancelled:
            return "the run was cancelled"
        if time.monotonic() - began > job.limits.seconds:
            return f"the run passed the limit of {job.limits.seconds:g} s; raise it with --timeout"
        if printed > job.limits.output_bytes:
            return f"the output passed the limit of {job.limits.output_bytes:,} bytes; raise it with --max-output"
        return ""

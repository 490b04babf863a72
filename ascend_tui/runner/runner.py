"""Runs a job in a worker process, so that an endless loop, an exit or a crash costs only that worker."""

import codecs
import json
import os
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from ascend_tui.errors import UsageError
from ascend_tui.runner.job import Job
from ascend_tui.runner.source import source_of

if TYPE_CHECKING:
    from emulator.trace.model import Trace

OUTPUT = "output"
POLL_SECONDS = 0.05
GRACE_SECONDS = 1.5  # For a worker that is told to stop, before it is killed.
# BLAS threads only get in each other's way on matrices of a tile's size.
THREADS = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")


@dataclass(frozen=True)
class Progress:
    launch: int = 0  # From 1; 0 before the first.
    steps: int = 0
    file: str = ""
    line: int = 0


def python_command(module: str, function: str, *args: str) -> list[str]:
    """Calls a function of ours, without the current folder on the path: a `random.py` there is not Python's."""
    boot = f"import sys; sys.path[:] = [*filter(None, sys.path), sys.argv[1]]; import {module}; {module}.{function}()"
    return [sys.executable, "-c", boot, str(Path(__file__).resolve().parents[2]), *args]


class Worker:
    """A process that waits for one job."""

    def __init__(self, preload: list[str]) -> None:
        self.process = subprocess.Popen(
            python_command("ascend_tui.runner.worker", "main", *preload),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**THREADS, "PYTHONHASHSEED": "0", **os.environ, "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"},
            start_new_session=True,  # No terminal to read from, and no Ctrl+C but ours.
        )
        self.messages: queue.Queue[dict[str, Any]] = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                with suppress(ValueError):  # Whatever the interpreter's start-up printed.
                    self.messages.put(dict(json.loads(line)))
        self.messages.put({"gone": True})

    def send(self, message: object) -> None:
        assert self.process.stdin
        with suppress(OSError, ValueError):
            pickle.dump(message, self.process.stdin)
            self.process.stdin.flush()

    def kill(self) -> None:
        """With all that the script started."""
        if self.process.returncode is None:
            with suppress(psutil.Error):
                for child in psutil.Process(self.process.pid).children(recursive=True):
                    with suppress(psutil.Error):
                        child.kill()
        if hasattr(os, "killpg"):
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        with suppress(OSError):
            assert self.process.stdin
            self.process.stdin.close()
        self.process.wait()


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
            self._next.kill()
            self._next = None

    def run(
        self,
        job: Job,
        on_progress: Callable[[Progress], object] | None = None,
        on_output: Callable[[str], object] | None = None,
    ) -> "Trace":
        """Whatever goes wrong is the trace's `failure`."""
        self._cancelled = self._discarded = False
        script, folder, trace = Path(os.path.abspath(job.script)), None, None
        try:
            source = source_of(job)
            folder = Path(tempfile.mkdtemp(prefix="ascend-tui-"))
            output, ending, last = self._follow(job, source, folder, on_progress, on_output)
            from emulator.trace.store import load  # Late, so that the worker starts while numpy loads here.

            trace = load(folder) if not self._discarded else None
        except (UsageError, OSError) as error:
            output, ending, last = "", str(error), Progress()
        finally:
            if folder and trace:
                weakref.finalize(trace, shutil.rmtree, folder, ignore_errors=True)
            elif folder:
                shutil.rmtree(folder, ignore_errors=True)
        from emulator.trace.model import Failure, Trace

        trace = trace or Trace(script)
        trace.script, trace.output = script, output
        if ending and not trace.failure:
            trace.failure = Failure(ending, ((last.file, last.line, ""),) if last.line else ())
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
            worker = self._next if self._next and self._next.process.poll() is None else Worker([])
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
                    if "progress" in message:
                        progress = Progress(*message.pop("progress"))
                        if on_progress:
                            on_progress(progress)
                    over = "done" in message or "gone" in message
                    over = over or (worker.process.poll() is not None and worker.messages.empty())
                    if text := decoder.decode(file.read(limits.output_bytes - file.tell())):
                        parts.append(text)
                        if on_output:
                            on_output(text)
                    if not ending and (ending := self._reason_to_stop(job, began, os.fstat(file.fileno()).st_size)):
                        worker.send(ending)
                        stopped = time.monotonic()
                    if over or (ending and time.monotonic() - stopped > GRACE_SECONDS):
                        break
                if "done" in message:
                    ending = ending or message["done"]
                elif not ending and not self._discarded:
                    ending = _why_gone(worker.process)
            finally:
                worker.kill()
        return "".join(parts), "the run was cancelled" if self._discarded else ending, progress

    def _reason_to_stop(self, job: Job, began: float, printed: int) -> str:
        if self._cancelled:
            return "the run was cancelled"
        if time.monotonic() - began > job.limits.seconds:
            return f"the run passed the limit of {job.limits.seconds:g} s; raise it with --timeout"
        if printed > job.limits.output_bytes:
            return f"the output passed the limit of {job.limits.output_bytes:,} bytes; raise it with --max-output"
        return ""


def _why_gone(process: "subprocess.Popen[bytes]") -> str:
    try:
        status = process.wait(GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        return "the script closed the files through which it is followed"
    if status >= 0:
        return f"the script's process ended abruptly, with status {status}"
    hint = "; the machine may have run out of memory" if -status == signal.SIGKILL else ""
    return f"the script's process was ended by signal {-status} ({signal.strsignal(-status)}){hint}"

"""The process in which the user's code runs. It takes one job on stdin, and reports progress on stdout."""

import gc
import importlib
import io
import json
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from pathlib import Path
from types import FrameType
from typing import BinaryIO

import numpy.ma  # noqa: F401  The first `unique` would import it, during the run.

import emulator.api.host  # noqa: F401  All of the emulator, before the script's folder joins the path.
from ascend_tui.private_names import run_exit_handlers
from ascend_tui.runner.full_disk import not_recorded
from ascend_tui.runner.job import Job
from ascend_tui.runner.source import changed_modules
from emulator.frontends.cpp.language import CPP
from emulator.frontends.languages import is_cpp, language_of
from emulator.frontends.pyasc.imports import emulated_imports
from emulator.frontends.pyasc.module_texts import modules_from
from emulator.frontends.pyasc.script import failure_of, keep_modules, run_script, use_source
from emulator.frontends.pyasc.user_code import in_library
from emulator.machine.device import device
from emulator.run import store
from emulator.run.run import Interrupted, Run
from emulator.trace import recorder as recording
from emulator.trace.model import Failure

HEARTBEAT_SECONDS = 0.2
UNBUFFERED_BYTES = 65536
RUNNER = os.path.dirname(__file__)
WORTH_PRELOADING = ("torch", "ml_dtypes", "emulator.frontends.cpp.run_program")


def execute(job: Job, source: str, folder: Path, announce: Callable[[str], object] = lambda text: None) -> None:
    """Run a job in this process, and leave its records in the folder."""
    file, modules = os.path.abspath(job.script), set(sys.modules)
    with (folder / store.RECORDS).open("wb") as records:
        sink = partial(store.write, records)
        arrays = folder if job.replayable else None
        run = Run(
            sink=sink,
            folder=arrays,
            platform=job.platform,
            l2=job.l2,
            max_steps=job.limits.steps,
            sample=job.sample,
            hardware_order=job.hardware_order,
        )
        use_source(run, file, source)
        with run, emulated_imports(job.seed), modules_from(changed_modules(job)), _lowering(job):
            try:
                if language_of(file) is CPP:
                    from ascend_tui.runner.cpp_job import run_cpp  # Python needs none of it.

                    failure = run_cpp(run, file, job, announce)
                elif job.case is None:
                    failure = run_script(run, file, job.args)
                else:
                    from ascend_tui.runner.pytest_case import run_case  # pytest is slow to import.

                    failure = run_case(run, file, job)
                if job.after and (failure is None or (run.launches and not failure.is_finding)):
                    failure = _run_after(run, job.after, file) or failure
            except Interrupted as error:
                failure = failure_of(run, error)
            keep_modules(run, modules)
        if run.write_error and not isinstance(run.write_error, FileNotFoundError):
            raise run.write_error
        if failure:
            sink(failure)


def _lowering(job: Job) -> AbstractContextManager[None]:
    if not job.lowered and not job.lowering_log:
        return nullcontext()
    from emulator.frontends.lowered.launches import lowering  # Python needs none of it.

    return lowering(job.lowering_log)


def _run_after(run: Run, after: Callable[[str], None], file: str) -> Failure | None:
    try:
        after(file)
    except BaseException as error:
        return failure_of(run, error)
    return None


class ProgressPipe:
    """The worker's end of the pipes to the runner."""

    def __init__(self) -> None:
        self.requests: BinaryIO = os.fdopen(os.dup(0), "rb")
        self._replies = os.dup(1)
        self._reason = ""
        self._heard = False
        self._main = threading.get_ident()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        # The runner knows that we have ended when this pipe closes, so no fork may hold it open.
        os.register_at_fork(after_in_child=lambda: os.dup2(os.open(os.devnull, os.O_WRONLY), self._replies))

    def say(self, **message: object) -> None:
        with suppress(OSError):
            os.write(self._replies, json.dumps(message).encode() + b"\n")

    def follow(self, script: str) -> None:
        signal.signal(signal.SIGINT, self._interrupt)
        for target in (self._listen, partial(self._report, script)):
            threading.Thread(target=target, daemon=True).start()

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            self._reason = pickle.load(self.requests)
            while not self._heard:
                signal.pthread_kill(self._main, signal.SIGINT)  # A real signal also ends a sleep.
                time.sleep(0.01)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        while frame and frame.f_code.co_filename not in (recording.__file__, store.__file__):
            frame = frame.f_back
        if frame or recording.recorder.is_flushing:  # Compiled code has no frames.
            return  # In the middle of a record. The signal comes again.
        if not self._heard:
            self._heard = True
            raise Interrupted(self._reason or "the script was interrupted")

    def _report(self, script: str) -> None:
        while True:
            time.sleep(HEARTBEAT_SECONDS)
            recording.recorder.flush_soon()
            buffer_long_output()
            frame = sys._current_frames().get(self._main)
            while (
                frame and (file := frame.f_code.co_filename) != script and (in_library(file) or file.startswith(RUNNER))
            ):
                frame = frame.f_back
            with suppress(RuntimeError):  # No run, just before or after it.
                place = (frame.f_code.co_filename, frame.f_lineno or 0) if frame else ("", 0)
                if hasattr(device, "grid") and is_cpp((site := recording.recorder.site).file):
                    place = site.file, site.line  # A C++ kernel has no frames here.
                run = Run.current()
                self.say(
                    progress=(run.launches, recording.recorder.count, *place, *run.progress()), uses=slow_imports()
                )


def buffer_long_output() -> None:
    """Output is written at once, so that a crash loses none. Past a screenful or so, speed matters more."""
    with suppress(OSError, ValueError):
        for stream in (sys.__stdout__, sys.__stderr__):
            if stream and stream.write_through and os.fstat(stream.fileno()).st_size > UNBUFFERED_BYTES:
                stream.reconfigure(write_through=False, line_buffering=False)


def slow_imports() -> list[str]:
    """The slow imports that the script has made, which the next worker can make ahead of time."""
    files = {name: getattr(sys.modules.get(name), "__file__", None) for name in WORTH_PRELOADING}
    return [name for name, file in files.items() if file and in_library(file)]


def end_as_python_would() -> None:
    """All of an exit that the script can notice. The rest takes a second with torch, so we skip it."""
    run_exit_handlers()
    for each in gc.get_objects():
        if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(OSError, ValueError):
                each.flush()


def main() -> None:
    line = ProgressPipe()
    for name in sys.argv[2:]:
        with suppress(Exception):  # The script meets the same error, at its own line.
            importlib.import_module(name)
    sys.dont_write_bytecode = True  # Python's cache misses a second save of a module within one second.
    gc.freeze()  # Or each full collection would walk all that has been imported.
    gc.set_threshold(20_000)  # A launch makes many small objects, and hardly any cycles.
    try:
        job, source, folder = pickle.load(line.requests)
    except EOFError:
        return
    output = os.open(folder / "output", os.O_WRONLY | os.O_APPEND)
    os.dup2(output, 1)
    os.dup2(output, 2)
    line.follow(os.path.abspath(job.script))
    try:
        execute(job, source, folder, lambda text: line.say(setting_up=text))
        end_as_python_would()
    except OSError as error:
        line.say(done=not_recorded(error, folder), uses=[])
    finally:
        line.say(done="", uses=slow_imports())
        os._exit(0)

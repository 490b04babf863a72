"""The Ascend C that Huawei's own front end makes of each kernel of a script."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ascend_tui.errors import UsageError
from ascend_tui.runner.job import Job
from ascend_tui.runner.runner import Runner
from ascend_tui.runner.source import changed_modules, source_of
from emulator.frontends.languages import is_cpp
from emulator.frontends.lowered import real_pyasc
from emulator.run.child_process import temporary_folder


@dataclass(frozen=True)
class Lowered:
    """One kernel, as one set of argument types and constants specialises it."""

    kernel: str
    file: str
    line: int  # Of the error if its place is known, or else of the kernel.
    code: str = ""
    error: str = ""


@dataclass(frozen=True)
class Lowering:
    kernels: list[Lowered]
    stopped: str = ""  # Why the script did not reach its end, so that launches may be missing.

    @property
    def ok(self) -> bool:
        return bool(self.kernels) and not any(kernel.error for kernel in self.kernels)


def lower(job: Job, cancelled: threading.Event | None = None) -> Lowering:
    """Raises UsageError if there is no real pyasc, or the script cannot be read."""
    if is_cpp(job.script):
        raise UsageError(f"{job.script.name} is Ascend C already; this shows what pyasc makes of a Python kernel")
    try:
        return _lower(job, job.script.resolve(), cancelled or threading.Event())
    except real_pyasc.NoPyasc as error:
        raise UsageError(str(error)) from None


def _lower(job: Job, script: Path, cancelled: threading.Event) -> Lowering:
    request: dict[str, object] = {"script": str(script), "source": source_of(job), "case": job.case, "args": job.args}
    request |= {"modules": changed_modules(job), "platform": job.platform, "seed": job.seed}
    with _scratch() as folder:
        with real_pyasc.start(folder, request) as child:
            status = child.wait(job.limits.seconds, cancelled)
        too_long = (
            "it was cancelled" if cancelled.is_set() else f"it passed the limit of {job.limits.seconds:g} seconds"
        )
        ending = too_long if status is None else real_pyasc.ending(folder, status)
        events = real_pyasc.events(folder)
    if any(event.get("lacks_package") for event in events):
        return _kernels_alone(job, script, cancelled)
    return _read_events(events, script, ending)


@contextmanager
def _scratch() -> Iterator[Path]:
    folder = temporary_folder()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _kernels_alone(job: Job, script: Path, cancelled: threading.Event) -> Lowering:
    """For a script whose packages pyasc's Python lacks: it runs on the emulator, which hands over each kernel."""
    with _scratch() as folder, closing(Runner()) as runner:
        (folder / "events.jsonl").touch()
        on_emulator = replace(job, replayable=False, lowered=False, lowering_log=folder)
        failure = runner.run(on_emulator, lambda _: runner.cancel() if cancelled.is_set() else None).failure
        events = real_pyasc.events(folder)
    if not failure:
        return _read_events([*events, {"event": "done"}], script, "")
    line = next((line for file, line, _ in reversed(failure.frames) if Path(file).resolve() == script), None)
    return _read_events([*events, {"event": "stopped", "message": failure.message, "line": line}], script, "")


def _read_events(events: list[dict[str, Any]], script: Path, ending: str) -> Lowering:
    kernels: list[Lowered] = []
    launch = None
    stopped = f"{script.name} did not finish: {ending}"
    for event in events:
        match event["event"]:
            case "launch":
                launch = Lowered(event["kernel"], event["file"], event["line"])
            case "code" if launch:
                kernels.append(replace(launch, code=event["code"]))
            case "error" if launch:
                file, line = event["place"] or (launch.file, launch.line)
                kernels.append(Lowered(launch.kernel, file, line, error=event["message"]))
            case "launched":
                launch = None
            case "stopped":
                place = f"{script.name}:{event['line']}" if event["line"] else script.name
                stopped = f"{place}: {event['message']}"
                break
            case "done":
                stopped = "" if kernels else f"{script.name} launched no kernel"
    if launch:
        kernels.append(replace(launch, error=f"the front end did not finish: {ending}"))
    return Lowering(list(dict.fromkeys(kernels)), stopped)

"""The Ascend C that Huawei's own front end makes of each kernel of a script."""

import json
import os
import shutil
import subprocess
import sys
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ascend_tui.errors import UsageError
from ascend_tui.runner.job import Job
from ascend_tui.runner.source import changed_modules, source_of
from emulator.frontends.languages import is_cpp
from emulator.run.child_process import ChildProcess, temporary_folder

PYTHON_VARIABLE = "ASCEND_TUI_PYASC_PYTHON"
HOW_TO_INSTALL = f"""The Ascend C comes from the real pyasc, which is not installed. It needs no CANN and no NPU:
    pip install '.[lower]'    (in the clone; or: pip install pyasc==1.1.1)
This takes Linux, Python 3.10 to 3.12 and numpy below 2. To keep it in another environment,
install it there and set {PYTHON_VARIABLE} to that environment's python."""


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
    script = job.script.resolve()
    request: dict[str, object] = {"script": str(script), "source": source_of(job), "case": job.case, "args": job.args}
    request["modules"] = changed_modules(job)
    folder = temporary_folder()
    try:
        (folder / "request.json").write_text(json.dumps({**request, "platform": job.platform, "seed": job.seed}))
        (folder / "events.jsonl").touch()
        ending = _run_child(folder, job.limits.seconds, cancelled or threading.Event())
        lines = (folder / "events.jsonl").read_text(encoding="utf-8").split("\n")[:-1]
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    return _read_events([json.loads(line) for line in lines], script, ending)


def _run_child(folder: Path, seconds: float, cancelled: threading.Event) -> str:
    """Returns what to say if it turns out not to have finished."""
    python = os.environ.get(PYTHON_VARIABLE) or sys.executable
    # pyasc only checks that its tools exist. Its cache must be ours, as it gets kernels that were never compiled.
    tools = {"PYASC_COMPILER": sys.executable, "PYASC_LINKER": sys.executable, "PYASC_CACHE_DIR": str(folder / "cache")}
    command = [python, str(Path(__file__).with_name("lower_child.py")), str(folder)]
    with (folder / "stderr").open("ab") as stderr:
        try:
            child = ChildProcess(command, env=tools, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=stderr)
        except OSError as error:
            raise UsageError(f"{PYTHON_VARIABLE}: cannot run {python}: {error.strerror}") from None
    with child:
        if child.wait(seconds, cancelled) is None:
            return "it was cancelled" if cancelled.is_set() else f"it passed the limit of {seconds:g} seconds"
    said = (folder / "stderr").read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
    if said == "ModuleNotFoundError: No module named 'numpy'":
        raise UsageError(HOW_TO_INSTALL)
    return f"its process ended with status {child.status}" + (f": {said}" if said else "")


def _read_events(events: list[dict[str, Any]], script: Path, ending: str) -> Lowering:
    kernels: list[Lowered] = []
    launch = None
    stopped = f"{script.name} did not finish: {ending}"
    for event in events:
        match event["event"]:
            case "missing":
                raise UsageError(HOW_TO_INSTALL)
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

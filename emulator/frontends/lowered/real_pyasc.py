"""The process in which the real pyasc runs. It may be another Python, with nothing but pyasc and numpy."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from emulator.run.child_process import ChildProcess

PYTHON_VARIABLE = "ASCEND_TUI_PYASC_PYTHON"
HOW_TO_INSTALL = f"""The Ascend C comes from the real pyasc, which is not installed. It needs no CANN and no NPU:
    pip install '.[lower]'    (in the clone; or: pip install pyasc==1.1.1)
This takes Linux, Python 3.10 to 3.12 and numpy below 2. To keep it in another environment,
install it there and set {PYTHON_VARIABLE} to that environment's python."""


class NoPyasc(Exception):
    """Its text says how to get it."""


def start(folder: Path, request: dict[str, Any]) -> ChildProcess:
    """child.py says what a request is. Raises NoPyasc."""
    (folder / "request.json").write_text(json.dumps(request))
    (folder / "events.jsonl").touch()
    python = os.environ.get(PYTHON_VARIABLE) or sys.executable
    # pyasc only checks that its tools exist. Its cache must be ours, as it gets kernels that were never compiled.
    tools = {"PYASC_COMPILER": sys.executable, "PYASC_LINKER": sys.executable, "PYASC_CACHE_DIR": str(folder / "cache")}
    command = [python, str(Path(__file__).with_name("child.py")), str(folder)]
    pipes = subprocess.DEVNULL if "script" in request else subprocess.PIPE
    with (folder / "stderr").open("ab") as stderr:
        try:
            return ChildProcess(command, env=tools, stdin=pipes, stdout=pipes, stderr=stderr)
        except OSError as error:
            raise NoPyasc(f"{PYTHON_VARIABLE}: cannot run {python}: {error.strerror}") from None


def events(folder: Path) -> list[dict[str, Any]]:
    """Raises NoPyasc."""
    told = [json.loads(line) for line in (folder / "events.jsonl").read_text(encoding="utf-8").split("\n")[:-1]]
    if any(event["event"] == "missing" for event in told):
        raise NoPyasc(HOW_TO_INSTALL)
    return told


def ending(folder: Path, status: int | None) -> str:
    """What to say of a process that has ended too early. Raises NoPyasc."""
    said = (folder / "stderr").read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
    if said == "ModuleNotFoundError: No module named 'numpy'":
        raise NoPyasc(HOW_TO_INSTALL)
    return f"its process ended with status {status}" + (f": {said}" if said else "")

"""Our child processes: how one is started, spoken to and ended."""

import json
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

# BLAS threads only get in each other's way on matrices of a tile's size.
THREADS = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")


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

    def why_gone(self) -> str:
        try:
            status = self.process.wait(1)
        except subprocess.TimeoutExpired:
            return "the script closed the files through which it is followed"
        if status >= 0:
            return f"the script's process ended abruptly, with status {status}"
        hint = "; the machine may have run out of memory" if -status == signal.SIGKILL else ""
        return f"the script's process was ended by signal {-status} ({signal.strsignal(-status)}){hint}"

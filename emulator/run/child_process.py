"""Starts, limits and ends child processes, so that none of them or their descendants outlives this process.

A child gets a tag in its environment, which all that it starts inherits. So a descendant is found even after it has
left the child's process group and lost its parent. SIGKILL gives us no time to look, so a shell waits on a pipe from
this process, and does the same clean-up if that pipe closes without a word.
"""

import atexit
import glob
import itertools
import math
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

import psutil

TAG = "ASCEND_TUI_STARTED_BY"  # A chain of names, each ended by a dot. A descendant's begins with its ancestor's.
# BLAS threads only get in each other's way on matrices of a tile's size.
THREADS = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
POLL_SECONDS = 0.02

Stream = int | IO[Any] | None  # As in `subprocess.Popen`.
_numbers = itertools.count()
_lock = threading.Lock()


class ChildProcess:
    """A child with binary pipes on stdin and stdout. As a context manager, it is ended on the way out."""

    def __init__(
        self,
        command: Sequence[str | Path],
        *,
        env: Mapping[str, str] | None = None,
        stdin: Stream = subprocess.PIPE,
        stdout: Stream = subprocess.PIPE,
        stderr: Stream = subprocess.DEVNULL,
        pass_fds: Sequence[int] = (),
        cwd: str | Path | None = None,
    ) -> None:
        """`env` is added to this process's environment. Raises OSError if the program cannot be started."""
        self._tag = f"{_own_tag()}{os.getpid()}-{next(_numbers)}."
        self._ended = False
        self._process = subprocess.Popen(
            command,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            pass_fds=pass_fds,
            cwd=cwd,
            env={**THREADS, **os.environ, **(env or {}), TAG: self._tag},
            start_new_session=True,  # It cannot read the terminal, and Ctrl+C reaches only us.
        )
        self.pid = self._process.pid

    def __enter__(self) -> "ChildProcess":
        return self

    def __exit__(self, *_: object) -> None:
        self.end()
        if self._process.stdout:
            self._process.stdout.close()

    @property
    def stdin(self) -> IO[bytes]:
        assert self._process.stdin
        return self._process.stdin

    @property
    def stdout(self) -> IO[bytes]:
        assert self._process.stdout
        return self._process.stdout

    @property
    def status(self) -> int | None:
        """None while it runs, and negative if a signal ended it."""
        return self._process.poll()

    def wait(self, seconds: float = math.inf, cancelled: threading.Event | None = None) -> int | None:
        """Its status, or None if the time is up or the event is set first."""
        deadline = time.monotonic() + seconds
        while self.status is None and time.monotonic() < deadline and not (cancelled and cancelled.is_set()):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(POLL_SECONDS)
        return self.status

    def kill(self) -> None:
        """Kill it and all that it started. Another thread may call this, to free one that is reading from it."""
        if not self._ended:
            _kill_tagged(self._tag)
            with suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)

    def end(self) -> None:
        """Kill it, and wait until it is gone. Its stdout stays open, for a thread that may still be reading."""
        self.kill()
        self._ended = True
        if self._process.stdin:
            with suppress(OSError):
                self._process.stdin.close()
        self._process.wait()


def how_it_ended(status: int) -> str:
    """The rest of a sentence that begins with the process."""
    if status >= 0:
        return f"ended abruptly, with status {status}"
    hint = "; the machine may have run out of memory" if -status == signal.SIGKILL else ""
    return f"was ended by signal {-status} ({signal.strsignal(-status)}){hint}"


def python_command(module: str, function: str, *args: str) -> list[str]:
    """Calls a function of ours, without the current folder on the path: a `random.py` there is not Python's."""
    boot = f"import sys; sys.path[:] = [*filter(None, sys.path), sys.argv[1]]; import {module}; {module}.{function}()"
    return [sys.executable, "-c", boot, str(Path(__file__).resolve().parents[2]), *args]


def temporary_folder() -> Path:
    """A new folder. If its user has not removed it by the time that we end, it is removed then."""
    os.makedirs(tempfile.gettempdir(), exist_ok=True)  # A cleaner may have taken it since we started.
    return Path(tempfile.mkdtemp(prefix=f"ascend-tui-{_own_tag()}"))


def _own_tag() -> str:
    """A process that we started has one already, and the process at the top cleans up after it."""
    with _lock:
        return os.environ.get(TAG) or _arrange_clean_up()


@cache
def _arrange_clean_up() -> str:
    tag, owner = f"{os.urandom(6).hex()}.", os.getpid()
    clean_up = python_command(__name__, "_clean_up_for_parent", tag, tempfile.gettempdir())
    shell = subprocess.Popen(
        ["/bin/sh", "-c", 'read word || exec "$@"', "ascend-tui-clean-up", *clean_up],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )

    @atexit.register
    def at_exit() -> None:
        if os.getpid() == owner:  # Not in a fork.
            _clean_up(tag, tempfile.gettempdir())
            shell.communicate(b"done\n")

    return tag


def _clean_up_for_parent() -> None:
    _clean_up(*sys.argv[2:])


def _clean_up(tag: str, temporary: str) -> None:
    _kill_tagged(tag)
    for folder in glob.glob(os.path.join(glob.escape(temporary), f"ascend-tui-{tag}*")):
        shutil.rmtree(folder, ignore_errors=True)


def _kill_tagged(tag: str) -> None:
    """Again and again, since one of them may start another meanwhile."""
    killed: set[psutil.Process] = set()
    while found := _tagged(tag) - killed:
        killed |= found
        for process in found:
            with suppress(psutil.Error):
                process.kill()


def _tagged(tag: str) -> set[psutil.Process]:
    """The processes with a tag, and their descendants, which may have been given an environment without it."""
    found: set[psutil.Process] = set()
    since = psutil.Process().create_time()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.create_time() >= since and process.environ().get(TAG, "").startswith(tag):
                found |= {process, *process.children(recursive=True)}
    return found

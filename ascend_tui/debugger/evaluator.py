"""Runs the user's expressions in a process of their own, where they can be killed and can harm nothing of ours."""

import faulthandler
import os
import pickle
import threading
import time
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar, cast

from ascend_tui.debugger.inspector import Inspector, reason
from emulator.run.child_process import ChildProcess, python_command
from emulator.run.store import load
from emulator.trace.model import Trace

P = ParamSpec("P")
T = TypeVar("T")

TICK = 0.2  # Seconds between restarts of the watchdog, since each costs a thread.


class Interrupted(ValueError):
    """The process ended before it answered."""


class Cancelled(Interrupted):
    def __init__(self) -> None:
        super().__init__("cancelled")


class Evaluator:
    """The process starts when it is first needed, and again after it has ended."""

    def __init__(self, seconds: float = 10) -> None:
        self.seconds = seconds  # For one expression at one place.
        self._process: ChildProcess | None = None
        self._turn = threading.Lock()
        self._asking = self._cancelled = self._closed = False

    def ask(self, trace: Trace, method: Callable[Concatenate[Inspector, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Call a method of the process's Inspector. Raises ValueError with the reason if that fails."""
        with self._turn:
            self._cancelled, self._asking = False, True
            start = time.monotonic()
            try:
                process = self._process = self._process or ChildProcess(python_command(__name__, "serve"))
                if self._cancelled or self._closed:
                    raise EOFError
                pickle.dump((trace.folder, self.seconds, method, args, kwargs), process.stdin)
                process.stdin.flush()
                failed, answer = pickle.load(process.stdout)
            except (EOFError, OSError, pickle.UnpicklingError):
                self._end()
                if self._cancelled or self._closed:
                    raise Cancelled from None
                if time.monotonic() - start >= self.seconds:
                    raise Interrupted(f"an expression took more than {self.seconds:g} s, and was stopped") from None
                raise Interrupted("an expression ended the process that evaluated it") from None
            except KeyboardInterrupt:  # The late answer would be read as that of the next question.
                self._end()
                raise
            finally:
                self._asking = False
        if failed:
            raise ValueError(answer)
        return cast(T, answer)

    def cancel(self) -> None:
        if self._asking:
            self._cancelled = True
            if process := self._process:
                process.kill()

    def close(self) -> None:
        self._closed = True
        self.cancel()
        with self._turn:
            self._end()

    def _end(self) -> None:
        if process := self._process:
            self._process = None
            process.end()
            process.stdout.close()


class Watchdog:
    """Ends the process unless it is called in time. It needs no GIL, which `9**9**9` never lets go."""

    def __init__(self) -> None:
        self.seconds = self.due = 0.0

    def __call__(self) -> None:
        if (now := time.monotonic()) >= self.due:
            self.due = now + TICK
            faulthandler.dump_traceback_later(self.seconds + TICK, exit=True)

    def rest(self) -> None:
        self.due = 0
        faulthandler.cancel_dump_traceback_later()


def serve() -> None:
    # An expression that prints, or reads input, must not reach the pipes.
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    watchdog, inspector = Watchdog(), None
    while True:
        folder, watchdog.seconds, method, args, kwargs = pickle.load(source)
        try:
            if inspector is None or inspector.trace.folder != folder:
                inspector = Inspector(load(folder), watchdog)
            watchdog()
            answer = False, method(inspector, *args, **kwargs)
        except BaseException as error:
            answer = True, reason(error).removeprefix("ValueError: ")
        watchdog.rest()
        pickle.dump(answer, sink)
        sink.flush()

"""Runs a script as `python FILE` would, and says why it failed in the user's own frames."""

import io
import linecache
import os
import sys
import traceback
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from types import ModuleType

from emulator.frontends.pyasc.missing_names import explain_attribute
from emulator.frontends.pyasc.mistakes import explain_error
from emulator.frontends.pyasc.numpy_torch_hooks import failed_comparison
from emulator.frontends.pyasc.user_code import in_library
from emulator.machine.core import OUTSIDE_A_LAUNCH, NotOnACore
from emulator.machine.device import device
from emulator.machine.guards.report import KernelStop
from emulator.run.run import Interrupted, Run
from emulator.run.store import Source
from emulator.trace.model import Failure
from emulator.trace.recorder import StepLimit

MAX_FRAMES = 12
MAX_MESSAGE = 4000


def use_source(run: Run, file: str, source: str) -> None:
    """This text stands for the file, whatever is on disk by now."""
    linecache.cache[file] = len(source), None, io.StringIO(source).readlines(), file
    run.sources[file] = source
    run.sink(Source(file, source))


def run_script(run: Run, file: str, args: Sequence[str]) -> Failure | None:
    """The script's text is in `run.sources`. It becomes `__main__`, and its folder joins the path."""
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__ = file
    sys.argv = [file, *args]
    sys.path.insert(0, os.path.dirname(os.path.realpath(file)))
    try:
        exec(compile(run.sources[file], file, "exec", dont_inherit=True), vars(module))
    except BaseException as error:
        return failure_of(run, error)
    return None


def failure_of(run: Run, error: BaseException) -> Failure | None:
    if isinstance(error, SystemExit) and error.code in (None, 0):
        return None
    frames = [
        (frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    if isinstance(error, Interrupted):
        frames.pop()  # The signal's handler.
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno or 1, "<module>"))
    frames = [frame for frame, _ in groupby(frames) if frame[0] in run.sources or not in_library(frame[0])]
    frames = [(os.path.abspath(file), line, name) for file, line, name in frames[-MAX_FRAMES:]]
    if isinstance(inner := getattr(error, "failure", None), Failure):  # It goes on in a kernel of another language.
        return replace(inner, frames=(*frames, *inner.frames))
    for file, _, _ in frames:
        run.keep_source(file)
    raised = bool(frames) and linecache.getline(*frames[-1][:2]).lstrip().startswith("raise ")
    is_check = raised or isinstance(error, AssertionError | SystemExit) or type(error).__name__ == "Failed"  # pytest's.
    mismatch = failed_comparison(run, error) if is_check else None
    return Failure(_message(error)[:MAX_MESSAGE], tuple(frames), isinstance(error, KernelStop), is_check, mismatch)


def _message(error: BaseException) -> str:
    match error:
        case Interrupted() | StepLimit() | KernelStop():
            return str(error)
        case SystemExit(code=int(status)):
            return f"the script exited with status {status}"
        case SyntaxError():
            return f"{type(error).__name__}: {error.msg}"
        case AttributeError() if error.obj is device:  # It has a launch's state only during one.
            error = NotOnACore(OUTSIDE_A_LAUNCH).with_traceback(error.__traceback__)
        case AttributeError():
            error = explain_attribute(error)
        case RecursionError():
            return f"RecursionError: calls are nested more than {sys.getrecursionlimit():,} deep"
    help = explain_error(error)
    shown = RuntimeError(error) if isinstance(error, NotOnACore) else error
    return "".join(traceback.format_exception_only(shown)).strip() + f"; {help}" * bool(help)


def keep_modules(run: Run, before: set[str]) -> None:
    """Record the user's own modules among those that were imported, so that they can be shown and watched."""
    for name in sorted(sys.modules.keys() - before):
        module = sys.modules[name]
        file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        if (
            isinstance(file, str)
            and file.endswith(".py")
            and not in_library(file)
            and not name.startswith("ascend_tui")
        ):
            run.keep_source(os.path.abspath(file))

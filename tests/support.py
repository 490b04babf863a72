"""Runs scripts in the test's own process, which is much quicker than a worker."""

import atexit
import contextlib
import io
import shutil
import sys
import tempfile
import textwrap
import weakref
from pathlib import Path

from ascend_tui.runner.job import Job, Limits
from ascend_tui.runner.source import source_of
from ascend_tui.runner.worker import execute
from emulator.imports import emulated_imports
from emulator.run import Run
from emulator.trace.model import Trace
from emulator.trace.store import Reader, load
from emulator.user_code import in_library

ROOT = Path(__file__).parents[1]
KERNELS = ROOT / "kernels"
_SCRIPTS = Path(tempfile.mkdtemp(prefix="ascend-tests-"))
atexit.register(shutil.rmtree, _SCRIPTS, ignore_errors=True)


def run_file(path, *extra, constants=None, args=(), max_steps=Limits.steps, **options):
    """The trace of a script. `options` are those of a Job."""
    job = Job(Path(path), args=(*extra, *args), constants=constants or {}, limits=Limits(steps=max_steps), **options)
    folder, output = Path(tempfile.mkdtemp(dir=_SCRIPTS)), io.StringIO()
    modules, search_path, argv = dict(sys.modules), list(sys.path), sys.argv
    try:
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            execute(job, source_of(job), folder)
    finally:
        sys.path[:], sys.argv, sys.modules["__main__"] = search_path, argv, modules["__main__"]
        for name in sys.modules.keys() - modules.keys():
            file = vars(sys.modules[name]).get("__file__") or "<>"
            if not in_library(file) and not name.startswith(("ascend_tui", "tests")):
                del sys.modules[name]
    trace = load(folder)
    trace.output = output.getvalue()
    weakref.finalize(trace, shutil.rmtree, folder, ignore_errors=True)
    return trace


def run_source(text, **options):
    path = Path(tempfile.mkdtemp(dir=_SCRIPTS)) / "script.py"
    path.write_text(textwrap.dedent(text), encoding="utf-8")
    return run_file(path, **options)


@contextlib.contextmanager
def emulated(folder=None):
    """Lets a test launch its own kernels. Gives the trace, which grows with each launch."""
    trace = Trace(Path())
    with Run(sink=Reader(trace).add, folder=folder), emulated_imports(0):
        yield trace


def serious(trace):
    """The codes of a trace's errors and warnings."""
    return [finding.code for finding in trace.findings if finding.severity != "note"]

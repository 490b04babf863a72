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

import psutil

from ascend_tui.runner.job import Job, Limits
from ascend_tui.runner.source import source_of
from ascend_tui.runner.worker import execute
from emulator.frontends.pyasc.imports import emulated_imports
from emulator.frontends.pyasc.user_code import in_library
from emulator.run.run import Run
from emulator.run.store import Reader, load
from emulator.trace.model import Trace

ROOT = Path(__file__).parents[1]
KERNELS = ROOT / "kernels"
_SCRIPTS = Path(tempfile.mkdtemp(prefix="ascend-tests-"))
atexit.register(shutil.rmtree, _SCRIPTS, ignore_errors=True)


def run_file(path, *extra, constants=None, args=(), max_steps=Limits.steps, **options):
    """The trace of a script. `options` are those of a Job."""
    job = Job(Path(path), args=(*extra, *args), constants=constants or {}, limits=Limits(steps=max_steps), **options)
    return run_job(job)


def run_job(job):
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


def children(pid=None):
    """A process's descendants, without the shell that waits to clean up after it."""
    found = psutil.Process(pid).children(recursive=True)
    with contextlib.suppress(psutil.Error):
        found = [child for child in found if "ascend-tui-clean-up" not in child.cmdline()]
    return set(found)


def serious(trace):
    """The codes of a trace's errors and warnings."""
    return [finding.code for finding in trace.findings if finding.severity != "note"]


PRELUDE = """\
import asc
import numpy as np
from asc import HardEvent, PipeID, TPosition
from asc.runtime import config

def fence():
    asc.pipe_barrier(PipeID.PIPE_ALL)

def flag(event):
    asc.set_flag(event, 0)
    asc.wait_flag(event, 0)

@asc.jit({options})
def kernel(x, z):
    core = asc.get_block_idx()
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    a = asc.LocalTensor(asc.float32, TPosition.VECIN, 0x20000, 256)
    b = asc.LocalTensor(asc.float32, TPosition.VECOUT, 0x21000, 256)
"""


def run_body(body, cores=1, check="", options="", **job):
    """Runs statements as a kernel. It has 1,024 floats in `x_gm` (0, 1, ...) and `z_gm`, and 256 in `a` and `b`."""
    options = options or "kernel_type=config.KernelType.MIX_AIV_1_0" * (cores > 1)  # So that they can have barriers.
    host = f"\nx, z = np.arange(1024, dtype=np.float32), np.zeros(1024, np.float32)\nkernel[{cores}](x, z)\n"
    body = textwrap.indent(textwrap.dedent(body), "    ")
    return run_source(PRELUDE.format(options=options) + body + host + textwrap.dedent(check), **job)


def line_of(trace, finding):
    return trace.sources[finding.file].splitlines()[finding.line - 1].strip()


def assert_clean(trace):
    assert trace.failure is None, trace.failure.message
    assert serious(trace) == [], trace.findings[0].message

"""Whatever a script does, it costs one worker, gives a short reason, and leaves nothing behind."""

import gc
import json
import os
import sys
import textwrap
import threading
import time
from contextlib import closing

import psutil
import pytest

from ascend_tui.runner.job import Job, Limits
from ascend_tui.runner.runner import Runner
from tests.support import children

KERNEL = """\
import os, signal, sys, time
import asc
import numpy as np

@asc.jit
def kernel(passes, then: asc.ConstExpr):
    for i in range(passes):
        asc.pipe_barrier(asc.PipeID.PIPE_V)
    then()

"""
FIRST_LINE = KERNEL.count("\n") + 1


@pytest.fixture
def runner():
    before = children()
    with closing(Runner()) as runner:
        yield runner
    assert children() <= before


@pytest.fixture
def run(tmp_path, runner):
    def run(text, on_progress=None, **limits):
        script = tmp_path / "my kernel.py"
        script.write_text(KERNEL + textwrap.dedent(text), encoding="utf-8")
        return runner.run(Job(script, limits=Limits(**limits)), on_progress)

    return run


def lines(trace):
    assert {file for file, _, _ in trace.failure.frames} <= {str(trace.script)}
    return [line for _, line, _ in trace.failure.frames]


def test_a_script_runs_as_python_would_run_it(tmp_path, runner):
    (tmp_path / "helper.py").write_text("VALUE = 4")
    (tmp_path / "emulator.py").write_text("raise SystemExit(3)")
    script = tmp_path / "main.py"
    script.write_text(
        "import atexit, sys, helper, asc\natexit.register(print, 'bye')\n"
        "print(__name__, sys.argv[1:], helper.VALUE)\nprint('中文', file=sys.stderr)\nsys.exit()",
        encoding="utf-8",
    )
    trace = runner.run(Job(script, args=("-r", "Model")))
    assert (trace.failure, trace.output) == (None, "__main__ ['-r', 'Model'] 4\n中文\nbye\n")
    assert list(trace.sources) == [str(script), str(tmp_path / "helper.py")]


def test_threads_end_and_open_files_are_flushed(run, tmp_path):
    text = f"""
    from concurrent.futures import ThreadPoolExecutor
    log, pool = open({str(tmp_path / "log")!r}, "w"), ThreadPoolExecutor()
    pool.submit(lambda: time.sleep(0.2) or log.write("late"))
    """
    assert run(text).ok
    assert (tmp_path / "log").read_text() == "late"


def test_a_spare_worker_never_has_stale_modules(tmp_path):
    script = tmp_path / "main.py"
    script.write_text("import helper\nprint(helper.VALUE)")
    with closing(Runner(spare=True)) as runner:
        for value in "12":
            (tmp_path / "helper.py").write_text(f"VALUE = {value}")
            os.utime(tmp_path / "helper.py", (1e9, 1e9))  # Two saves within a second, as Python's own cache sees them.
            assert runner.run(Job(script)).output == f"{value}\n"


def test_random_data_follows_the_seed(tmp_path, runner):
    script = tmp_path / "main.py"
    script.write_text(
        "import random, numpy as np\nprint(random.random(), np.random.rand(), np.random.default_rng().random())"
    )
    first, again, other = (runner.run(Job(script, seed=seed)).output.split() for seed in (0, 0, 1))
    assert first == again
    assert not set(first) & set(other)


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("def broken(:", "SyntaxError", [FIRST_LINE]),
        ("kernel[1](1, lambda: 1 / 0)", "ZeroDivisionError", [FIRST_LINE, 9, FIRST_LINE]),
        ("input()", "EOFError", [FIRST_LINE]),
        ("sys.exit(3)", "status 3", [FIRST_LINE]),
        ("def f(): f()\nkernel[1](1, f)", "RecursionError", [FIRST_LINE + 1, 9, FIRST_LINE]),
        ("np.empty(1 << 50)", "MemoryError", [FIRST_LINE]),
    ],
)
def test_a_failure_is_told_at_the_users_line(run, text, words, expected):
    trace = run(text)
    assert words in trace.failure.message
    assert lines(trace) == expected


@pytest.mark.parametrize(
    ("ending", "words"),
    [("os._exit(0)", "ended abruptly"), ("os.kill(os.getpid(), 9)", "out of memory"), ("os.abort()", "signal 6")],
)
@pytest.mark.skipif(sys.platform == "win32", reason="signals")
def test_a_worker_that_dies_leaves_its_trace(run, ending, words):
    trace = run(f"kernel[1](3, int)\nkernel[1](500, lambda: {ending})")
    assert words in trace.failure.message
    assert [launch.finished for launch in trace.launches] == [True, False]
    assert len(trace.launches[1]) >= 500 * 15 / 16 and trace.failure.frames[-1][1] in (8, 9)
    assert trace.launches[1].schedule.cycles > 0


@pytest.mark.skipif(sys.platform == "win32", reason="fork")
def test_a_fork_that_outlives_the_worker_does_not_hold_the_run(run):
    assert "status 4" in run("os._exit(4) if os.fork() else time.sleep(99)", seconds=30).failure.message


def test_a_busy_interface_does_not_mistake_the_end_for_a_crash(run, monkeypatch):
    def slow(line, loads=json.loads):
        time.sleep(0.3)
        return loads(line)

    monkeypatch.setattr(json, "loads", slow)
    assert run("kernel[1](3, int)").failure is None


def test_the_step_limit(run):
    trace = run("kernel[2](1_000_000_000, int)", steps=500)
    assert "500 steps" in trace.failure.message and "--max-steps" in trace.failure.message
    assert (lines(trace)[-1], len(trace.launches[0])) == (8, 500)


@pytest.mark.parametrize("forever", ["while True: pass", "time.sleep(1000)"])
def test_a_loop_that_makes_no_call_is_stopped_where_it_is(run, runner, forever):
    text = f"def spin():\n    {forever}\nkernel[1](3, spin)"
    trace = run(text, lambda progress: progress.line == FIRST_LINE + 1 and runner.cancel())
    assert (trace.failure.message, lines(trace)[-1]) == ("the run was cancelled", FIRST_LINE + 1)
    assert len(trace.launches[0]) >= 3


def test_the_time_limit_holds_for_a_script_that_swallows_the_interrupt(run):
    trace = run("while True:\n    try: time.sleep(9)\n    except BaseException: pass", seconds=0.5)
    assert "--timeout" in trace.failure.message


def test_a_time_limit_that_ends_before_the_worker_has_started(run, monkeypatch):
    monkeypatch.setattr("ascend_tui.runner.runner.GRACE_SECONDS", 0)
    assert "--timeout" in run("kernel[1](3, int)", seconds=0.001).failure.message


def test_the_output_limit(run):
    trace = run("while True: print('x' * 99)", output_bytes=10_000)
    assert "--max-output" in trace.failure.message
    assert (len(trace.output), lines(trace)) == (10_000, [FIRST_LINE])


def test_the_source_limit(run):
    assert "--max-source" in run("# " + "x" * 2000, source_bytes=1000).failure.message


def test_a_run_that_is_replaced_ends_at_once(run, runner):
    trace = run("kernel[1](1_000_000_000, int)", lambda _: threading.Thread(target=runner.cancel, args=[False]).start())
    assert (trace.failure.message, trace.launches) == ("the run was cancelled", [])


def test_what_the_script_started_ends_with_it(run):
    trace = run("import subprocess\nprint(subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)']).pid)")
    try:
        child = psutil.Process(int(trace.output))
        psutil.wait_procs([child], timeout=0.5)
        assert child.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        assert trace.ok


def test_the_files_of_a_trace_go_with_it(run):
    trace = run("kernel[1](3, int)")
    folder = trace.folder
    assert folder.is_dir()
    del trace
    gc.collect()
    assert not folder.exists()

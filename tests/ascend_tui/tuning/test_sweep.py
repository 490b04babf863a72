import io
import json
import signal
import subprocess
import sys
import time

import psutil
import pytest
from rich.console import Console

from ascend_tui.commands.sweep import sweep_command
from ascend_tui.errors import UsageError
from ascend_tui.runner.job import Job, Limits
from ascend_tui.tuning.sweep import Sweep
from ascend_tui.views.theme import Theme
from tests.support import KERNELS, ROOT, children

# Mode 0 is clean. The others would all beat it.
MODES = """
MODE = 0
if MODE:
    TOTAL = CORES * TILE
if MODE == 1:
    TILE, TOTAL = 65536, 65536 * CORES
main()
assert MODE != 2, "[red]wrong[/red]"
if MODE == 3:
    import os
    os._exit(7)
"""


def swept(job, grid, json_path=None):
    console = Console(file=io.StringIO(), width=120)
    return sweep_command(console, job, grid, json_path, Theme()), console.file.getvalue()


def test_every_combination_is_ranked(tmp_path):
    grid = {"TILE": ["1024", "2048"], "BUFFER_NUM": ["1", "2", "2"]}
    status, text = swept(Job(KERNELS / "sinh.py"), grid, tmp_path / "out.json")
    report = json.loads((tmp_path / "out.json").read_text())
    runs = report["runs"]
    assert (status, report["format"], runs[0]["set"]) == (0, 1, {"TILE": 2048, "BUFFER_NUM": 2})
    cycles = [run["launches"][0]["cycles"] for run in runs]
    assert len(cycles) == 4 and cycles == sorted(cycles)
    assert all(run["peak_bytes"]["UB"] == (2 * run["set"]["BUFFER_NUM"] + 1) * run["set"]["TILE"] * 4 for run in runs)
    assert f"4 combinations. Best: TILE=2048 BUFFER_NUM=2, {cycles[0]:,} cycles" in text


def test_a_failure_is_shown_with_its_reason_and_never_wins(tmp_path):
    script = tmp_path / "k.py"
    script.write_text((KERNELS / "sinh.py").read_text().partition("if __name__")[0] + MODES)
    status, text = swept(Job(script), {"MODE": ["3", "2", "1", "0"]})
    assert status == 0 and "3 failed. Best: MODE=0" in text
    for words in ("capacity at line", "AssertionError at line", "[red]wrong[/red]", "status 7"):
        assert words in text


def test_a_race_with_the_right_numbers_does_not_win():
    status, text = swept(Job(KERNELS / "bugs/missing_sync.py"), {"TILE": ["2048"]})
    assert status == 1 and "race at line" in text and "Best" not in text


@pytest.mark.parametrize(
    ("grid", "words"),
    [
        ({"TIL": ["1"]}, "BUFFER_NUM, TILE, CORES, TOTAL"),
        ({"TILE": ["1", "big"]}, "TILE=big"),
        ({}, "needs a constant"),
        ({"TILE": list("1234")}, "--max-combinations"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_runs(grid, words):
    with pytest.raises(UsageError, match=words):
        Sweep(Job(KERNELS / "sinh.py", limits=Limits(combinations=3)), grid)


def test_the_report_never_overwrites_the_script(tmp_path):
    (script := tmp_path / "k.py").write_text("A = 1\n")
    with pytest.raises(UsageError, match="the script itself"):
        swept(Job(script), {"A": ["1"]}, script)
    assert script.read_text() == "A = 1\n"


def test_ctrl_c_keeps_what_is_finished_and_ends_the_workers(tmp_path):
    """There are more quick runs than CPU cores, so some are over when the first endless one begins."""
    cores = psutil.cpu_count()
    hang = f"N = 0\nif N > {cores}:\n    open('hung', 'w')\n    while True: pass\n"
    (tmp_path / "k.py").write_text(hang + (KERNELS / "hello.py").read_text())
    values = ",".join(map(str, range(cores + 2)))
    boot = f"import sys; sys.path.insert(0, {str(ROOT)!r}); from ascend_tui.cli import main; sys.exit(main())"
    boot = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler); {boot}"
    command = [sys.executable, "-c", boot, "sweep", "k.py", "--set", f"N={values}", "--json", "out.json"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "hung").exists() and process.poll() is None:
            time.sleep(0.02)
        workers = children(process.pid)
        process.send_signal(signal.SIGINT)
        text = process.communicate()[0]
    runs = json.loads((tmp_path / "out.json").read_text())["runs"]
    assert process.returncode == 130 and runs and all(run["ok"] for run in runs)
    assert f"{len(runs)} of {cores + 2} combinations" in text
    assert not any(worker.is_running() for worker in workers)

"""Measures of `ascend-tui run`. Each gives ours and its baseline."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

HERE = Path(__file__).parent
ASCEND_TUI = [sys.executable, "-m", "ascend_tui"]
REPEATS = 5


def timed(*command):
    """The least of several wall times, and the last output."""
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        output = subprocess.check_output(list(map(str, command)), text=True)
        times.append(time.perf_counter() - start)
    return min(times), output


def add(tiles):
    return *ASCEND_TUI, "run", HERE / "add.py", "--set", f"TILES={tiles}"


def beyond_start(tiles):
    return timed(*add(tiles))[0] - timed(*add(8))[0]


def triton_launch(tiles):
    command = [sys.executable, HERE / "triton_add.py", str(tiles)]
    return min(float(subprocess.check_output(command)) for _ in range(2))


def tile():
    return beyond_start(8192) / 8184, triton_launch(8192) / 8192


def whole_command():
    return timed(*add(8192))[0], triton_launch(8192)


def scaling():
    return beyond_start(20480), beyond_start(2048)


def peak_bytes(command):
    """Of the command and its worker together."""
    process, peak = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
        time.sleep(0.005)
    assert process.returncode == 0
    return peak


def memory():
    tiles = 81920
    allowed = 3 * (3 * tiles * 1024 * 4) + 250 * 16 * tiles
    return peak_bytes(add(tiles)) - peak_bytes(add(8)), allowed


def matmul():
    lines = [subprocess.check_output([*ASCEND_TUI, "run", HERE / "matmul.py"]).splitlines()[0] for _ in range(REPEATS)]
    ours, theirs = zip(*(map(float, line.split()) for line in lines), strict=True)
    return min(ours), min(theirs)

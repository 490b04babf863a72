"""Measures of `ascend-tui run`. Each gives ours and its baseline."""

import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

HERE = Path(__file__).parent
ASCEND_TUI = [sys.executable, "-m", "ascend_tui"]
REPEATS = 5


def timed(*command):
    """The wall time, and the first line of the output."""
    start = time.perf_counter()
    output = subprocess.check_output(list(map(str, command)), text=True)
    return time.perf_counter() - start, output.partition("\n")[0]


def in_turn(*commands):
    """The results of each command. They alternate, so that a slow spell of the machine falls on all."""
    return list(zip(*([timed(*command) for command in commands] for _ in range(REPEATS)), strict=True))


def wall(results):
    return min(seconds for seconds, _ in results)


def printed(results, column=0):
    return min(float(line.split()[column]) for _, line in results)


def add(tiles):
    return *ASCEND_TUI, "run", HERE / "add.py", "--set", f"TILES={tiles}"


@cache
def against_triton():
    return in_turn(add(8192), add(8), *((sys.executable, HERE / "triton_add.py", tiles) for tiles in (8192, 8)))


def tile():
    """What 8,184 more tiles add to the wall time of each whole command."""
    ours, our_start, triton, its_start = map(wall, against_triton())
    return (ours - our_start) / 8184, (triton - its_start) / 8184


def launch():
    ours, _, triton, _ = against_triton()
    return printed(ours) / 8192, printed(triton) / 8192


def uncompiled():
    return tuple(printed(each) / 8192 for each in in_turn(("env", "ASCEND_TUI_COMPILED=0", *add(8192)), add(8192)))


def in_cpp(*flags):
    def measure():
        results = in_turn(*((*ASCEND_TUI, "run", HERE / f"add.{suffix}", *flags) for suffix in ("asc", "py")))
        return tuple(printed(each) / 8192 for each in results)

    return measure


def whole_command():
    ours, _, triton, _ = against_triton()
    return wall(ours), wall(triton)


def recording():
    """A breakpoint makes `run` record what the IDE needs."""
    return tuple(printed(each) / 8192 for each in in_turn((*add(8192), "-b", "finding"), add(8192)))


def tiny_launch(cores):
    """One tile a core, 300 times."""

    def measure():
        ours = (*add(cores), "--set", f"CORES={cores}", "--set", "LAUNCHES=300")
        theirs = (sys.executable, HERE / "triton_add.py", cores, cores, 300)
        return tuple(map(printed, in_turn(ours, theirs)))

    return measure


def scaling():
    return tuple(map(printed, in_turn(add(20480), add(2048))))


def peak_bytes(command):
    """Of the command and its worker together."""
    process, peak = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
        time.sleep(0.005)
    assert process.returncode == 0
    return peak


@cache
def extra_bytes(tiles):
    return peak_bytes(add(tiles)) - peak_bytes(add(8))


def memory_scaling():
    return extra_bytes(81920), extra_bytes(8192)


def memory():
    tiles = 81920
    allowed = 3 * (3 * tiles * 1024 * 4) + 250 * 16 * tiles
    return extra_bytes(tiles), allowed


def matmul():
    (results,) = in_turn((*ASCEND_TUI, "run", HERE / "matmul.py"))
    return printed(results), printed(results, 1)


@cache
def large(*options):
    """Once, as it takes half a minute."""
    sizes = ("--set", "M=4096", "--set", "N=7168", "--set", "K=7168", "--set", "INT8=True")
    return [timed(*ASCEND_TUI, "run", HERE / "matmul.py", *sizes, "--timeout", 600, *options)]


def large_matmul():
    return printed(large()), printed(large(), 1)


def sample():
    return printed(large("--sample", 2)), printed(large())

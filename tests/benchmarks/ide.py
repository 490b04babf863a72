"""Measures of the IDE. Each gives ours and its baseline."""

import asyncio
import os
import pty
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from statistics import median

from ascend_tui.runner.job import Job
from screenshots import user as driver
from tests.benchmarks.commands import ASCEND_TUI, HERE, REPEATS, in_turn, wall
from tests.support import KERNELS

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("add.py")
Empty().run()
"""
SPARE_SECONDS = 5  # Between saves, as in editing.
driver.TIMEOUT = 300


async def saves(script):
    times = []
    async with driver.opened(Job(script)) as user:
        for _ in range(REPEATS):
            await asyncio.sleep(SPARE_SECONDS)
            start, shown = time.perf_counter(), user.ide.session.trace
            script.write_text(script.read_text() + "\n")
            while user.ide.session.trace is shown or user.ide.state.latest is not user.ide.session.trace:
                await asyncio.sleep(0.002)
            painted = asyncio.Event()
            user.app.call_after_refresh(painted.set)
            await painted.wait()
            times.append(time.perf_counter() - start)
    return min(times)


def save(imports=""):
    with tempfile.TemporaryDirectory() as folder:
        script = Path(shutil.copy(KERNELS / "add.py", folder))
        script.write_text(script.read_text().replace("import asc\n", f"import asc\n{imports}\n"))
        return asyncio.run(saves(script)), wall(*in_turn((*ASCEND_TUI, "run", script)))


def save_in_cpp():
    """Each save changes the text, so the file is compiled each time."""
    with tempfile.TemporaryDirectory() as folder:
        return tuple(asyncio.run(saves(Path(shutil.copy(KERNELS / name, folder)))) for name in ("add.asc", "add.py"))


def save_with_torch():
    return save("import torch")


async def keys(job):
    """By kind of key: the median CPU time from the key to the painted screen, from the start, middle and end."""
    times = {"step": [], "back": [], "zoom": []}
    async with driver.opened(job, watch=False) as user:
        middle = len(user.ide.session.trace.launches[0]) // 8 // 16 // 2
        await user.command(f"break CopyOut if i == {middle}")
        for place in ("g", "c", "G"):
            await user.press(place, *("S" * 20 if place == "G" else ""))
            for kind, sequence in (("step", "s" * 16), ("back", "S" * 16), ("zoom", "+++---" * 2)):
                for key in sequence:
                    start = time.process_time()
                    await user.press(key)
                    times[kind].append(time.process_time() - start)
    return {kind: median(each) for kind, each in times.items()}


@cache
def large_and_small():
    large = Job(HERE / "add.py", constants={"TILES": "65536", "TILE": "256"})
    return asyncio.run(keys(large)), asyncio.run(keys(Job(KERNELS / "add.py")))


def key(kind):
    return lambda: tuple(times[kind] for times in large_and_small())


def seconds_until(words, *command):
    """In a terminal of its own."""
    times = []
    for _ in range(REPEATS):
        ours, theirs = pty.openpty()
        start, seen = time.perf_counter(), b""
        env = os.environ | {"TERM": "xterm-256color", "COLUMNS": "120", "LINES": "36"}
        with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env) as process:
            while words not in seen:
                seen += os.read(ours, 1 << 16)
            times.append(time.perf_counter() - start)
            process.kill()
        os.close(ours)
        os.close(theirs)
    return min(times)


def first_paint(words=b"add.py"):
    empty = seconds_until(b"add.py", sys.executable, "-c", EMPTY_APP)
    return seconds_until(words, *ASCEND_TUI, KERNELS / "add.py"), empty


def first_chart():
    return first_paint(b"cycles")

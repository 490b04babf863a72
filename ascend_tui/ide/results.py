"""Decides which run is on the screen, and what it is compared with."""

import asyncio
import os
import time
from typing import TYPE_CHECKING

from ascend_tui.ide.runs import Runs
from ascend_tui.runner.job import Job
from ascend_tui.views.findings import counted
from ascend_tui.widgets.compare import CompareScreen
from emulator.trace.model import Trace

if TYPE_CHECKING:
    from ascend_tui.ide.main_screen import MainScreen

TICK = 0.25  # Seconds between reports of progress.


def has_steps(trace: Trace) -> bool:
    return any(len(launch) for launch in trace.launches)


def worth_exploring(trace: Trace) -> bool:
    """A slip in the script leaves the last good run in place. A wrong result or a stopped kernel is there to debug."""
    failure = trace.failure
    return has_steps(trace) and (failure is None or failure.is_finding or failure.message.startswith("AssertionError"))


class Results:
    def __init__(self, ide: "MainScreen", runs: Runs) -> None:
        self._ide, self.runs = ide, runs
        self.latest: Trace | None = None  # The session's trace is this one, or else the last good one.
        self.previous: Trace | None = None
        self.baseline: Trace | None = None
        self.outdated = False  # A file has changed since the latest run began.
        self._began: float | None = None

    @property
    def stale(self) -> bool:
        return self._ide.session.cursor is not None and (self.outdated or self.latest is not self._ide.session.trace)

    @property
    def set_aside(self) -> bool:
        """The latest run failed and is not shown, though it has steps."""
        return self.latest is not None and self.latest is not self._ide.session.trace and has_steps(self.latest)

    @property
    def long_running(self) -> bool:
        return self._began is not None and time.monotonic() - self._began > 1

    @property
    def activity(self) -> str:
        if self._began is None:
            return ""
        seconds, progress = time.monotonic() - self._began, self.runs.progress
        if not self.long_running:
            return "running"
        words = [f"running {seconds:.0f} s"]
        if progress and progress.line:
            words.append(f"{os.path.basename(progress.file)}:{progress.line}")
        if progress and progress.steps:
            words.append(counted(progress.steps, "step"))
        return ", ".join(words)

    @property
    def cycles_before(self) -> int | None:
        """Those of the cursor's launch in the baseline, or else in the previous run."""
        cursor, other = self._ide.session.cursor, self.baseline or self.previous
        if cursor is None or other is None or cursor.launch_index >= len(other.launches):
            return None
        launch = other.launches[cursor.launch_index]
        return launch.schedule.cycles if launch.finished and cursor.launch.finished else None

    def toggle_pin(self) -> None:
        ide = self._ide
        if ide.session.cursor is None:
            ide.say("There is no run to pin.")
        elif self.baseline is ide.session.trace:
            self.baseline = None
            ide.say("Unpinned. Each run is compared with the one before it.")
        else:
            self.baseline = ide.session.trace
            ide.say("Pinned. Later runs are compared with this one: D shows both charts, and P here unpins it.")
        ide.show_status()

    def compare(self) -> None:
        ide, before = self._ide, self.baseline or self.previous
        if before is None or ide.session.trace is None or before is ide.session.trace:
            ide.say("There is no other run to compare with yet. Change something and save.")
        else:
            ide.app.push_screen(CompareScreen(before, ide.session.trace, self.baseline is not None, ide.theme))

    def rerun(self, job: Job | None = None) -> None:
        """A `job`, such as the present one with other constants, stays for later runs too."""
        self.runs.job, self.outdated = job or self.runs.job, False
        self.runs.start()
        self.follow()

    def follow(self) -> None:
        self._began = time.monotonic()
        self._ide.run_worker(self._follow(), group="run")

    async def _follow(self) -> None:
        run = self.runs.latest
        future = asyncio.wrap_future(run)
        while not future.done():
            self._ide.show_status()
            await asyncio.wait([future], timeout=TICK)
        if run is not self.runs.latest:
            return
        if trace := future.result():
            shown = self._ide.session.cursor
            no_worse = shown is None or (has_steps(trace) and not worth_exploring(shown.trace))
            await self._take(trace, replaces=no_worse or worth_exploring(trace))
        if run is self.runs.latest:
            self._began = None
            self._ide.show_status()

    async def _take(self, trace: Trace, replaces: bool) -> None:
        ide = self._ide
        shown = ide.session.trace
        if replaces:
            await ide.debugger.load(trace)
            if shown and all(launch.finished for launch in shown.launches) and has_steps(shown):
                self.previous = shown
        self.latest = trace
        ide.show_run(trace)

    async def explore_failed(self) -> None:
        if self.latest is None or not self.set_aside:
            self._ide.say("There is no failed run with steps to explore.")
        else:
            await self._take(self.latest, replaces=True)
            await self._ide.debugger.move(self._ide.session.end)

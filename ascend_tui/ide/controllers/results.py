"""Starts runs, and decides which one is on the screen and what it is compared with."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from textual.widget import Widget

from ascend_tui.ide.runs import Runs
from ascend_tui.ide.state import IdeState, has_steps
from ascend_tui.widgets.compare import CompareScreen
from emulator.analysis.suspected_causes import is_wrong_result
from emulator.trace.model import Trace

TICK = 0.25  # Seconds between reports of progress.


def worth_exploring(trace: Trace) -> bool:
    """A slip in the script leaves the last good run in place. A wrong result or a stopped kernel is there to debug."""
    failure = trace.failure
    return has_steps(trace) and (failure is None or failure.is_finding or is_wrong_result(trace))


class Results:
    def __init__(
        self,
        state: IdeState,
        runs: Runs,
        screen: Widget,
        load: Callable[[Trace], Awaitable[None]],
        on_run: Callable[[Trace], None],
    ) -> None:
        """`load` opens a run in the debugger. `on_run` hears of each run that has ended, whether loaded or not."""
        self._state, self._runs, self._screen, self._load, self._on_run = state, runs, screen, load, on_run

    def toggle_pin(self) -> None:
        state = self._state
        if state.session.cursor is None:
            state.say("There is no run to pin.")
        elif state.baseline is state.session.trace:
            state.baseline = None
            state.say("Unpinned. Each run is compared with the one before it.")
        else:
            state.baseline = state.session.trace
            state.say("Pinned. Later runs are compared with this one: D shows both charts, and P here unpins it.")

    def compare(self) -> None:
        state = self._state
        before, shown = state.baseline or state.previous, state.session.trace
        if before is None or shown is None or before is shown:
            state.say("There is no other run to compare with yet. Change something and save.")
        else:
            self._screen.app.push_screen(CompareScreen(before, shown, state.baseline is not None, state.theme))

    def toggle_hardware_order(self) -> None:
        state = self._state
        state.job = replace(state.job, hardware_order=not state.job.hardware_order)
        if state.job.hardware_order:
            state.say("Values follow the estimated times now, so a race gives its wrong numbers. R switches back.")
        else:
            state.say("Values follow program order again.")
        self.rerun()

    def rerun(self) -> None:
        """Run the state's job, in place of any run that is going."""
        self._state.outdated = False
        self._runs.start(self._state.job)
        self.follow()

    def follow(self) -> None:
        self._state.run_began = time.monotonic()
        self._screen.run_worker(self._follow(), group="run")

    async def _follow(self) -> None:
        state, run = self._state, self._runs.latest
        future = asyncio.wrap_future(run)
        while not future.done():
            state.progress = self._runs.progress
            state.on_status()
            await asyncio.wait([future], timeout=TICK)
        if run is not self._runs.latest:
            return
        if trace := future.result():
            shown = state.session.cursor
            no_worse = shown is None or (has_steps(trace) and not worth_exploring(shown.trace))
            await self._take(trace, replaces=no_worse or worth_exploring(trace))
        if run is self._runs.latest:
            state.run_began = None
            state.on_status()

    async def _take(self, trace: Trace, replaces: bool) -> None:
        shown = self._state.session.trace
        if replaces:
            await self._load(trace)
            if shown and all(launch.finished for launch in shown.launches) and has_steps(shown):
                self._state.previous = shown
        self._state.latest = trace
        self._on_run(trace)

    async def explore_failed(self) -> None:
        state = self._state
        if state.latest is None or not state.set_aside:
            state.say("There is no failed run with steps to explore.")
        else:
            await self._take(state.latest, replaces=True)
            state.session.end()
            state.changed(reveal=True)

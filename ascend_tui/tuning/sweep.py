"""Runs a script for every combination of values of its constants, and ranks them."""

import itertools
import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from ascend_tui.errors import UsageError
from ascend_tui.runner.job import Job
from ascend_tui.runner.runner import Runner
from ascend_tui.runner.source import source_of, with_constants
from ascend_tui.tuning.outcome import Outcome, outcome_of, ranked

Grid = dict[str, list[str]]  # For each constant, the text of each of its values.

TICK_SECONDS = 0.05


class Sweep:
    """`outcomes` is replaced after each combination, and may be read from another thread."""

    def __init__(self, job: Job, grid: Grid, charts: int = 0) -> None:
        """Raises UsageError before anything runs, for an unknown name, a bad value or too many combinations.

        The best `charts` runs keep their longest launch.
        """
        self.job, self._charts = job, charts
        self.grid = {name: list(dict.fromkeys(values)) for name, values in grid.items()}
        self.total = math.prod(map(len, self.grid.values()))
        if not grid or not self.total:
            raise UsageError("a sweep needs a constant and its values, as in TILE=512,1024")
        if self.total > job.limits.combinations:
            limit = f"{job.limits.combinations:,}; raise it with --max-combinations"
            raise UsageError(f"{self.total:,} combinations are more than the limit of {limit}")
        self.source = source_of(replace(job, constants={}))
        for name, values in self.grid.items():
            for value in values:
                with_constants(job, self.source, job.constants | {name: value})
        self.outcomes: list[Outcome] = []  # Ranked.
        self._ranking = threading.Lock()
        self._waiting = deque(itertools.product(*self.grid.values()))
        self._runners: list[Runner] = []
        self._cancelled = threading.Event()

    def run(self, on_tick: Callable[[], object] = tuple) -> None:
        """Blocks, with a worker on each CPU core. An interrupt cancels it, and is raised again."""
        if self._cancelled.is_set() or not self._waiting:
            return
        count = min(self.total, _cpu_cores())
        with ThreadPoolExecutor(count, "sweep") as pool:
            lanes = [pool.submit(self._work) for _ in range(count)]
            try:
                # Not `futures.wait`: an interrupt inside it can leave a lane's lock held for ever.
                while not all(lane.done() for lane in lanes) and not self._cancelled.is_set():
                    time.sleep(TICK_SECONDS)
                    on_tick()
            finally:
                while not all(lane.done() for lane in lanes):
                    self.cancel()  # More than once, as a run that is only just beginning can miss it.
                    time.sleep(TICK_SECONDS)
        for lane in lanes:
            lane.result()

    def cancel(self) -> None:
        """Keeps what is finished."""
        self._cancelled.set()
        for runner in self._runners:
            runner.cancel(keep=False)

    def _work(self) -> None:
        runner = Runner()
        self._runners.append(runner)
        try:
            while not self._cancelled.is_set():
                try:
                    constants = dict(zip(self.grid, self._waiting.popleft(), strict=True))
                except IndexError:
                    return
                trace = runner.run(replace(self.job, constants=self.job.constants | constants, replayable=False))
                if not self._cancelled.is_set():
                    self._add(outcome_of(constants, trace))
        finally:
            runner.close()

    def _add(self, outcome: Outcome) -> None:
        with self._ranking:
            outcomes = ranked([*self.outcomes, outcome], self.grid)
            rest = [replace(each, longest=None) if each.longest else each for each in outcomes[self._charts :]]
            self.outcomes = outcomes[: self._charts] + rest


def _cpu_cores() -> int:
    """The number of CPU cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

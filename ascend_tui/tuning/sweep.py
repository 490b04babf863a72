"""Runs a script for every combination of values of its constants, and ranks them."""

import ast
import itertools
import json
import math
import os
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from ascend_tui.errors import UsageError
from ascend_tui.runner.job import Job
from ascend_tui.runner.runner import Runner
from ascend_tui.runner.source import source_of, with_constants
from ascend_tui.tuning.outcome import Outcome, outcome_of, ranked
from ascend_tui.views.look import Look
from ascend_tui.views.sweep import sweep_report

Grid = dict[str, list[str]]  # For each constant, the text of each of its values.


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
                with_constants(self.source, job.constants | {name: value})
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
                while wait(lanes, 0.1).not_done and not self._cancelled.is_set():
                    on_tick()
            finally:
                while wait(lanes, 0).not_done:  # More than once, as a run that is only just beginning can miss it.
                    self.cancel()
                    wait(lanes, 0.1)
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
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _as_json(outcome: Outcome) -> dict[str, Any]:
    def value(text: str) -> Any:
        try:
            return json.loads(json.dumps(ast.literal_eval(text), allow_nan=False))
        except (ValueError, SyntaxError, TypeError):
            return text

    values = {name: value(text) for name, text in outcome.constants.items()}
    peak = {space.name: size for space, size in outcome.peak.items()}
    return {"set": values, **outcome.report, "peak_bytes": peak, "reason": outcome.reason or None}


def _write(path: Path, text: str, mode: str) -> None:
    try:
        with path.open(mode, encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def sweep_command(console: Console, job: Job, grid: Grid, json_path: Path | None, look: Look) -> int:
    """0 if some combination ran clean, 1 if none did, 130 after Ctrl+C."""
    sweep = Sweep(job, grid)
    if json_path:
        if json_path.exists() and json_path.samefile(job.script):
            raise UsageError(f"{json_path} is the script itself; give the output another name")
        _write(json_path, "", "a")  # Better to learn of a bad path now than after the last run.
    interrupted = False
    columns = "Sweeping", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "Ctrl+C keeps what is finished"
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("", total=sweep.total)
        try:
            sweep.run(lambda: progress.update(task, completed=len(sweep.outcomes)))
        except KeyboardInterrupt:
            interrupted = True
    outcomes = sweep.outcomes
    try:
        if json_path:
            _write(json_path, json.dumps({"format": 1, "runs": list(map(_as_json, outcomes))}, indent=1) + "\n", "w")
    finally:
        for line in sweep_report(outcomes, sweep.grid, sweep.total, console.width, look):
            console.print(line, soft_wrap=True)
    return 130 if interrupted else 0 if outcomes and not outcomes[0].reason else 1

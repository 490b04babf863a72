"""`ascend-tui sweep`: runs every combination of values, and prints their ranking."""

import argparse
import ast
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from ascend_tui.commands.arguments import grid_of, job_of
from ascend_tui.commands.console import open_console
from ascend_tui.errors import UsageError
from ascend_tui.runner.job import Job
from ascend_tui.tuning.outcome import Outcome
from ascend_tui.tuning.sweep import Grid, Sweep
from ascend_tui.views.sweep import sweep_report
from ascend_tui.views.theme import Theme


def main(options: argparse.Namespace) -> int:
    console, theme = open_console(options.ascii)
    job = replace(job_of(options, options.file), constants={})
    return sweep_command(console, job, grid_of(options), options.json, theme)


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


def sweep_command(console: Console, job: Job, grid: Grid, json_path: Path | None, theme: Theme) -> int:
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
        for line in sweep_report(outcomes, sweep.grid, sweep.total, console.width, theme):
            console.print(line, soft_wrap=True)
    return 130 if interrupted else 0 if outcomes and not outcomes[0].reason else 1

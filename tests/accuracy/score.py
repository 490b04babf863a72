"""Predicted against published times, for the kernels in cases/cases.csv."""

import csv
import shlex
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import median

from emulator.analysis.msprof_busy_times import counted_us
from emulator.analysis.words import PIPE_NAMES
from emulator.isa.hardware import Pipe
from tests.support import run_file

FOLDER = Path(__file__).parent / "cases"
with (FOLDER / "cases.csv").open(encoding="utf-8", newline="") as file:
    CASES = {row["name"]: row for row in csv.DictReader(file)}
PIPES = {
    "vec_us": Pipe.V,
    "mte2_us": Pipe.MTE2,
    "cube_us": Pipe.M,
    "mte1_us": Pipe.MTE1,
    "mte3_us": Pipe.MTE3,
    "fix_us": Pipe.FIX,
    "scalar_us": Pipe.S,
}
# Of the median error. Few times of the last two are published.
PIPE_BARS = dict.fromkeys(PIPES.values(), 0.1) | {Pipe.S: 0.2, Pipe.MTE3: 0.2, Pipe.MTE1: 0.25, Pipe.FIX: 0.4}


@dataclass(frozen=True)
class Times:
    predicted: float
    published: float

    @property
    def error(self):
        return self.predicted / self.published - 1


@dataclass(frozen=True)
class Result:
    name: str
    task: Times  # Where no task time is published: the slowest core's time, or else the vector time.
    pipes: dict[Pipe, Times]


def record(name):
    trace = run_file(FOLDER / CASES[name]["script"], *shlex.split(CASES[name]["args"]), replayable=False)
    assert trace.failure is None, f"{name}: {trace.failure.message}"
    (launch,) = trace.launches
    return launch


def score(name, launch):
    case, busy, schedule = CASES[name], counted_us(launch), launch.schedule
    scale = int(case["scale"])
    pipes = {pipe: Times(busy[pipe] * scale, float(case[column])) for column, pipe in PIPES.items() if case[column]}
    totals = {"task_us": schedule.time_us, "core_us": schedule.core_time_us}
    published = (Times(time * scale, float(case[column])) for column, time in totals.items() if case[column])
    return Result(name, next(published, None) or pipes[Pipe.V], pipes)


def median_error(times):
    return median(abs(each.error) for each in times)


def ranked_pairs(results):
    """Whether each pair of cases with one script, and published times over 10% apart, ranks as on the chip."""
    return {
        (a.name, b.name): (a.task.predicted < b.task.predicted) == (a.task.published < b.task.published)
        for a, b in combinations(results, 2)
        if CASES[a.name]["script"] == CASES[b.name]["script"]
        and max(a.task.published, b.task.published) > 1.1 * min(a.task.published, b.task.published)
    }


def table_row(result):
    errors = (f"{result.pipes[pipe].error:+.0%}" if pipe in result.pipes else "" for pipe in PIPES.values())
    task = result.task
    return row(result.name, f"{task.predicted:,.2f}", f"{task.published:,.2f}", f"{task.error:+.1%}", *errors)


def row(name, predicted, published, *errors):
    return f"| {name:24} | {predicted:>12} | {published:>12} | " + " | ".join(f"{each:>6}" for each in errors) + " |"


def summary(results):
    """Each figure as a line of text, and whether it meets its bar."""
    tasks = [result.task for result in results]
    worst = max(abs(times.error) for times in tasks)
    pairs = ranked_pairs(results)
    ranked = sum(pairs.values())
    lines = {
        f"Median error: {median_error(tasks):.1%} (at most 5%)": median_error(tasks) <= 0.05,
        f"Worst error: {worst:.1%} (at most 20%)": worst <= 0.2,
        f"Pairs ranked as on the chip: {ranked} of {len(pairs)} (at least 95%)": ranked >= 0.95 * len(pairs),
    }
    for pipe in PIPES.values():
        times, bar = [result.pipes[pipe] for result in results if pipe in result.pipes], PIPE_BARS[pipe]
        error = median_error(times)
        line = f"Median error of {PIPE_NAMES[pipe]} busy time, {len(times)} cases: {error:.1%} (at most {bar:.0%})"
        lines[line] = error <= bar
    return lines

"""What a sweep keeps of each run."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten
from typing import Any

from ascend_tui.runner.report import report
from emulator.analysis.bottleneck import verdict
from emulator.analysis.usage import peak_bytes
from emulator.isa.hardware import Pipe, Space
from emulator.trace.model import Launch, Trace

MAX_REASON = 300  # Characters.


@dataclass(frozen=True)
class Outcome:
    constants: dict[str, str]
    cycles: int  # Of all launches.
    time_us: float
    peak: dict[Space, int]  # The most that any launch takes of each on-chip memory.
    bottleneck: Pipe | None  # Of the longest launch.
    warnings: tuple[str, ...]  # Their codes.
    reason: str  # Why it cannot win, in one line. Empty if it can.
    report: dict[str, Any]
    longest: Launch | None  # For its chart.


def outcome_of(constants: dict[str, str], trace: Trace) -> Outcome:
    peak: dict[Space, int] = {}
    for launch in trace.launches:
        for space, size in peak_bytes(launch).items():
            peak[space] = max(size, peak.get(space, 0))
    longest = max(trace.launches, key=lambda launch: launch.schedule.cycles, default=None)
    return Outcome(
        constants=constants,
        cycles=sum(launch.schedule.cycles for launch in trace.launches),
        time_us=sum(launch.schedule.time_us for launch in trace.launches),
        peak=peak,
        bottleneck=verdict(longest).bottleneck if longest else None,
        warnings=tuple(dict.fromkeys(finding.code for finding in trace.findings if finding.severity == "warning")),
        reason=why_failed(trace),
        report=report(trace),
        longest=longest,
    )


def why_failed(trace: Trace) -> str:
    """A finding comes before a failed assertion, which it usually explains."""
    for finding in trace.findings:
        if finding.severity == "error":
            return _said(trace, finding.code, finding.file, finding.line, finding.message)
    return failure_line(trace) or ("" if trace.launches else "no kernel was launched")


def failure_line(trace: Trace) -> str:
    """Why the script stopped, unless it did not, or a finding says so."""
    failure = trace.failure
    if failure is None or failure.is_finding:
        return ""
    file, line, _ = failure.frames[-1] if failure.frames else ("", 0, "")
    kind, _, message = failure.message.partition(":")
    if not kind.isidentifier():
        kind, message = "stopped", failure.message
    # numpy's assertions go on to print the arrays.
    start = "; ".join([part for part in message.splitlines() if part.strip()][:2])
    return _said(trace, kind, file, line, start.replace(":;", ":"))


def _said(trace: Trace, kind: str, file: str, line: int, message: str) -> str:
    place = f"line {line}" if Path(file) == trace.script else f"{Path(file).name}:{line}"
    return f"{kind}{f' at {place}' if line else ''}: {shorten(message, MAX_REASON)}".removesuffix(": ")


def ranked(outcomes: Iterable[Outcome], grid: dict[str, list[str]]) -> list[Outcome]:
    """Least time first, then least memory, and the failed ones last. Ties keep the order of the grid."""

    def rank(outcome: Outcome) -> tuple[Any, ...]:
        cost = (1,) if outcome.reason else (0, outcome.time_us, sum(outcome.peak.values()))
        return cost, [values.index(outcome.constants[name]) for name, values in grid.items()]

    return sorted(outcomes, key=rank)

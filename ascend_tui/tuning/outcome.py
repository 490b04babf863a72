"""What a sweep keeps of each run."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascend_tui.runner.report import report
from emulator.analysis.usage import peak_bytes
from emulator.analysis.verdict import verdict
from emulator.isa.hardware import Pipe, Space
from emulator.trace.model import Trace


@dataclass(frozen=True)
class Outcome:
    constants: dict[str, str]
    cycles: int  # Of all launches.
    peak: dict[Space, int]  # The most that any launch takes of each on-chip memory.
    bottleneck: Pipe | None  # Of the longest launch.
    warnings: tuple[str, ...]  # Their codes.
    reason: str  # Why it cannot win, in one line. Empty if it can.
    report: dict[str, Any]


def outcome_of(constants: dict[str, str], trace: Trace) -> Outcome:
    peak: dict[Space, int] = {}
    for launch in trace.launches:
        for space, size in peak_bytes(launch).items():
            peak[space] = max(size, peak.get(space, 0))
    longest = max(trace.launches, key=lambda launch: launch.schedule.cycles, default=None)
    return Outcome(
        constants=constants,
        cycles=sum(launch.schedule.cycles for launch in trace.launches),
        peak=peak,
        bottleneck=verdict(longest).bottleneck if longest else None,
        warnings=tuple(dict.fromkeys(finding.code for finding in trace.findings if finding.severity == "warning")),
        reason=_reason(trace),
        report=report(trace),
    )


def _reason(trace: Trace) -> str:
    """A finding comes before a failed assertion, which it usually explains."""

    def said(kind: str, file: str, line: int, message: str) -> str:
        place = f"line {line}" if Path(file) == trace.script else f"{Path(file).name}:{line}"
        return f"{kind}{f' at {place}' if line else ''}: {' '.join(message.split())}".removesuffix(": ")

    for finding in trace.findings:
        if finding.severity == "error":
            return said(finding.code, finding.file, finding.line, finding.message)
    if trace.failure:
        file, line, _ = trace.failure.frames[-1] if trace.failure.frames else ("", 0, "")
        kind, _, message = trace.failure.message.partition(":")
        # numpy's assertions go on to print the arrays.
        return said(kind, file, line, "; ".join([part for part in message.splitlines() if part.strip()][:2]))
    return "" if trace.launches else "no kernel was launched"


def ranked(outcomes: Iterable[Outcome], grid: dict[str, list[str]]) -> list[Outcome]:
    """Fewest cycles first, then least memory, and the failed ones last. Ties keep the order of the grid."""

    def rank(outcome: Outcome) -> tuple[Any, ...]:
        cost = (1,) if outcome.reason else (0, outcome.cycles, sum(outcome.peak.values()))
        return cost, [values.index(outcome.constants[name]) for name, values in grid.items()]

    return sorted(outcomes, key=rank)

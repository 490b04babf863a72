"""The JSON report. Its fields may be added to, and never changed."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emulator.analysis.bottleneck import verdict
from emulator.trace.finding import Finding
from emulator.trace.model import Launch, Trace

if TYPE_CHECKING:
    from ascend_tui.debugger.stops import Stop

FORMAT = 1


def report(trace: Trace, stops: Iterable["Stop"] = ()) -> dict[str, Any]:
    failure = trace.failure
    return {
        "format": FORMAT,
        "ok": trace.ok,
        "script_error": failure.message if failure and not failure.is_finding else None,
        "launches": list(map(_launch, trace.launches)),
        "findings": list(map(_finding, trace.findings)),
        "stops": [asdict(stop) | {"file": _file(stop.file)} for stop in stops],
    }


def _file(path: str) -> str:
    """Relative to the current folder, if it is in there."""
    return str(Path(path).relative_to(Path.cwd())) if Path(path).is_relative_to(Path.cwd()) else path


def _launch(launch: Launch) -> dict[str, Any]:
    judged = verdict(launch)
    return {
        "kernel": launch.kernel,
        "platform": launch.chip.name,
        "cores": launch.blocks,
        "finished": launch.finished,
        "steps": len(launch),
        "cycles": launch.schedule.cycles,
        "time_us": round(launch.schedule.time_us, 4),
        "bottleneck": judged.bottleneck.name,
        "pipes": {pipe.name: {"busy_us": round(busy, 4)} for pipe, busy in judged.busy_us.items()},
    }


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "code": finding.code,
        "severity": finding.severity,
        "message": finding.message,
        "help": finding.help,
        "file": _file(finding.file),
        "line": finding.line,
        "count": finding.count,
        "related": [{"file": _file(each.file), "line": each.line, "message": each.message} for each in finding.related],
        "launch": finding.launch,
    }

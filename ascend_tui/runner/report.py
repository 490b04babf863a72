"""The JSON report. Its fields may be added to, and never changed."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emulator.analysis.advice import Advice, advise
from emulator.analysis.bottleneck import chain_of_waits, verdict
from emulator.analysis.mismatch import explain
from emulator.analysis.msprof_busy_times import counted_us
from emulator.analysis.roofline import rates
from emulator.trace.finding import Finding
from emulator.trace.model import Launch, Trace
from emulator.trace.values import Site

if TYPE_CHECKING:
    from ascend_tui.debugger.breakpoint_hits import Stop

FORMAT = 1


def report(trace: Trace, stops: Iterable["Stop"] = ()) -> dict[str, Any]:
    failure = trace.failure
    return {
        "format": FORMAT,
        "ok": trace.ok,
        "script_error": failure.message if failure and not failure.is_finding else None,
        "launches": list(_launches(trace.launches)),
        "findings": list(map(_finding, trace.findings)),
        **({"mismatch": mismatch} if (mismatch := _mismatch(trace)) else {}),
        "stops": [asdict(stop) | {"file": _file(stop.file)} for stop in stops],
    }


def _file(path: str) -> str:
    """Relative to the current folder, if it is in there."""
    return str(Path(path).relative_to(Path.cwd())) if Path(path).is_relative_to(Path.cwd()) else path


def _launches(launches: list[Launch]) -> Iterator[dict[str, Any]]:
    """A script may launch one kernel a thousand times, and the trials would come out the same each time."""
    known: dict[object, dict[str, Any]] = {}
    for launch in launches:
        schedule = launch.schedule
        key = launch.kernel, launch.chip, launch.finished, len(launch), schedule.time_us, schedule.busy.tobytes()
        if key not in known:
            known[key] = _launch(launch)
        yield known[key]


def _launch(launch: Launch) -> dict[str, Any]:
    launch_verdict, schedule = verdict(launch), launch.schedule
    return {
        "kernel": launch.kernel,
        "language": launch.language.name,
        "platform": launch.chip.name,
        "cores": launch.blocks,
        "finished": launch.finished,
        "sampled": bool(launch.sample),
        "steps": len(launch),
        "cycles": schedule.cycles,
        "core_time_us": round(schedule.core_time_us, 4),
        "time_us": round(schedule.time_us, 4),
        "bottleneck": launch_verdict.bottleneck.name,
        "single_bottleneck": launch_verdict.single,
        "waits": [
            {"pipe": link.pipe.name, **_place(launch.site_at(link.step)), "share": round(link.share, 4)}
            for link in chain_of_waits(launch)
        ],
        "pipes": {
            pipe.name: {"busy_us": round(busy, 4), "gain": round(launch_verdict.gains[pipe].share, 4)}
            for pipe, busy in counted_us(launch).items()
        },
        "roofline": {
            rate.name: {
                "amount": round(rate.amount),
                "least_us": round(rate.least_us, 4),
                "share": round(rate.share, 4),
            }
            for rate in rates(launch)
        },
        "advice": [
            {"code": each.code, "message": each.message, "help": each.help, **_place(each), "gain": round(each.gain, 4)}
            for each in advise(launch)
        ],
    }


def _place(place: Site | Advice) -> dict[str, Any]:
    return {"file": _file(place.file), "line": place.line}


def _mismatch(trace: Trace) -> dict[str, Any] | None:
    if not (found := explain(trace)):
        return None
    launch, writer = trace.launches[found.launch], None
    if found.writer and found.written:
        index, step = found.writer
        wrote = trace.launches[index]
        site, core = wrote.site_at(step), wrote.cores[int(wrote.core[step])].block
        writer = {
            "launch": index,
            "core": core,
            "step": wrote.number(step),
            "file": _file(site.file),
            "line": site.line,
        }
    return {
        "launch": found.launch,
        "array": found.array.name,
        "compared": found.compared,
        "wrong": len(found.addresses),
        "unwritten": found.unwritten,
        "first": (int(found.addresses[0]) - found.array.base) // found.array.dtype.itemsize,
        "cores": sorted({launch.cores[core].block for core in found.cores}),
        "tiles": found.tiles,
        "only_tails": found.only_tails,
        "writer": writer,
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

"""Files findings against the launch that is running."""

from collections.abc import Iterable
from typing import NoReturn

from emulator.isa.instruction import Instruction
from emulator.trace.finding import Bytes, Finding, Related, Severity
from emulator.trace.recorder import recorder
from emulator.trace.values import Site

SEVERITY: dict[str, Severity] = {
    "race": "error",
    "cross-core-race": "error",
    "deadlock": "error",
    "unmatched-flag": "error",
    "queue-misuse": "error",
    "use-after-free": "error",
    "misaligned": "error",
    "truncated-copy": "warning",
    "out-of-bounds": "error",
    "overlap": "error",
    "capacity": "error",
    "uninitialized": "error",
    "unwritten-output": "note",
    "not-finite": "warning",
    "state-leak": "warning",
    "bad-parameter": "error",
    "bad-dtype": "error",
    "integer-overflow": "error",
    "truncated-scalar": "warning",
    "miscompiled": "warning",
    "approximate": "note",
    "not-portable": "note",
    "unsupported": "error",
    "missing-synchronize": "error",
    "wrong-memory": "error",
    "leak": "note",
    "sampled": "note",
    "not-checked": "note",
    "undefined-behaviour": "error",
    "assertion": "error",
    "endless-loop": "error",
    "crash": "error",
}
MAX_REPEATS = 256
STOP = Instruction(name="stop")


class KernelStop(Exception):
    """A finding at which the device would refuse, trap or hang."""


def report(
    code: str,
    message: str,
    help: str,
    related: Iterable[Related] = (),
    *,
    severity: Severity | None = None,
    site: Site | None = None,
    step: int | None = None,
    bytes: Bytes | None = None,
    stops: bool = False,
) -> Finding:
    """By default the finding is at the running statement, and at the step that comes next."""
    site = site or recorder.site
    step = recorder.count if step is None else step
    finding = Finding(
        code, severity or SEVERITY[code], message, help, site.file, site.line, tuple(related), step=step, bytes=bytes
    )
    finding.met, finding.stops = recorder.count, stops
    fold(recorder.findings, finding)
    return finding


def stop(
    code: str,
    message: str,
    help: str,
    related: Iterable[Related] = (),
    *,
    site: Site | None = None,
    step: int | None = None,
    bytes: Bytes | None = None,
) -> NoReturn:
    """Report, and end the launch. Without a step of its own the finding gets one, where the debugger can stand."""
    step = recorder.step(STOP) if step is None else step
    finding = report(code, message, help, related, site=site, step=step, bytes=bytes, stops=True)
    raise KernelStop(f"{finding.file}:{finding.line}: error[{code}]: {recorder.language.message(message)}")


def unsupported(name: str) -> NoReturn:
    stop("unsupported", f"{name} is not emulated", "docs/api.md lists the names that are")


def fold(findings: dict[tuple[str, str, int], Finding], finding: Finding) -> None:
    """Keep one finding per code and place: the first, or the first error, with a count of all."""
    key = (finding.code, finding.file, finding.line)
    first = findings.setdefault(key, finding)
    if first is not finding:
        if (finding.severity == "error", finding.stops) > (first.severity == "error", first.stops):
            findings[key], first, finding = finding, finding, first
        first.count += finding.count
        if len(first.repeats) < MAX_REPEATS and finding.step is not None and finding.bytes:
            first.repeats.append((finding.step, finding.bytes))


def related(site: Site, message: str, step: int | None = None) -> Related:
    return Related(site.file, site.line, message, step)

"""Findings of the host's, which belong to no launch."""

from collections.abc import Iterable
from typing import NoReturn

from emulator.machine.guards.report import SEVERITY, KernelStop
from emulator.run.finish import IGNORE
from emulator.run.run import Run
from emulator.trace.finding import Finding, Related, Severity
from emulator.trace.recorder import recorder
from emulator.trace.values import Site


def report(
    code: str,
    message: str,
    help: str,
    related: Iterable[Related] = (),
    site: Site | None = None,
    stops: bool = False,
    severity: Severity | None = None,
) -> None:
    run, site = Run.current(), site or recorder.site
    lines = run.sources.get(site.file, "").split("\n")[site.line - 1 : site.end_line]
    if stops or code not in map(str.strip, ",".join(IGNORE.findall("\n".join(lines))).split(",")):
        run.sink(
            Finding(code, severity or SEVERITY[code], message, help, site.file, site.line, tuple(related), stops=stops)
        )


def stop(code: str, message: str, help: str, related: Iterable[Related] = ()) -> NoReturn:
    report(code, message, help, related, stops=True)
    raise KernelStop(f"{recorder.site.file}:{recorder.site.line}: error[{code}]: {message}")

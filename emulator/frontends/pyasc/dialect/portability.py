"""Checks on what the real pyasc makes of a line. It compiles a line once, so each is reported once per launch."""

from typing import NamedTuple

from emulator.machine.guards.report import report
from emulator.trace.finding import Related
from emulator.trace.recorder import recorder
from emulator.trace.values import Site

given: set[tuple[Site, str]] = set()


class Diagnostic(NamedTuple):
    code: str
    message: str
    help: str
    related: tuple[Related, ...] = ()

    def give(self, site: Site | None = None, step: int | None = None) -> None:
        """Report it at a statement, by default the one that is running."""
        site = site or recorder.site
        if (site, self.code) not in given:
            given.add((site, self.code))
            report(*self, site=site, step=step)


def not_portable(message: str, help: str, *related: Related) -> Diagnostic:
    return Diagnostic("not-portable", message, help, related)


def miscompiled(message: str, help: str, *related: Related) -> Diagnostic:
    return Diagnostic("miscompiled", message, help, related)


class PlainCode:
    """Warnings on undecorated code, which pyasc runs as Python while it compiles.

    If it refuses that code for another reason, nothing is miscompiled yet. So they wait for the end of the core's
    run, and are then only notes.
    """

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.refused = False
        self._deferred: dict[Site, tuple[Diagnostic, int]] = {}

    def refuse(self, diagnostic: Diagnostic, site: Site | None = None) -> None:
        self.refused = True
        diagnostic.give(site)

    def warn(self, diagnostic: Diagnostic) -> None:
        self._deferred.setdefault(recorder.site, (diagnostic, recorder.count))

    def report_deferred(self) -> None:
        for site, (diagnostic, step) in self._deferred.items():
            (diagnostic._replace(code="not-portable") if self.refused else diagnostic).give(site, step)
        self._deferred.clear()


plain_code = PlainCode()

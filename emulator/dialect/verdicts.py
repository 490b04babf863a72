"""Verdicts on what the real pyasc makes of a line. It compiles a line once, so each is given once per launch."""

from typing import NamedTuple

from emulator.checks.report import report
from emulator.trace.finding import Related
from emulator.trace.recorder import recorder
from emulator.trace.values import Site

given: set[tuple[Site, str]] = set()


class Verdict(NamedTuple):
    code: str
    message: str
    help: str
    related: tuple[Related, ...] = ()

    def give(self, site: Site | None = None) -> None:
        """Report it at a statement, by default the one that is running."""
        site = site or recorder.site
        if (site, self.code) not in given:
            given.add((site, self.code))
            report(*self, site=site)


def not_portable(message: str, help: str, *related: Related) -> Verdict:
    return Verdict("not-portable", message, help, related)


def miscompiled(message: str, help: str, *related: Related) -> Verdict:
    return Verdict("miscompiled", message, help, related)

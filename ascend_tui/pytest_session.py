"""What `pytest --ascend` does around each test."""

import os
from collections import Counter
from collections.abc import Generator
from contextlib import ExitStack
from typing import Any

import pytest

from ascend_tui.runner.job import Limits
from ascend_tui.views.safe_text import safe
from emulator.frontends.pyasc.imports import emulated_imports, seed_generators
from emulator.frontends.pyasc.script import failure_of
from emulator.frontends.pyasc.user_code import EMULATOR
from emulator.machine.guards.report import KernelStop
from emulator.run.finish import Result
from emulator.run.run import Run
from emulator.run.store import Record
from emulator.trace.finding import Finding
from emulator.trace.recorder import StepLimit

MAX_LISTED = 40


def headline(finding: Finding) -> str:
    return safe(
        f"{os.path.relpath(finding.file)}:{finding.line}: {finding.severity}[{finding.code}]: {finding.message}"
    )


def full_text(finding: Finding) -> str:
    notes = [f"  note: {os.path.relpath(each.file)}:{each.line} {each.message}" for each in finding.related]
    return "\n".join([headline(finding), *map(safe, notes), f"  help: {safe(finding.help)}"])


class Session:
    def __init__(self, stack: ExitStack, *, strict: bool) -> None:
        self.strict = strict
        self.findings: list[Finding] = []  # Since the last report.
        self.launches = 0
        self.total_launches = 0
        self.met: dict[tuple[str, ...], tuple[str, list[str]]] = {}  # By kind and place: the headline, and the tests.
        self.run = stack.enter_context(Run(sink=self._take, timed=False, max_steps=Limits.steps))
        stack.enter_context(emulated_imports(0))

    def _take(self, record: Record) -> None:
        if isinstance(record, Result):
            self.launches += 1
            self.findings += record.findings

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        seed_generators(0)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[Any]) -> Generator[None, Any, Any]:
        report = yield
        findings, self.findings = self.findings, []
        # Plain data on the report, which is how it leaves an xdist worker.
        rows = [[each.severity, each.code, each.file, str(each.line), headline(each)] for each in findings]
        report.ascend, self.launches = {"launches": self.launches, "findings": rows}, 0
        serious = list(dict.fromkeys(full_text(each) for each in findings if each.severity != "note"))
        if report.failed and call.excinfo and EMULATOR in str(call.excinfo.traceback[-1].path):
            report.longrepr = "\n".join([*serious, *self._explain(call.excinfo.value)])
        elif report.failed and serious:
            report.sections.append(("ascend findings", "\n".join(serious)))
        elif report.passed and serious and self.strict:
            report.outcome, report.longrepr = "failed", "\n".join(serious)
        return report

    def _explain(self, error: BaseException) -> list[str]:
        """In the user's frames alone."""
        failure = failure_of(self.run, error)
        if failure is None or isinstance(error, KernelStop):
            return []
        message = failure.message.partition(";")[0] if isinstance(error, StepLimit) else failure.message
        return [
            safe(message),
            *(
                f"  at {os.path.relpath(file)}:{line}" + f" in {name}" * bool(name)
                for file, line, name in failure.frames
            ),
        ]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        data = getattr(report, "ascend", {})
        self.total_launches += data.get("launches", 0)
        for *key, text in data.get("findings", ()):
            self.met.setdefault(tuple(key), (text, []))[1].append(report.nodeid)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section("ascend")
        order = ("error", "warning", "note")
        listed = sorted(self.met.items(), key=lambda item: order.index(item[0][0]))
        for _, (text, tests) in listed[:MAX_LISTED]:
            others = len(set(tests)) - 1
            terminalreporter.line(text)
            terminalreporter.line(f"    in {safe(tests[0])}" + (f" and {others} more" if others else ""))
        if len(listed) > MAX_LISTED:
            terminalreporter.line(f"... and {len(listed) - MAX_LISTED} more")
        counts = Counter(severity for severity, *_ in self.met)
        found = ", ".join(f"{counts[each]} {each}{'s' * (counts[each] > 1)}" for each in order if counts[each])
        launches = f"{self.total_launches} launch{'es' * (self.total_launches != 1)}"
        terminalreporter.line(f"{launches} on the emulator: {found or 'no findings'}")
        if (counts["error"] or counts["warning"]) and not self.strict:
            terminalreporter.line(
                "--ascend-strict fails these tests; `ascend-tui FILE::CASE` opens one in the debugger"
            )

"""Runs `test_x.py::case` through pytest, inside a run."""

from typing import Any

import pytest

from ascend_tui.runner.job import Job
from emulator.frontends.pyasc.imports import seed_generators
from emulator.frontends.pyasc.script import failure_of
from emulator.run.run import Run
from emulator.trace.model import Failure


class Case:
    """A pytest plugin that keeps the first error."""

    def __init__(self, run: Run, seed: int) -> None:
        self.run = run
        self.seed = seed
        self.failure: Failure | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        seed_generators(self.seed)

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        if call.excinfo and not self.failure:
            error = call.excinfo.value
            wrapped = isinstance(error, pytest.Collector.CollectError) and error.__cause__
            self.failure = failure_of(self.run, wrapped or error)
            if isinstance(error, pytest.FixtureLookupError):
                self.failure = Failure(f"pytest finds no fixture {error.argname} for this case")


def run_case(run: Run, file: str, job: Job) -> Failure | None:
    case = Case(run, job.seed)
    options = ["-qsx", "--tb=no", "--disable-warnings", "-p", "no:cacheprovider", "-p", "no:ascend", "-rs"]
    status = pytest.main([f"{file}::{job.case}" if job.case else file, *options, *job.args], plugins=[case])
    if case.failure or status == pytest.ExitCode.OK:
        return case.failure
    return Failure(f"pytest did not run {job.case or 'any case'}; its output says why")

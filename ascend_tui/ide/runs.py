"""Runs the script in the background. A new run replaces one that is still going."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from ascend_tui.runner.files_written_by_script import RewrittenFiles
from ascend_tui.runner.job import Job
from ascend_tui.runner.runner import Progress, Runner
from emulator.trace.model import Trace


class Runs:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.progress: Progress | None = None
        self.rewritten = RewrittenFiles()
        self._folder, self._folder_as_last_run = Path.cwd(), os.stat(".")
        self._runner = Runner(spare=True)
        self._thread = ThreadPoolExecutor(1, "run")
        self._wanted = 0  # The number of the run that may go on.
        self.latest = self._submit()

    @property
    def running(self) -> bool:
        return not self.latest.done()

    def start(self, job: Job) -> None:
        self.cancel(keep=False)
        self.job = job
        self.latest = self._submit()

    def cancel(self, keep: bool = True) -> None:
        """End the run. `latest` then gives the trace so far, or None if it had not begun."""
        self._wanted += 1
        if self.running:
            self._runner.cancel(keep)

    def close(self) -> None:
        self.cancel(keep=False)
        self._thread.shutdown()
        self._runner.close()

    def return_to_folder(self) -> None:
        """Go to the folder that now has the name of the one that we started in. A checkout may have replaced it."""
        for folder in (self._folder, *self._folder.parents):
            with suppress(OSError):
                os.chdir(folder)
                return

    def _submit(self) -> Future[Trace | None]:
        return self._thread.submit(self._run, self.job, self._wanted)

    def _run(self, job: Job, number: int) -> Trace | None:
        def on_progress(progress: Progress) -> None:
            self.progress = progress
            if number != self._wanted:  # It was cancelled just as it began.
                self._runner.cancel()

        self.progress = None
        self.return_to_folder()
        if not os.path.samestat(here := os.stat("."), self._folder_as_last_run):  # The spare worker is in the old one.
            self._runner.close()
            self._runner, self._folder_as_last_run = Runner(spare=True), here
        self.rewritten.run_began()
        try:
            return self._runner.run(job, on_progress) if number == self._wanted else None
        finally:
            self.rewritten.run_ended()

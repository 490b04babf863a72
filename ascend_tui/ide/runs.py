"""Runs the script in the background. A new run replaces one that is still going."""

from concurrent.futures import Future, ThreadPoolExecutor

from ascend_tui.runner.job import Job
from ascend_tui.runner.runner import Progress, Runner
from emulator.trace.model import Trace


class Runs:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.progress: Progress | None = None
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

    def _submit(self) -> Future[Trace | None]:
        return self._thread.submit(self._run, self.job, self._wanted)

    def _run(self, job: Job, number: int) -> Trace | None:
        def on_progress(progress: Progress) -> None:
            self.progress = progress
            if number != self._wanted:  # It was cancelled just as it began.
                self._runner.cancel()

        self.progress = None
        return self._runner.run(job, on_progress) if number == self._wanted else None

"""All that the IDE knows at one moment. Controllers change it and say so; the main screen then draws it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from rich.text import Text

from ascend_tui.debugger.session import Session
from ascend_tui.learn.attempt import Attempt
from ascend_tui.runner.job import Job
from ascend_tui.runner.runner import Progress
from ascend_tui.views.progress import progress_words
from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import Theme
from emulator.trace.model import Trace

LONG_RUN = 1  # Seconds after which a run shows its progress.


def has_steps(trace: Trace) -> bool:
    return any(len(launch) for launch in trace.launches)


@dataclass
class IdeState:
    job: Job  # What the next run will be.
    session: Session  # The run on the screen, the place in it, breakpoints and watches.
    theme: Theme
    watching: bool  # A save runs the script again.
    on_change: Callable[[bool], None]  # Draws everything; with True, also moves the editor to the current line.
    on_status: Callable[[], None]  # Draws only the status line and the messages.
    attempt: Attempt | None = None  # If the script is an exercise of the course.

    latest: Trace | None = None  # The session shows this run, or else the last good one.
    previous: Trace | None = None
    baseline: Trace | None = None  # The pinned run.
    outdated: bool = False  # A file has changed since the latest run began.
    run_began: float | None = None  # None while nothing runs.
    progress: Progress | None = None

    debugger_busy: bool = False
    play_speed: int | None = None  # Steps a second; None while paused.
    line_cycles: dict[tuple[str, int], int] = field(default_factory=dict)  # In the cursor's launch, by file and line.
    queue_rows: tuple[int, int] = (1, 1)  # The queue table's height with a row per buffer, and with one per queue.

    messages: list[Text] = field(default_factory=list)  # They stay until the next key.

    def changed(self, reveal: bool = False) -> None:
        self.on_change(reveal)

    def say(self, words: str) -> None:
        self._add(Text(safe(words), self.theme.palette.strong))

    def warn(self, words: str) -> None:
        self._add(Text(safe(words), self.theme.palette.warning))

    def _add(self, text: Text) -> None:
        if text and text not in self.messages:
            self.messages.append(text)
            self.on_status()

    def clear_messages(self) -> None:
        if self.messages:
            self.messages = []
            self.on_status()

    @property
    def stale(self) -> bool:
        """The run on the screen is not that of the saved files."""
        return self.session.cursor is not None and (self.outdated or self.latest is not self.session.trace)

    @property
    def set_aside(self) -> bool:
        """The latest run failed and is not shown, though it has steps."""
        return self.latest is not None and self.latest is not self.session.trace and has_steps(self.latest)

    @property
    def long_running(self) -> bool:
        return self.run_began is not None and time.monotonic() - self.run_began > LONG_RUN

    @property
    def cycles_before(self) -> int | None:
        """The cycles that the cursor's launch took in the baseline, or else in the previous run."""
        cursor, other = self.session.cursor, self.baseline or self.previous
        if cursor is None or other is None or cursor.launch_index >= len(other.launches):
            return None
        launch = other.launches[cursor.launch_index]
        return launch.schedule.cycles if launch.finished and cursor.launch.finished else None

    @property
    def activity(self) -> str:
        """What is going on, for the status line."""
        if self.run_began is None:
            return "working" if self.debugger_busy else f"playing {self.play_speed}/s" if self.play_speed else ""
        if not self.long_running:
            return "running"
        return progress_words(self.progress, time.monotonic() - self.run_began)

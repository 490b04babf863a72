"""Notices that the files of a run were saved by another program, and decides whether that calls for a new run."""

import os
from collections.abc import Callable

from textual.message import Message
from textual.message_pump import MessagePump

from ascend_tui.editing.source_file import Source
from ascend_tui.ide.files import Files
from ascend_tui.ide.state import IdeState
from ascend_tui.runner.files_written_by_script import RewrittenFiles
from ascend_tui.runner.watch import Watcher
from emulator.run.store import RECORDS
from emulator.trace.model import Trace

# The most re-runs in a row because a file differs from the text that ran.
# A script that rewrites its own module would otherwise run again for ever.
CATCH_UPS = 2


class DiskChanged(Message):
    """From the watcher's thread."""


class Watching:
    def __init__(
        self, state: IdeState, files: Files, rewritten: RewrittenFiles, screen: MessagePump, saved: Callable[[], None]
    ) -> None:
        self._state, self._files, self._rewritten, self._saved = state, files, rewritten, saved
        self._watcher = Watcher(lambda: screen.post_message(DiskChanged())) if state.watching else None
        self._passed_over: set[str] = set()  # Files that changed without starting a run.
        self._catch_ups = 0
        self._lost: Trace | None = None
        self._watch()

    def _watch(self) -> None:
        if self._watcher:
            self._watcher.watch(self._files.buffers)

    def take_changes(self) -> bool:
        """Load what has changed on disk, and run the script again unless it did that itself. Says if anything had."""
        changed, state = self._files.check_disk(), self._state
        own = [file for file in changed if file != state.session.script and self._rewritten.by_the_script(file)]
        self._passed_over.update(own)
        if len(own) < len(changed):
            self._catch_ups = 0
            self._saved()
        elif own:
            state.say(f"{os.path.basename(own[0])} changes during every run, so that does not start another.")
            state.changed()
            if state.latest and state.run_began is None:
                self._catch_up(state.latest)
        return bool(changed)

    def run_ended(self, trace: Trace) -> None:
        """Open and watch its files."""
        missed = self._files.open_all(trace.sources)
        self._watch()
        if missed and self._catch_ups < CATCH_UPS:
            self._catch_ups += 1
            self._saved()
        elif self._passed_over and not self.take_changes():
            self._catch_up(trace)

    def _catch_up(self, trace: Trace) -> None:
        """What was passed over may have been the last of several quick saves, which the run came too early for."""
        ran = {os.path.realpath(file): text for file, text in trace.sources.items()}
        disks = {file: self._files.buffers[file].disk for file in self._passed_over & ran.keys()}
        self._passed_over = set()
        differs = any(isinstance(disk, Source) and not disk.is_as_run(ran[file]) for file, disk in disks.items())
        if differs and self._catch_ups < CATCH_UPS:
            self._catch_ups += 1
            self._saved()

    def check_recording(self) -> None:
        """A cleaner of temporary files may remove the recording. Running again brings it back."""
        trace = self._state.session.trace
        if trace and trace is not self._lost and trace.folder and not (trace.folder / RECORDS).exists():
            self.recording_lost()

    def recording_lost(self) -> None:
        if self._lost is not self._state.session.trace:
            self._lost = self._state.session.trace
            self._state.warn("The recording's temporary files were removed, so the script has to run again.")
            self._saved()

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()

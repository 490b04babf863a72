"""Notices that the files of a run were saved, here or in another editor."""

from collections.abc import Callable

from textual.message import Message
from textual.message_pump import MessagePump

from ascend_tui.ide.files import Files
from ascend_tui.ide.state import IdeState
from ascend_tui.runner.watch import Watcher
from emulator.trace.model import Trace


class DiskChanged(Message):
    """From the watcher's thread."""


class Watching:
    def __init__(self, state: IdeState, files: Files, screen: MessagePump, check_disk: Callable[[], bool]) -> None:
        self._state, self._files, self._check_disk = state, files, check_disk
        self._watcher = Watcher(lambda: screen.post_message(DiskChanged())) if state.watching else None
        self._watch()

    def _watch(self) -> None:
        if self._watcher:
            self._watcher.watch(self._files.buffers)

    def take_in(self, trace: Trace) -> bool:
        """Open and watch the files of a run. Says whether one changed before it could be watched."""
        missed = self._files.open_all(trace.sources)
        self._watch()
        return missed

    def disk_changed(self) -> None:
        """Old messages go, unless the change was our own save."""
        state = self._state
        said, state.messages = state.messages, []
        if not self._check_disk():
            state.messages = said
        state.on_status()

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()

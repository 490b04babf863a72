"""Notices when the content of a file changes, however an editor saves it."""

import contextlib
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

QUIET = 0.03  # Seconds without a write after which a save counts as complete.
POLL = 0.5  # Seconds between looks when the system reports nothing.
WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
]


def content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


class Watcher(events.FileSystemEventHandler):
    """Calls `on_change`, from a thread of its own, once for each burst of changes. Deleting a file is a change.

    The files are polled, and the system's events only bring the next look forward. So it also works with no watch
    handles left, on a network drive, and after a folder was replaced.
    """

    def __init__(self, on_change: Callable[[], object]) -> None:
        self._on_change = on_change
        self.changed: list[Path] = []  # The files of the latest burst.
        self._contents: dict[Path, bytes | None] = {}
        self._names: set[str] = set()
        self._folders: set[Path] = set()
        self._lock = threading.Lock()
        self._written = threading.Event()
        self._closed = threading.Event()
        self._observer = Observer()
        self._observer.start()
        self._thread = threading.Thread(target=self._poll, name="watcher", daemon=True)
        self._thread.start()

    def watch(self, paths: Iterable[str | Path]) -> None:
        """Watch these files in place of the earlier ones."""
        files = {Path(path).absolute() for path in paths}
        with self._lock:
            self._contents = {file: self._contents[file] if file in self._contents else content(file) for file in files}
        files |= {file.resolve() for file in files}
        self._names = {file.name for file in files}
        # Editors replace a file by renaming, which would end a watch on the file itself.
        for folder in {file.parent for file in files} - self._folders:
            self._folders.add(folder)
            with contextlib.suppress(OSError):
                self._observer.schedule(self, str(folder), event_filter=WRITES)

    def close(self) -> None:
        self._closed.set()
        self._written.set()
        self._observer.stop()
        self._observer.join()
        self._thread.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if {Path(str(event.src_path)).name, Path(str(event.dest_path)).name} & self._names:
            self._written.set()

    def _poll(self) -> None:
        while not self._closed.is_set():
            self._written.wait(POLL)
            while self._written.is_set() and not self._closed.is_set():
                self._written.clear()
                self._closed.wait(QUIET)
            with self._lock:
                before, self._contents = self._contents, {file: content(file) for file in self._contents}
                self.changed = [file for file in before if before[file] != self._contents[file]]
            if self.changed and not self._closed.is_set():
                self._on_change()

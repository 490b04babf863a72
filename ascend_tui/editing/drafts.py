"""Unsaved edits, kept on disk so that they outlive a closed terminal."""

import fcntl
import itertools
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from ascend_tui.editing.stored import Stored


class Draft(Stored):
    """Several IDEs may have one file open. Each holds a lock on a draft of its own, until it ends however it ends."""

    def __init__(self, file: Path, report: Callable[[str], None]) -> None:
        """Takes over a draft that an earlier IDE left behind, if there is one."""
        super().__init__("drafts", report, file)
        first, self._lock = self.path, None
        self.more = False  # Another one that was left behind waits for the next start.
        unused = (first.with_stem(f"{first.stem}-{number}") for number in itertools.count(2))
        with suppress(OSError):  # Saving reports a state folder that cannot be used.
            left = sorted(first.parent.glob(f"{first.stem}*.json"))
            for path in itertools.chain(left, [first], unused):
                if lock := _locked(path):
                    self.path, self._lock = path, lock
                    break
            for other in left:
                if other != self.path and (spare := _locked(other)):
                    spare.close()
                    self.more = True

    def close(self) -> None:
        if self._lock:
            self._lock.close()


def _locked(draft: Path) -> IO[bytes] | None:
    """None if another IDE has it."""
    path = draft.parent.with_name("locks") / draft.stem
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    lock = path.open("ab")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        return None
    return lock

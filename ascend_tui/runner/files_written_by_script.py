"""Tells a save from a script's own writing: a module that each run generates must not start the next run."""

import math
import os
import time
from collections import defaultdict, deque


class RewrittenFiles:
    """A file counts as the script's own once it has changed during two runs, and until it changes between runs."""

    def __init__(self) -> None:
        self._runs: deque[tuple[float, float]] = deque(maxlen=8)  # When the latest began and ended.
        self._changed_in: defaultdict[str, set[float]] = defaultdict(set)  # By file: when those runs began.

    def run_began(self) -> None:
        self._runs.append((time.time(), math.inf))

    def run_ended(self) -> None:
        self._runs[-1] = self._runs[-1][0], time.time()

    def by_the_script(self, file: str) -> bool:
        """Call this for each change of a file."""
        try:
            written = os.path.getmtime(file)
        except OSError:  # It is being replaced.
            written = time.time()
        if during := {began for began, ended in list(self._runs) if began <= written <= ended}:
            self._changed_in[file] |= during
        else:
            self._changed_in[file].clear()
        return len(self._changed_in[file]) > 1

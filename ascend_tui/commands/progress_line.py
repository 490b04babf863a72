"""One line on the terminal's stderr that says how a long run is getting on."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.control import Control
from rich.segment import ControlType
from rich.text import Text

from ascend_tui.runner.runner import Progress
from ascend_tui.views.progress import progress_words
from ascend_tui.views.theme import Theme

SHOWN_AFTER = 1.5  # Seconds.
BAR_CELLS = 16
ERASE = Control((ControlType.CARRIAGE_RETURN,), (ControlType.ERASE_IN_LINE, 2))


class ProgressLine:
    def __init__(self, theme: Theme) -> None:
        self._console, self._theme = Console(stderr=True, markup=False, highlight=False), theme
        self._began, self._shown, self._line_is_free = time.monotonic(), False, True

    def show(self, progress: Progress) -> None:
        seconds, theme = time.monotonic() - self._began, self._theme
        if not sys.stderr.isatty() or not self._line_is_free or (seconds < SHOWN_AFTER and not progress.setting_up):
            return
        line = Text()
        if progress.share is not None:
            bar = theme.bar(progress.share, BAR_CELLS).rstrip()
            line.append(bar, theme.palette.accent).append(theme.glyphs.dot * (BAR_CELLS - len(bar)) + " ", "dim")
        line.append(progress_words(progress, seconds)).append("  Ctrl+C stops", theme.palette.muted)
        line.truncate(self._console.width - 1)
        self._console.control(ERASE)
        self._console.print(line, end="")
        self._shown = True

    def clear(self, output: str = "\n") -> None:
        """Before the script's output. It stays away while that has left a line unfinished."""
        if self._shown:
            self._console.control(ERASE)
        self._shown, self._line_is_free = False, output.endswith("\n") or not sys.stdout.isatty()


@contextmanager
def progress_line(theme: Theme) -> Iterator[ProgressLine]:
    line = ProgressLine(theme)
    try:
        yield line
    finally:
        line.clear()

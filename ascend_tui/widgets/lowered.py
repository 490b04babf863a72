"""The Ascend C of the script's kernels, from the real pyasc."""

import asyncio
import threading

from rich.text import Text
from textual.app import ComposeResult

from ascend_tui.errors import UsageError
from ascend_tui.runner.job import Job
from ascend_tui.tuning.lower import lower
from ascend_tui.views.lowered import lowering_text
from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import Theme
from ascend_tui.views.wrap import wrapped
from ascend_tui.widgets.key_bar import KeyBar
from ascend_tui.widgets.pane_screen import PaneScreen, TextPane


class LoweredScreen(PaneScreen[None]):
    def __init__(self, job: Job, theme: Theme) -> None:
        super().__init__()
        self._job, self._theme = job, theme
        self._text = Text("Running pyasc's front end...", theme.palette.muted)
        self._lines = TextPane(lambda width: wrapped(self._text, width), theme)
        self._lines.border_title = "Ascend C"
        self._cancelled = threading.Event()

    def compose(self) -> ComposeResult:
        yield self._lines
        yield KeyBar([("escape", "back"), ("up", "scroll up"), ("down", "scroll down")])

    def on_mount(self) -> None:
        self.run_worker(self._lower())

    def on_unmount(self) -> None:
        self._cancelled.set()

    async def _lower(self) -> None:
        try:
            self._text = await asyncio.to_thread(lambda: lowering_text(lower(self._job, self._cancelled), self._theme))
        except UsageError as error:
            self._text = Text(safe(str(error)))
        self._lines.redraw()

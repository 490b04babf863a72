"""The IDE. It paints at once, and only then loads numpy, the lexer, the watcher and the panes."""

import asyncio
import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import ComposeResult
from textual.content import Content
from textual.filter import LineFilter
from textual.widgets import Static

from ascend_tui.editing.stored import Stored
from ascend_tui.ide.key_order import OrderedApp
from ascend_tui.ide.line_filters import Ascii, Colors256
from ascend_tui.ide.themes import DARK, LIGHT
from ascend_tui.learn.folder import course_folder
from ascend_tui.private_names import keep_escapes
from ascend_tui.runner.job import CppOptions, Job

if TYPE_CHECKING:
    from ascend_tui.ide.main_screen import MainScreen
    from ascend_tui.views.theme import Theme


class Ide(OrderedApp[None]):
    TITLE = "ascend-tui"
    CSS = """
    #opening { height: 1; padding: 0 1; background: $panel; }
    CommandPalette > Vertical { width: 72; max-width: 100%; margin-top: 2; }
    CommandPalette CommandList, Picker OptionList { min-width: 12; }  /* Textual fails to wrap a list to no width. */
    CommandPalette #--input { border: round $accent; padding: 0 1; }
    CommandPalette #--input.--list-visible { border-bottom: none; }
    CommandPalette SearchIcon { display: none; }
    CommandPalette CommandInput, CommandPalette CommandInput:focus { height: 2; border: none; padding: 0 1; }
    CommandPalette CommandList { border: round $accent; border-top: none; scrollbar-size-vertical: 1; }
    CommandPalette CommandList > .option-list--option { text-style: none; }
    """
    COMMANDS: ClassVar = set()
    ALLOW_SELECT = False
    suspended = False  # The user's own editor has the terminal.

    def __init__(
        self,
        job: Job | None,
        breakpoints: Sequence[str] = (),
        *,
        watch: bool = True,
        ascii: bool = False,
        template: Job | None = None,
        tour: bool = False,
    ) -> None:
        """With `tour`, a user who has not seen the tour gets it."""
        self._tour = tour
        self._job, self._specs, self._watching, self._ascii = job, breakpoints, watch, ascii
        self._last_filters: list[LineFilter] = [Ascii()] if ascii else []
        super().__init__()
        if self.console.color_system == "256":
            self._last_filters.append(Colors256())
        self._flags = job or template or Job(Path())
        self._notes: list[str] = []
        self.main_screen: MainScreen | None = None
        self.animation_level = "none"
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self._settings = Stored("settings", self._notes.append)
        self.theme = DARK.name
        self._settings.load(self._use_settings)

    def _use_settings(self, settings: Any) -> None:
        self.theme = (DARK if settings["dark"] else LIGHT).name

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._last_filters]

    def action_toggle_theme(self) -> None:
        self.theme = (LIGHT if self.current_theme.dark else DARK).name
        self._settings.save({"dark": self.current_theme.dark})

    def compose(self) -> ComposeResult:
        name = "".join(filter(str.isprintable, self._job.script.name)) if self._job else self.TITLE
        yield Static(Content.assemble((name, "bold $accent"), ("  opening", "$text-muted")), id="opening")

    def on_mount(self) -> None:
        self.call_after_refresh(self._begin)

    async def _begin(self) -> None:
        if self._job:
            await self._open(self._job)
        else:
            from ascend_tui.ide.picker import Picker

            await self.push_screen(Picker(self._view_theme(), self._flags.limits, "quit"), self._picked)
        self.call_after_refresh(self.release_keys)

    def _view_theme(self) -> "Theme":
        from ascend_tui.views.theme import Theme

        return Theme(self.current_theme.dark, not self.no_color, self._ascii, self.console.color_system == "256")

    async def _picked(self, path: Path | None) -> None:
        if path is None:
            self.exit()
        else:
            await self._open(replace(self._flags, script=path))

    async def _open(self, job: Job) -> None:
        from ascend_tui.ide.gallery_copies import editable
        from ascend_tui.ide.runs import Runs

        # The script's arguments, constants and breakpoints mean nothing to the next file.
        self._flags, attempt = replace(job, case=None, args=(), constants={}, cpp=CppOptions()), None
        if job.script.resolve().parent == course_folder().resolve():
            from ascend_tui.learn.attempt import attempt_at
            from ascend_tui.learn.check import job_for

            if attempt := attempt_at(job.script, self._notes.append):
                job = job_for(attempt.exercise, job.script)
        script = Path(os.path.abspath(editable(job.script, self._notes.append)))
        runs = Runs(replace(job, script=script))  # It runs while the panes load.
        from ascend_tui.ide.main_screen import MainScreen

        self.main_screen = MainScreen(runs, self._specs, self._view_theme(), self._watching, self._notes[:], attempt)
        if self._tour and not attempt:
            self.main_screen.parts.tour.offer()
        self._specs = ()
        self._notes.clear()
        await self.push_screen(self.main_screen, self._picked)

    def before_input(self) -> None:
        if self.main_screen and self.screen is self.main_screen:
            self.main_screen.state.clear_messages()

    @contextmanager
    def suspend(self) -> Iterator[None]:
        self.suspended = True
        try:
            with super().suspend():
                yield
        finally:
            self.suspended = False

    async def action_quit(self) -> None:
        while self.main_screen and self.main_screen in self.screen_stack[:-1]:
            await self.pop_screen()
        if self.main_screen:
            self.main_screen.parts.files.leave(self.exit)
        else:
            self.exit()


def open_ide(
    job: Job | None, breakpoints: Sequence[str], *, watch: bool, ascii: bool, template: Job | None = None
) -> int:
    app = Ide(job, breakpoints, watch=watch, ascii=ascii, template=template, tour=True)
    loop = asyncio.new_event_loop()
    keep_escapes()

    def leave(number: int, _: object) -> None:
        if number == signal.SIGINT and app.suspended:  # That ctrl+c was meant for the editor.
            return
        if number not in (
            signal.SIGINT,
            signal.SIGTERM,
        ):  # The terminal is gone: Textual would hang on writing.
            for descriptor in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        loop.call_soon_threadsafe(app.exit, None, 128 + number)

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), leave)
    try:
        app.run(loop=loop)
    finally:
        if app.main_screen:
            app.main_screen.close_down()
    return app.return_code or 0

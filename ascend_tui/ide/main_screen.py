"""The main screen. It draws the state in every widget, and hands keys and messages to the controllers."""

import inspect
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, cast

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from ascend_tui.debugger.motions import stopping_finding
from ascend_tui.debugger.session import Session
from ascend_tui.ide import actions
from ascend_tui.ide.help import Help, pane_keys
from ascend_tui.ide.layout import COLUMN_FROM, SIDE_COLUMNS, Needs
from ascend_tui.ide.palette import Palette
from ascend_tui.ide.parts import Parts
from ascend_tui.ide.runs import Runs
from ascend_tui.ide.state import IdeState
from ascend_tui.learn.attempt import Attempt
from ascend_tui.views.findings import failure_text
from ascend_tui.views.run_errors import headline, problems
from ascend_tui.views.status import Status, location_line, status_line
from ascend_tui.views.theme import Theme
from ascend_tui.widgets.editor import Editor
from ascend_tui.widgets.findings import FindingsPane
from ascend_tui.widgets.key_bar import KeyBar
from ascend_tui.widgets.messages import SessionChanged
from ascend_tui.widgets.output import OutputPane
from ascend_tui.widgets.pane import Jumped, Located
from ascend_tui.widgets.text_line import TextLine
from emulator.trace.model import Trace

FINDING_ROWS = 12
ROOMY_FROM = 30  # Rows of the terminal.
STORE_EVERY = 2  # Seconds between writes of drafts and breakpoints, when they have changed.


class MainScreen(Screen[Path]):
    """It is dismissed with the next file to open."""

    DEFAULT_CSS = """
    MainScreen { layers: base popup; overflow: hidden hidden; }
    MainScreen > #status { background: $panel; }
    MainScreen > #problem { background: $error 12%; }
    MainScreen > #tour { background: $accent 14%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(action.keys, f"do({name!r})") for name, action in actions.ACTIONS.items() if action.keys),
        Binding("enter", "next_tip"),
    ]
    COMMANDS: ClassVar = {Palette}
    AUTO_FOCUS = ""

    def __init__(
        self,
        runs: Runs,
        breakpoints: Sequence[str],
        theme: Theme,
        watch: bool,
        notes: Sequence[str],
        attempt: Attempt | None,
    ) -> None:
        super().__init__()
        self._breakpoints = breakpoints
        self._started = self._closed_down = self._had_no_steps = False
        self.state = IdeState(runs.job, Session(runs.job.script), theme, watch, self.show, self.show_status, attempt)
        self.parts = Parts(self, self.state, runs, self.show_run)
        self._status, self._problem = TextLine("status", 1), TextLine("problem", 2)
        self._tour = TextLine("tour", 3)
        self._message, self._keys = TextLine("message", 6), KeyBar()
        for note in notes:
            self.state.warn(note)

    def compose(self) -> ComposeResult:
        parts = self.parts
        yield from (self._status, parts.pane_area, self._problem, self._tour, self._message, parts.prompt, self._keys)
        yield parts.suggestions

    def on_mount(self) -> None:
        self._started = True
        self.parts.start(self._breakpoints)
        self.set_interval(STORE_EVERY, self.parts.store)
        self.set_interval(STORE_EVERY, self.parts.watching.check_recording)
        self.watch(self.app, "theme", self._follow_theme)
        self.watch(self.parts.pipeline, "wanted_height", self._arrange)
        self.watch(self.parts.prompt, "open", self._show_message)

    def on_unmount(self) -> None:
        self.close_down()

    def close_down(self) -> None:
        if not self._closed_down:
            self._closed_down = True
            self.parts.close()

    # Showing

    def show(self, reveal: bool = False) -> None:
        """Bring every part up to date. `reveal` moves the editor to the current line."""
        session = self.state.session
        for pane in self.parts.panes.values():
            if pane.cursor == session.cursor:
                pane.redraw()
            pane.cursor = session.cursor
        if reveal and session.trace and session.site:
            self.parts.source.reveal(session.trace, session.site.file, session.site.line)
        self.parts.source.show()
        self._show_problem()
        self.show_status()
        self.show_keys()
        self._arrange()

    def show_run(self, trace: Trace) -> None:
        """A run has ended."""
        self.parts.watching.run_ended(trace)
        cast(FindingsPane, self.parts.panes["findings"]).trace = self.state.session.trace
        output = trace.output.rstrip("\n"), failure_text(trace, self.state.theme).plain
        pane = cast(OutputPane, self.parts.panes["output"])
        pane.output, pane.trace = "\n".join(filter(None, output)), trace
        self._offer_report(trace)
        self.parts.course.check(trace)
        # A launch that an error stopped opens at that step, where the debugger has put the cursor.
        stopped = trace is self.state.session.trace and stopping_finding(trace) and not self.parts.source.editing
        self.show(reveal=bool(stopped) or not self.parts.source.left_current_line)
        if trace.failure and (self.state.stale or not self.state.session.cursor) and not self.parts.source.editing:
            for file, line, _, _ in list(problems(trace))[:1]:
                self.parts.source.reveal(trace, file, line)
            self.parts.source.show()

    def _offer_report(self, trace: Trace) -> None:
        """Without steps, the output is all that there is to show. Findings are spelled out under the panes."""
        pane_area, has_steps = self.parts.pane_area, self.state.session.cursor is not None
        if not has_steps:
            pane_area.bring_forward("findings" if trace.findings else "output")
        elif self._had_no_steps:
            pane_area.bring_forward("events")
        self._had_no_steps = not has_steps

    def show_status(self) -> None:
        if not self._started or self._closed_down:
            return
        state, job = self.state, self.state.job
        status = Status(
            name=job.script.name + (f"::{job.case}" if job.case else ""),
            trace=state.latest,
            cursor=self.state.session.cursor,
            before=state.cycles_before,
            baseline=state.baseline,
            stale=state.stale,
            activity=state.activity,
            constants=job.constants,
            watching=state.watching,
            hardware_order=job.hardware_order,
        )
        self._status.text = status_line(status, self.app.size.width - 2, self.state.theme)
        self._show_message()

    def show_keys(self) -> None:
        if self.parts.source.editing:
            self._keys.keys, self._keys.extra = actions.FOOTER_EDITING, actions.FOOTER_EDITING_EXTRA
        elif self.parts.pane_area.active in self.parts.panes:
            own = pane_keys(self.parts.panes[self.parts.pane_area.active])
            self._keys.keys, self._keys.extra = actions.FOOTER_PANE, (*own, *actions.FOOTER_PANE_EXTRA)
        elif self._tour.display:
            self._keys.keys, self._keys.extra = actions.FOOTER_TOUR, (("question_mark", "help"), *actions.FOOTER_EXTRA)
        else:
            self._keys.keys, self._keys.extra = actions.FOOTER, actions.FOOTER_EXTRA

    def _show_problem(self) -> None:
        """Under the panes: what went wrong, with all its help, or else the tour."""
        state, source, active = self.state, self.parts.source, self.parts.pane_area.active
        trace, text = state.latest, Text()
        if trace:
            text, self._problem.hint = headline(trace, state.theme, state.set_aside, source.editing, source.here)
        spelled_out = active == "findings" and trace and trace is state.session.trace and trace.findings
        in_lesson = state.attempt is not None and self.parts.panes["lesson"].display
        # In a low terminal, the user who turns to another pane wants the room for that.
        roomy = active == "source" or self.app.size.height >= ROOMY_FROM
        self._problem.rows = (FINDING_ROWS if "\n" in text.plain else 2) if roomy else 1
        self._problem.text, self._problem.display = text, bool(text) and not (spelled_out or in_lesson)
        self._tour.text = tour = self.parts.tour.text
        self._tour.display = bool(tour) and not text and not source.editing and roomy

    def _show_message(self) -> None:
        session = self.state.session
        self._message.display = not self.parts.prompt.open
        lines = list(self.state.messages)
        if not lines and (self.state.debugger_busy or self.state.long_running):
            lines = [
                Text(
                    "ctrl+c cancels" if self.state.debugger_busy else "ctrl+c stops the run, and keeps its steps",
                    self.state.theme.palette.warning,
                )
            ]
        if session.cursor and len(lines) < 2:
            stack = [frame.function for frame in session.frames]
            joined = Text("   ").join([location_line(session.cursor, stack, session.frame, self.state.theme), *lines])
            lines = [joined] if not lines or joined.cell_len <= self.app.size.width - 2 else lines
        self._message.text = Text("\n").join(lines)

    def _arrange(self) -> None:
        pane_area, trace = self.parts.pane_area, self.state.session.trace
        width = self.app.size.width
        findings = cast(FindingsPane, self.parts.panes["findings"])
        in_findings = pane_area.active == "findings"
        pane_area.needs = Needs(
            chart_rows=self.parts.pipeline.wanted_height,
            queue_rows=self.state.queue_rows,
            finding_rows=findings.rows_needed((SIDE_COLUMNS if width >= COLUMN_FROM else width) - 3) * in_findings,
            tall_source=self.parts.source.editing,
        )
        pane_area.badges = {
            "findings": len(trace.findings) if trace else 0,
            "breakpoints": len(self.state.session.breakpoints),
        }
        pane_area.arrange_panes()

    def _follow_theme(self) -> None:
        theme = replace(self.state.theme, dark=self.app.current_theme.dark)
        self.state.theme = self.parts.editor.view_theme = self.parts.pane_area.theme = theme
        for pane in self.parts.panes.values():
            pane.theme = self.state.theme
        self.show()

    # Keys and messages

    async def action_do(self, name: str) -> None:
        if inspect.isawaitable(result := actions.ACTIONS[name].run(self.parts)):
            await result

    def action_next_tip(self) -> None:
        self.parts.tour.next()

    def action_help(self) -> None:
        self.app.push_screen(Help(self.parts.pane_area.panes, self.state.theme))

    async def action_do_in(self, name: str, action: str) -> None:
        self.parts.pane_area.activate(name)
        await self.parts.pane_area.panes[name].run_action(action)

    def on_resize(self) -> None:
        self.parts.suggestions.close()
        self._show_problem()
        self.show_status()
        self._arrange()

    def on_descendant_focus(self) -> None:
        if self.parts.source.editing and self.focused in self.parts.panes.values():
            self.parts.set_editing(False)
        self._show_problem()
        self.show_keys()
        self._arrange()

    def on_findings_pane_opened(self) -> None:
        self._arrange()

    def on_disk_changed(self) -> None:
        said, self.state.messages = self.state.messages, []
        if not self.parts.check_disk():  # It was our own save.
            self.state.messages = said
        self.show_status()

    def on_recording_lost(self) -> None:
        self.parts.watching.recording_lost()

    def on_text_area_selection_changed(self) -> None:
        self.parts.suggestions.close()
        self.parts.source.show_caption()
        self._show_problem()

    def on_text_area_changed(self) -> None:
        self.parts.files.take_edits()
        self.parts.source.show()
        if self.parts.source.editing and self.parts.editor.has_focus:
            self.parts.suggestions.suggest()

    async def on_editor_gutter_clicked(self, event: Editor.GutterClicked) -> None:
        await self.parts.source.toggle_breakpoint(event.line)

    async def on_jumped(self, event: Jumped) -> None:
        def jump() -> str:
            if event.cursor.trace is self.state.session.trace:
                self.state.session.go_to(event.cursor)
            return ""

        await self.parts.debugger.move(jump)

    def on_session_changed(self, event: SessionChanged) -> None:
        self.parts.debugger.pause()
        self.state.say(event.words)
        if event.front:
            self.parts.pane_area.activate(event.front)
        self.show(reveal=event.moved)

    def on_located(self, event: Located) -> None:
        if self.state.session.trace:
            self.parts.source.reveal(self.state.session.trace, event.file, event.line)
            self.parts.source.show()

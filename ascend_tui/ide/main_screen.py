"""The main screen. It joins the controllers to the widgets, and shows one moment in all of them."""

import inspect
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, cast

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen

from ascend_tui.debugger.session import Session
from ascend_tui.ide import actions
from ascend_tui.ide.debugging import Debugging
from ascend_tui.ide.files import Buffer, Files
from ascend_tui.ide.help import Help, Palette, pane_keys
from ascend_tui.ide.pane_area import PaneArea
from ascend_tui.ide.panes import PANES
from ascend_tui.ide.picker import Picker
from ascend_tui.ide.prompt_commands import Commands
from ascend_tui.ide.results import Results
from ascend_tui.ide.runs import Runs
from ascend_tui.ide.source import SourceView
from ascend_tui.ide.stored import Stored
from ascend_tui.ide.tuning import Tuning
from ascend_tui.runner.job import Job
from ascend_tui.runner.watch import Watcher
from ascend_tui.views.findings import failure_text
from ascend_tui.views.problems import headline, problems
from ascend_tui.views.safe_text import safe
from ascend_tui.views.status import Status, status_line, whereabouts
from ascend_tui.views.theme import Theme
from ascend_tui.widgets.editor import Editor
from ascend_tui.widgets.findings import FindingsPane
from ascend_tui.widgets.key_bar import KeyBar
from ascend_tui.widgets.messages import SessionChanged
from ascend_tui.widgets.output import OutputPane
from ascend_tui.widgets.pane import Jumped, Located
from ascend_tui.widgets.pipeline import PipelinePane
from ascend_tui.widgets.prompt import Prompt
from ascend_tui.widgets.suggestions import Suggestions
from ascend_tui.widgets.text_line import TextLine
from emulator.trace.model import Trace

KEEP_EVERY = 2  # Seconds between writes of drafts and breakpoints, when they have changed.


class DiskChanged(Message):
    """From the watcher's thread."""


class MainScreen(Screen[Path]):
    """It is dismissed with the next file to open."""

    DEFAULT_CSS = """
    MainScreen { layers: base popup; overflow: hidden hidden; }
    MainScreen > #status { background: $panel; }
    MainScreen > #problem { background: $error 12%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(action.keys, f"do({name!r})") for name, action in actions.ACTIONS.items() if action.keys
    ]
    COMMANDS: ClassVar = {Palette}
    AUTO_FOCUS = ""

    theme: Theme
    session: Session
    pipeline: PipelinePane
    files: Files
    source: SourceView

    def __init__(self, runs: Runs, breakpoints: Sequence[str], theme: Theme, watch: bool, notes: Sequence[str]) -> None:
        super().__init__()
        self.theme = theme
        self._specs, self._notes = breakpoints, notes
        self._said: list[Text] = []
        self._closed_down = self._had_no_steps = False
        self._watcher = Watcher(self._disk_changed) if watch else None
        self.session = Session(runs.job.script)
        self.results: Results = Results(self, runs)
        self.debugger: Debugging = Debugging(self)
        self.commands: Commands = Commands(self)
        self.tuning: Tuning = Tuning(self)
        self._stored = Stored("scripts", self.warn, Path(self.session.script))

        self.editor = Editor()
        self.panes = {name: kind.make(self) for name, kind in PANES.items()}
        self.pipeline = cast(PipelinePane, self.panes["pipeline"])
        self.pane_area: PaneArea = PaneArea({"source": self.editor, **self.panes})
        self.prompt, self.suggestions = Prompt(), Suggestions(self.editor)
        self._status, self._problem, self._message = (
            TextLine("status", 1),
            TextLine("problem", 2),
            TextLine("message", 8),
        )
        self._keys = KeyBar()

    @property
    def job(self) -> Job:
        return self.results.runs.job

    def compose(self) -> ComposeResult:
        yield from (
            self._status,
            self.pane_area,
            self._problem,
            self._message,
            self.prompt,
            self._keys,
            self.suggestions,
        )

    def on_mount(self) -> None:
        self._stored.load(self.session.restore)
        self.files = Files(self.editor, self.session.script, self.warn, self._text_changed, self._saved)
        self.source = SourceView(self)
        self.tuning.follow_file()
        for spec in self._specs:
            try:
                self.session.add_breakpoint(spec)
            except ValueError as error:
                self.warn(f"-b {spec}: {error}")
        for note in self._notes:
            self.warn(note)
        self._watch_files()
        self.set_interval(KEEP_EVERY, self._keep)
        self.watch(self.app, "theme", self._follow_theme)
        self.watch(self.pipeline, "wanted_height", self._arrange)
        self.watch(self.prompt, "open", self._show_message)
        self.pane_area.activate("source")
        self.show_keys()
        self.results.follow()

    def on_unmount(self) -> None:
        self.close_down()

    def close_down(self) -> None:
        """Keep the state, and end every thread and process. It needs no terminal."""
        if not self._closed_down:
            self._closed_down = True
            try:
                self._keep()
            finally:
                if self._watcher:
                    self._watcher.close()
                self.results.runs.close()
                self.debugger.close()

    def _keep(self) -> None:
        self.files.take_edits()
        self.files.keep_drafts()
        self._stored.save(self.session.to_data() if self.session.breakpoints or self.session.watches else None)

    # Showing

    def show(self, reveal: bool = False) -> None:
        """Bring every part up to date. `reveal` moves the editor to the current line."""
        session = self.session
        for pane in self.panes.values():
            if pane.cursor == session.cursor:
                pane.redraw()
            pane.cursor = session.cursor
        if reveal and session.trace and session.site:
            self.source.reveal(session.trace, session.site.file, session.site.line)
        self.source.show()
        self.show_status()
        self._arrange()

    def show_run(self, trace: Trace) -> None:
        """A run has ended."""
        missed = self.files.open_all(trace.sources)
        self._watch_files()
        if missed:
            self._saved()
        cast(FindingsPane, self.panes["findings"]).trace = self.session.trace
        output = trace.output.rstrip("\n"), failure_text(trace, self.theme).plain
        cast(OutputPane, self.panes["output"]).output = "\n".join(filter(None, output))
        self._offer_report(trace)
        self._show_problem()
        self.show(reveal=not self.source.wandered)
        if trace.failure and (self.results.stale or not self.session.cursor) and not self.source.editing:
            for file, line, _, _ in list(problems(trace))[:1]:
                self.source.reveal(trace, file, line)
            self.source.show()

    def _offer_report(self, trace: Trace) -> None:
        """Bring what went wrong into sight, but cover Events only while there are none."""
        pane_area, has_steps = self.pane_area, self.session.cursor is not None
        keeps_events = has_steps and (pane_area.panes["events"].display or self._had_no_steps)
        if not (trace.ok and has_steps):
            pane_area.bring_forward("findings" if trace.findings else "output")
        if keeps_events:
            pane_area.bring_forward("events")
        self._had_no_steps = not has_steps

    def show_status(self) -> None:
        results, job = self.results, self.job
        status = Status(
            name=job.script.name + (f"::{job.case}" if job.case else ""),
            trace=results.latest,
            cursor=self.session.cursor,
            before=results.cycles_before,
            baseline=results.baseline,
            stale=results.stale,
            activity=results.activity or self.debugger.activity,
            constants=job.constants,
            watching=self._watcher is not None,
        )
        self._status.text = status_line(status, self.app.size.width - 2, self.theme)
        self._show_message()

    def show_keys(self) -> None:
        if self.source.editing:
            self._keys.keys, self._keys.extra = actions.FOOTER_EDITING, actions.FOOTER_EDITING_EXTRA
        elif self.pane_area.active in self.panes:
            own = pane_keys(self.panes[self.pane_area.active])
            self._keys.keys, self._keys.extra = actions.FOOTER_PANE, (*own, *actions.FOOTER_PANE_EXTRA)
        else:
            self._keys.keys, self._keys.extra = actions.FOOTER, actions.FOOTER_EXTRA

    def _show_problem(self) -> None:
        trace = self.results.latest
        text, self._problem.hint = headline(trace, self.theme, self.results.set_aside) if trace else (Text(), Text())
        spelled_out = self.pane_area.active == "findings" and trace and trace is self.session.trace and trace.findings
        self._problem.text, self._problem.display = text, bool(text) and not spelled_out

    def _show_message(self) -> None:
        session = self.session
        self._message.display = not self.prompt.open
        lines = list(self._said)
        if not lines and (self.debugger.busy or self.results.long_running):
            lines = [Text("ctrl+c cancels", self.theme.palette.warning)]
        if session.cursor and len(lines) < 2:
            stack = [frame.function for frame in session.frames]
            joined = Text("   ").join([whereabouts(session.cursor, stack, session.frame, self.theme), *lines])
            lines = [joined] if not lines or joined.cell_len <= self.app.size.width - 2 else lines
        self._message.text = Text("\n").join(lines)

    def _arrange(self) -> None:
        pane_area, trace = self.pane_area, self.session.trace
        pane_area.chart_rows = self.pipeline.wanted_height
        pane_area.queue_rows = self.debugger.queue_rows
        pane_area.badges = {
            "findings": len(trace.findings) if trace else 0,
            "breakpoints": len(self.session.breakpoints),
        }
        pane_area.arrange_panes()

    def say(self, words: str) -> None:
        """It stays until the next key."""
        self._add(Text(safe(words), self.theme.palette.strong))

    def warn(self, words: str) -> None:
        self._add(Text(safe(words), self.theme.palette.warning))

    def _add(self, text: Text) -> None:
        if text and text not in self._said and not self._closed_down:
            self._said.append(text)
            self._show_message()

    def clear_message(self) -> None:
        if self._said:
            self._said = []
            self._show_message()

    def _follow_theme(self) -> None:
        self.theme = self.editor.view_theme = self.pane_area.theme = replace(
            self.theme, dark=self.app.current_theme.dark
        )
        for pane in self.panes.values():
            pane.theme = self.theme
        self._show_problem()
        self.show()

    # Files and runs

    def _watch_files(self) -> None:
        if self._watcher:
            self._watcher.watch(self.files.buffers)

    def _disk_changed(self) -> None:
        self.post_message(DiskChanged())

    def check_disk(self) -> None:
        wandered = self.source.wandered
        if self.files.check_disk():
            if not wandered:
                self.source.stay()
            self._saved()

    def _text_changed(self, buffer: Buffer) -> None:
        self.session.set_text(buffer.file, buffer.text)

    def _saved(self) -> None:
        self.tuning.follow_file()
        self.suggestions.close()
        if self._watcher:
            self.results.rerun()
        else:
            self.results.outdated = True
            self.say("r runs it again.")
        self.show()

    def rerun(self) -> None:
        self.files.check_disk()
        self.tuning.follow_file()
        if self.files.edited:
            self.warn("This runs the saved file. ctrl+s saves your edits and runs them.")
        self.results.rerun()
        self.source.show()

    def interrupt(self) -> None:
        if self.debugger.cancel():
            self.show_status()
        elif self.results.runs.running:
            self.results.runs.cancel()
        else:
            self.say("Nothing is running. q quits.")

    def escape(self) -> None:
        if self.source.editing:
            self.source.set_editing(False)
        elif self.pane_area.maximised:
            self.pane_area.toggle_maximised()
        elif self.debugger.activity or self.results.long_running:
            self.interrupt()
        else:
            self.pane_area.activate("source")

    def open_kernel(self, path: Path | None) -> None:
        if path:
            self.files.leave(lambda: self.call_later(self._hand_over, path))

    def _hand_over(self, path: Path) -> None:
        self.dismiss(path)

    def pick(self) -> None:
        self.app.push_screen(Picker(self.theme, self.job.limits, "back"), self.open_kernel)

    def show_help(self) -> None:
        self.app.push_screen(Help(self.pane_area.panes, self.theme))

    # Keys and messages

    async def action_do(self, name: str) -> None:
        if inspect.isawaitable(result := actions.ACTIONS[name].run(self)):
            await result

    async def do_in(self, name: str, action: str) -> None:
        self.pane_area.activate(name)
        await self.pane_area.panes[name].run_action(action)

    def on_resize(self) -> None:
        self.suggestions.close()
        self.show_status()

    def on_descendant_focus(self) -> None:
        if self.source.editing and self.focused in self.panes.values():
            self.source.set_editing(False)
        self.show_keys()
        self._show_problem()

    def on_disk_changed(self) -> None:
        said, self._said = self._said, []
        before = [buffer.disk for buffer in self.files.buffers.values()]
        self.check_disk()
        if before == [buffer.disk for buffer in self.files.buffers.values()]:  # It was our own save.
            self._said = said
        self._show_message()

    def on_text_area_selection_changed(self) -> None:
        self.suggestions.close()
        self.source.show_caption()

    def on_text_area_changed(self) -> None:
        self.files.take_edits()
        self.source.show()
        if self.source.editing and self.editor.has_focus:
            self.suggestions.suggest()

    async def on_editor_gutter_clicked(self, event: Editor.GutterClicked) -> None:
        await self.source.toggle_breakpoint(event.line)

    async def on_jumped(self, event: Jumped) -> None:
        def jump() -> str:
            if event.cursor.trace is self.session.trace:
                self.session.go_to(event.cursor)
            return ""

        await self.debugger.move(jump)

    def on_session_changed(self, event: SessionChanged) -> None:
        self.debugger.pause()
        self.say(event.words)
        if event.front:
            self.pane_area.activate(event.front)
        self.show(reveal=event.moved)

    def on_located(self, event: Located) -> None:
        if self.session.trace:
            self.source.reveal(self.session.trace, event.file, event.line)
            self.source.show()

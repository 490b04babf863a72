"""Builds the IDE's state, widgets and controllers, and joins them. What takes several controllers is done here."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import cast

from textual.screen import Screen

from ascend_tui.editing.stored import Stored
from ascend_tui.ide.controllers.course import Course
from ascend_tui.ide.controllers.debugging import Debugging
from ascend_tui.ide.controllers.explaining import Explaining
from ascend_tui.ide.controllers.prompt_commands import Commands
from ascend_tui.ide.controllers.rerun_on_save import Watching
from ascend_tui.ide.controllers.results import Results
from ascend_tui.ide.controllers.source import SourceView
from ascend_tui.ide.controllers.tour import Tour
from ascend_tui.ide.controllers.tuning import Tuning
from ascend_tui.ide.files import Files
from ascend_tui.ide.pane_area import PaneArea
from ascend_tui.ide.panes import PANES, PaneInputs
from ascend_tui.ide.picker import Picker
from ascend_tui.ide.runs import Runs
from ascend_tui.ide.state import IdeState
from ascend_tui.widgets.editor import Editor
from ascend_tui.widgets.findings import FindingsPane
from ascend_tui.widgets.knobs import KnobsPane
from ascend_tui.widgets.pipeline import PipelinePane
from ascend_tui.widgets.prompt import Prompt
from ascend_tui.widgets.suggestions import Suggestions
from emulator.trace.model import Trace


class Parts:
    def __init__(self, screen: Screen[Path], state: IdeState, runs: Runs, on_run: Callable[[Trace], None]) -> None:
        self.screen, self.state, self.session, self._runs = screen, state, state.session, runs
        self._stored = Stored("scripts", state.warn, Path(self.session.script))
        self._stored.load(self.session.restore)

        self.editor, self.prompt = Editor(), Prompt()
        self.suggestions = Suggestions(self.editor)
        self.files = Files(self.editor, self.session.script, state.warn, self.session.set_text, self.saved)
        self.tuning = Tuning(state, self.files, self.prompt, self.check_disk, self._run_again, self._show_pane)
        self.panes = {
            name: kind.make(PaneInputs(state, self.tuning)) for name, kind in PANES.items() if kind.when(state)
        }
        self.pipeline = cast(PipelinePane, self.panes["pipeline"])
        self.pane_area = PaneArea({"source": self.editor, **self.panes})

        self.debugger = Debugging(state, self.pane_area)
        self.results = Results(state, runs, screen, self.debugger.load, on_run)
        self.source = SourceView(state, self.editor, self.files, self.pane_area, self.debugger.move, self.check_disk)
        self.explain = Explaining(state, self.editor).explain
        move = self.debugger.move
        self.commands = Commands(
            state,
            self.prompt,
            self.editor,
            self.files,
            self.pane_area,
            move,
            self.open_kernel,
            self.tuning.set_sample,
            self.explain,
        )
        self.course = Course(state, self.pane_area, move, self.source.reveal, self.open_kernel)
        self.tour = Tour(state)
        self.watching = Watching(state, self.files, runs.rewritten, screen, self.saved)

    def start(self, breakpoints: Sequence[str]) -> None:
        """Once the widgets are mounted."""
        self.files.start()
        self.tuning.follow_file()
        for spec in breakpoints:
            try:
                self.session.add_breakpoint(spec)
            except ValueError as error:
                self.state.warn(f"-b {spec}: {error}")
        self.pane_area.activate("source")
        self.course.start()
        self.results.follow()

    def store(self) -> None:
        """Write the drafts, breakpoints and watches, if they have changed."""
        self.files.take_edits()
        self.files.keep_drafts()
        self._stored.save(self.session.to_data() if self.session.breakpoints or self.session.watches else None)

    def close(self) -> None:
        """End every thread and process. It needs no terminal."""
        try:
            self.store()
        finally:
            self.files.close()
            self.watching.close()
            self._runs.close()
            self.debugger.close()

    def _run_again(self) -> None:
        self.results.rerun()

    def _show_pane(self, name: str) -> None:
        self.pane_area.activate(name)

    def check_disk(self) -> bool:
        """Take in what other programs have saved, and run it. Says whether there was anything."""
        left_current_line = self.source.left_current_line
        if (changed := self.watching.take_changes()) and not left_current_line:
            self.source.stay()
        return changed

    def saved(self) -> None:
        self.tuning.follow_file()
        self.suggestions.close()
        if self.state.watching:
            self.results.rerun()
        else:
            self.state.outdated = True
            self.state.say("r runs it again.")
        self.state.changed()

    def rerun(self) -> None:
        self.files.check_disk()
        self.tuning.follow_file()
        if self.files.edited:
            self.state.warn("This runs the saved file. ctrl+s saves your edits and runs them.")
        self.results.rerun()
        self.source.show()

    def set_editing(self, editing: bool) -> None:
        if editing:
            self.debugger.pause()
            self.pane_area.activate("source")
        self.editor.set_editing(editing)
        self.suggestions.close()
        self.state.changed()

    def interrupt(self) -> None:
        if self.debugger.cancel():
            self.state.on_status()
        elif self._runs.running:
            self._runs.cancel()
        else:
            self.state.say("Nothing is running. q quits.")

    def escape(self) -> None:
        if self.source.editing:
            self.set_editing(False)
        elif self.pane_area.maximised:
            self.pane_area.toggle_maximised()
        elif self.state.debugger_busy or self.state.play_speed or self.state.long_running:
            self.interrupt()
        elif self.pane_area.active == "source":
            self.tour.end()
        else:
            self.pane_area.activate("source")

    def sweep(self) -> None:
        pane = self.panes.get(self.pane_area.active)
        self.tuning.sweep(pane.knob if isinstance(pane, KnobsPane) else None)

    def explain_here(self) -> None:
        """The open finding, or else the call at the editor's cursor."""
        pane = self.panes.get(self.pane_area.active)
        self.explain(pane.findings[pane.opened].code if isinstance(pane, FindingsPane) and pane.findings else None)

    def pick(self) -> None:
        self._runs.return_to_folder()
        self.screen.app.push_screen(Picker(self.state.theme, self.state.job.limits, "back"), self.open_kernel)

    def open_kernel(self, path: Path | None) -> None:
        def leave() -> None:  # Textual would await what `dismiss` returns, inside the screen that it closes.
            self.screen.dismiss(path)

        if path:
            self.files.leave(lambda: self.screen.call_later(leave))

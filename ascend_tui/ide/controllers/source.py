"""Which file and line the source pane shows, with its title and its gutter."""

import os
import re
from collections.abc import Awaitable, Callable
from pathlib import Path

from textual.content import Content

from ascend_tui.debugger.line_mapping import follow_line
from ascend_tui.ide.files import Files
from ascend_tui.ide.pane_area import PaneArea
from ascend_tui.ide.question import Question
from ascend_tui.ide.state import IdeState
from ascend_tui.views.findings import counted
from ascend_tui.views.gutter import Marks
from ascend_tui.views.run_errors import problems
from ascend_tui.views.safe_text import safe
from ascend_tui.widgets.editor import Editor
from emulator.trace.model import Trace

Location = tuple[str, tuple[int, int]]  # A file, and a row and a column from 0.


class SourceView:
    def __init__(
        self,
        state: IdeState,
        editor: Editor,
        files: Files,
        pane_area: PaneArea,
        move: Callable[[Callable[[], str]], Awaitable[None]],
        check_disk: Callable[[], object],
    ) -> None:
        """`move` runs a call of the session in the debugger's thread."""
        self._state, self._session, self._editor, self._files = state, state.session, editor, files
        self._pane_area, self._move, self._check_disk = pane_area, move, check_disk
        self._jumps: list[tuple[Location, Location]] = []  # To a definition, and from where.
        self._revealed: tuple[str, int] = (state.session.script, 1)

    @property
    def editing(self) -> bool:
        return not self._editor.read_only

    @property
    def left_current_line(self) -> bool:
        """The user has left the line that was last revealed."""
        return self.editing or self._revealed != (self._files.shown.file, self._editor.line)

    def reveal(self, trace: Trace, file: str, line: int) -> None:
        """Put the editor's cursor on a line of a run."""
        if (path := os.path.realpath(file)) in self._files.buffers:
            self._files.show(path)
            self._editor.go_to(self._line_now(trace, file, line), centre=self._revealed[1] == 1)
            self.stay()

    def stay(self) -> None:
        """Count the editor's present line as the revealed one."""
        self._revealed = self._files.shown.file, self._editor.line

    def _line_now(self, trace: Trace, file: str, line: int) -> int:
        """Where a line of a run is in the shown text."""
        text = self._files.shown.text
        return follow_line(trace.sources.get(file, text), text, line)

    def show(self) -> None:
        buffer = self._files.shown
        states = {
            "editing": self.editing,
            "unsaved": buffer.edited,
            "changed on disk": buffer.in_conflict,
            "gone from disk": isinstance(buffer.disk, str) and not buffer.in_conflict,
        }
        names = [safe(buffer.name)] if len(self._files.buffers) > 1 else []
        words = ["Source", *names, *(word for word, holds in states.items() if holds)]
        self._editor.border_title = Content(f" {self._state.theme.glyphs.dot} ".join(words))
        self._editor.marks = self._marks(buffer.file)
        self.show_caption()

    def show_caption(self) -> None:
        """Under the text: where the editor's cursor is, and what its line costs."""
        editor = self._editor
        words = [f"line {editor.line}" + (f", column {editor.cursor_location[1] + 1}" if self.editing else "")]
        if cycles := editor.marks.cycles.get(editor.line):
            words.append(f"{counted(cycles, 'cycle')} in all")
        self._pane_area.set_caption("source", f" {self._state.theme.glyphs.dot} ".join(words))

    @property
    def here(self) -> set[tuple[str, int]]:
        """The files and lines of the latest run's findings that are now at the editor's cursor."""
        trace, file = self._state.latest, self._files.shown.file
        if trace is None:
            return set()
        places = {(each.file, each.line) for each in trace.findings if os.path.realpath(each.file) == file}
        return {place for place in places if self._line_now(trace, *place) == self._editor.line}

    def _marks(self, file: str) -> Marks:
        session, latest = self._session, self._state.latest
        site, trace = session.site, session.trace
        sources = (name for run in (trace, latest) if run for name in run.sources)
        names = {name for name in sources if os.path.realpath(name) == file}  # As the runs know the file.
        line = self._line_now(trace, site.file, site.line) if trace and site and site.file in names else None
        found: dict[int, tuple[str, str]] = {}
        if latest:
            for where, at, severity, message in problems(latest):
                if where in names:
                    found.setdefault(self._line_now(latest, where, at), (severity, message))
        costs = [(*place, cost) for place, cost in self._state.line_cycles.items() if place[0] in names]
        return Marks(
            current=None if session.frame else line,
            caller=line if session.frame else None,
            breakpoints={at: point.enabled for at, point in session.line_breakpoints(file).items()},
            problems=found,
            cycles={self._line_now(trace, where, at): cost for where, at, cost in costs} if trace else {},
        )

    async def toggle_breakpoint(self, line: int | None = None) -> None:
        self._files.take_edits()
        file, line = self._files.shown.file, line or self._editor.line
        await self._move(lambda: self._session.toggle_breakpoint(file, line))

    async def run_to(self, backwards: bool) -> None:
        file, line = self._files.shown.file, self._editor.line
        await self._move(lambda: self._session.run_to(file, line, backwards))

    def go_to_definition(self) -> None:
        """On the definition that it led to, it goes back."""
        from ascend_tui.editing.completion import exactly  # These would delay the first chart.
        from ascend_tui.editing.definition import find_definition, word_at

        self._files.take_edits()
        editor, file = self._editor, self._files.shown.file
        row, column = editor.cursor_location
        if self._jumps and self._jumps[-1][0] == (file, editor.cursor_location):
            return self._put_cursor(*self._jumps.pop()[1])
        line, texts = editor.document[row], {name: buffer.text for name, buffer in self._files.buffers.items()}
        word = word_at(line, column)
        try:
            found = find_definition(texts, file, row + 1, column)
        except (SyntaxError, ValueError):
            return self._state.warn("The file does not parse, so its definitions cannot be found.")
        api = word and exactly(line[: word.end()], editor.text, editor.cpp)
        if word and found and not (api and line[: word.start()].endswith(("asc.", "AscendC::"))):
            name = re.search(rf"\b{word[0]}\b", texts[found[0]].split("\n")[found[1] - 1])
            goal = found[0], (found[1] - 1, name.start() if name else 0)
            self._jumps.append((goal, (file, (row, column))))
            self._put_cursor(*goal)
            self._state.say(f"{'f12' if self.editing else 'J'} here goes back.")
        elif api:
            self._state.say(f"{api.name} belongs to the API. {api.summary}")
        else:
            self._state.say(f"No definition of {word[0]} in the files of this run." if word else "No name is here.")

    def _put_cursor(self, file: str, location: tuple[int, int]) -> None:
        self._pane_area.activate("source")
        self._files.show(file)
        self._editor.go_to(location[0] + 1)
        self._editor.move_cursor(location)
        self.show()

    def next_file(self) -> None:
        files = list(self._files.buffers)
        self._files.show(files[(files.index(self._files.shown.file) + 1) % len(files)])
        self._state.say(", ".join(Path(file).name for file in files) if files[1:] else "This run has only one file.")
        self.show()

    def edit_outside(self) -> None:
        def edit() -> None:
            self._files.edit_outside()
            self._check_disk()

        self._files.leave(edit)

    def reload(self) -> None:
        def answered(answer: str | None) -> None:
            self._check_disk()
            if answer:
                self._files.drop_edits([self._files.shown])
                self.show()

        if self._files.shown in self._files.edited:
            question = f"Drop your edits to {self._files.shown.name}?"
            self._editor.app.push_screen(Question("Unsaved edits", question, {"d": "Discard them"}), answered)
        else:
            answered(None)

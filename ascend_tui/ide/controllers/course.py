"""An open exercise: checks each run, goes to a failure, gives hints, and opens the next exercise."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.errors import UsageError
from ascend_tui.ide.layout import ROW_FROM
from ascend_tui.ide.pane_area import PaneArea
from ascend_tui.ide.state import IdeState
from ascend_tui.learn.attempt import Attempt
from ascend_tui.learn.progress import learners_file
from ascend_tui.learn.texts import LANGS
from emulator.trace.model import Trace

LINES_BELOW = 8  # Of a TODO, that are brought into sight with it.


class Course:
    def __init__(
        self,
        state: IdeState,
        pane_area: PaneArea,
        move: Callable[[Callable[[], str]], Awaitable[None]],
        reveal: Callable[[Trace, str, int], None],
        open_kernel: Callable[[Path], None],
    ) -> None:
        """`move` runs a call of the session in the debugger's thread. `reveal` puts the editor on a line of a run."""
        self._state, self._pane_area, self._move = state, pane_area, move
        self._reveal, self._open_kernel = reveal, open_kernel

    def _attempt(self) -> Attempt | None:
        if self._state.attempt is None:
            self._state.say("This key is for the course, which `ascend-tui learn` opens.")
        return self._state.attempt

    def start(self) -> None:
        """Where the lesson has no room beside the editor, it is read first."""
        if self._state.attempt and self._pane_area.app.size.width < ROW_FROM:
            self._pane_area.activate("lesson")

    def check(self, trace: Trace) -> None:
        """A run has ended."""
        if attempt := self._state.attempt:
            attempt.check(trace, knobs_differ=bool(self._state.job.constants))
            self._pane_area.bring_forward("lesson")
            self._pane_area.run_worker(self.go_to_fault(), group="debugger")

    async def go_to_fault(self) -> None:
        """In an untouched file, that is its first TODO. A pass goes back to the script's own launch."""
        state, attempt, trace = self._state, self._attempt(), self._state.latest
        if attempt is None or attempt.result is None or trace is None:
            return
        fault, cursor = attempt.result.fault, state.session.cursor
        if fault is None:
            if cursor and cursor.launch_index and len(trace.launches[0]):
                await self._go_to(Cursor(trace, 0, 0))
        elif attempt.untouched:
            for line in (attempt.first_todo + LINES_BELOW, attempt.first_todo):
                self._reveal(trace, str(trace.script), line)
        else:
            if fault.launch is not None and fault.step is not None:
                await self._go_to(Cursor(trace, fault.launch, fault.step))
            if fault.line:
                self._reveal(trace, fault.file, fault.line)
        state.changed()

    async def _go_to(self, cursor: Cursor) -> None:
        def jump() -> str:
            if cursor.trace is self._state.session.trace:
                self._state.session.go_to(cursor)
            return ""

        await self._move(jump)

    def hint(self) -> None:
        if attempt := self._attempt():
            attempt.take_hint()
            self._pane_area.bring_into_sight("lesson")
            self._state.changed()

    def switch_lang(self) -> None:
        if attempt := self._attempt():
            attempt.edition = replace(attempt.edition, lang=LANGS[LANGS.index(attempt.edition.lang) - 1])
            attempt.progress.choose_lang(attempt.edition.lang)
            self._state.changed()

    def open_neighbour(self, by: int) -> None:
        if not (attempt := self._attempt()):
            return
        if not (exercise := attempt.neighbour(by)):
            self._state.say(f"This is the {'last' if by > 0 else 'first'} exercise.")
            return
        try:
            self._open_kernel(learners_file(exercise, attempt.edition))
        except UsageError as error:
            self._state.warn(str(error))

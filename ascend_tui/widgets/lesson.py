"""The lesson of the open exercise. If it must scroll, the task stays pinned under it, and later the check's result."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.content import Content

from ascend_tui.learn.attempt import Attempt
from ascend_tui.views import lesson
from ascend_tui.widgets.pane_screen import ScrollingPane

LOW = 12  # Rows. A pane with fewer opens at the task, and not at the top.


class LessonPane(ScrollingPane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "screen.do('go_to_fault')", "Go to the failure"),
        Binding("x", "screen.do('switch_lang')", "Language"),
    ]

    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        self._attempt = attempt
        self._drawn: object = None
        self._hints_seen = self._hints

    @property
    def _hints(self) -> tuple[int, bool]:
        return self._attempt.progress.hints(self._attempt.exercise), self._attempt.shows_solution

    def follow(self) -> None:
        attempt, theme, width, height = self._attempt, self.theme, max(20, self.size.width - 2), self.size.height
        result = attempt.shown_result
        if self._drawn == (drawn := (self.size, theme, attempt.edition, result, self._hints)):
            return  # Each step of the debugger comes here.
        self._drawn = drawn
        self.border_title = Content.from_rich_text(lesson.progress_line(attempt, theme))
        idea = [*lesson.idea_lines(attempt, width, theme), Text()]
        task = [*lesson.task_lines(attempt, width, theme), *lesson.hint_lines(attempt, width, theme)]
        outcome = [Text(), *lesson.result_lines(attempt, result, width, theme)] if result else []
        keys = [*[Text()] * (height >= LOW), *lesson.key_lines(attempt, width, theme)]
        lines = [*idea, *task, *outcome]
        last = outcome or [Text(), *task]
        fits = len(lines) + len(keys) <= height
        pinned = len(last) if not fits and len(last) + len(keys) <= height * 3 // 5 else 0
        self.lines, self.footer = lines[: len(lines) - pinned], (*lines[len(lines) - pinned :], *keys)
        self.set_count(len(self.lines))

        if self._hints != self._hints_seen:
            self._hints_seen, top = self._hints, len(idea + task) - self.page
        elif result or height < LOW:
            top = len(lines) - (0 if pinned else len(last) - 1)
        else:
            top = 0
        self.call_after_refresh(self.scroll_to, y=max(0, top), animate=False, force=True)

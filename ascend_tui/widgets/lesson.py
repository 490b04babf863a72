"""The lesson of the open exercise. What matters now stays pinned under it: the task, and later the check's result."""

from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.content import Content

from ascend_tui.learn.attempt import Attempt
from ascend_tui.views import lesson
from ascend_tui.widgets.pane import ListPane

FEWEST_ROWS = 3  # That the pinned part leaves to the rest.


class LessonPane(ListPane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "screen.do('go_to_fault')", "Go to the failure"),
        Binding("x", "screen.do('switch_lang')", "English or 中文"),
    ]

    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        self._attempt = attempt
        self._lines: list[Text] = []
        self._drawn: object = None
        self._news = self._present_news()

    def _present_news(self) -> object:
        """A change of this brings the end of the text into sight."""
        attempt = self._attempt
        return attempt.progress.hints(attempt.exercise), attempt.shows_solution, attempt.shown_result is None

    def follow(self) -> None:
        attempt, theme, width = self._attempt, self.theme, max(20, self.size.width - 2)
        news = self._present_news()
        if self._drawn == (drawn := (self.size, theme, attempt.edition, attempt.shown_result, news)):
            return  # Each step of the debugger comes here.
        self._drawn = drawn
        self.border_title = Content.from_rich_text(lesson.progress_line(attempt, theme))
        idea = lesson.idea_lines(attempt, width, theme)
        task = [Text(), *lesson.task_lines(attempt, width, theme), *lesson.hint_lines(attempt, width, theme)]
        result = attempt.shown_result
        pinned = [Text(), *lesson.result_lines(attempt, result, width, theme)] if result else []
        pinned += [Text(), *lesson.key_lines(attempt, width, theme)]
        if not result and len(task + pinned) <= self.size.height // 2:
            task, pinned = [], task + pinned
        if len(pinned) > self.size.height - FEWEST_ROWS:
            task, pinned = task + pinned, []
        self._lines, self.footer = idea + task, tuple(pinned)
        self.set_count(len(self._lines))
        if news != self._news or (result and not pinned):
            self._news = news
            self.call_after_refresh(self.select, self.count - 1)

    def row(self, index: int, width: int) -> Text:
        return self._lines[index]

    def ground(self, index: int) -> Style | None:
        return None

    def action_move(self, rows: int) -> None:
        self.scroll_relative(y=rows, animate=False, immediate=True)

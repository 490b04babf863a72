"""An exercise while a learner has it open."""

import difflib
from dataclasses import dataclass

from ascend_tui.learn import texts
from ascend_tui.learn.check import Result
from ascend_tui.learn.course import EXERCISES, Exercise
from ascend_tui.learn.progress import Progress
from ascend_tui.learn.texts import Edition, Lesson


@dataclass
class Attempt:
    exercise: Exercise
    edition: Edition
    progress: Progress
    result: Result | None = None  # Of the latest check.
    shows_solution: bool = False

    @property
    def lesson(self) -> Lesson:
        return texts.lesson(self.exercise.name, self.edition)

    @property
    def course(self) -> list[Exercise]:
        return [each for each in EXERCISES if each.has_cpp or not self.edition.cpp]

    @property
    def hints(self) -> tuple[str, ...]:
        """Those that the learner has asked for."""
        return self.lesson.hints[: self.progress.hints(self.exercise)]

    @property
    def solution(self) -> str:
        """The lines that the solution adds to the file as it starts, as a Markdown block."""
        start, solved = (texts.source(self.exercise.name, self.edition, solved=it).split("\n") for it in (False, True))
        changes = difflib.SequenceMatcher(None, start, solved, autojunk=False).get_opcodes()
        parts = [solved[first:end] for kind, _, _, first, end in changes if kind != "equal" and first < end]
        return "\n\n".join(f"```{self.edition.code}\n" + "\n".join(part) + "\n```" for part in parts)

    def neighbour(self, by: int) -> Exercise | None:
        index = self.course.index(self.exercise) + by
        return self.course[index] if 0 <= index < len(self.course) else None

    def take_hint(self) -> None:
        """After the last hint comes the solution."""
        self.shows_solution = self.hints == self.lesson.hints
        self.progress.take_hint(self.exercise, len(self.lesson.hints))

    def take_result(self, result: Result) -> None:
        self.result = result
        if result.passed:
            self.progress.mark_passed(self.exercise, self.edition.cpp)

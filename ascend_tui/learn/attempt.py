"""An exercise while a learner has it open."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ascend_tui.learn import texts
from ascend_tui.learn.check import Result, check_exercise, first_todo
from ascend_tui.learn.course import EXERCISES, Exercise
from ascend_tui.learn.progress import Progress, file_name
from ascend_tui.learn.texts import LANGS, Edition, Lesson
from ascend_tui.learn.words import Fault
from emulator.trace.model import Trace


@dataclass
class Attempt:
    exercise: Exercise
    edition: Edition
    progress: Progress
    result: Result | None = None  # Of the latest check.
    untouched: bool = True  # The file that was checked is as it started.
    first_todo: int = 0  # A line of that file.
    shows_solution: bool = False

    @property
    def shown_result(self) -> Result | None:
        """Nobody is told that they have failed before they have tried."""
        return None if self.untouched else self.result

    @property
    def lesson(self) -> Lesson:
        return texts.lesson(self.exercise.name, self.edition)

    @property
    def course(self) -> list[Exercise]:
        return [each for each in EXERCISES if each.has_cpp or not self.edition.cpp]

    @property
    def hints(self) -> tuple[str, ...]:
        """The hints that the learner has asked for."""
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

    def check(self, trace: Trace, knobs_differ: bool = False) -> Result:
        """Judge a run of `job_for`, and keep a pass."""
        result, source = check_exercise(self.exercise, trace), trace.sources.get(str(trace.script), "")
        if result.passed and knobs_differ:
            result = replace(result, fault=Fault("knobs"))
        if result.passed:
            self.progress.mark_passed(self.exercise, self.edition.cpp)
        starts = (texts.source(self.exercise.name, Edition(lang, self.edition.cpp), solved=False) for lang in LANGS)
        self.result, self.untouched, self.first_todo = result, source in starts, first_todo(source)
        return result


def attempt_at(path: Path, report: Callable[[str], None]) -> Attempt | None:
    """For a file of the course folder."""
    for exercise in EXERCISES:
        for cpp in {False, exercise.has_cpp}:
            if path.name == file_name(exercise, cpp):
                progress = Progress(report)
                return Attempt(exercise, Edition(progress.lang, cpp), progress)
    return None

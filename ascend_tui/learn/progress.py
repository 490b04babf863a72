"""What a learner has done: the files in their course folder, the exercises passed, and the hints seen."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ascend_tui.editing.source_file import reason
from ascend_tui.editing.stored import Stored
from ascend_tui.errors import UsageError
from ascend_tui.learn import texts
from ascend_tui.learn.course import EXERCISES, Exercise
from ascend_tui.learn.folder import course_folder
from ascend_tui.learn.texts import LANGS, Edition


def file_name(exercise: Exercise, cpp: bool) -> str:
    return f"{exercise.number:02}_{exercise.name}{'.asc' if cpp else '.py'}"


def learners_file(exercise: Exercise, edition: Edition) -> Path:
    """It is written only if it is not there, so deleting it starts the exercise again."""
    path = course_folder() / file_name(exercise, edition.cpp)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            with path.open("x", encoding="utf-8") as file:
                file.write(texts.source(exercise.name, edition, solved=False))
    except OSError as error:
        raise UsageError(f"cannot write {path}: {reason(error)}") from None
    return path


class Progress:
    """Each change is made on what is stored at that moment, since a check may run in another terminal."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self.lang = LANGS[0]
        self._passed: set[str] = set()
        self._hints: dict[str, int] = {}
        self._stored = Stored("course", report)
        self._stored.load(self._take)

    def _take(self, data: Any) -> None:
        lang, passed, hints = data["lang"], set(data["passed"]), dict(data["hints"])
        if lang not in LANGS or {*map(type, passed)} - {str} or {*map(type, hints.values())} - {int}:
            raise ValueError
        self.lang, self._passed, self._hints = lang, passed, hints

    def _save(self) -> None:
        self._stored.save({"lang": self.lang, "passed": sorted(self._passed), "hints": dict(self._hints)})

    @staticmethod
    def _key(exercise: Exercise, cpp: bool) -> str:
        return f"{exercise.name}.cpp" if cpp else exercise.name

    def passed(self, exercise: Exercise, cpp: bool) -> bool:
        return self._key(exercise, cpp) in self._passed

    def hints(self, exercise: Exercise) -> int:
        return self._hints.get(exercise.name, 0)

    def next_to_do(self, cpp: bool) -> Exercise:
        """The first that is not passed, or else the last."""
        course = [each for each in EXERCISES if each.has_cpp or not cpp]
        return next((each for each in course if not self.passed(each, cpp)), course[-1])

    def choose_lang(self, lang: str) -> None:
        self._stored.load(self._take)
        self.lang = lang
        self._save()

    def mark_passed(self, exercise: Exercise, cpp: bool) -> None:
        self._stored.load(self._take)
        self._passed.add(self._key(exercise, cpp))
        self._save()

    def take_hint(self, exercise: Exercise, most: int) -> None:
        self._stored.load(self._take)
        self._hints[exercise.name] = min(self.hints(exercise) + 1, most)
        self._save()

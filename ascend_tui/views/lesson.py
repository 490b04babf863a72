"""A lesson, the result of its check, and the list of exercises."""

from rich.text import Text

from ascend_tui.learn.attempt import Attempt
from ascend_tui.learn.check import Result
from ascend_tui.learn.course import EXERCISES, Exercise
from ascend_tui.learn.progress import Progress
from ascend_tui.learn.texts import Edition, lesson
from ascend_tui.learn.words import say
from ascend_tui.reference import chinese
from ascend_tui.views.prose import folded, heading, prose
from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import Theme

MESSAGE_LINES = 8  # Of a failure, which may be a page of the compiler's.


def _mark(passed: bool | None, theme: Theme) -> Text:
    glyphs, palette = theme.glyphs, theme.palette
    marks = {True: (glyphs.ok, palette.good), False: (glyphs.error, palette.error), None: (glyphs.dot, palette.muted)}
    return Text.assemble(marks[passed])


def progress_line(attempt: Attempt, theme: Theme) -> Text:
    """`Lesson 3/8  ✓✓▶·····`"""
    course, progress = attempt.course, attempt.progress
    marks = (
        Text(theme.glyphs.pointer, theme.palette.accent)
        if each == attempt.exercise
        else _mark(progress.passed(each, attempt.edition.cpp) or None, theme)
        for each in course
    )
    place = say("lesson", attempt.edition.lang, number=course.index(attempt.exercise) + 1, count=len(course))
    return Text(f"{place}  ") + Text().join(marks)


def idea_lines(attempt: Attempt, width: int, theme: Theme) -> list[Text]:
    text = attempt.lesson
    return [*folded(Text(text.title, theme.palette.accent), width), Text(), *prose(text.body, width, theme)]


def task_lines(attempt: Attempt, width: int, theme: Theme) -> list[Text]:
    lang, par = attempt.edition.lang, attempt.exercise.par
    title = say("task", lang) + (f" {theme.glyphs.dot} {say('par', lang, par=par)}" if par else "")
    return [heading(title, theme.palette.accent, width, theme), *prose(attempt.lesson.task, width, theme)]


def key_lines(attempt: Attempt, width: int, theme: Theme) -> list[Text]:
    """What to press next. The function keys are named, since they also work while editing."""
    if attempt.result and attempt.result.passed:
        done = all(attempt.progress.passed(each, attempt.edition.cpp) for each in attempt.course)
        key = "finished" if done else "keys_next" if attempt.neighbour(1) else "keys_back"
    else:
        key = "keys_solution" if attempt.hints == attempt.lesson.hints and not attempt.shows_solution else "keys"
    return prose(say(key, attempt.edition.lang), width, theme)


def hint_lines(attempt: Attempt, width: int, theme: Theme) -> list[Text]:
    lang, count = attempt.edition.lang, len(attempt.lesson.hints)
    parts = [(say("hint", lang, number=at, count=count), hint) for at, hint in enumerate(attempt.hints, 1)]
    parts += [(say("solution", lang), attempt.solution)] if attempt.shows_solution else []
    return [
        line
        for title, text in parts
        for line in (Text(), heading(title, theme.palette.warning, width, theme), *prose(text, width, theme))
    ]


def result_lines(
    attempt: Attempt, result: Result, width: int, theme: Theme, show_afterwards: bool = True
) -> list[Text]:
    """With `show_afterwards`, a pass says what to look at in the IDE."""
    lang, palette, fault = attempt.edition.lang, theme.palette, result.fault
    if fault is None:
        cycles = say("cycles", lang, cycles=result.cycles, par=attempt.exercise.par) if result.cycles else ""
        title = f"{theme.glyphs.ok} {say('passed', lang)}" + (f" {theme.glyphs.dot} {cycles}" if cycles else "")
        afterwards = prose(attempt.lesson.afterwards, width, theme) if show_afterwards else []
        return [heading(title, palette.good, width, theme), *afterwards]
    where = f" {theme.glyphs.dot} {say('line', lang, line=fault.line)}" if fault.line else ""
    lines = [heading(f"{theme.glyphs.error} {say('not_yet', lang)}{where}", palette.error, width, theme)]
    if lang == "zh" and (meaning := chinese.FINDINGS.get(str(fault.values.get("code")))):
        lines += folded(Text(meaning, palette.strong), width)
    for line in list(filter(str.strip, safe(fault.message(lang)).split("\n")))[:MESSAGE_LINES]:
        lines += folded(Text(line), width)
    if fault.help:
        lines += folded(Text(safe(fault.help).replace("\n", " ")), width, Text("help: ", palette.good), hang=0)
    return lines


def case_lines(result: Result, theme: Theme) -> list[Text]:
    return [_mark(passed, theme) + Text(f" {case}", theme.palette.muted) for case, passed in result.cases.items()]


def course_lines(progress: Progress, edition: Edition, theme: Theme) -> list[Text]:
    """One exercise a line, its name first."""

    def line(exercise: Exercise) -> Text:
        return Text.assemble(
            (f"{exercise.name:<16}", theme.palette.strong),
            _mark(progress.passed(exercise, edition.cpp) or None, theme),
            (f" {exercise.number:>2} ", theme.palette.muted),
            lesson(exercise.name, Edition(edition.lang)).title,
            ("  (also C++)" if exercise.has_cpp and not edition.cpp else "", theme.palette.muted),
        )

    return [line(each) for each in EXERCISES if each.has_cpp or not edition.cpp]

"""`ascend-tui learn`: the course, in the IDE or a step at a time."""

import argparse
import sys
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from rich.console import Console
from rich.text import Text

from ascend_tui.commands.console import open_console
from ascend_tui.errors import UsageError
from ascend_tui.learn import texts
from ascend_tui.learn.attempt import Attempt
from ascend_tui.learn.check import job_for
from ascend_tui.learn.course import EXERCISES, Exercise, find
from ascend_tui.learn.progress import Progress, learners_file
from ascend_tui.learn.texts import Edition
from ascend_tui.runner.job import Job
from ascend_tui.runner.runner import Runner
from ascend_tui.runner.source import source_of
from ascend_tui.views import lesson
from ascend_tui.views.findings import place, quoted
from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import Theme
from emulator.frontends.languages import is_cpp

WIDEST = 80  # Columns of prose.


def main(options: argparse.Namespace) -> int:
    progress = Progress(lambda words: print(f"ascend-tui: {safe(words)}", file=sys.stderr))
    cpp = is_cpp(options.check) if options.check else options.cpp
    if options.cpp and not cpp:
        raise UsageError(f"{options.check} is not C++: its name should end in .asc or .cpp")
    edition = Edition(options.lang or progress.lang, cpp)
    console, theme = open_console(options.ascii)
    if options.list:
        _print(console, lesson.course_lines(progress, edition, theme))
        return 0
    attempt = Attempt(_choose(options, progress, cpp), edition, progress)
    width = min(console.width, WIDEST)
    if options.start or options.solution:  # As bytes, so that a redirected file is UTF-8 in any locale.
        sys.stdout.buffer.write(texts.source(attempt.exercise.name, edition, solved=options.solution).encode())
    elif options.check:
        return _check(attempt, options.check, console, theme)
    elif options.hint:
        attempt.take_hint()
        _print(console, lesson.hint_lines(attempt, width, theme)[1:])
    elif sys.stdin.isatty() and sys.stdout.isatty():
        return _open(attempt, options.ascii)
    else:
        _print(console, [*lesson.idea_lines(attempt, width, theme), Text(), *lesson.task_lines(attempt, width, theme)])
    return 0


def _print(console: Console, lines: Iterable[Text]) -> None:
    for line in lines:
        console.print(line, soft_wrap=True)


def _choose(options: argparse.Namespace, progress: Progress, cpp: bool) -> Exercise:
    if options.name is not None:
        exercise = find(options.name)
    elif options.check:
        exercise = _named_by(options.check)
    else:
        exercise = progress.next_to_do(cpp)
    if cpp and not exercise.has_cpp:
        names = ", ".join(each.name for each in EXERCISES if each.has_cpp)
        raise UsageError(f"{exercise.name} has no C++ version; these have: {names}")
    return exercise


def _named_by(file: Path) -> Exercise:
    with suppress(UsageError):
        return find(file.stem)
    raise UsageError(f"say which exercise {file} is for: ascend-tui learn NAME --check FILE")


def _check(attempt: Attempt, file: Path, console: Console, theme: Theme) -> int:
    job = job_for(attempt.exercise, file)
    source_of(job)
    with closing(Runner()) as runner:
        trace = runner.run(job)
    result = attempt.check(trace)
    _print(console, lesson.case_lines(result, theme))
    _print(console, lesson.result_lines(attempt, result, min(console.width, WIDEST), theme, show_afterwards=False))
    if (fault := result.fault) and fault.line:
        _print(console, [Text(place(trace, fault.file, fault.line)), *quoted(trace, fault.file, fault.line, theme)])
    return 0 if result.passed else 1


def _open(attempt: Attempt, ascii: bool) -> int:
    from ascend_tui.ide.textual_settings import prepare_textual

    prepare_textual()
    from ascend_tui.ide.app import open_ide

    attempt.progress.choose_lang(attempt.edition.lang)
    return open_ide(Job(learners_file(attempt.exercise, attempt.edition)), (), watch=True, ascii=ascii)

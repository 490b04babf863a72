"""What `ascend-tui run` prints and writes, once or on every save."""

import argparse
import json
import signal
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from ascend_tui.commands.console import open_console, print_comparison, write_plain
from ascend_tui.commands.progress_line import progress_line
from ascend_tui.errors import UsageError
from ascend_tui.runner.job import Job
from ascend_tui.runner.report import report
from ascend_tui.runner.runner import Runner
from ascend_tui.views.report import print_report
from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import Theme
from emulator.trace.model import Trace

if TYPE_CHECKING:
    from ascend_tui.debugger.breakpoint_hits import Stop


def run_and_print(runner: Runner, job: Job, options: argparse.Namespace) -> int:
    if options.expressions and not options.breakpoints:
        raise UsageError("-p prints at each stop, so it needs a breakpoint: add -b SPEC")
    _stops(Trace(job.script), options)  # A bad one is refused before the run.
    for output in (options.json, options.trace):
        if output and output.exists() and output.samefile(job.script):
            raise UsageError(f"{output} is the script itself; give the output another name")
    console, theme = open_console(options.ascii)
    if options.watch:
        _watch(runner, job, options, console, theme)
    with _cancelled_by_ctrl_c(runner) as pressed:
        trace = _run_once(runner, job, options, console, theme)
    if trace.failure and trace.failure.is_disk:
        return 2
    return 130 if pressed.is_set() else 0 if trace.ok else 1


@contextmanager
def _cancelled_by_ctrl_c(runner: Runner) -> Iterator[threading.Event]:
    """The first Ctrl+C ends the run, whose steps so far are then printed. The second ends the command."""
    pressed = threading.Event()

    def cancel(*_: object) -> None:
        signal.signal(signal.SIGINT, before)
        pressed.set()
        runner.cancel()

    before = signal.signal(signal.SIGINT, cancel)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, before)


def _run_once(runner: Runner, job: Job, options: argparse.Namespace, console: Console, theme: Theme) -> Trace:
    with progress_line(theme) as line:

        def on_output(text: str) -> None:
            line.clear(text)
            write_plain(console, safe(text))

        trace = runner.run(job, line.show, on_output)
    if trace.output and not trace.output.endswith("\n"):
        console.out()
    stops = _stops(trace, options)
    _print_stops(console, trace, stops, options)
    print_report(console, trace, theme)
    _write_files(trace, stops, options)
    return trace


def _stops(trace: Trace, options: argparse.Namespace) -> list["Stop"]:
    if not options.breakpoints:
        return []
    from ascend_tui.debugger.breakpoint_hits import find_stops

    try:
        return find_stops(trace, options.breakpoints, options.expressions)
    except ValueError as error:
        raise UsageError(str(error)) from None


def _print_stops(console: Console, trace: Trace, stops: list["Stop"], options: argparse.Namespace) -> None:
    lines = ["no breakpoint was reached"] if options.breakpoints and not stops else []
    sources = {file: text.split("\n") for file, text in trace.sources.items()}
    for stop in stops:
        launch = f"launch {stop.launch + 1}, " if len(trace.launches) > 1 else ""
        statement = "".join(sources.get(stop.file, [])[stop.line - 1 : stop.line]).strip()
        lines.append(
            f"stop at {Path(stop.file).name}:{stop.line} ({launch}core {stop.core}, step {stop.step}): {statement}"
        )
        for expression, value in zip(options.expressions, stop.values, strict=True):
            lines.append(f"  {expression} = {value}".replace("\n", "\n    "))
    if lines:
        console.out(safe("\n".join(lines)))


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def _write_files(trace: Trace, stops: list["Stop"], options: argparse.Namespace) -> None:
    if options.json:
        with _writing(options.json):
            options.json.write_text(json.dumps(report(trace, stops), indent=1) + "\n", encoding="utf-8")
    if options.trace or options.csv:
        from ascend_tui.tuning.profiler_export import write_csv, write_trace

        for path, write in ((options.trace, write_trace), (options.csv, write_csv)):
            if path:
                with _writing(path):
                    write(trace, path)


def _watch(runner: Runner, job: Job, options: argparse.Namespace, console: Console, theme: Theme) -> None:
    """Until Ctrl+C."""
    from ascend_tui.runner.files_written_by_script import RewrittenFiles
    from ascend_tui.runner.watch import Watcher

    changed, previous = threading.Event(), None

    rewritten, script = RewrittenFiles(), job.script.absolute()

    def on_change() -> None:
        if [file for file in watcher.changed if file == script or not rewritten.by_the_script(str(file))]:
            changed.set()
            runner.cancel(keep=False)

    with closing(Watcher(on_change)) as watcher:
        watcher.watch([job.script])
        while not console.quiet:
            changed.clear()
            rewritten.run_began()
            trace = _run_once(runner, job, options, console, theme)
            rewritten.run_ended()
            if trace.launches and not trace.failure:
                if previous:
                    console.print()
                    print_comparison(console, previous, trace, theme)
                previous = trace
            watcher.watch([job.script, *trace.sources])
            console.print(Text(f"\nWatching {safe(str(job.script))}. Save to run it again; Ctrl+C ends.\n", "dim"))
            while not changed.wait(0.5):
                pass
    raise BrokenPipeError

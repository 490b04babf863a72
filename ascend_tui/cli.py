"""The `ascend-tui` command. Each subcommand imports only what it needs, to start quickly."""

import argparse
import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import NoReturn

from ascend_tui.arguments import grid_of, job_of, parse
from ascend_tui.errors import UsageError
from ascend_tui.ide.environment import prepare_textual
from ascend_tui.runner.process import THREADS
from ascend_tui.runner.runner import Runner
from ascend_tui.runner.source import source_of


def main(argv: Sequence[str] | None = None) -> int:
    options = parse(sys.argv[1:] if argv is None else argv)
    for name, value in THREADS.items():
        os.environ.setdefault(name, value)
    signal.signal(signal.SIGTERM, _terminate)
    atexit.register(gc.freeze)  # The collection at exit would take 50 ms, to no purpose.
    try:
        status = {None: _ide, "run": _run, "sweep": _sweep, "compare": _compare, "new": _new, "lower": _lower}[
            options.command
        ](options)
        sys.stdout.flush()
        return status
    except UsageError as error:
        from ascend_tui.views.look import safe

        print(f"ascend-tui: {safe(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python's last flush would complain.
        return 1


def _terminate(number: int, _: object) -> NoReturn:
    """Unwind, so that workers are killed and their files removed."""
    sys.exit(128 + number)


def _ide(options: argparse.Namespace) -> int:
    job = job_of(options, options.file or "")
    if options.file is not None:
        source_of(job)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("the IDE needs a terminal; `ascend-tui run FILE` prints the same charts as text")
    prepare_textual()
    from ascend_tui.app import open_ide
    from ascend_tui.debugger.breakpoints import parse as parse_breakpoint

    try:
        list(map(parse_breakpoint, options.breakpoints))
    except ValueError as error:
        raise UsageError(str(error)) from None
    opened = None if options.file is None else job
    return open_ide(opened, options.breakpoints, watch=not options.no_watch, ascii=options.ascii, template=job)


def _run(options: argparse.Namespace) -> int:
    job = replace(job_of(options, options.file), replayable=bool(options.breakpoints))
    source_of(job)
    with closing(Runner(spare=options.watch)) as runner:
        from ascend_tui.run_command import run_command

        return run_command(runner, job, options)


def _compare(options: argparse.Namespace) -> int:
    jobs = [replace(job_of(options, file), replayable=False) for file in (options.before, options.after)]
    list(map(source_of, jobs))
    with closing(Runner()) as runner:
        from ascend_tui.terminal import open_console
        from ascend_tui.tuning.compare import print_comparison

        before, after = map(runner.run, jobs)
    console, look = open_console(options.ascii)
    print_comparison(console, before, after, look)
    return 0 if before.ok and after.ok else 1


def _sweep(options: argparse.Namespace) -> int:
    from ascend_tui.terminal import open_console
    from ascend_tui.tuning.sweep import sweep_command

    console, look = open_console(options.ascii)
    job = replace(job_of(options, options.file), constants={})
    return sweep_command(console, job, grid_of(options), options.json, look)


def _new(options: argparse.Namespace) -> int:
    import shlex

    from ascend_tui.tuning.scaffold import new
    from ascend_tui.views.look import safe

    path = new(options.template, options.output)
    print(safe(f"Wrote {path}. Open it with: ascend-tui {shlex.quote(str(path))}"))
    return 0


def _lower(options: argparse.Namespace) -> int:
    from ascend_tui.terminal import open_console
    from ascend_tui.tuning.lower import lower_command

    return lower_command(open_console(options.ascii)[0], job_of(options, options.file))

"""`ascend-tui [FILE]`: opens the IDE."""

import argparse
import sys

from ascend_tui.commands.arguments import job_of
from ascend_tui.errors import UsageError
from ascend_tui.ide.textual_settings import prepare_textual
from ascend_tui.runner.source import source_of


def main(options: argparse.Namespace) -> int:
    job = job_of(options, options.file or "")
    if options.file is not None:
        source_of(job)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("the IDE needs a terminal; `ascend-tui run FILE` prints the same charts as text")
    prepare_textual()
    from ascend_tui.debugger.breakpoints import parse as parse_breakpoint
    from ascend_tui.ide.app import open_ide

    try:
        list(map(parse_breakpoint, options.breakpoints))
    except ValueError as error:
        raise UsageError(str(error)) from None
    opened = None if options.file is None else job
    return open_ide(opened, options.breakpoints, watch=not options.no_watch, ascii=options.ascii, template=job)

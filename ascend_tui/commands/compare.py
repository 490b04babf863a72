"""`ascend-tui compare`: runs two scripts, and prints what changed."""

import argparse
from contextlib import closing
from dataclasses import replace

from ascend_tui.commands.arguments import job_of
from ascend_tui.runner.runner import Runner
from ascend_tui.runner.source import source_of


def main(options: argparse.Namespace) -> int:
    jobs = [replace(job_of(options, file), replayable=False) for file in (options.before, options.after)]
    list(map(source_of, jobs))
    with closing(Runner()) as runner:
        from ascend_tui.commands.console import open_console, print_comparison  # They load while the worker starts.

        before, after = map(runner.run, jobs)
    console, theme = open_console(options.ascii)
    print_comparison(console, before, after, theme)
    return 0 if before.ok and after.ok else 1

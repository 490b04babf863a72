"""`ascend-tui run`: runs a script, and prints its charts and findings."""

import argparse
from contextlib import closing
from dataclasses import replace

from ascend_tui.commands.arguments import job_of
from ascend_tui.runner.runner import Runner
from ascend_tui.runner.source import source_of


def main(options: argparse.Namespace) -> int:
    job = replace(job_of(options, options.file), replayable=bool(options.breakpoints))
    source_of(job)
    with closing(Runner(spare=options.watch)) as runner:
        from ascend_tui.commands.run_output import run_and_print  # Rich and numpy load while the worker starts.

        return run_and_print(runner, job, options)

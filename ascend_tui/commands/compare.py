"""`ascend-tui compare`: runs two scripts and prints what changed, or runs one and lays a device's profile beside it."""

import argparse
from contextlib import closing
from dataclasses import replace

from ascend_tui.commands.arguments import job_of
from ascend_tui.errors import UsageError
from ascend_tui.runner.runner import Runner
from ascend_tui.runner.source import source_of


def main(options: argparse.Namespace) -> int:
    if (options.after is None) == (options.profile is None):
        raise UsageError("compare takes two files, or one file and --profile DIR")
    jobs = [replace(job_of(options, file), replayable=False) for file in (options.before, options.after) if file]
    list(map(source_of, jobs))
    with closing(Runner()) as runner:
        # These load while the worker starts.
        from ascend_tui.commands.console import open_console, print_comparison
        from ascend_tui.commands.progress_line import progress_line
        from ascend_tui.tuning.msprof import read_profiles
        from ascend_tui.views.findings import failure_text, finding_text
        from ascend_tui.views.msprof import profile_lines

        profiles = read_profiles(options.profile) if options.profile else []
        console, theme = open_console(options.ascii)
        traces = []
        for job in jobs:
            with progress_line(theme) as line:
                traces.append(runner.run(job, line.show))
    if not profiles:
        print_comparison(console, traces[0], traces[1], theme)
        return 0 if all(trace.ok for trace in traces) else 1
    (trace,) = traces
    if not trace.launches and not trace.failure:
        raise UsageError(f"{jobs[0].script} launched no kernel")
    lines = (
        profile_lines(profiles, trace, console.width, theme) if trace.launches and trace.launches[-1].finished else []
    )
    told = [each for each in trace.findings if each.severity == "error" or each.code == "sampled"]
    for text in (
        *lines,
        *(finding_text(each, trace, theme) for each in told),
        *filter(None, [failure_text(trace, theme)]),
    ):
        text.rstrip()
        console.print(text, soft_wrap=True)
    return 0 if trace.ok else 1

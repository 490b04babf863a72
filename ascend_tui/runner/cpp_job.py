"""A job whose file is C++, in the worker."""

import os
from collections.abc import Callable
from contextlib import suppress

from ascend_tui.runner.job import Job
from ascend_tui.runner.source import changed_modules
from emulator.frontends.cpp.compiler.build import Project
from emulator.frontends.cpp.compiler.toolchain import ToolError, toolchain
from emulator.frontends.cpp.run_program import run_program
from emulator.run.run import Run
from emulator.trace.model import Failure


def run_cpp(run: Run, file: str, job: Job, announce: Callable[[str], object]) -> Failure | None:
    """The file's text is in `run.sources`. `announce` gets what is being set up, and "" when that is done."""
    with suppress(ToolError, OSError):  # The build meets the same error, and reports it.
        toolchain(announce)
    announce("")
    files = list(dict.fromkeys([file, *map(os.path.abspath, job.cpp.more_files)]))
    project = Project(
        files,
        job.cpp.defines,
        list(map(str, job.cpp.include)),
        {file: run.sources[file], **changed_modules(job)},
        None,
        job.limits.source_bytes,
    )
    return run_program(run, project, job.args, job.cpp.auto_sync)

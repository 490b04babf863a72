"""A job's script, read in this process: to list its constants, or to hand it to the real pyasc."""

import tokenize

from ascend_tui.errors import UsageError
from ascend_tui.runner.job import Job
from emulator.constants import replace_constants


def source_of(job: Job) -> str:
    """With the job's constants put in."""
    try:
        if job.script.stat().st_size > job.limits.source_bytes:
            raise UsageError(f"{job.script} is larger than the limit of {job.limits.source_bytes:,} bytes")
        with tokenize.open(job.script) as file:
            source = file.read()
        return replace_constants(source, job.constants) if job.constants else source
    except OSError as error:
        raise UsageError(f"cannot read {job.script}: {error.strerror}") from None
    except (SyntaxError, ValueError) as error:
        raise UsageError(f"{job.script}: {error}") from None

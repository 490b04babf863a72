"""A job's script, read in this process."""

import tokenize

from ascend_tui.errors import UsageError
from ascend_tui.runner.job import Job
from emulator.frontends.pyasc.constants import replace_constants


def source_of(job: Job) -> str:
    """With the job's constants put in. One that does not parse comes as it is, and running it says why."""
    try:
        if job.script.stat().st_size > job.limits.source_bytes:
            limit = f"{job.limits.source_bytes:,} bytes; raise it with --max-source"
            raise UsageError(f"{job.script} is larger than the limit of {limit}")
        if not job.script.is_file():
            raise UsageError(f"cannot read {job.script}: it is not a file")
        with tokenize.open(job.script) as file:
            source = file.read()
    except OSError as error:
        raise UsageError(f"cannot read {job.script}: {error.strerror}") from None
    except (SyntaxError, UnicodeError):
        raise UsageError(f"cannot read {job.script}: save it as UTF-8, or declare its encoding in line 1") from None
    if job.case is not None and job.constants:
        raise UsageError("the constants of a pytest case cannot be set; edit the file")
    try:
        return replace_constants(source, job.constants) if job.constants else source
    except SyntaxError:
        return source
    except ValueError as error:
        raise UsageError(str(error)) from None


def with_constants(source: str, constants: dict[str, str]) -> str:
    try:
        return replace_constants(source, constants) if constants else source
    except SyntaxError as error:
        raise UsageError(f"line {error.lineno} of the script does not parse: {error.msg}") from None
    except ValueError as error:
        raise UsageError(str(error)) from None

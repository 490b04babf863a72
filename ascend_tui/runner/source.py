"""A job's script, read in this process."""

import os
import shlex
from dataclasses import replace

from ascend_tui.errors import UsageError
from ascend_tui.runner.constants import changed_texts, read
from ascend_tui.runner.job import CppOptions, Job
from emulator.frontends.cpp.language import CPP
from emulator.frontends.languages import language_of
from emulator.trace.language import Language


def source_of(job: Job) -> str:
    """With the job's constants put in. One that does not parse comes as it is, and running it says why."""
    source = _read_script(job)
    return _changed(job, source).get(os.path.realpath(job.script), source)


def changed_modules(job: Job) -> dict[str, str]:
    """The other files in which the job sets constants: their texts, by real path."""
    texts = _changed(job, _read_script(job)) if job.constants else {}
    texts.pop(os.path.realpath(job.script), None)
    return texts


def _changed(job: Job, source: str) -> dict[str, str]:
    try:
        return changed_texts(job, source)
    except SyntaxError:
        return {}


def _read_script(job: Job) -> str:
    if os.path.isdir(job.script / "op_kernel"):
        command = f"ascend-tui new {shlex.quote(str(job.script))}"
        raise UsageError(f"{job.script} is an operator project: `{command}` writes a script that runs it")
    language = language_of(job.script)
    _check_options(job, language)
    try:
        if job.script.stat().st_size > job.limits.source_bytes:
            limit = f"{job.limits.source_bytes:,} bytes; raise it with --max-source"
            raise UsageError(f"{job.script} is larger than the limit of {limit}")
        if not job.script.is_file():
            raise UsageError(f"cannot read {job.script}: it is not a file")
        source = read(job.script, language)
    except OSError as error:
        raise UsageError(f"cannot read {job.script}: {error.strerror}") from None
    except (SyntaxError, UnicodeError):
        raise UsageError(f"cannot read {job.script}: save it as UTF-8, or declare its encoding in line 1") from None
    if job.case is not None and job.constants:
        raise UsageError("the constants of a pytest case cannot be set; edit the file")
    return source


def _check_options(job: Job, language: Language) -> None:
    if language is not CPP and job.cpp != CppOptions():
        raise UsageError(f"more files, -D, -I and --auto-sync are for C++, and {job.script} is Python")
    if language is CPP and job.case is not None:
        raise UsageError(f"{job.script} is C++, and has no pytest cases")
    for file in job.cpp.more_files:
        if language_of(file) is not CPP or not file.is_file():
            raise UsageError(f"{file} is no C++ file; the program's own arguments go after --")
    for folder in job.cpp.include:
        if not folder.is_dir():
            raise UsageError(f"-I {folder}: there is no such folder")


def with_constants(job: Job, source: str, constants: dict[str, str]) -> dict[str, str]:
    """The files that some constants change, by real path, if the script has this text. Raises UsageError."""
    try:
        return changed_texts(replace(job, constants=constants), source)
    except SyntaxError as error:
        raise UsageError(f"line {error.lineno} of the script does not parse: {error.msg}") from None

"""Launches that the tests of the analysis share. Each is run once."""

from functools import cache
from pathlib import Path

from tests.accuracy.score import FOLDER as CASES
from tests.support import KERNELS, run_file

SCRIPTS = Path(__file__).parent / "scripts"


def path_of(name):
    return next(path for folder in (SCRIPTS, CASES, KERNELS) if (path := folder / name).exists())


@cache
def trace_of(command, **constants):
    """`command` is a script of this folder, of the accuracy cases or of the gallery, and its arguments."""
    name, *args = command.split()
    return run_file(
        path_of(name), *args, constants={key: str(value) for key, value in constants.items()}, replayable=False
    )


def launch_of(command, **constants):
    """The first launch of a script that must run with no error."""
    trace = trace_of(command, **constants)
    assert trace.ok, (trace.failure, trace.findings)
    return trace.launches[0]


def source_line(place):
    return Path(place.file).read_text(encoding="utf-8").splitlines()[place.line - 1]

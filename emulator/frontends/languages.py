"""Which language a file is in."""

from os import PathLike
from pathlib import PurePath

from emulator.frontends.cpp.language import CPP
from emulator.frontends.pyasc.language import PYTHON
from emulator.trace.language import Language


def language_of(path: str | PathLike[str]) -> Language:
    """By its suffix. A file with any other is taken for Python."""
    return CPP if PurePath(path).suffix.lower() in CPP.suffixes else PYTHON


def is_cpp(path: str | PathLike[str]) -> bool:
    return language_of(path) is CPP

"""Tells the user's files from libraries and from our own."""

import os
import site
import sys
import sysconfig
from functools import cache
from pathlib import Path
from types import FrameType

from emulator.compiled import SOURCES
from emulator.trace.values import Site

EMULATOR = str(Path(__file__).parents[2])
OURS = (EMULATOR + os.sep, "<")
_FOLDERS = (EMULATOR, *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")), *site.getsitepackages())
LIBRARIES = tuple(os.path.join(os.path.realpath(folder), "") for folder in (*_FOLDERS, site.getusersitepackages()))


@cache
def in_library(file: str) -> bool:
    # A traceback gives compiled code the path that it had in the project.
    return file.startswith("<") or file in SOURCES.values() or os.path.realpath(file).startswith(LIBRARIES)


def callers() -> list[FrameType]:
    """The frames outside the emulator, innermost first. On a core they end at the kernel."""
    frames = []
    frame: FrameType | None = sys._getframe()
    while frame:
        if not frame.f_code.co_filename.startswith(OURS):
            frames.append(frame)
        frame = frame.f_back
    return frames


def calling_site() -> Site:
    """The line that called into the emulator, for host code, which is not rewritten."""
    frame = callers()[0]
    return Site(os.path.abspath(frame.f_code.co_filename), frame.f_lineno, frame.f_lineno, frame.f_code.co_name)

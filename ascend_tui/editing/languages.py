"""Which language a file is in. A run may have both: a Python script can load C++ kernels."""

from pathlib import PurePath

CPP_PROGRAMS = (".asc", ".cpp", ".cc", ".cxx", ".cce")
CPP_HEADERS = (".h", ".hpp", ".hh", ".inc")


def is_cpp(file: str | PurePath) -> bool:
    return PurePath(file).suffix.lower() in (*CPP_PROGRAMS, *CPP_HEADERS)

"""The constants of a script and of its own modules or headers, and those files with other values for them."""

import ast
import os
import re
import tokenize
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ascend_tui.errors import UsageError
from ascend_tui.runner.job import Job
from emulator.frontends.cpp.language import CPP
from emulator.frontends.cpp.text import decode
from emulator.frontends.languages import language_of
from emulator.frontends.pyasc.parsing import parse_module
from emulator.trace.language import Constant, Language

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"', re.MULTILINE)
UNREADABLE = (OSError, SyntaxError, ValueError, RecursionError)


class File(NamedTuple):
    path: str  # Real.
    module: str  # What qualifies its constants, as in `ops.TILE`.
    text: str


def read(path: Path, language: Language) -> str:
    if language is CPP:
        return decode(path.read_bytes())
    with tokenize.open(path) as file:
        return file.read()


def own_files(job: Job, source: str) -> list[File]:
    """The script, whose text is given, and then what it imports or includes from its own folder, however indirectly."""
    language, script = language_of(job.script), Path(os.path.realpath(job.script))
    files, seen = [File(str(script), script.stem, source)], {str(script)}
    for file in files:
        wanted = _included(job, file) if language is CPP else _imported(script.parent, file)
        for module, path in wanted:
            with suppress(*UNREADABLE):
                if os.path.realpath(path) not in seen and path.stat().st_size <= job.limits.source_bytes:
                    seen.add(os.path.realpath(path))
                    files.append(File(os.path.realpath(path), module, read(path, language)))
    return files


def _included(job: Job, file: File) -> Iterator[tuple[str, Path]]:
    paths = list(job.cpp.more_files)
    for name in INCLUDE.findall(file.text):
        places = (folder / name for folder in (Path(file.path).parent, *job.cpp.include))
        paths += [place for place in places if os.path.isfile(place)][:1]
    return ((path.stem, path) for path in paths)


def _imported(folder: Path, file: File) -> Iterator[tuple[str, Path]]:
    package = file.module.split(".")[: None if file.path.endswith("__init__.py") else -1]
    for level, name in _imports(file.text):
        parts = package[: len(package) - level + 1] * bool(level) + list(filter(None, name.split(".")))
        for count in range(1, len(parts) + 1):
            place = folder.joinpath(*parts[:count])
            paths = [path for path in (place / "__init__.py", place.with_suffix(".py")) if os.path.isfile(path)]
            yield from ((".".join(parts[:count]), path) for path in paths[:1])


@lru_cache(64)
def _imports(text: str) -> list[tuple[int, str]]:
    """The dotted names that may be modules, each with its number of leading dots."""
    found = []
    with suppress(*UNREADABLE):
        for node in ast.walk(parse_module(text)):
            if isinstance(node, ast.Import):
                found += [(0, alias.name) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                found += [(node.level, f"{node.module or ''}.{alias.name}") for alias in node.names]
    return found


@lru_cache(64)
def _constants(text: str, language: Language) -> dict[str, Constant]:
    try:
        return language.constants(text)
    except UNREADABLE:
        return {}


def named_constants(files: list[File], language: Language) -> dict[str, tuple[File, Constant]]:
    """By the name that `--set` takes. A module's is qualified only where another file has the same name.

    A script's `TILE = ops.TILE` is no constant of its own: the name then means the module's.
    """
    found = [(file, each) for file in files for each in _constants(file.text, language).values()]
    found = [(file, each) for file, each in found if not re.fullmatch(rf"[\w.]+\.{each.name}", each.text)] or found
    counts = Counter(each.name for _, each in found)
    return {
        each.name if file is files[0] or counts[each.name] == 1 else f"{file.module}.{each.name}": (file, each)
        for file, each in found
    }


def changed_texts(job: Job, source: str) -> dict[str, str]:
    """By real path, the files in which the job sets constants. Raises UsageError, and SyntaxError for the script."""
    if not job.constants:
        return {}
    language, files = language_of(job.script), own_files(job, source)
    language.constants(source)
    known, values = named_constants(files, language), dict[File, dict[str, str]]()
    qualified = {f"{file.module}.{each.name}": (file, each) for file, each in known.values()}
    for name, value in job.constants.items():
        if place := known.get(name) or qualified.get(name):
            values.setdefault(place[0], {})[place[1].name] = value
        elif several := [each for each in known if each.endswith(f".{name}")]:
            raise UsageError(f"several files have a constant {name}: say {' or '.join(several)}")
        elif len(files) > 1:
            has = f"they have {', '.join(known)}" if known else "they have none"
            raise UsageError(f"the script and the files that it uses have no top-level constant {name}; {has}")
        else:
            values.setdefault(files[0], {})[name] = value  # The language says what is wrong with it.
    try:
        return {file.path: language.with_constants(file.text, its) for file, its in values.items()}
    except ValueError as error:
        raise UsageError(str(error)) from None

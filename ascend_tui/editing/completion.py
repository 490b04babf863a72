"""The names and signatures of `asc`, for the text before the editor's cursor."""

import enum
import inspect
import re
from dataclasses import dataclass
from types import ModuleType
from typing import Any

DOTTED = re.compile(r"([\w.\])]*)\.(\w*)$")
CALLEE = re.compile(r"([\w.\])]*)\.(\w+)$")
# What a variable in a kernel is likely to be, since its type is not known before it runs.
HANDLES = ("TQue", "TPipe", "LocalTensor", "GlobalTensor", "TBuf")


@dataclass(frozen=True)
class Completion:
    name: str
    typed: int  # How many of its characters are there already.
    signatures: tuple[str, ...]


def _names(owner: Any) -> list[str]:
    if isinstance(owner, enum.EnumMeta):
        return list(owner.__members__)
    names = getattr(owner, "__all__", None) or dir(owner)
    return [name for name in names if name[0] != "_" and getattr(getattr(owner, name, None), "emulated", True)]


def _owners(path: str) -> list[Any]:
    from emulator.frontends.pyasc import asc  # Not before the first completion, as it would delay the first chart.

    first, *rest = path.split(".")
    if first != "asc":
        return [getattr(asc, name) for name in HANDLES]
    owner: Any = asc
    for name in rest:
        if name not in _names(owner):
            return []
        owner = getattr(owner, name)
    return [owner] if isinstance(owner, ModuleType | type) else []


def _parameter(parameter: inspect.Parameter) -> str:
    text = str(parameter.replace(annotation=parameter.empty, default=parameter.empty))
    default = parameter.default
    if default is parameter.empty:
        return text
    if isinstance(default, enum.Enum):
        return f"{text}={type(default).__name__}.{default.name}"
    return f"{text}={default!r}" if isinstance(default, int | float | str | None) else f"{text}=..."


def _signatures(name: str, value: Any) -> tuple[str, ...]:
    if not callable(value) or isinstance(value, enum.EnumMeta):
        return ()
    signatures = []
    for form in getattr(value, "forms", (value,)):
        try:
            parameters = inspect.signature(form).parameters.values()
        except ValueError:  # Some classes have none.
            continue
        signatures.append(f"{name}({', '.join(_parameter(each) for each in parameters if each.name != 'self')})")
    return tuple(signatures)


def complete(line: str) -> list[Completion]:
    """What may follow the start of a line. Methods are offered only from their first letters on."""
    match = DOTTED.search(line)
    if not match or "#" in line:
        return []
    path, typed = match.groups()
    if path.split(".")[0] != "asc" and (len(typed) < 2 or path in ("np", "torch")):
        return []
    found = {name: owner for owner in _owners(path) for name in _names(owner) if name.startswith(typed)}
    return [
        Completion(name, len(typed), _signatures(name, getattr(found[name], name)))
        for name in sorted(found, key=lambda name: (not name.islower(), len(name) if typed else 0, name))
    ]


def call_signatures(text: str) -> tuple[str, ...]:
    """The forms of the innermost call that is still open at the end of `text`."""
    depth = 0
    for index in reversed(range(len(text))):
        depth += (text[index] == ")") - (text[index] == "(")
        if depth < 0:
            if match := CALLEE.search(text[:index].rpartition("\n")[2]):
                path, name = match.groups()
                for owner in _owners(path):
                    if name in _names(owner):
                        return _signatures(name, getattr(owner, name))
            depth = 0
    return ()

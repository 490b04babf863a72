"""The API's names and signatures, for the text before the editor's cursor, in Python or in C++."""

import enum
import inspect
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any

from emulator.api.forms import forms_of
from emulator.api.registry import ENTRIES
from emulator.api.registry.entry import camel_case
from emulator.frontends.pyasc import asc

# An owner, and the start of one of its names: `asc.adv.si`, `queues[i].en`, `AscendC::Da`, `this->pipe->In`.
PYTHON_NAME = re.compile(r"(?:(?P<owner>[\w.]+)(?P<index>\[[^\[\]]*\]|\([^()]*\))?(?P<joint>\.))(?P<typed>\w*)$")
CPP_NAME = re.compile(
    r"(?:(?P<owner>[\w:]*\w)(?P<index>\[[^\[\]]*\]|\([^()]*\))?(?P<joint>\.|->|::)|\b)(?P<typed>\w*)$"
)
TEMPLATE_ARGUMENTS = re.compile(r"<[^()]*>$")
NAMESPACES = ("AscendC", "matmul", "matmul_tiling", "platform_ascendc")
MAKES_A_TENSOR = re.compile(r"\.(alloc_tensor|deque|get|get_with_offset|reinterpret_cast|alloc)\(")
# Where a file does not say what a variable is, its name usually does.
USUAL_NAMES = {"que": "TQue", "local": "LocalTensor", "gm": "GlobalTensor", "global": "GlobalTensor"}
USUAL_NAMES |= {"pipe": "TPipe", "buf": "TBuf"}


@dataclass(frozen=True)
class Completion:
    name: str
    typed: int  # How many of its characters are there already.
    signatures: tuple[str, ...]
    summary: str = ""


@dataclass(frozen=True)
class _Name:
    name: str
    target: Any
    summary: str = ""


@cache
def _classes() -> dict[str, type]:
    return {entry.name: entry.target for entry in ENTRIES.values() if isinstance(entry.target, type)}


def _methods(owner: type, cpp: bool) -> Iterator[_Name]:
    for entry in ENTRIES.values():
        if entry.owner and issubclass(owner, entry.owner):
            yield _Name(entry.cpp if cpp else entry.name, entry.target, entry.summary)


def _members(owner: Any) -> Iterator[_Name]:
    """Of `asc`, or of one of its modules or enumerations."""
    if isinstance(owner, enum.EnumMeta):
        yield from (_Name(name, None) for name in owner.__members__)
    elif isinstance(owner, ModuleType):
        module = "" if owner is asc else owner.__name__.rpartition(".")[2]
        for name in getattr(owner, "__all__", None) or dir(owner):
            target, entry = getattr(owner, name, None), ENTRIES.get(f"{module}.{name}".lstrip("."))
            if name[0] != "_" and getattr(target, "emulated", True):
                yield _Name(name, target, entry.summary if entry else "")


def _cpp_names(namespace: str) -> Iterator[_Name]:
    """The registry's calls and classes, and the structs and enumerations, which both languages name alike."""
    host = namespace in NAMESPACES[2:]
    for entry in ENTRIES.values():
        if not entry.owner and (entry.module == "host") == host:
            yield _Name(entry.cpp, entry.target, entry.summary)
    for each in () if host else _members(asc):
        if isinstance(each.target, enum.EnumMeta) or each.name.endswith("Params"):
            yield each


def _class_of(variable: str, source: str, cpp: bool) -> type | None:
    """By its declaration, or by what is assigned to it anywhere in the file."""
    classes, name = "|".join(_classes()), re.escape(variable)
    if cpp:
        found = re.search(rf"\b({classes})\b(<[^;(){{}}]*>)?[\s&*]+(\w+\s*,\s*)*{name}\b", source)
        return _classes()[found[1]] if found else None
    for line in source.split("\n"):
        if found := re.search(rf"\b{name}\s*:\s*[\w.]*\b({classes})\b", line):
            return _classes()[found[1]]
        left, _, right = line.partition(" = ")
        targets = [target.strip().rpartition(".")[2] for target in left.split(",")]
        if right and variable in targets:
            if made := re.findall(rf"\b({classes})\(", right):
                return _classes()[made[min(targets.index(variable), len(made) - 1)]]
            if MAKES_A_TENSOR.search(right):
                return _classes()["LocalTensor"]
    return None


def _candidates(match: re.Match[str], source: str, cpp: bool) -> Iterator[_Name]:
    path, typed = re.split(r"\.|::", match["owner"] or ""), match["typed"]
    if cpp and match["joint"] in (None, "::"):
        if path[-1] in NAMESPACES or (not match["joint"] and len(typed) > 2 and "using namespace AscendC" in source):
            yield from _cpp_names(path[-1])
        elif isinstance(owner := vars(asc).get(path[-1]), enum.EnumMeta):
            yield from _members(owner)
    elif path[0] == "asc" and not match["index"]:
        owner = asc
        for name in path[1:]:
            owner = next((each.target for each in _members(owner) if each.name == name), None)
        yield from _members(owner)
    elif known := _class_of(path[-1], source, cpp):
        yield from _methods(known, cpp)
    elif usual := next((kind for word, kind in USUAL_NAMES.items() if word in path[-1].lower()), None):
        yield from _methods(_classes()[usual], cpp)
    elif len(typed) > 1 and path[0] not in ("np", "torch", "self", "this", "os", "sys"):
        for kind in USUAL_NAMES.values():
            yield from _methods(_classes()[kind], cpp)


def _parameter(parameter: inspect.Parameter, cpp: bool, typed: bool) -> str:
    text, default = str(parameter.replace(annotation=parameter.empty, default=parameter.empty)), parameter.default
    kind = getattr(parameter.annotation, "__name__", str(parameter.annotation)).rpartition(".")[2]
    if cpp:
        text = text[0] + camel_case(text)[1:]
        text = f"{kind} {text}" if typed else text
        return text if default is parameter.empty else f"[{text}]"
    text = f"{text}: {kind}" if typed else text
    if default is parameter.empty:
        return text
    if isinstance(default, enum.Enum):
        return f"{text}={type(default).__name__}.{default.name}"
    return f"{text}={default!r}" if isinstance(default, int | float | str | None) else f"{text}=..."


def _signatures(name: str, targets: list[Any], cpp: bool) -> tuple[str, ...]:
    """Forms that would read alike are told apart by the types of their structs."""
    forms = []
    for target in targets:
        for form in forms_of(target) if callable(target) and not isinstance(target, enum.EnumMeta) else ():
            try:
                parameters = inspect.signature(form).parameters.values()
            except ValueError:  # Some classes have none.
                continue
            # In C++ the type and the switches are template arguments.
            left_out = ("self", "dtype", "is_") if cpp else ("self",)
            forms.append([each for each in parameters if not each.name.startswith(left_out)])
    alike = Counter(tuple(each.name for each in form) for form in forms)
    lists = (
        ", ".join(_parameter(it, cpp, alike[tuple(it.name for it in form)] > 1 and "params" in it.name) for it in form)
        for form in forms
    )
    return tuple(f"{name}({parameters})" for parameters in dict.fromkeys(lists))


def complete(line: str, source: str = "", cpp: bool = False) -> list[Completion]:
    """What may follow the start of a line of `source`. Each name comes once."""
    match = (CPP_NAME if cpp else PYTHON_NAME).search(line[-200:])
    if not match or ("//" if cpp else "#") in line or line.count('"') % 2:
        return []
    typed, found = match["typed"], dict[str, list[_Name]]()
    for each in _candidates(match, source, cpp):
        if each.name.startswith(typed):
            found.setdefault(each.name, []).append(each)
    return [
        Completion(
            name, len(typed), _signatures(name, [each.target for each in found[name]], cpp), found[name][0].summary
        )
        for name in sorted(found, key=lambda name: (not (cpp or name.islower()), len(name) if typed else 0, name))
    ]


def exactly(line: str, source: str = "", cpp: bool = False) -> Completion | None:
    """The name of the API with which a line ends."""
    return next((each for each in complete(line, source, cpp) if each.typed == len(each.name)), None)


def call_signatures(text: str, source: str = "", cpp: bool = False) -> tuple[str, ...]:
    """The forms of the innermost call that is still open at the end of `text`."""
    depth = 0
    for index in reversed(range(len(text))):
        depth += (text[index] == ")") - (text[index] == "(")
        if depth < 0:
            if called := exactly(TEMPLATE_ARGUMENTS.sub("", text[:index].rpartition("\n")[2]), source, cpp):
                return called.signatures
            depth = 0
    return ()

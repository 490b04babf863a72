"""Places in the source and values of variables, as plain data that holds nothing of the user's."""

import linecache
import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from emulator.isa.dtype import DataType
from emulator.isa.hardware import Space


@dataclass(frozen=True, eq=False)
class Site:
    """A statement of the user's, or the header of a compound one. Each has one object."""

    file: str  # Absolute.
    line: int
    end_line: int
    function: str
    # For each call in the statement: the callee's last name, then each argument as (keyword or "", source text).
    calls: tuple[tuple[str, tuple[tuple[str, str], ...]], ...] = ()

    def argument(self, call: str, position: int, keyword: str) -> str | None:
        """How the user spelled an argument."""
        for name, arguments in self.calls:
            if name == call:
                positional = [text for key, text in arguments if not key]
                return positional[position] if position < len(positional) else dict(arguments).get(keyword)
        return None

    def receiver(self, method: str) -> str | None:
        """How the user spelled the object whose method is called."""
        return self._find(rf"([\w.]+(\[[^][]*\])?)\.{method}\(")

    def target(self) -> str | None:
        """The one name that is assigned to."""
        return self._find(r"^\s*(?:self\.)?(\w+)\s*=")

    def _find(self, pattern: str) -> str | None:
        found = re.search(pattern, "".join(linecache.getlines(self.file)[self.line - 1 : self.end_line]))
        return found[1] if found else None


class Action(IntEnum):
    ENTER = 0  # A call: a new frame, with its parameters.
    ASSIGN = 1
    LEAVE = 2


@dataclass(frozen=True, eq=False)
class Note:
    """A kind of entry in the variable log. Each entry has one value for each of `names`."""

    action: Action
    function: str
    names: tuple[str, ...] = ()
    members: tuple[str, ...] = ()  # Those of a C++ function's `this`, which its code names plainly.


class Scalar(NamedTuple):
    """A run-time scalar. Compile-time numbers are logged as they are."""

    value: int | float
    dtype: str


class TensorRef(NamedTuple):
    space: Space
    address: int
    dtype: np.dtype[Any]
    length: int  # In elements.
    position: str  # The TPosition's name.
    owner: str = ""  # The queue or TBuf that it came from.


class OwnerRef(NamedTuple):
    """A queue or a TBuf. `name` is the `owner` of its buffers."""

    kind: str
    name: str


# A loop logs the same few values again and again. One object for each is quicker to make, to store and to load.
shared_int = lru_cache(4096)(Scalar)
shared_owner = lru_cache(256)(OwnerRef)


class Fields(NamedTuple):
    """A struct, or an object of the user's, by its attributes."""

    kind: str
    fields: dict[str, Any]


class Opaque(NamedTuple):
    text: str


class Handle:
    """An object of the emulator's that knows how to appear in the variable log."""

    __slots__ = ()
    logged: Any = None  # Its snapshot, if it keeps one for as long as it does not change.

    def snapshot(self) -> Any:
        raise NotImplementedError


PLAIN = frozenset({int, float, bool, str, type(None), Scalar, TensorRef, OwnerRef, Fields, Opaque})
MAX_ITEMS = 64


def snapshot(value: Any, depth: int = 2) -> Any:
    """A value as plain data, without running any code of the user's."""
    kind = type(value)
    if kind in PLAIN:
        return value
    if issubclass(kind, Handle):
        return value.snapshot()
    if kind is DataType:
        return Opaque(value.name)
    if issubclass(kind, np.number | np.bool_):
        return value.item()
    if issubclass(kind, IntEnum) and kind.__module__.startswith("emulator."):
        return Opaque(f"{kind.__name__}.{value.name}")
    if depth and kind in (tuple, list):
        return [snapshot(item, depth - 1) for item in value[:MAX_ITEMS]]
    if depth and not callable(value) and kind.__dictoffset__ and kind.__module__ != "builtins":
        fields = object.__getattribute__(value, "__dict__").items()
        return Fields(kind.__name__, {name: snapshot(item, depth - 1) for name, item in fields if name[0] != "_"})
    return Opaque(f"<{kind.__name__}>")

"""Finds the Python function or class that a header names."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

from emulator.api.registry import ENTRIES
from emulator.isa.dtype import BY_NAME


@cache
def _classes() -> dict[str, type]:
    """The enums and params structs, wherever in `emulator.api` they are. The basic API's win a clash of names."""
    modules = sorted((name for name in sys.modules if name.startswith("emulator.api.")), key=lambda it: -it.count("."))
    return {
        name: value
        for module in modules
        for name, value in vars(sys.modules[module]).items()
        if isinstance(value, type) and (value.__module__ == module or is_dataclass(value))
    }


def find(name: str) -> Any:
    """A key of the registry, such as `data_copy` or `adv.softmax`; or a dtype, an enum or a params struct."""
    if name in ENTRIES:
        return ENTRIES[name].target
    return BY_NAME[name] if name in BY_NAME else _classes()[name]


def _parameters(target: Callable[..., Any]) -> list[str]:
    return [name for form in getattr(target, "forms", [target]) for name in inspect.signature(form).parameters]


def keyword(target: Callable[..., Any], name: str) -> str:
    """The parameter that C++ calls `blockLen` is `block_len`."""
    return next((each for each in _parameters(target) if each.replace("_", "").lower() == name.lower()), name)


def parameter_names() -> frozenset[str]:
    of_calls = {name for entry in ENTRIES.values() for form in entry.forms for name in _parameters(form)}
    of_structs = {field.name for kind in _classes().values() if is_dataclass(kind) for field in fields(kind)}
    return frozenset(of_calls | of_structs)

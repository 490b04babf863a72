"""Finds the user's code that a kernel can get to, by the names that the code mentions."""

import sys
from collections.abc import Iterator
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from emulator.frontends.pyasc.user_code import in_library


def names_in(code: CodeType) -> Iterator[str]:
    """The global names and attributes that some code mentions."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def closure(function: FunctionType) -> dict[str, Any]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            values[name] = cell.cell_contents
        except ValueError:  # Not bound yet.
            continue
    return values


class CallGraph:
    """`functions` are the plain functions that were found. `bodies` are those of jit functions."""

    def __init__(self, jit: type[Any]) -> None:
        self.functions: list[FunctionType] = []
        self.names: set[str] = set()
        self.bodies: list[FunctionType] = []
        self.classes: list[type] = []
        self._jit = jit
        self._seen: dict[int, Any] = {}
        self._modules: list[ModuleType] = []
        self._user_modules: set[str] = set()  # Those with jit functions, even if they are installed.

    def add(self, value: Any) -> None:
        pending = [value]
        while pending:
            while pending:
                value = pending.pop()
                if id(value) not in self._seen and not isinstance(value, int | float | str):
                    self._seen[id(value)] = value
                    pending += self._parts(value)
            members = (vars(module).get(name) for module in self._modules for name in self.names)
            pending = [member for member in members if member is not None and id(member) not in self._seen]
            pending = [member for member in pending if not isinstance(member, int | float | str)]

    def _is_users(self, namespace: dict[str, Any]) -> bool:
        return namespace.get("__name__") in self._user_modules or not in_library(namespace.get("__file__") or "<>")

    def _parts(self, value: Any) -> list[Any]:
        if isinstance(value, FunctionType | type) and str(value.__module__).startswith("emulator."):
            self.names.add(value.__name__)  # It may have been imported under another name.
        if isinstance(value, self._jit):
            self._user_modules.add(value.fn.__module__)
            self.bodies.append(value.fn)
            return self._mentioned(value.fn)
        if isinstance(value, FunctionType):
            if not self._is_users(value.__globals__):
                return [getattr(value, "__wrapped__", None)]
            self.functions.append(value)
            return self._mentioned(value)
        if isinstance(value, ModuleType):
            if self._is_users(vars(value)):
                self._modules.append(value)
            return []
        if isinstance(value, type):
            self.classes.append(value)
            return [*value.__bases__, *vars(value).values()] if self._has_users_code(value) else []
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, property):
            return [value.fget, value.fset]
        if isinstance(value, partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, list | tuple | dict):
            return [type(value), *(value.values() if isinstance(value, dict) else value)]
        return [type(value), getattr(value, "__dict__", None)] if self._has_users_code(type(value)) else []

    def _has_users_code(self, kind: type) -> bool:
        module = sys.modules.get(kind.__module__)
        return module is None or kind.__module__ in self._user_modules or self._is_users(vars(module))

    def _mentioned(self, function: FunctionType) -> list[Any]:
        names = set(names_in(function.__code__))
        self.names |= names
        found = [function.__globals__[name] for name in sorted(names) if name in function.__globals__]
        return [*found, *closure(function).values(), function.__defaults__, function.__kwdefaults__]

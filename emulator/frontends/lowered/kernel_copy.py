"""Describes a launch so that another Python can make it without the script: the kernel, and all that it names.

child.py follows the steps. A value travels as an expression, in which `made[n]` is what step n has made.
"""

import ast
import importlib
import linecache
import sys
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from emulator.api.tiling_struct import Struct
from emulator.frontends.pyasc import torch_npu
from emulator.frontends.pyasc.asc.kernel import Kernel
from emulator.frontends.pyasc.dialect.scalars import ConstExpr
from emulator.frontends.pyasc.user_code import in_library

# What these have is named, and not copied.
SHARED_MODULES = ("asc", "asc.adv", "asc.runtime.config", "asc.language", "typing", "math")


class CannotCopy(TypeError):
    pass


def _shared_names() -> dict[int, str]:
    """By the id of each object here."""
    return {
        id(value): f"language({name!r})" if module == "asc.language" else f"module({module!r}).{name}"
        for module in reversed(SHARED_MODULES)
        for name, value in reversed(vars(importlib.import_module(module)).items())
        if not name.startswith("_")
    }


class KernelCopy:
    def __init__(self, kernel: Kernel, arguments: Mapping[str, Any], options: Mapping[str, Any]) -> None:
        """Raises CannotCopy."""
        self._names = _shared_names()
        self._steps: list[dict[str, Any]] = []
        self._made: dict[int, str | None] = {}
        self._files: dict[str, str] = {}
        self._bound: set[tuple[str, str]] = set()
        function = self._value(kernel)
        given = {name: self._argument(it, name in kernel.constexpr) for name, it in {**arguments, **options}.items()}
        self.request = {
            "files": self._files,
            "steps": self._steps,
            "kernel": function,
            "site": {"kernel": kernel.fn.__name__, "file": kernel.site.file, "line": kernel.site.line},
            "arguments": given,
        }

    def _argument(self, value: Any, is_constant: bool) -> str:
        """Only the type of a run-time argument matters to the compiler."""
        if isinstance(value, np.ndarray) or torch_npu.is_tensor(value):
            return f"pointer({str(value.dtype).removeprefix('torch.')!r})"
        return (
            f"struct({self._value(type(value))})"
            if isinstance(value, Struct) and not is_constant
            else self._value(value)
        )

    def _value(self, value: Any) -> str:
        if isinstance(value, Enum):
            return f"{self._value(type(value))}[{value.name!r}]"
        if value is None or type(value) in (bool, int, str):
            return repr(value)
        if type(value) is float:
            return f"float({str(value)!r})"
        if isinstance(value, np.generic):
            return f"module('numpy').dtype({value.dtype.name!r}).type({self._value(value.item())})"
        if isinstance(value, ModuleType):
            return f"module({value.__name__!r})"
        if id(value) in self._names:
            return self._names[id(value)]
        if type(value) in (list, tuple):
            return f"{type(value).__name__}([{', '.join(map(self._value, value))}])"
        if type(value) is dict:
            return f"dict({self._value(list(value.items()))})"
        if isinstance(value, ConstExpr):
            return f"module('asc').ConstExpr({self._value(value.value)})"
        if isinstance(value, Kernel | FunctionType | type):
            return self._definition(value)
        return self._instance(value)

    def _instance(self, value: Any) -> str:
        kind = self._value(type(value))
        if isinstance(value, Struct):
            return f"{kind}(**{self._value({name: getattr(value, name) for name in value.struct_fields})})"
        if is_dataclass(value) and id(type(value)) in self._names:
            changed = {it.name: now for it in fields(value) if (now := getattr(value, it.name)) != it.default}
            return f"{kind}(**{self._value(changed)})"
        if isinstance(value, tuple):
            return f"{kind}(*{self._value(list(value))})"
        if not kind.startswith("made"):
            raise CannotCopy(f"a {type(value).__name__} cannot be handed to pyasc")
        return f"instance({kind}, {self._value(dict(vars(value)))})"

    def _definition(self, value: Any) -> str:
        """A function or a class. One of the user's is made again from its source."""
        if id(value) in self._made:
            if (made := self._made[id(value)]) is None:
                raise CannotCopy("it names itself")  # Its definition will bind that name.
            return made
        inner = value.fn if isinstance(value, Kernel) else value
        is_class = isinstance(inner, type)
        space = vars(sys.modules[inner.__module__]) if is_class else inner.__globals__
        file = space.get("__file__", "") if is_class else inner.__code__.co_filename
        if not file or (in_library(file) and not isinstance(value, Kernel)):
            return f"module({inner.__module__!r}).{inner.__qualname__}"
        text = self._files.setdefault(file, "".join(linecache.getlines(file)))
        node = _node(text, inner.__name__, None if is_class else inner.__code__.co_firstlineno)
        self._made[id(value)] = None
        self._bind(file, space, node)
        options = self._value(value.options) if isinstance(value, Kernel) else None
        made = self._made[id(value)] = f"made[{len(self._steps)}]"
        self._steps.append({"file": file, "line": node.lineno, "options": options})
        return made

    def _bind(self, file: str, space: Mapping[str, Any], node: ast.AST) -> None:
        """Gives the copy of a module those of its names that a definition uses."""
        attributes = {each.attr for each in ast.walk(node) if isinstance(each, ast.Attribute)}
        for name in sorted({each.id for each in ast.walk(node) if isinstance(each, ast.Name)} & space.keys()):
            value = space[name]
            if isinstance(value, ModuleType) and not in_library(other := vars(value).get("__file__") or np.__file__):
                self._steps.append({"file": file, "name": name, "value": f"copied({other!r})"})
                self._bind_each(other, {each: vars(value)[each] for each in sorted(attributes & vars(value).keys())})
            else:
                self._bind_each(file, {name: value})

    def _bind_each(self, file: str, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            if (file, name) not in self._bound:
                self._bound.add((file, name))
                try:
                    expression = self._value(value)
                except CannotCopy:
                    pass  # Most likely the kernel has a variable of that name. If not, pyasc will say what it lacks.
                else:
                    self._steps.append({"file": file, "name": name, "value": expression})


def _node(text: str, name: str, first_line: int | None) -> ast.FunctionDef | ast.ClassDef:
    for node in ast.walk(ast.parse(text)):
        if not isinstance(node, ast.FunctionDef | ast.ClassDef) or node.name != name:
            continue
        if first_line in (None, min([node.lineno, *(each.lineno for each in node.decorator_list)])):
            return node
    raise CannotCopy(f"{name} has no source that pyasc could read")

"""Jit functions, and the program that one launch runs."""

import inspect
import linecache
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from functools import cached_property, partial, update_wrapper
from threading import get_ident
from types import CodeType, FunctionType, NoneType
from typing import Any
from weakref import WeakKeyDictionary

from emulator.api.scalars import NUMBERS
from emulator.frontends.pyasc.dialect.call_graph import CallGraph, closure, names_in
from emulator.frontends.pyasc.dialect.checks.calls import refuse_method
from emulator.frontends.pyasc.dialect.checks.function_checker import checking
from emulator.frontends.pyasc.dialect.function_facts import Body, plain_sites
from emulator.frontends.pyasc.dialect.portability import not_portable, plain_code
from emulator.frontends.pyasc.dialect.rewrite import rewrite
from emulator.frontends.pyasc.dialect.scalars import ConstExpr, to_runtime
from emulator.frontends.pyasc.dialect.source import definition
from emulator.frontends.pyasc.user_code import calling_site
from emulator.isa.dtype import DataType
from emulator.trace.recorder import recorder
from emulator.trace.values import MAX_ITEMS, Site

MODULE = "<module>"
JIT_CLASS = not_portable(
    "pyasc takes no class under @asc.jit",
    "write jit functions that take the tensors and queues; or drop the decorator, and keep every run-time loop and"
    " `if` in the kernel that builds the class",
)
_jit_classes: WeakKeyDictionary[type, Site] = WeakKeyDictionary()
_rewritten: dict[Any, CodeType] = {}


def _is_constexpr(annotation: Any) -> bool:
    if isinstance(annotation, str):
        return bool(re.match(r"['\"]?(\w+\.)*ConstExpr\b", annotation))
    return getattr(annotation, "__origin__", annotation) is ConstExpr


def _type_of(argument: Any) -> str:
    return f"{type(argument).__name__} {getattr(argument, 'dtype', '')}"


def _is_plain(value: Any) -> bool:
    """Whether its repr says all there is to it."""
    if isinstance(value, list | tuple):
        return len(value) <= MAX_ITEMS and all(map(_is_plain, value))
    return isinstance(ConstExpr.unwrap(value), (*NUMBERS, str, DataType, Enum, NoneType))


def _rewrite(function: FunctionType, jit: "JitFunction | None" = None, compiled: bool = False) -> CodeType | None:
    code = function.__code__
    found = definition(function)
    if found is None:
        return None
    wrapped = frozenset(name for name in names_in(code) if isinstance(function.__globals__.get(name), ConstExpr))
    constexpr = jit.constexpr if jit and compiled else None
    key = found[0], code.co_filename, constexpr, wrapped, jit is None
    if key not in _rewritten:
        declared, is_method = (jit.signature.parameters, jit.lacks_self) if jit else ({}, False)
        _rewritten[key] = rewrite(Body(found[0], code, constexpr), found[1], wrapped, declared, is_method)
    return _rewritten[key]


def mark_class(cls: type) -> type:
    """`@asc.jit` on a class. Its methods run as plain ones do."""

    def launch(cls: type, cores: Any) -> None:
        name = cls.__name__
        raise TypeError(f"a class cannot be launched: launch a jit function that builds {name}() and calls its methods")

    site = calling_site()
    below = enumerate(linecache.getlines(site.file)[site.line - 1 :], site.line)
    line = next((number for number, text in below if text.lstrip().startswith(f"class {cls.__name__}")), site.line)
    _jit_classes[cls] = Site(site.file, line, line, cls.__name__)
    if not hasattr(cls, "__class_getitem__"):
        cls.__class_getitem__ = classmethod(launch)  # type: ignore[attr-defined]
    return cls


class JitFunction:
    """What `@asc.jit` makes of a function. Like pyasc, it goes by the source, and so skips decorators below it."""

    def __init__(self, fn: Callable[..., Any]) -> None:
        if not isinstance(fn, FunctionType):
            raise TypeError(f"@asc.jit goes directly on a function, not on a {type(fn).__name__}")
        update_wrapper(self, fn)
        self.fn: FunctionType = inner if isinstance(inner := inspect.unwrap(fn), FunctionType) else fn
        self.signature = inspect.signature(self.fn)
        parameters = self.signature.parameters
        declared = {name for name in parameters if _is_constexpr(parameters[name].annotation)}
        first = next(iter(parameters), "")
        self._is_method = first in ("self", "cls") and "." in fn.__qualname__.rpartition("<locals>.")[2]
        self.lacks_self = self._is_method and first not in declared
        self.constexpr = frozenset(declared | {first} if self._is_method else declared)

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        return JitMethod(self, instance) if self._is_method and instance is not None else self

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        program = Program.running
        if program is None or program.thread != get_ident():
            return self.fn(*args, **kwargs)
        return (program.as_plain if recorder.site in plain_sites else program.compiled)[self](*args, **kwargs)

    @cached_property
    def site(self) -> Site:
        code, found = self.fn.__code__, definition(self.fn)
        line = found[0].lineno if found else code.co_firstlineno
        return Site(os.path.abspath(code.co_filename), line, line, code.co_name)

    @contextmanager
    def prepared(self, arguments: dict[str, Any], omitted: Iterable[str] = ()) -> Iterator["Program"]:
        """Brackets one launch, in which the user's plain functions run rewritten too."""
        program = Program(self, arguments, omitted)
        originals = {function: function.__code__ for function in program.plain}
        try:
            Program.running = program
            for function, code in program.plain.items():
                function.__code__ = code
            with checking(self, program.variant):
                yield program
        finally:
            Program.running = None
            for function, code in originals.items():
                function.__code__ = code


@dataclass(frozen=True, slots=True)
class JitMethod:
    function: Any
    instance: Any

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if Program.running and not self.function.lacks_self:
            refuse_method(self.function.site)
        return self.function(self.instance, *args, **kwargs)

    def __getitem__(self, cores: Any) -> Callable[..., None]:
        return partial(self.function[cores], self.instance)


class Bodies(dict[JitFunction, Callable[..., Any]]):
    """Rewritten jit functions. pyasc compiles one only if a jit function calls it; otherwise it is plain Python."""

    def __init__(self, compiled: bool) -> None:
        self.compiled = compiled

    def __missing__(self, function: JitFunction) -> Callable[..., Any]:
        fn = function.fn
        code = _rewrite(fn, function, self.compiled)
        if code is None:
            raise TypeError(f"the jit function {fn.__name__} must be a plain `def` in a file")
        body = self[function] = FunctionType(code, fn.__globals__, fn.__name__, fn.__defaults__, fn.__closure__)
        body.__kwdefaults__, body.__qualname__ = fn.__kwdefaults__, fn.__qualname__
        return body


class Program:
    """A kernel and all the user's functions and classes that it may call."""

    running: "Program | None" = None

    def __init__(self, kernel: JitFunction, arguments: dict[str, Any], omitted: Iterable[str]) -> None:
        graph = CallGraph(JitFunction)
        graph.add(kernel)
        graph.add([arguments[name] for name in sorted(kernel.constexpr) if name in arguments])
        self.kernel = kernel
        self.thread = get_ident()
        self.names = graph.names
        self.compiled, self.as_plain = Bodies(True), Bodies(False)
        self._omitted = list(omitted)
        self._classes = [_jit_classes[cls] for cls in graph.classes if cls in _jit_classes]
        self.plain = {function: code for function in graph.functions if (code := _rewrite(function))}
        self._constants: dict[str, Any] = {}
        for function in (*graph.bodies, *graph.functions):
            used = {name: function.__globals__.get(name) for name in names_in(function.__code__)}
            for name, value in (used | closure(function)).items():
                if isinstance(value := ConstExpr.unwrap(value), (*NUMBERS, str, tuple, list, DataType)):
                    self._constants.setdefault(name, value)
        given = [value if name in kernel.constexpr else _type_of(value) for name, value in arguments.items()]
        known = [given, list(self._constants.values())]
        # All that the portability findings depend on, unless a compile-time value is an object that may have changed.
        self.variant = (
            repr([known, [id(body) for body in (*graph.bodies, *graph.functions)]]) if _is_plain(known) else None
        )

    def run(self, arguments: dict[str, Any]) -> None:
        """Run the kernel for one core."""
        kernel = self.kernel
        values: Any = {name: each if name in kernel.constexpr else to_runtime(each) for name, each in arguments.items()}
        bound = inspect.BoundArguments(kernel.signature, values)
        for site in self._classes:
            plain_code.refuse(JIT_CLASS, site)
        for name in self._omitted:
            not_portable(f"pyasc ignores a kernel's default for {name}", f"pass {name} at the launch").give(kernel.site)
        recorder.enter(MODULE, **self._constants)
        try:
            self.compiled[kernel](*bound.args, **bound.kwargs)
        finally:
            plain_code.report_deferred()
        recorder.leave(MODULE)

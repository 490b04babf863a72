"""Jit functions, and the program that one launch runs."""

import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import update_wrapper
from types import CodeType, FunctionType, MethodType
from typing import Any

from emulator.dialect import verdicts
from emulator.dialect.reach import Reach, closure, names_in
from emulator.dialect.rewrite import Rewriter, plain_sites
from emulator.dialect.scalars import NUMBERS, ConstExpr, to_runtime
from emulator.dialect.source import definition
from emulator.isa.dtype import DataType
from emulator.trace.recorder import recorder
from emulator.trace.values import Action, Note

MODULE = "<module>"
_rewritten: dict[Any, CodeType] = {}


def _is_constexpr(annotation: Any) -> bool:
    if isinstance(annotation, str):
        return bool(re.match(r"['\"]?(\w+\.)*ConstExpr\b", annotation))
    return getattr(annotation, "__origin__", annotation) is ConstExpr


def _rewrite(function: FunctionType, constexpr: frozenset[str] | None) -> CodeType | None:
    code = function.__code__
    found = definition(function)
    if found is None or code.co_flags & inspect.CO_GENERATOR:
        return None
    wrapped = frozenset(name for name in names_in(code) if isinstance(function.__globals__.get(name), ConstExpr))
    key = found[0], code.co_filename, constexpr, wrapped
    if key not in _rewritten:
        _rewritten[key] = Rewriter(code, constexpr, wrapped).compile(*found)
    return _rewritten[key]


class JitFunction:
    """What `@asc.jit` makes of a function."""

    def __init__(self, fn: Callable[..., Any]) -> None:
        if not isinstance(fn, FunctionType):
            raise TypeError(f"@asc.jit goes directly on a function, not on a {type(fn).__name__}")
        update_wrapper(self, fn)
        self.fn = fn
        self.signature = inspect.signature(fn)
        parameters = self.signature.parameters
        self.constexpr = frozenset(name for name in parameters if _is_constexpr(parameters[name].annotation))
        self._is_method = next(iter(parameters), "") in ("self", "cls")

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        return MethodType(self, instance) if self._is_method and instance is not None else self

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        program = Program.running
        if program is None:
            return self.fn(*args, **kwargs)
        return program.bodies[self, recorder.site not in plain_sites](*args, **kwargs)

    @contextmanager
    def prepared(self, arguments: dict[str, Any]) -> Iterator["Program"]:
        """Brackets one launch, in which the user's plain functions run rewritten too."""
        program = Program(self, arguments)
        originals = {function: function.__code__ for function in program.plain}
        verdicts.given.clear()
        try:
            Program.running = program
            for function, code in program.plain.items():
                function.__code__ = code
            yield program
        finally:
            Program.running = None
            for function, code in originals.items():
                function.__code__ = code


class Bodies(dict[tuple[JitFunction, bool], Callable[..., Any]]):
    """Rewritten jit functions. pyasc compiles one only if a jit function calls it; otherwise it is plain Python."""

    def __missing__(self, key: tuple[JitFunction, bool]) -> Callable[..., Any]:
        function, compiled = key
        fn = function.fn
        code = _rewrite(fn, function.constexpr if compiled else None)
        if code is None:
            raise TypeError(f"the jit function {fn.__name__} must be a `def` in a file, without `yield`")
        body = self[key] = FunctionType(code, fn.__globals__, fn.__name__, fn.__defaults__, fn.__closure__)
        body.__kwdefaults__, body.__qualname__ = fn.__kwdefaults__, fn.__qualname__
        return body


class Program:
    """A kernel and all the user's code that it can reach."""

    running: "Program | None" = None

    def __init__(self, kernel: JitFunction, arguments: dict[str, Any]) -> None:
        reach = Reach(JitFunction)
        reach.add(kernel)
        reach.add([arguments[name] for name in sorted(kernel.constexpr) if name in arguments])
        self.kernel = kernel
        self.names = reach.names
        self.bodies = Bodies()
        self.plain = {function: code for function in reach.functions if (code := _rewrite(function, None))}
        self._constants: dict[str, Any] = {}
        for function in (*reach.bodies, *reach.functions):
            used = {name: function.__globals__.get(name) for name in names_in(function.__code__)}
            for name, value in (used | closure(function)).items():
                if isinstance(value := ConstExpr.unwrap(value), (*NUMBERS, str, tuple, list, DataType)):
                    self._constants.setdefault(name, value)
        self._entered = Note(Action.ENTER, MODULE, tuple(self._constants))
        self._left = Note(Action.LEAVE, MODULE)

    def run(self, arguments: dict[str, Any]) -> None:
        """Run the kernel for one core."""
        kernel = self.kernel
        values: Any = {name: each if name in kernel.constexpr else to_runtime(each) for name, each in arguments.items()}
        bound = inspect.BoundArguments(kernel.signature, values)
        recorder.note(self._entered, *self._constants.values())
        self.bodies[kernel, True](*bound.args, **bound.kwargs)
        recorder.note(self._left)

"""What rewritten code calls wherever Python's own meaning is not the device's."""

import ast
import builtins
import sys
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import cache, reduce
from inspect import CO_GENERATOR
from traceback import walk_tb
from typing import Any, TypeVar

import numpy as np

from emulator.api.scalars import NUMBERS
from emulator.frontends.pyasc.dialect.checks.names import SPELLINGS
from emulator.frontends.pyasc.dialect.checks.statement import is_ours
from emulator.frontends.pyasc.dialect.function_facts import CALLER, Body, plain_sites
from emulator.frontends.pyasc.dialect.portability import miscompiled, not_portable, plain_code
from emulator.frontends.pyasc.dialect.ranges import device_range, static_range
from emulator.frontends.pyasc.dialect.scalars import (
    Bit,
    ConstExpr,
    Float,
    Int,
    Int32,
    Number,
    check_literal,
    is_runtime,
    scalar,
    to_runtime,
    truth,
)
from emulator.isa import dtype as dtypes
from emulator.machine.guards.report import KernelStop
from emulator.trace.recorder import StepLimit, recorder
from emulator.trace.values import Action, Note, Site

T = TypeVar("T")
unwrap = ConstExpr.unwrap

# On the left of a run-time scalar, these would do the arithmetic themselves, as it is an int or a float to them.
PYTHON_NUMBERS: frozenset[type] = frozenset(
    {float, bool, *(kind for kind in np.sctypeDict.values() if issubclass(kind, NUMBERS))}
)
COMPILE_TIME = PYTHON_NUMBERS | {int}

NOT_NUMBERS = not_portable(
    "in pyasc, `x if c else y` chooses only between numbers",
    "bind the name to one of them, then rebind it in an `if` statement",
)
RUN_TIME_ASSERT = not_portable(
    "pyasc asserts only at compile time", "check it on the host, or call asc.trap() under `if`"
)
ASSERT_OF_NO_BOOL = not_portable("pyasc asserts only a bool", "compare it: `assert n != 0`")
COMPILE_TIME_NOT = not_portable("pyasc has no `not` on a compile-time value", "write `c == False`, or swap the arms")
COMPILE_TIME_AND = not_portable(
    "pyasc has no `and` or `or` between compile-time values",
    "write `(a > 1) & (a < 9)` or `|`; if the first guards the second, write nested `if`s",
)
AS_PYTHON = "pyasc runs plain code as Python while it compiles"
TO_JIT = "move it into a jit function that the kernel calls, not one that plain code calls"
PLAIN_BRANCH = miscompiled(f"{AS_PYTHON}, so it takes this run-time condition for true", TO_JIT)
PLAIN_EXTREME = miscompiled(
    f"{AS_PYTHON}, so `min` and `max` of run-time values give their last argument",
    "write `a if a < b else b` in the jit function, and pass the result",
)
PLAIN_RANGE = not_portable(
    f"{AS_PYTHON}, where a range cannot have a run-time bound",
    "move the loop into the jit function, and call the method for each pass",
)
PLAIN_ASC_RANGE = not_portable(f"{AS_PYTHON}, where its own ranges fail", "write `range`, which is unrolled here")


def binary(left: Any, right: Any, direct: Callable[[Any, Any], Any], reflected: str) -> Any:
    if type(left) in PYTHON_NUMBERS and isinstance(right, Number):
        return getattr(right, reflected)(left)
    return direct(left, right)


def materialize(value: Any) -> Any:
    """What a number becomes when it passes into or out of a jit function, or out of `x if c else y`."""
    if type(value) is int:
        if Int32.low <= value <= Int32.high:
            return Int32(value)
        check_literal(value, Int32)
        return scalar(value, dtypes.int64)
    if type(value) is bool:
        return Bit(value)
    return to_runtime(value) if type(value) in COMPILE_TIME else value


def returned(value: Any) -> Any:
    return type(value)(map(materialize, value)) if type(value) in (tuple, list) else materialize(value)


def loop_carried(value: float, index: Any) -> Any:
    """A float that a run-time loop rebinds. `total = 0.0` is meant to stay a float, whatever is added to it."""
    return to_runtime(value) if is_runtime(index) else value


def after_if(value: Any, condition: Any) -> Any:
    """A name that both arms of an `if` rebind."""
    return materialize(value) if is_runtime(condition) else value


def conditional_result(value: Any, body: Body, node: ast.IfExp) -> Any:
    """The result of `x if c else y`."""
    if is_runtime(value):
        return value
    if not isinstance(value, int | float) or (isinstance(value, Enum) and is_ours(value)):
        NOT_NUMBERS.give()
        return value
    dtype = body.facts.choices.get(node)
    return scalar(value, dtype) if dtype else materialize(value)


def asserted(value: Any) -> Any:
    if is_runtime(value):
        RUN_TIME_ASSERT.give()
    elif type(value) is not bool:
        ASSERT_OF_NO_BOOL.give()
    return value


def negation(value: Any) -> Any:
    if is_runtime(value):
        return value == 0
    COMPILE_TIME_NOT.give()
    return not value


def conjunction(left: Any, right: Callable[[], Any], both: bool) -> Any:
    """`left and right`, or `left or right`. The device has no short circuit."""
    if is_runtime(left):
        return left.logical_and(right()) if both else left.logical_or(right())
    decided = bool(left) != both
    try:
        value = right()
    except (ArithmeticError, AttributeError, LookupError, NameError, TypeError):
        if not decided:
            raise
        value = None  # The left operand was there to guard the right one.
    if is_runtime(value):
        return Bit(bool(left) if decided else truth(value))
    COMPILE_TIME_AND.give()
    return left if decided else value


def branch(value: T) -> T:
    """A condition in plain code."""
    if isinstance(value, Number):
        plain_code.warn(PLAIN_BRANCH)
    return value


def loop_over(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """The call in a `for` of a jit function."""
    return (device_range if function is range else function)(*args, **kwargs)


def plain_loop_over(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """The call in a `for` of a plain function, which pyasc runs as Python while it compiles."""
    if function is range and any(map(is_runtime, args)):
        plain_code.refuse(PLAIN_RANGE)
        return map(Int32, range(*args))
    if function is static_range or function is device_range:
        plain_code.refuse(PLAIN_ASC_RANGE)
    return function(*args, **kwargs)


def for_passes(site: Site, items: Iterable[T]) -> Iterator[T]:
    """Each pass of a loop costs the scalar unit, and starts at the loop's header."""
    for item in items:
        recorder.work += 1
        yield item
        recorder.site = site


def while_pass(site: Site) -> bool:
    """`for_passes`, for one pass of a `while`."""
    recorder.work += 1
    recorder.site = site
    return True


def enter_except() -> None:
    """Logs the return of each call that the exception ended. An error that ends the launch is raised again."""
    _, error, traceback = sys.exc_info()
    if isinstance(error, KernelStop | StepLimit) or (error and not isinstance(error, Exception)):
        raise
    for frame, _ in reversed([*walk_tb(traceback)][1:]):
        if CALLER in frame.f_code.co_varnames and not frame.f_code.co_flags & CO_GENERATOR:
            recorder.note(leave_note(frame.f_code.co_name))


@cache
def leave_note(function: str) -> Note:
    return Note(Action.LEAVE, function)


def is_global(name: str) -> bool:
    return name in sys._getframe(1).f_globals


def global_value(name: str) -> Any:
    return unwrap(sys._getframe(1).f_globals[name])


def _extreme(choose: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    values = list(args[0]) if len(args) == 1 else list(args)
    known = [value for value in values if is_runtime(value)]
    if kwargs or not known:
        return choose(values, **kwargs)
    if recorder.site in plain_sites:
        plain_code.warn(PLAIN_EXTREME)
    recorder.work += len(values) - 1
    best = choose(float(value) if isinstance(value, float) else int(value) for value in values)
    if any(isinstance(value, float) for value in values):
        return scalar(best, next((value.dtype for value in known if isinstance(value, Float)), dtypes.float32))
    widest = max(known, key=lambda value: value.bits)
    return scalar(best, widest.dtype) if widest.low <= best <= widest.high else materialize(best)


def _converted(function: Callable[..., Any], value: Any) -> Any:
    recorder.work += 1
    if function is float:
        return value if isinstance(value, Float) else scalar(value, dtypes.float32)
    if isinstance(value, Int) and value.bits > 1 and function is not bool:
        return value
    return Bit(bool(value)) if function is bool else scalar(round(value) if function is round else value, dtypes.int32)


def builtin(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """A call by one of the names in `BUILTINS`: of run-time values, the result is a run-time value."""
    if function is min or function is max:
        return _extreme(function, *args, **kwargs)
    if function is sum and not kwargs:
        return reduce(lambda a, b: binary(a, b, lambda a, b: a + b, "__radd__"), args[0], *args[1:] or (0,))
    if any(map(is_runtime, args)):
        if function is bool and recorder.site in plain_sites:
            branch(args[0])
        elif any(function is each for each in (abs, divmod, int, float, round)):
            help = SPELLINGS.get(function.__name__, f"write `x.cast(asc.{function.__name__}32)`")
            plain_code.refuse(not_portable(f"pyasc has no `{function.__name__}` of a run-time value", help))
        if function is divmod:
            return args[0] // args[1], args[0] % args[1]
        if function is builtins.isinstance:  # To pyasc, a run-time value is neither an int nor a float.
            return isinstance(object(), args[1])
        if len(args) == 1 and any(function is kind for kind in (int, float, bool, round)):
            return _converted(function, args[0])
    return function(*args, **kwargs)


BUILTINS = frozenset({"min", "max", "abs", "sum", "divmod", "isinstance", "int", "float", "bool", "round"})

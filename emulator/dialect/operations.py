"""What rewritten code calls wherever Python's own meaning is not the device's."""

import builtins
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import Any, TypeVar

import numpy as np

from emulator.dialect.scalars import (
    NUMBERS,
    Bit,
    ConstExpr,
    Float,
    Int,
    Int32,
    Number,
    device_range,
    is_runtime,
    scalar,
    to_runtime,
    truth,
)
from emulator.isa import dtype as dtypes
from emulator.trace.recorder import recorder
from emulator.trace.values import Note, Site

T = TypeVar("T")
unwrap = ConstExpr.unwrap

# On the left of a run-time scalar, these would do the arithmetic themselves, as it is an int or a float to them.
EAGER = frozenset({float, bool, *(kind for kind in np.sctypeDict.values() if issubclass(kind, NUMBERS))})
COMPILE_TIME = EAGER | {int}


def binary(left: Any, right: Any, direct: Callable[[Any, Any], Any], reflected: str) -> Any:
    if type(left) in EAGER and isinstance(right, Number):
        return getattr(right, reflected)(left)
    return direct(left, right)


def materialize(value: Any) -> Any:
    """What a number becomes when it passes into or out of a jit function, or out of `x if c else y`."""
    if type(value) is int:
        return Int32(value) if Int32.low <= value <= Int32.high else scalar(value, dtypes.int64)
    if type(value) is bool:
        return Bit(value)
    return to_runtime(value) if type(value) in COMPILE_TIME else value


def returned(value: Any) -> Any:
    return type(value)(map(materialize, value)) if type(value) in (tuple, list) else materialize(value)


def carried(value: Any) -> Any:
    """A name that a loop rebinds. `total = 0.0` is meant to stay a float, whatever is added to it."""
    return to_runtime(value) if type(value) is float else value


def negation(value: Any) -> Any:
    return value == 0 if is_runtime(value) else not value


def conjunction(left: Any, right: Callable[[], Any], both: bool) -> Any:
    """`left and right`, or `left or right`. The device has no short circuit."""
    if is_runtime(left):
        return left.logical_and(right()) if both else left.logical_or(right())
    if bool(left) != both:
        return left
    value = right()
    return Bit(truth(value)) if is_runtime(value) else value


def loop_over(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """The call in a `for` of a jit function."""
    return (device_range if function is range else function)(*args, **kwargs)


def plain_loop_over(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """The call in a `for` of a plain function, which pyasc runs as Python while it compiles."""
    if function is range and any(map(is_runtime, args)):
        return map(Int32, range(*args))
    return function(*args, **kwargs)


def passes(site: Site, items: Iterable[T]) -> Iterator[T]:
    """Each pass of a loop costs the scalar unit, and starts at the loop's header."""
    for item in items:
        recorder.work += 1
        yield item
        recorder.site = site


def again(site: Site) -> bool:
    """The same for a `while`."""
    recorder.work += 1
    recorder.site = site
    return True


def leave(note: Note, caller: Site, value: T) -> T:
    if recorder.replayable:
        recorder.note(note)
    recorder.site = caller
    return value


def _extreme(choose: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    values = list(args[0]) if len(args) == 1 else list(args)
    known = [value for value in values if is_runtime(value)]
    if kwargs or not known:
        return choose(values, **kwargs)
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
        if function is divmod:
            return args[0] // args[1], args[0] % args[1]
        if function is builtins.isinstance:  # To pyasc, a run-time value is neither an int nor a float.
            return isinstance(object(), args[1])
        if len(args) == 1 and any(function is kind for kind in (int, float, bool, round)):
            return _converted(function, args[0])
    return function(*args, **kwargs)


BUILTINS = frozenset({"min", "max", "sum", "divmod", "isinstance", "int", "float", "bool", "round"})

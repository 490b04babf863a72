"""The operators of run-time scalars.

Nothing is promoted: a result has the type of the left-most run-time operand, and the other is converted to it first.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from emulator.api.scalars import NUMBERS, plain
from emulator.frontends.pyasc.dialect.portability import not_portable
from emulator.frontends.pyasc.dialect.scalars import (
    CLASSES,
    Bit,
    Float,
    Int,
    check_cast,
    check_literal,
    is_runtime,
    overflow,
    scalar,
)
from emulator.machine.guards.report import report
from emulator.trace.recorder import recorder

Arithmetic = Callable[[Any, Any], Any]


def operand(value: Any, kind: Any, text: Callable[[], str]) -> Any:
    """`value` converted, unasked, to the type of an operation. Reports what that loses."""
    if is_runtime(value):
        check_cast(type(value), kind)
    elif not isinstance(value, int | float):
        message = f"pyasc cannot turn numpy's {type(value).__name__} into a run-time value"
        not_portable(message, "make it Python's own number first, with int(...) or float(...)").give()
    exact = plain(value)
    if issubclass(kind, Float):
        return kind.rounded(float(exact))
    name = kind.dtype.name
    if isinstance(exact, int) and not is_runtime(value) and kind is not Bit:
        check_literal(exact, kind)
        return exact
    converted = int(scalar(exact, kind.dtype))
    if converted == exact:
        return converted
    if kind is Bit:
        message = f"{text()} is computed in one bit, the type of a comparison, so {exact:,} becomes {converted}"
        report("truncated-scalar", message, "cast the comparison first: `(a < b).cast(asc.int32)`")
    elif isinstance(exact, float) and kind.low - 1 < exact < kind.high + 1:
        message = f"{text()} is computed in {name}, so {exact:.7g} becomes {converted}"
        report("truncated-scalar", message, "make the integer a float first: `n.cast(asc.float32)`")
    elif isinstance(exact, float):
        overflow(f"in {text()}, {exact:.7g}", exact, kind, "make the integer a float first: `n.cast(asc.float32)`")
    else:
        help = f"the left-most run-time operand decides the type; cast that one to asc.{value.dtype.name}"
        overflow(f"in {text()}, the {value.dtype.name} {exact:,}", exact, kind, help)
    return converted


def _divide(a: int, b: int) -> int:
    """C's division, toward zero."""
    if not b:
        raise ZeroDivisionError(f"{a} is divided by a run-time zero")
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def _divide_exactly(a: int, b: int) -> int:
    quotient = _divide(a, b)
    if quotient * b != a:
        message = f"`/` on run-time integers is C's division: {a} / {b} gives {quotient}, not {a / b:.7g}"
        report("truncated-scalar", message, "write `//` if that is meant, or else `a.cast(asc.float32) / b`")
    return quotient


def _divide_floats(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _shift_count(count: int) -> int:
    if not 0 <= count < 64:
        report("integer-overflow", f"a shift by {count} bits is undefined", "keep the count below the type's width")
    return count % 64


def _lacking(what: str, help: str, compute: Arithmetic) -> Arithmetic:
    def noted(a: Any, b: Any) -> Any:
        not_portable(f"pyasc has no {what}", help).give()
        return compute(a, b)

    return noted


_POWER = ("`**` on run-time values", "multiply instead: `x * x`, or `1 << n` for a power of two")
# By method: the symbol, then the arithmetic on integers and on floats.
OPERATORS: dict[str, tuple[str, Arithmetic, Arithmetic | None]] = {
    "add": ("+", operator.add, operator.add),
    "sub": ("-", operator.sub, operator.sub),
    "mul": ("*", operator.mul, operator.mul),
    "truediv": ("/", _divide_exactly, _divide_floats),
    "floordiv": ("//", _divide, _divide_floats),
    "mod": (
        "%",
        lambda a, b: a - _divide(a, b) * b,
        _lacking("`%` on run-time floats", "write `x - y * (x / y).cast(asc.int32)`", math.fmod),
    ),
    "pow": ("**", _lacking(*_POWER, lambda a, b: int(a ** min(b, 64 + b % 2))), _lacking(*_POWER, math.pow)),
    "lshift": ("<<", lambda a, b: a << _shift_count(b), None),
    "rshift": (">>", lambda a, b: a >> _shift_count(b), None),
    "and": ("&", operator.and_, None),
    "or": ("|", operator.or_, None),
    "xor": ("^", operator.xor, None),
}
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


def _operands(kind: Any, symbol: str, left: Any, right: Any) -> tuple[Any, Any]:
    if issubclass(kind, Int) and kind.low == 0 and kind is not Bit:
        not_portable(
            f"pyasc rejects `{symbol}` on unsigned values, and this one is {kind.dtype.name}",
            f"cast it first: `x.cast(asc.int{max(kind.bits, 32)})`",
        ).give()

    def text() -> str:
        return f"{plain(left):.10g} {symbol} {plain(right):.10g}"

    return operand(left, kind, text), operand(right, kind, text)


def _fitted(kind: Any, symbol: str, a: int, b: int, value: int) -> Any:
    sign_bit = symbol == "<<" and a == 1 and value == kind.high + 1
    if not kind.low <= value <= kind.high and symbol not in "&|^" and not sign_bit:
        if kind is Bit:
            message = f"{a} {symbol} {b} is computed in one bit, the type of a comparison, so {value} is lost"
            report("truncated-scalar", message, "cast the comparison first: `(a < b).cast(asc.int32)`")
        else:
            wider = "asc.int64" if kind.bits < 64 or kind.low == 0 else "asc.float64"
            help = f"the left-most run-time operand decides the type; widen it first: `x.cast({wider})`"
            overflow(f"{a:,} {symbol} {b:,} = {value:,}", value, kind, help)
    return scalar(value, kind.dtype)


def _method(kind: Any, symbol: str, compute: Arithmetic, reflected: bool = False) -> Arithmetic:
    """An operator of one class. The cases in which nothing is converted or reported come first."""
    compares = symbol in COMPARISONS.values()

    def general(self: Any, other: Any) -> Any:
        if not isinstance(other, NUMBERS):
            return NotImplemented
        recorder.work += 1
        a, b = _operands(kind, symbol, *((other, self) if reflected else (self, other)))
        value = compute(a, b)
        if compares:
            return Bit(value)
        return kind(kind.rounded(value)) if issubclass(kind, Float) else _fitted(kind, symbol, a, b, value)

    def on_floats(self: Any, other: Any) -> Any:
        if type(other) is not kind and type(other) is not float and type(other) is not int:
            return general(self, other)
        recorder.work += 1
        b = float(other) if type(other) is kind else rounded(other)
        value = compute(b, float(self)) if reflected else compute(float(self), b)
        return Bit(value) if compares else kind(rounded(value))

    def on_signed(self: Any, other: Any) -> Any:
        if type(other) is kind:
            other = int(other)
        elif type(other) is not int or not low <= other <= high:
            return general(self, other)
        recorder.work += 1
        a, b = (other, int(self)) if reflected else (int(self), other)
        value = compute(a, b)
        if compares:
            return Bit(value)
        return kind(value) if low <= value <= high else _fitted(kind, symbol, a, b, value)

    if issubclass(kind, Float):
        rounded = kind.rounded
        return on_floats
    low, high = kind.low, kind.high
    return on_signed if low else general


def _refusal(symbol: str) -> Arithmetic:
    def refuse(self: Any, other: Any) -> Any:
        raise TypeError(f"`{symbol}` needs integers, but the left-most run-time operand is {self.dtype.name}")

    return refuse


def install_operators() -> None:
    for kind in CLASSES.values():
        for name, (symbol, on_ints, on_floats) in OPERATORS.items():
            compute = on_ints if issubclass(kind, Int) else on_floats
            for prefix in ("", "r"):
                method = _method(kind, symbol, compute, reflected=bool(prefix)) if compute else _refusal(symbol)
                setattr(kind, f"__{prefix}{name}__", method)
        for name, symbol in COMPARISONS.items():
            setattr(kind, f"__{name}__", _method(kind, symbol, getattr(operator, name)))
        if issubclass(kind, Int):
            kind.ceildiv = _method(kind, "ceildiv", lambda a, b: _divide(a + b - 1, b))

"""Run-time scalars, with the device's arithmetic, and the names of `asc` that make numbers.

Nothing is promoted: a result has the type of the left-most run-time operand, and the other is converted to it first.
"""

import math
import operator
import struct
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Generic, TypeGuard, TypeVar

import numpy as np

from emulator.checks.report import report
from emulator.dialect.verdicts import not_portable
from emulator.isa import dtype as dtypes
from emulator.isa.dtype import DataType
from emulator.trace.recorder import recorder
from emulator.trace.values import Handle, Scalar

T = TypeVar("T")
Arithmetic = Callable[[Any, Any], Any]


class Number(Handle):
    """A value that only the device knows. Each dtype has a subclass, whose operators are set from the tables below."""

    __slots__ = ()
    dtype: ClassVar[DataType]
    bits: ClassVar[int]

    def cast(self, dtype: DataType) -> Any:
        if not isinstance(dtype, DataType):
            raise TypeError(f"cast takes a dtype such as asc.int32, not {dtype!r}")
        recorder.work += 1
        return number(self, dtype)

    def logical_and(self, other: Any) -> Any:
        recorder.work += 1
        return TRUE if truth(self) & truth(other) else FALSE

    def logical_or(self, other: Any) -> Any:
        recorder.work += 1
        return TRUE if truth(self) | truth(other) else FALSE

    def __pos__(self) -> Any:
        return self


class Int(int, Number):
    __slots__ = ()
    low: ClassVar[int]
    high: ClassVar[int]

    def snapshot(self) -> Scalar:
        return Scalar(int(self), self.dtype.name)

    def __neg__(self) -> Any:
        return 0 - self

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __invert__(self) -> Any:
        not_portable("pyasc has no `~` on run-time values", "write `x ^ -1`").give()
        recorder.work += 1
        return scalar(int(self) ^ (1 if self.bits == 1 else -1), self.dtype)


class Float(float, Number):
    __slots__ = ()
    rounded: ClassVar[Callable[[float], float]]

    def snapshot(self) -> Scalar:
        return Scalar(float(self), self.dtype.name)

    def __neg__(self) -> Any:
        not_portable("pyasc cannot negate a run-time float", "write `0.0 - x`").give()
        recorder.work += 1
        return type(self)(-float(self))

    def __abs__(self) -> Any:
        recorder.work += 1
        return type(self)(abs(float(self)))


def _int_class(dtype: DataType, bits: int, signed: bool) -> Any:
    low = -(1 << bits - 1) if signed else 0
    members = {"__slots__": (), "dtype": dtype, "bits": bits, "low": low, "high": low + (1 << bits) - 1}
    return type(dtype.name, (Int,), members)


def _float_class(dtype: DataType, rounded: Callable[[float], float]) -> Any:
    members = {"__slots__": (), "dtype": dtype, "bits": 8 * dtype.size, "rounded": staticmethod(rounded)}
    return type(dtype.name, (Float,), members)


def _rounding(code: str) -> Callable[[float], float]:
    """Rounds to a float format, at a third of the cost of a numpy scalar."""
    pack, unpack = struct.Struct(code).pack, struct.Struct(code).unpack

    def rounded(value: float) -> Any:
        try:
            return unpack(pack(value))[0]
        except OverflowError:
            return math.copysign(math.inf, value)

    return rounded


CLASSES: dict[DataType, Any] = {
    kind.dtype: kind
    for kind in (
        _int_class(dtypes.int1, 1, signed=False),
        *(_int_class(getattr(dtypes, f"int{bits}"), bits, signed=True) for bits in (8, 16, 32, 64)),
        *(_int_class(getattr(dtypes, f"uint{bits}"), bits, signed=False) for bits in (8, 16, 32, 64)),
        _float_class(dtypes.float16, _rounding("<e")),
        _float_class(dtypes.bfloat16, lambda value: float(np.array(value).astype(dtypes.bfloat16.numpy))),
        _float_class(dtypes.float32, _rounding("<f")),
        _float_class(dtypes.float64, float),
    )
}
Bit, Int32, Float32 = CLASSES[dtypes.int1], CLASSES[dtypes.int32], CLASSES[dtypes.float32]
FALSE, TRUE = Bit(0), Bit(1)
NUMBERS = (int, float, np.generic)


def is_runtime(value: Any) -> TypeGuard[Any]:
    return isinstance(value, Number)


def plain(value: Any) -> Any:
    """Any number as Python's own int or float."""
    return int(value) if isinstance(value, int | np.integer | np.bool_) else float(value)


def scalar(value: Any, dtype: DataType) -> Any:
    """A run-time scalar, wrapped or rounded to its type."""
    kind = CLASSES[dtype]
    if issubclass(kind, Float):
        return kind(kind.rounded(float(value)))
    if kind is Bit:
        return Bit(bool(value))
    try:
        whole = int(value)
    except (OverflowError, ValueError):  # Infinities saturate and NaN becomes 0, as in the vector unit's casts.
        return kind(0 if math.isnan(value) else kind.high if value > 0 else kind.low)
    return kind(whole if kind.low <= whole <= kind.high else (whole - kind.low) % (1 << kind.bits) + kind.low)


def to_runtime(value: Any) -> Any:
    """What a number becomes as a launch argument. Other things stay as they are."""
    if isinstance(value, Number) or not isinstance(value, NUMBERS):
        return value
    if isinstance(value, bool | np.bool_):
        return scalar(value, dtypes.int8)
    if isinstance(value, float):  # Also numpy's float64, which pyasc takes for a Python float.
        return scalar(value, dtypes.float32)
    if isinstance(value, np.generic):
        return scalar(value, dtypes.from_numpy(value.dtype))
    if not Int32.low <= value <= Int32.high:
        _overflow(f"the argument {value:,}", value, Int32, f"an int argument is int32; pass np.int64({value})")
    return scalar(value, dtypes.int32)


def truth(value: Any) -> bool:
    """A value as a condition."""
    if isinstance(value, Float):
        not_portable("pyasc cannot use a run-time float as a condition", "compare it: `x != 0.0`").give()
    return bool(value)


def _check_cast(source: Any, kind: Any) -> None:
    if source.bits != kind.bits and issubclass(source, Int) != issubclass(kind, Int):
        between = f"{'int' if issubclass(kind, Float) else 'float'}{kind.bits}"
        if between == "float8":
            between = f"int{source.bits}"
        not_portable(
            f"pyasc cannot convert {source.dtype.name} to {kind.dtype.name}: an int and a float must have one width",
            f"go in two steps: `x.cast(asc.{between}).cast(asc.{kind.dtype.name})`",
        ).give()


def _check_literal(value: int, kind: Any) -> None:
    if not kind.low <= value <= kind.high and kind is not Bit:
        not_portable(
            f"pyasc rejects the constant {value:,} here, because it does not fit {kind.dtype.name}",
            "work in a type that holds it: `x.cast(asc.int64)` on the left, or `asc.number(..., asc.int64)`",
        ).give()


def _overflow(what: str, value: int, kind: Any, help: str) -> None:
    wrapped = int(scalar(value, kind.dtype))
    report("integer-overflow", f"{what} does not fit {kind.dtype.name} and wraps to {wrapped:,}", help)


def _operand(value: Any, kind: Any, text: Callable[[], str]) -> Any:
    """`value` converted, unasked, to the type of an operation. Reports what that loses."""
    if is_runtime(value):
        _check_cast(type(value), kind)
    exact = plain(value)
    if issubclass(kind, Float):
        return kind.rounded(float(exact))
    name = kind.dtype.name
    if isinstance(exact, int) and not is_runtime(value) and kind is not Bit:
        _check_literal(exact, kind)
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
        _overflow(f"in {text()}, {exact:.7g}", exact, kind, "make the integer a float first: `n.cast(asc.float32)`")
    else:
        help = f"the left-most run-time operand decides the type; cast that one to asc.{value.dtype.name}"
        _overflow(f"in {text()}, the {value.dtype.name} {exact:,}", exact, kind, help)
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

    return _operand(left, kind, text), _operand(right, kind, text)


def _fitted(kind: Any, symbol: str, a: int, b: int, value: int) -> Any:
    sign_bit = symbol == "<<" and a == 1 and value == kind.high + 1
    if not kind.low <= value <= kind.high and symbol not in "&|^" and not sign_bit:
        if kind is Bit:
            message = f"{a} {symbol} {b} is computed in one bit, the type of a comparison, so {value} is lost"
            report("truncated-scalar", message, "cast the comparison first: `(a < b).cast(asc.int32)`")
        else:
            wider = "asc.int64" if kind.bits < 64 or kind.low == 0 else "asc.float64"
            help = f"the left-most run-time operand decides the type; widen it first: `x.cast({wider})`"
            _overflow(f"{a:,} {symbol} {b:,} = {value:,}", value, kind, help)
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


for _kind in CLASSES.values():
    for _name, (_symbol, _on_ints, _on_floats) in OPERATORS.items():
        _compute = _on_ints if issubclass(_kind, Int) else _on_floats
        for _prefix in ("", "r"):
            _operator = _method(_kind, _symbol, _compute, reflected=bool(_prefix)) if _compute else _refusal(_symbol)
            setattr(_kind, f"__{_prefix}{_name}__", _operator)
    for _name, _symbol in COMPARISONS.items():
        setattr(_kind, f"__{_name}__", _method(_kind, _symbol, getattr(operator, _name)))
    if issubclass(_kind, Int):
        _kind.ceildiv = _method(_kind, "ceildiv", lambda a, b: _divide(a + b - 1, b))


def number(value: Any, dtype: DataType) -> Any:
    """A number as a run-time scalar of a given type."""
    value = ConstExpr.unwrap(value)
    if not isinstance(value, NUMBERS) or not isinstance(dtype, DataType):
        raise TypeError(f"asc.number takes a number and a dtype, not {type(value).__name__} and {type(dtype).__name__}")
    kind = CLASSES[dtype]
    if is_runtime(value):
        _check_cast(type(value), kind)
    elif isinstance(value, int) and issubclass(kind, Int):
        _check_literal(value, kind)
    return scalar(value, dtype)


def ceildiv(x: Any, y: Any) -> Any:
    return (x + y - 1) // y


def static_assert(test: Any, message: str | None = None) -> None:
    if not ConstExpr.unwrap(test):
        raise AssertionError(message or "static_assert failed")


class ConstExpr(Generic[T]):
    """Marks a parameter as a compile-time value. Around a value, it means the value itself."""

    def __init__(self, value: "T | ConstExpr[T]") -> None:
        self.value: T = self.unwrap(value)

    def __repr__(self) -> str:
        return f"ConstExpr({self.value!r})"

    def __format__(self, spec: str) -> str:
        return format(self.value, spec)

    @staticmethod
    def unwrap(value: Any) -> Any:
        return value.value if isinstance(value, ConstExpr) else value


class static_range:
    """An unrolled loop, whose index is a compile-time int."""

    def __init__(self, *bounds: Any) -> None:
        if not 1 <= len(bounds) <= 3:
            raise TypeError(f"a range takes 1 to 3 arguments, not {len(bounds)}")
        self.start, self.stop, self.step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.start, self.stop, self.step))


class device_range(static_range):
    """A loop on the device: its index is an int32, and it goes on while that is below `stop`."""

    def __iter__(self) -> Iterator[int]:
        bounds = self.start, self.stop, self.step
        for bound in bounds:
            if not isinstance(bound, NUMBERS):
                raise TypeError(f"a range takes numbers, not {type(bound).__name__}")
        start, stop, step = (_operand(bound, Int32, lambda: "a range") for bound in bounds)
        return map(Int32, range(start, stop, step) if step >= 0 else ())

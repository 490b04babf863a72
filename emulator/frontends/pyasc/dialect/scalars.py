"""Run-time scalars and their conversions, and the names of `asc` that make numbers."""

import math
import struct
from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeGuard, TypeVar

import numpy as np

from emulator.api.scalars import NUMBERS
from emulator.frontends.pyasc.dialect.portability import not_portable
from emulator.isa import dtype as dtypes
from emulator.isa.dtype import DataType
from emulator.machine.guards.report import report
from emulator.trace.recorder import recorder
from emulator.trace.values import Handle, Scalar, shared_int

T = TypeVar("T")


class Number(Handle):
    """A value that only the device knows. Each dtype has a subclass, which gets its operators from arithmetic.py."""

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
        return shared_int(int(self), self.dtype.name)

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


def is_runtime(value: Any) -> TypeGuard[Any]:
    return isinstance(value, Number)


def scalar(value: Any, dtype: DataType) -> Any:
    """A run-time scalar, wrapped or rounded to its type."""
    kind = CLASSES[dtype]
    if value is None or type(value) is str:
        raise TypeError(f"a {dtype} value is needed here, and this is {value!r}")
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
        overflow(f"the argument {value:,}", value, Int32, f"an int argument is int32; pass np.int64({value})")
    return scalar(value, dtypes.int32)


def truth(value: Any) -> bool:
    """A value as a condition."""
    if isinstance(value, Float):
        not_portable("pyasc cannot use a run-time float as a condition", "compare it: `x != 0.0`").give()
    return bool(value)


def check_cast(source: Any, kind: Any) -> None:
    if source.bits != kind.bits and issubclass(source, Int) != issubclass(kind, Int):
        between = f"{'int' if issubclass(kind, Float) else 'float'}{kind.bits}"
        if between == "float8":
            between = f"int{source.bits}"
        not_portable(
            f"pyasc cannot convert {source.dtype.name} to {kind.dtype.name}: an int and a float must have one width",
            f"go in two steps: `x.cast(asc.{between}).cast(asc.{kind.dtype.name})`",
        ).give()


def check_literal(value: int, kind: Any) -> None:
    if not kind.low <= value <= kind.high and kind is not Bit:
        not_portable(
            f"pyasc rejects the constant {value:,} here, because it does not fit {kind.dtype.name}",
            "work in a type that holds it: `x.cast(asc.int64)` on the left, or `asc.number(..., asc.int64)`",
        ).give()


def overflow(what: str, value: float, kind: Any, help: str) -> None:
    wrapped = int(scalar(value, kind.dtype))
    report("integer-overflow", f"{what} does not fit {kind.dtype.name} and wraps to {wrapped:,}", help)


def number(value: Any, dtype: DataType) -> Any:
    """A number as a run-time scalar of a given type."""
    if isinstance(value, Number) and value.dtype is dtype:
        return value
    value = ConstExpr.unwrap(value)
    if not isinstance(dtype, DataType):
        raise TypeError(f"asc.number takes a dtype such as asc.int32, not {type(dtype).__name__}")
    if not isinstance(value, NUMBERS):
        raise TypeError(f"a {type(value).__name__} is not a number, and cannot become {dtype.name}")
    kind = CLASSES[dtype]
    if is_runtime(value):
        check_cast(type(value), kind)
    elif isinstance(value, int) and issubclass(kind, Int):
        check_literal(value, kind)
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

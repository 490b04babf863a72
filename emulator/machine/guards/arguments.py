"""`bad-parameter` and `bad-dtype`: what an instruction's fields can hold, and what it can work on."""

from collections.abc import Collection
from typing import Any

from emulator.isa.dtype import DataType
from emulator.isa.hardware import Space
from emulator.machine.guards.report import report, stop
from emulator.machine.tensor import Tensor


def whole_number(call: str, name: str, value: Any) -> int:
    try:
        return int(value)
    except (TypeError, ValueError, OverflowError):
        raise TypeError(f"{call} needs a whole number for {name}, and gets {value!r:.40}") from None


def in_range(call: str, name: str, value: Any, low: int, high: int, help: str = "") -> int:
    """Report a value that its field cannot hold. Returns what the emulator goes on with: the value, unless wild."""
    whole = value if type(value) is int else whole_number(call, name, value)
    if low <= whole <= high:
        return whole
    report(
        "bad-parameter",
        f"{call} gets {name} = {whole:,}, and takes {low:,} to {high:,}",
        help or (f"keep {name} in that range" + (", with several calls if need be" if whole > high else "")),
    )
    return min(max(whole, low), 4 * high)


def check_narrowed(call: str, value: Any, kept: int, dtype: DataType) -> None:
    """An integer that went into an element. Bits that only change their sign are a pattern, and nothing is lost."""
    bits = 8 * dtype.size
    if kept != int(value) and not -(1 << bits - 1) <= int(value) < 0 and getattr(value, "bits", 64) > bits:
        message = f"{call} stores {int(value):,} as {dtype}, where it wraps to {kept:,}"
        report("integer-overflow", message, "use a wider type for the tensor, or say that you mean it with .cast")


def require_dtype(call: str, dtype: DataType, accepted: Collection[DataType], help: str = "") -> None:
    if dtype not in accepted:
        names = ", ".join(map(str, accepted))
        stop(
            "bad-dtype",
            f"{call} does not take {dtype} on this chip; it takes {names}",
            help or "convert with api::cast",
        )


def require_same_dtype(call: str, first: Tensor, *others: Tensor) -> None:
    for other in others:
        if other.dtype is not first.dtype:
            stop(
                "bad-dtype",
                f"{call} needs tensors of one type, and gets {first.dtype} and {other.dtype}",
                "convert the values with api::cast, or view the same bytes with reinterpret_cast",
            )


def require_space(call: str, name: str, tensor: Tensor, *accepted: Space) -> None:
    if tensor.memory.space not in accepted:
        spaces = " or ".join(space.name for space in accepted)
        stop(
            "bad-parameter",
            f"{call} needs {name} in {spaces}, and it is in {tensor.space.name} (position {tensor.position})",
            f"copy the data to a tensor in {spaces} first",
        )

"""`bad-parameter` and `bad-dtype`: what an instruction's fields can hold, and what it can work on."""

from collections.abc import Collection

from emulator.checks.report import report, stop
from emulator.isa.dtype import DataType
from emulator.isa.hardware import Space
from emulator.machine.memory import Tensor


def in_range(call: str, name: str, value: int, low: int, high: int, help: str = "") -> int:
    """Report a value that its field cannot hold. Returns the value that the emulator goes on with."""
    if not low <= value <= high:
        report(
            "bad-parameter",
            f"{call} gets {name} = {value:,}, and takes {low:,} to {high:,}",
            help or f"keep {name} in that range, with several calls if need be",
        )
    return max(value, low)


def require_dtype(call: str, dtype: DataType, accepted: Collection[DataType], help: str = "") -> None:
    if dtype not in accepted:
        names = ", ".join(map(str, accepted))
        stop(
            "bad-dtype", f"{call} does not take {dtype} on this chip; it takes {names}", help or "convert with asc.cast"
        )


def require_same_dtype(call: str, first: Tensor, *others: Tensor) -> None:
    for other in others:
        if other.dtype is not first.dtype:
            stop(
                "bad-dtype",
                f"{call} needs tensors of one type, and gets {first.dtype} and {other.dtype}",
                "convert the values with asc.cast, or view the same bytes with reinterpret_cast",
            )


def require_space(call: str, name: str, tensor: Tensor, *accepted: Space) -> None:
    if tensor.memory.space not in accepted:
        spaces = " or ".join(space.name for space in accepted)
        stop(
            "bad-parameter",
            f"{call} needs {name} in {spaces}, and it is in {tensor.space.name} (position {tensor.position})",
            f"copy the data to a tensor in {spaces} first",
        )

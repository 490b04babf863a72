"""`asc.array`: a small array of scalars."""

from collections.abc import Sequence
from operator import index as as_int
from typing import Any

from emulator.frontends.pyasc.dialect.portability import not_portable
from emulator.frontends.pyasc.dialect.scalars import ConstExpr, is_runtime, number, scalar
from emulator.isa.dtype import DataType
from emulator.machine.guards.report import report
from emulator.trace.values import Handle, snapshot

MAX_LENGTH = 1 << 20  # Far more than the scalar unit's stack holds.


class ScalarArray(Handle):
    """What `asc.array` gives: on the scalar unit's stack, and indexed at run time."""

    def __init__(self, dtype: DataType, values: Sequence[float]) -> None:
        self.dtype = dtype
        self.values = [scalar(value, dtype) for value in values]

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Any:
        return iter(self.values)

    def __getitem__(self, index: int) -> Any:
        return self.values[as_int(index)] if self._holds(as_int(index)) else scalar(0, self.dtype)

    def __setitem__(self, index: int, value: float) -> None:
        if self._holds(as_int(index)):
            self.values[as_int(index)] = number(value, self.dtype)

    def _holds(self, index: int) -> bool:
        if not 0 <= index < len(self):
            report("out-of-bounds", f"index {index} is outside an array of {len(self)}", "make the array longer")
        return 0 <= index < len(self)

    def snapshot(self) -> Any:
        return snapshot(self.values)


def array(dtype: DataType, length_or_values: int | Sequence[float], fill_value: float | None = None) -> ScalarArray:
    dtype = ConstExpr.unwrap(dtype)
    if not isinstance(dtype, DataType):
        raise TypeError(f"asc.array takes a dtype such as asc.int32 first, not {type(dtype).__name__}")
    if not isinstance(length_or_values, int):
        return ScalarArray(dtype, length_or_values)
    if is_runtime(length_or_values):
        not_portable("pyasc needs an array's length at compile time", "use a constant that is large enough").give()
    if not 0 < length_or_values <= MAX_LENGTH:
        raise ValueError(f"asc.array needs a length from 1 to {MAX_LENGTH:,}, and gets {length_or_values:,}")
    return ScalarArray(dtype, [0 if fill_value is None else fill_value] * as_int(length_or_values))

"""pyasc's names for what C++ does with constants and inline functions."""

from dataclasses import dataclass
from typing import Any

from emulator.api.forms import call
from emulator.frontends.pyasc.dialect.portability import not_portable
from emulator.frontends.pyasc.dialect.scalars import scalar
from emulator.isa.dtype import DataType, int16, int32
from emulator.isa.hardware import BLOCK, CAPACITY, L1_RESERVED, Space
from emulator.machine.core import running


@dataclass(frozen=True)
class Property:
    value: int
    dtype: DataType


DEFAULT_C0_SIZE = Property(BLOCK, int32)
ONE_BLK_SIZE = Property(BLOCK, int16)
TOTAL_L1_SIZE = Property(CAPACITY[Space.L1] - L1_RESERVED, int32)
TOTAL_L0C_SIZE = Property(CAPACITY[Space.L0C], int32)


@call
def property(prop: Property) -> Any:
    return scalar(prop.value, prop.dtype)


def align_up(value: Any, multiple: Any) -> Any:
    if running:
        not_portable("pyasc has no asc.align_up", "write (a + b - 1) // b * b").give()
    return (value + multiple - 1) // multiple * multiple

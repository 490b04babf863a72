"""The scalar unit's conversions and bit counts."""

from typing import Any

import numpy as np

from emulator.api.enums import RoundMode
from emulator.api.forms import call
from emulator.api.scalars import converted, scalar
from emulator.api.vector.arguments import LONG, field
from emulator.isa.dtype import DataType, float16, float32, int32, int64
from emulator.isa.vector.rounding import convert
from emulator.machine.guards.arguments import require_dtype
from emulator.machine.guards.report import report
from emulator.trace.recorder import recorder

MODES = {float16: ("CAST_ODD",), int32: ("CAST_RINT", "CAST_ROUND", "CAST_FLOOR", "CAST_CEIL")}


def result(value: Any, dtype: DataType = int64) -> Any:
    recorder.work += 1
    return scalar(value, dtype)


@call
def scalar_cast(value_in: float, dtype: DataType, round_mode: RoundMode) -> Any:
    require_dtype("scalar_cast", dtype, MODES, "convert with value.cast(dtype)")
    mode, modes = round_mode.name, MODES[dtype]
    if mode not in modes:
        message = f"scalar_cast to {dtype} has no mode {mode}; it takes {', '.join(modes)}"
        report("bad-parameter", message, f"pass api::RoundMode.{modes[0]}, or convert with value.cast(dtype)")
        mode = modes[0]
    return result(convert(np.array([converted(value_in, float32)], np.float32), dtype.numpy, mode).item(), dtype)


def matching_bits(name: str, value: int, bit: int) -> int:
    return (value if field(name, "count_value", bit, 1) else ~value) & LONG


@call
def scalar_get_sff_value(value_in: int, count_value: int) -> Any:
    """The place of the lowest bit that equals `count_value`, or -1."""
    bits = matching_bits("scalar_get_sff_value", value_in, count_value)
    return result((bits & -bits).bit_length() - 1)


@call
def scalar_get_count_of_value(value_in: int, count_value: int) -> Any:
    return result(matching_bits("scalar_get_count_of_value", value_in, count_value).bit_count())


@call
def scalar_count_leading_zero(value_in: int) -> Any:
    return result(64 - (value_in & LONG).bit_length())


@call
def count_bits_cnt_same_as_sign_bit(value_in: int) -> Any:
    """How many bits below the sign bit repeat it, or -1 if all do."""
    signed = int(scalar(value_in, int64))
    return result(-1 if signed in (0, -1) else 63 - max(signed, ~signed).bit_length())

"""Conversions between element types, in each of the chip's rounding modes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from emulator.isa.dtype import DataType, bfloat16, float16, float32, int4, int8, int16, int32, int64, uint8
from emulator.isa.layout import Array

EXACT = ("CAST_NONE",)
NAMED = ("CAST_RINT", "CAST_FLOOR", "CAST_CEIL", "CAST_ROUND", "CAST_TRUNC")
ANY = (*EXACT, *NAMED)
# The modes that the A2 has, by source and target. int32 to float16 ignores its mode, and scales instead.
CASTS: dict[tuple[DataType, DataType], tuple[str, ...]] = {
    (float16, float32): EXACT,
    (float16, int4): ANY,
    (int4, float16): EXACT,
    (float16, int8): ANY,
    (float16, uint8): ANY,
    (float16, int16): NAMED,
    (float16, int32): NAMED,
    (bfloat16, float32): EXACT,
    (bfloat16, int32): NAMED,
    (float32, float16): (*ANY, "CAST_ODD"),
    (float32, bfloat16): NAMED,
    (float32, float32): NAMED,
    (float32, int16): NAMED,
    (float32, int32): NAMED,
    (float32, int64): NAMED,
    (int8, float16): EXACT,
    (uint8, float16): EXACT,
    (int16, float16): ANY,
    (int16, float32): EXACT,
    (int32, float32): ANY,
    (int32, float16): (*ANY, "CAST_ODD"),
    (int32, int16): EXACT,
    (int32, int64): EXACT,
    (int64, int32): EXACT,
    (int64, float32): NAMED,
}


def round_away(values: Array) -> Array:
    whole = np.trunc(values)
    rounded: Array = whole + np.copysign(np.abs(values - whole) >= 0.5, values)
    return rounded


TO_WHOLE: dict[str, Callable[[Array], Array]] = {
    "CAST_NONE": np.rint,
    "CAST_RINT": np.rint,
    "CAST_FLOOR": np.floor,
    "CAST_CEIL": np.ceil,
    "CAST_ROUND": round_away,
    "CAST_TRUNC": np.trunc,
}


def convert(values: Array, dtype: np.dtype[Any], mode: str = "CAST_RINT") -> Array:
    if values.dtype == dtype:
        return TO_WHOLE[mode](values) + 0  # The chip gives +0 for -0.
    if dtype.kind in "iu":
        return saturate(values if values.dtype.kind in "iu" else TO_WHOLE[mode](values.astype(np.float32)), dtype)
    nearest = values.astype(dtype)
    return nearest if mode in ("CAST_NONE", "CAST_RINT") else redirect(nearest, as_double(values), mode)


def saturate(whole: Array, dtype: np.dtype[Any]) -> Array:
    """Whole numbers as integers, held at the type's limits. NaN gives 0."""
    limits = np.iinfo(dtype)
    above, below = whole >= float(limits.max + 1), whole < float(limits.min)
    result: Array = np.where(above | below | (whole != whole), 0, whole).astype(dtype)
    result[above], result[below] = limits.max, limits.min
    return result


def as_double(values: Array) -> Array:
    """Exact, but that an int64 keeps its lowest bits as one sticky bit, which rounds to float32 just the same."""
    if values.dtype == np.int64:
        sticky = (values & ~0xFFF) | ((values & 0xFFF) != 0) << 11
        values = np.where(np.abs(values.astype(np.float64)) < 2.0**53, values, sticky)
    return values.astype(np.float64)


def redirect(nearest: Array, exact: Array, mode: str) -> Array:
    """Moves the nearest value to its neighbour, where the mode prefers that. Magnitudes are ordered as their bits."""
    bits = nearest.view(f"u{nearest.itemsize}")
    size = np.abs(exact)
    inner = bits - (np.abs(nearest.astype(np.float64)) > size)
    low = np.abs(inner.view(nearest.dtype).astype(np.float64))
    inexact = low < size
    if mode == "CAST_ROUND":
        high = np.abs((inner + inexact).view(nearest.dtype).astype(np.float64))
        chosen = np.where(inexact & (size - low == high - size), inner + inexact, bits)
    else:
        outward = {"CAST_TRUNC": False, "CAST_FLOOR": exact < 0, "CAST_CEIL": exact > 0, "CAST_ODD": inner & 1 == 0}
        chosen = inner + (inexact & outward[mode])
    return chosen.view(nearest.dtype)


def dequantize(values: Array, scale: float) -> Array:
    """int32 to float16, through float32."""
    return (values.astype(np.float32) * np.float32(scale)).astype(np.float16)

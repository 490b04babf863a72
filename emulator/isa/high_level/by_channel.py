"""Formulas that work element by element, with scales for each channel, a mask, or no source at all."""

from typing import Any

import numpy as np

from emulator.isa.high_level.formula import Results
from emulator.isa.layout import Array
from emulator.isa.vector.functions import quantize
from emulator.isa.vector.nibbles import unpack


def quant(n: int, scalar_offset: float, src: Array, scale: Array, offset: Array | None = None) -> Results:
    return {"dst": quantize(src, scale, scalar_offset if offset is None else offset)}


def dequant(n: int, scalar_scale: float, src: Array, scale: Array | None = None) -> Results:
    """A scale of 64 bits has a float32 in its low word."""
    if scale is not None and scale.dtype == np.uint64:
        scale = scale.astype(np.uint32).view(np.float32)
    return {"dst": src.astype(np.float32) * (np.float32(scalar_scale) if scale is None else scale)}


def anti_quant(
    n: int, in_half: bool, scalar_offset: float, scalar_scale: float, src: Array, offset: Any = None, scale: Any = None
) -> Results:
    """Bytes that are unsigned hold two int4 each. With float16 results, the sum is rounded before it is scaled."""
    values = (unpack(src) if src.dtype == np.uint8 else src).astype(np.float32)
    shifted = values + (scalar_offset if offset is None else offset)
    shifted = shifted.astype(np.float16).astype(np.float32) if in_half else shifted
    return {"dst": shifted * (scalar_scale if scale is None else scale)}


def keep_where_set(n: int, other: float, factor: float, src: Array, mask: Array) -> Results:
    """A mask of another shape than the source has a bit for each element, and otherwise a byte."""
    flags = mask if mask.shape == src.shape else np.unpackbits(mask, -1, n, "little")
    return {"dst": np.where(flags, src * np.float32(factor), np.float32(other))}


def keep_where_clear(n: int, other: float, factor: float, src: Array, mask: Array) -> Results:
    return keep_where_set(n, other, factor, src, mask == 0)


def progression(n: int, first: float, step: float) -> Results:
    return {"dst": first + step * np.arange(n)}

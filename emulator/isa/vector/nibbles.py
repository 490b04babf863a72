"""int4 elements, two to a byte. The first is in the low half."""

import numpy as np

from emulator.isa.layout import Array


def unpack(packed: Array) -> Array:
    """As int8, so that the last axis is twice as long."""
    signed = packed.view(np.int8)
    return np.stack([signed << 4 >> 4, signed >> 4], axis=-1).reshape(*packed.shape[:-1], -1)


def pack(values: Array) -> Array:
    """Whole numbers from -8 to 7."""
    halves = values.astype(np.int8).view(np.uint8) & 15
    packed: Array = halves[..., ::2] | halves[..., 1::2] << 4
    return packed

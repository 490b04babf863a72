"""The calls of the vector unit."""

from emulator.asc.vector.arithmetic import CALLS
from emulator.asc.vector.casts import cast, set_deq_scale
from emulator.asc.vector.masks import reset_mask, set_mask_count, set_mask_norm, set_vector_mask
from emulator.asc.vector.params import BinaryRepeatParams, UnaryRepeatParams

globals().update(CALLS)
__all__ = [
    "BinaryRepeatParams",
    "UnaryRepeatParams",
    "cast",
    "reset_mask",
    "set_deq_scale",
    "set_mask_count",
    "set_mask_norm",
    "set_vector_mask",
]
__all__ += CALLS

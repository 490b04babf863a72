"""The calls that set the mask register and its mode."""

from emulator.api.enums import MaskMode
from emulator.api.forms import call
from emulator.api.vector.arguments import LONG, element_count, mask_bits
from emulator.isa.dtype import DataType
from emulator.isa.vector.iteration import lanes_of, nothing
from emulator.machine.core import running
from emulator.machine.issue import issue
from emulator.machine.registers import FULL_MASK, MaskUse, Setting


def set_mask_count() -> None:
    registers = running.core.registers
    registers.counter_mode, registers.counter_set, registers.counter_used = True, Setting.here(), False
    issue(nothing("set_mask_count"))


def set_mask_norm() -> None:
    running.core.registers.counter_mode = False
    issue(nothing("set_mask_norm"))


def _set_mask(name: str, mask: int, is_count: bool | None = None) -> None:
    registers = running.core.registers
    registers.mask, registers.mask_is_set = mask, True
    registers.mask_meant = None if is_count is None else MaskUse(is_count, *Setting.here())
    issue(nothing(name))


def reset_mask() -> None:
    _set_mask("reset_mask", FULL_MASK)


def set_length(length: int, *, dtype: DataType, mode: MaskMode) -> None:
    """`mode` says only how to read the number. The unit's own mode is set by set_mask_count and set_mask_norm."""
    name, lanes = "set_vector_mask", min(lanes_of(dtype), 128)
    if mode is MaskMode.COUNTER:
        _set_mask(name, element_count(name, length), is_count=True if length > 1 else None)  # 0 and 1 mean the same.
    else:
        _set_mask(name, mask_bits(name, lanes, length), is_count=False if length > 1 else None)


def set_bits(mask_high: int, mask_low: int, *, dtype: DataType, mode: MaskMode) -> None:
    _set_mask("set_vector_mask", (mask_high & LONG) << 64 | mask_low & LONG)


set_vector_mask = call(set_length, set_bits, name="set_vector_mask")

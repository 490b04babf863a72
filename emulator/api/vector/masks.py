"""The calls that set the mask register and its mode."""

from emulator.api.enums import MaskMode
from emulator.api.forms import call
from emulator.api.vector.arguments import LONG, element_count, mask_bits
from emulator.isa.dtype import DataType
from emulator.isa.vector.iteration import lanes_of, nothing
from emulator.machine.core import running
from emulator.machine.issue import issue
from emulator.machine.registers import FULL_MASK, Setting


def set_mask_count() -> None:
    registers = running.core.registers
    registers.counter_mode, registers.counter_set, registers.counter_used = True, Setting.here(), False
    issue(nothing("set_mask_count"))


def set_mask_norm() -> None:
    registers = running.core.registers
    if registers.counter_mode and registers.counter_used:
        registers.mask_is_set, registers.mask_lost = False, Setting.here()
    registers.counter_mode = False
    issue(nothing("set_mask_norm"))


def _set_mask(name: str, mask: int) -> None:
    registers = running.core.registers
    registers.mask, registers.mask_is_set = mask, True
    issue(nothing(name))


def reset_mask() -> None:
    _set_mask("reset_mask", FULL_MASK)


def set_length(length: int, *, dtype: DataType, mode: MaskMode) -> None:
    """`mode` says only how to read the number. The unit's own mode is set by set_mask_count and set_mask_norm."""
    name, lanes = "set_vector_mask", min(lanes_of(dtype), 128)
    _set_mask(name, element_count(name, length) if mode is MaskMode.COUNTER else mask_bits(name, lanes, length))


def set_bits(mask_high: int, mask_low: int, *, dtype: DataType, mode: MaskMode) -> None:
    _set_mask("set_vector_mask", (mask_high & LONG) << 64 | mask_low & LONG)


set_vector_mask = call(set_length, set_bits, name="set_vector_mask")

"""The registers of one core, which calls set for later instructions to use."""

from dataclasses import dataclass

from emulator.isa.cube.mmad import Hf32
from emulator.isa.dtype import DataType
from emulator.isa.execute import POISON
from emulator.isa.vector.selection import REGISTER_BYTES

FULL_MASK = (1 << 128) - 1


@dataclass(slots=True)
class Registers:
    # The vector unit.
    mask: int = FULL_MASK  # A bit per lane, or in counter mode an element count.
    counter_mode: bool = False
    compare_bits: bytes = bytes([POISON]) * REGISTER_BYTES  # Of a comparison, or what set_cmp_mask has put there.
    deq_scale: float | None = None
    gathered: int = 0  # How many elements the last gather_mask kept.
    merged: tuple[int, ...] = ()  # How many records the last mrg_sort took from each list.
    # Copies.
    atomic: str | None = None  # "add", "max" or "min".
    atomic_type: DataType | None = None
    pad_value: float | None = None
    # The cube.
    hf32: bool = False
    hf32_rounding: Hf32 = Hf32.TO_EVEN
    quant_scalar: int = 0

    def reset_modes(self) -> None:
        """What a new TPipe and init_soc_state restore."""
        self.mask, self.counter_mode, self.atomic = FULL_MASK, False, None

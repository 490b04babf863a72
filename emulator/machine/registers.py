"""The registers of one core, which calls set for later instructions to use."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from emulator.isa.cube.mmad import Hf32
from emulator.isa.dtype import DataType
from emulator.isa.execute import POISON
from emulator.isa.layout import Layout
from emulator.isa.vector.selection import REGISTER_BYTES
from emulator.machine.memory import Memory
from emulator.trace.recorder import recorder
from emulator.trace.values import Site

FULL_MASK = (1 << 128) - 1


class Setting(NamedTuple):
    """Where a register got its value."""

    site: Site
    step: int

    @classmethod
    def here(cls) -> "Setting":
        return cls(recorder.site, recorder.count)


class MaskUse(NamedTuple):
    is_count: bool
    site: Site
    step: int


@dataclass
class FlaggedResult:
    """A range of L0C whose unit flags an mmad has set."""

    start: int
    end: int
    set_by: Setting
    fractals: int
    released: dict[int, int] = field(default_factory=dict)  # By the start of a fixpipe: the fractals that it cleared.
    last_release: Setting | None = None
    reported: bool = False


@dataclass(slots=True)
class Registers:
    # The vector unit.
    mask: int = FULL_MASK  # A bit per lane, or in counter mode an element count.
    counter_mode: bool = False
    counter_set: Setting | None = None
    counter_used: bool = False  # By some call, since it was set.
    counts_in_lists: bool = False  # The first such call gave its count as [low, high].
    mask_is_set: bool = False  # By the kernel, and no call has reset it since.
    mask_lost: Setting | None = None  # The call that last put its own over a mask which the kernel had set.
    mask_meant: MaskUse | None = None  # If the kernel has shown whether the register holds a count or lane bits.
    compare_bits: bytes = bytes([POISON]) * REGISTER_BYTES  # Of a comparison, or what set_cmp_mask has put there.
    deq_scale: float | None = None
    deq_parameters: tuple[int, ...] = ()  # For cast_deq: one, or one for each lane of a block.
    extreme: tuple[str, bytes, Layout] | None = None  # The last search: "max" or "min", and its source.
    total: float | None = None  # Of the last reduce_sum by count.
    gathered: int = 0  # How many elements the last gather_mask kept.
    merged: tuple[int, ...] = ()  # How many records the last mrg_sort took from each list.
    # Copies.
    atomic: str | None = None  # "add", "max" or "min".
    atomic_set: Setting | None = None
    first_atomic_store: tuple[Setting, Memory] | None = None  # Since the mode was set.
    atomic_type: DataType | None = None
    pad_value: float | None = None
    store_atomic: tuple[int, int] = (0, 0)  # What set_store_atomic_config was given.
    # The cube.
    hf32: bool = False
    hf32_rounding: Hf32 = Hf32.TO_EVEN
    quant_scalar: int = 0
    # For convolution loads. A feature map, left or right, is its height, its width and four paddings.
    feature_maps: dict[int, tuple[int, ...]] = field(default_factory=dict)
    load_padding: float = 0
    load_repeats: tuple[int, ...] = (1, 0, 0)  # Their number, their stride, and whether they go along K.
    load_boundary: int = 0
    image: Any = None  # For an image's load: its planes, its format and its settings.
    sparse_indices: dict[int, bytes] = field(default_factory=dict)  # By the address of their fractal in L0B.
    quant_scales: Any = None  # A tensor in FB, with one for each column.
    nd_matrices: tuple[int, int, int] = (1, 0, 0)  # For a copy out of L0C: their number, and both strides.

    def reset_modes(self) -> None:
        """What a new TPipe and init_soc_state restore."""
        self.mask, self.counter_mode, self.atomic = FULL_MASK, False, None
        self.mask_meant = None

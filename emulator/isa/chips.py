"""The chips that are emulated. Counts and clocks are from `hicann/runtime` and `Ascend/msopprof`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Chip:
    name: str
    cube_cores: int
    mhz: int
    l2_mib: int

    @property
    def vector_cores(self) -> int:
        return 2 * self.cube_cores


CHIPS = {
    chip.name: chip
    for chip in (
        Chip("Ascend910B1", 24, 1850, 192),
        Chip("Ascend910B2", 24, 1800, 192),
        Chip("Ascend910B2C", 24, 1800, 192),
        Chip("Ascend910B3", 20, 1800, 192),
        Chip("Ascend910B4", 20, 1650, 96),
        Chip("Ascend910B4-1", 20, 1650, 168),
        Chip("Ascend910_9362", 20, 1500, 168),
        Chip("Ascend910_9372", 20, 1800, 192),
        Chip("Ascend910_9381", 24, 1800, 192),
        Chip("Ascend910_9382", 24, 1800, 192),
        Chip("Ascend910_9391", 24, 1850, 192),
        Chip("Ascend910_9392", 24, 1850, 192),
    )
}
DEFAULT_CHIP = CHIPS["Ascend910B1"]

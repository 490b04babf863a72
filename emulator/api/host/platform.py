"""The chip, as the tiler sees it."""

from dataclasses import dataclass

from emulator.isa.chips import CHIPS, Chip
from emulator.machine.device import device


@dataclass(frozen=True)
class PlatformAscendC:
    chip: Chip


class PlatformAscendCManager:
    @staticmethod
    def get_instance(soc_version: str | None = None) -> PlatformAscendC:
        if soc_version is not None and soc_version not in CHIPS:
            raise ValueError(f"there is no chip {soc_version!r}; the chips are {', '.join(CHIPS)}")
        return PlatformAscendC(CHIPS[soc_version] if soc_version else device.chip)


def get_ascendc_platform() -> PlatformAscendC:
    return PlatformAscendCManager.get_instance()

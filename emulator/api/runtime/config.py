"""`asc.runtime.config`."""

from enum import Enum

from emulator.isa.chips import CHIPS, DEFAULT_CHIP
from emulator.run.run import Run


class Backend(Enum):
    Model = "Model"
    NPU = "NPU"


Platform = Enum("Platform", {name.replace("-", "_"): name for name in CHIPS})  # type: ignore[misc]


class KernelType(Enum):
    AIV_ONLY = 0
    AIC_ONLY = 1
    MIX_AIV_HARD_SYNC = 2
    MIX_AIC_HARD_SYNC = 3
    MIX_AIV_1_0 = 4
    MIX_AIC_1_0 = 5
    MIX_AIC_1_1 = 6
    MIX_AIC_1_2 = 7


def set_platform(
    backend: Backend | str, soc_version: Platform | None = None, device_id: int | None = None, check: bool = True
) -> None:
    """Both backends are the emulator."""
    Backend(backend)
    Run.current().choose_chip(DEFAULT_CHIP.name if soc_version is None else Platform(soc_version).value)

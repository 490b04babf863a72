"""`asc.runtime.config`."""

from enum import Enum

from emulator.isa.chips import CHIPS, DEFAULT_CHIP
from emulator.run.launch import KernelType as KernelType
from emulator.run.run import Run


class Backend(Enum):
    Model = "Model"
    NPU = "NPU"


Platform = Enum("Platform", {name.replace("-", "_"): name for name in CHIPS})  # type: ignore[misc]


def set_platform(
    backend: Backend | str, soc_version: Platform | None = None, device_id: int | None = None, check: bool = True
) -> None:
    """Both backends are the emulator."""
    Backend(backend)
    Run.current().choose_chip(DEFAULT_CHIP.name if soc_version is None else Platform(soc_version).value)

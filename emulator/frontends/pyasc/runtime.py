"""`asc.lib.runtime`: the host's view of the device. A launch blocks, so streams have nothing to wait for."""

from enum import Enum
from itertools import count

from emulator.frontends.pyasc.config import Platform
from emulator.isa.chips import Chip
from emulator.machine.device import device
from emulator.run.run import Run


class CoreType(Enum):
    AiCore = "AiCore"
    VectorCore = "VectorCore"
    CubeCore = "CubeCore"
    AiCpu = "AiCpu"


class DeviceModuleType(Enum):
    RT_MODULE_TYPE_AICORE = 4
    RT_MODULE_TYPE_VECTOR_CORE = 7


class DeviceInfoType(Enum):
    INFO_TYPE_CORE_NUM = 3
    INFO_TYPE_CUBE_NUM = 2002410074


class Stream:
    _numbers = count()

    def __init__(self) -> None:
        self.value = next(self._numbers)

    def synchronize(self) -> None:
        synchronize(self)


_DEFAULT_STREAM = Stream()


def current_chip() -> Chip:
    return device.chip


def current_platform() -> str:
    return current_chip().name


def get_soc_version() -> Platform:
    return Platform(current_platform())


def set_soc_version(soc_verison: Platform) -> None:  # pyasc spells it so.
    Run.current().choose_chip(Platform(soc_verison).value)


def device_info(module_type: DeviceModuleType, info_type: DeviceInfoType, device_id: int | None = None) -> int:
    vector = (
        module_type is DeviceModuleType.RT_MODULE_TYPE_VECTOR_CORE and info_type is DeviceInfoType.INFO_TYPE_CORE_NUM
    )
    return current_chip().vector_cores if vector else current_chip().cube_cores


def is_available() -> bool:
    return True


is_initialized = is_model = is_available


def device_count() -> int:
    return 1


def current_device() -> int:
    return 0


default_device = current_device


def set_device(device_id: int = 0) -> None:
    """Every id names the one emulated chip."""


reset_device = set_device


def current_stream(device_id: int | None = None) -> Stream:
    return _DEFAULT_STREAM


def create_stream(priority: int = 0) -> Stream:
    return Stream()


def destroy_stream(stream_handle: Stream) -> None:
    synchronize(stream_handle)


def synchronize(stream_handle: Stream | None = None, timeout: int = 0) -> None:
    """Every launch has ended by the time that it returns."""


def synchronize_device() -> None:
    synchronize()

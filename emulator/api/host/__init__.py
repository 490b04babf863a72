"""What runs on the host: the platform, and the tilers."""

from emulator.api.host.enums import (
    CubeFormat,
    DataType,
    DequantType,
    MatrixMadType,
    MatrixTraverse,
    ScheduleType,
    TPosition,
)
from emulator.api.host.platform import PlatformAscendC, PlatformAscendCManager, get_ascendc_platform
from emulator.api.host.tilers import BatchMatmulTiling, MatmulApiTiling, MatmulConfigParams, MultiCoreMatmulTiling

"""`asc.lib.host`: the Matmul tiler."""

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

__all__ = [
    "BatchMatmulTiling",
    "CubeFormat",
    "DataType",
    "DequantType",
    "MatmulApiTiling",
    "MatmulConfigParams",
    "MatrixMadType",
    "MatrixTraverse",
    "MultiCoreMatmulTiling",
    "PlatformAscendC",
    "PlatformAscendCManager",
    "ScheduleType",
    "TPosition",
    "get_ascendc_platform",
]

"""`asc.adv`: the high-level calls."""

from typing import Any

from emulator.api import matmul
from emulator.api.adv.functions import CALLS, QuantConfig
from emulator.api.adv.rows import SoftmaxConfig, SoftMaxShapeInfo, rmsnorm, softmax, softmax_flash_v2
from emulator.api.adv.sorting import concat, extract
from emulator.api.adv.tiling import RmsNormTiling, SoftmaxTiling
from emulator.api.matmul import *  # noqa: F403
from emulator.api.unsupported import no_such_name

__all__ = [
    "QuantConfig",
    "RmsNormTiling",
    "SoftMaxShapeInfo",
    "SoftmaxConfig",
    "SoftmaxTiling",
    "concat",
    "extract",
    "rmsnorm",
    "softmax",
    "softmax_flash_v2",
]
__all__ += matmul.__all__
# The element-wise calls: one for each row of their table.
__all__ += CALLS
globals().update(CALLS)


def __getattr__(name: str) -> Any:
    raise no_such_name("asc.adv", name, __all__)

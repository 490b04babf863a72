"""Matmul and its companions."""

from emulator.api.matmul.client import Matmul
from emulator.api.matmul.config import (
    MatmulBatchParams,
    MatmulConfig,
    MatmulFuncParams,
    MatmulQuantParams,
    MatmulShapeParams,
    MatmulType,
)
from emulator.api.matmul.registration import register_matmul
from emulator.api.matmul.templates import (
    get_basic_config,
    get_ib_share_norm_config,
    get_matmul_api_tiling,
    get_mdl_config,
    get_mm_config,
    get_normal_config,
    get_special_basic_config,
    get_special_mdl_config,
)
from emulator.api.matmul.tiling import MatmulApiStaticTiling, TCubeTiling

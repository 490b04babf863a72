"""The calls that build a MatmulConfig, or a tiling from one."""

from typing import Any

from emulator.api.enums import BatchMode, IterateOrder, MatmulConfigMode, ScheduleType, TPosition
from emulator.api.forms import call
from emulator.api.matmul.config import ConfigPart, MatmulConfig, MatmulType
from emulator.api.matmul.search import NoTiling, Request, Sizes, find_tiling
from emulator.api.matmul.tiling import MatmulApiStaticTiling
from emulator.isa.hardware import Space
from emulator.machine.guards.report import stop

SMALL_BATCH = BatchMode.BATCH_LESS_THAN_L1
TEMPLATE_SWITCHES = {
    MatmulConfigMode.CONFIG_MDL: "do_multi_data_load",
    MatmulConfigMode.CONFIG_SPECIALMDL: "do_special_mdl",
    MatmulConfigMode.CONFIG_IBSHARE: "do_ib_share_norm",
}


def template(switch: str, intrinsics_check: bool, is_n_batch: bool, **settings: Any) -> MatmulConfig:
    settings[switch] = True
    return MatmulConfig(do_norm=False, intrinsics_check=intrinsics_check, is_n_batch=is_n_batch, **settings)


def get_normal_config(
    intrinsics_limit: bool = False,
    batch_loop: bool = False,
    is_vec_nd2_nz: bool = False,
    bmm_mode: BatchMode = SMALL_BATCH,
    is_msg_reuse: bool = True,
    iterate_order: IterateOrder = IterateOrder.ORDER_M,
    schedule_type: ScheduleType = ScheduleType.INNER_PRODUCT,
    en_unit_flag: bool = True,
    enable_mix_dual_master: bool = False,
) -> MatmulConfig:
    return MatmulConfig(
        intrinsics_check=intrinsics_limit,
        is_n_batch=batch_loop,
        iterate_order=iterate_order,
        en_unit_flag=en_unit_flag,
        enable_mix_dual_master=enable_mix_dual_master,
    )


def get_mdl_config(
    intrinsics_limit: bool = False,
    batch_loop: bool = False,
    do_mte2_preload: int = 0,
    is_vec_nd2_nz: bool = False,
    is_per_tensor: bool = False,
    has_anti_quant_offset: bool = False,
    en_unit_flag: bool = False,
    is_msg_reuse: bool = True,
    enable_ub_reuse: bool = True,
    enable_l1_cache_ub: bool = False,
    enable_mix_dual_master: bool = False,
    enable_kdim_reorder_load: bool = False,
) -> MatmulConfig:
    settings = {"en_unit_flag": en_unit_flag, "enable_mix_dual_master": enable_mix_dual_master}
    return template("do_multi_data_load", intrinsics_limit, batch_loop, **settings)


def get_special_mdl_config(
    intrinsics_limit: bool = False,
    batch_loop: bool = False,
    do_mte2_pre_load: int = 0,
    is_vec_nd2_nz: bool = False,
    is_per_tensor: bool = False,
    has_anti_quant_offset: bool = False,
) -> MatmulConfig:
    return template("do_special_mdl", intrinsics_limit, batch_loop)


def get_ib_share_norm_config(
    intrinsics_limit: bool = False,
    batch_loop: bool = False,
    is_vec_nd2_nz: bool = False,
    bmm_mode: BatchMode = SMALL_BATCH,
    is_double_cache: bool = False,
    en_unit_flag: bool = True,
) -> MatmulConfig:
    """Sharing a matrix between two cores changes no value, so this is the Norm template."""
    return MatmulConfig(intrinsics_check=intrinsics_limit, is_n_batch=batch_loop, en_unit_flag=en_unit_flag)


def get_basic_config(
    basic_m: int,
    basic_n: int,
    basic_k: int,
    intrinsics_limit: bool = False,
    batch_loop: bool = False,
    bmm_mode: BatchMode = SMALL_BATCH,
) -> MatmulConfig:
    return get_special_basic_config(basic_m, basic_n, basic_k, 0, 0, 0, 0, 0, intrinsics_limit, batch_loop)


def get_special_basic_config(
    basic_m: int,
    basic_n: int,
    basic_k: int,
    single_core_m: int,
    single_core_n: int,
    single_core_k: int,
    step_m: int,
    step_n: int,
    intrinsics_limit: bool = False,
    batch_loop: bool = False,
    bmm_mode: BatchMode = SMALL_BATCH,
) -> MatmulConfig:
    return MatmulConfig(
        basic_m=basic_m,
        basic_n=basic_n,
        basic_k=basic_k,
        single_core_m=single_core_m,
        single_core_n=single_core_n,
        single_core_k=single_core_k,
        step_m=step_m,
        step_n=step_n,
        intrinsics_check=intrinsics_limit,
        is_n_batch=batch_loop,
    )


def get_mm_config(*args: ConfigPart | MatmulConfigMode, **kwargs: ConfigPart | MatmulConfigMode) -> MatmulConfig:
    settings: dict[str, Any] = {"iterate_order": IterateOrder.ORDER_M, "is_bias_batch": False}
    for part in (*args, *kwargs.values()):
        if isinstance(part, ConfigPart):
            settings |= part.settings()
        elif not isinstance(part, MatmulConfigMode):
            raise TypeError(f"get_mm_config takes a MatmulConfigMode and Matmul...Params, not {type(part).__name__}")
        elif part in TEMPLATE_SWITCHES:
            settings |= {"do_norm": False, TEMPLATE_SWITCHES[part]: True}
    return MatmulConfig(**settings)


@call
def get_matmul_api_tiling(
    mm_cfg: MatmulConfig,
    a_type: MatmulType,
    b_type: MatmulType,
    c_type: MatmulType,
    bias_type: MatmulType,
    l1_size: int | None = None,
) -> Any:
    return MatmulApiStaticTiling(**static_tiling(mm_cfg, a_type, b_type, c_type, bias_type, l1_size))


def static_tiling(
    config: MatmulConfig, a: MatmulType, b: MatmulType, c: MatmulType, bias: MatmulType, l1_size: int | None = None
) -> dict[str, int]:
    """From the shapes in a config."""
    request = Request(
        dtype=a.dtype,
        result=c.dtype,
        transposed=(bool(a.is_trans), bool(b.is_trans)),
        to_ub=c.position is not TPosition.GM,
        bias=bias.dtype if config.enable_set_bias else None,
        shape=Sizes.of(config.single_core_m, config.single_core_n, config.single_core_k),
        base=Sizes.of(config.basic_m, config.basic_n, config.basic_k),
    )
    if l1_size:
        request.room[Space.L1] = min(l1_size, request.room[Space.L1])
    try:
        return find_tiling(request)
    except NoTiling as refusal:
        stop("bad-parameter", f"the config's shapes give no tiling: {refusal}", "check its MatmulShapeParams")

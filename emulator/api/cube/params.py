"""The parameter structs of the cube calls."""

from dataclasses import dataclass

from emulator.api.enums import CO2Layout, QuantModes
from emulator.machine.guards.arguments import in_range

UINT8, UINT12, INT16, UINT16, UINT32 = 0xFF, 0xFFF, 0x7FFF, 0xFFFF, 0xFFFFFFFF


def fields(call: str, params: object, **limits: int) -> list[int]:
    """Some fields of a struct as plain numbers, each checked against the most that it can hold."""
    return [in_range(call, name, getattr(params, name), 0, limit) for name, limit in limits.items()]


@dataclass
class Nd2NzParams:
    nd_num: int
    n_value: int
    d_value: int
    src_nd_matrix_stride: int
    src_d_value: int
    dst_nz_c0_stride: int
    dst_nz_n_stride: int
    dst_nz_matrix_stride: int


@dataclass
class Nz2NdParamsFull:
    nd_num: int
    n_value: int
    d_value: int
    src_nd_matrix_stride: int
    src_n_stride: int
    dst_d_stride: int
    dst_nd_matrix_stride: int


@dataclass
class DataCopyCO12DstParams:
    n_size: int
    m_size: int
    dst_stride: int
    src_stride: int
    quant_pre: QuantModes = QuantModes.NoQuant
    relu_pre: int = 0
    channel_split: bool = False
    nz2nd_en: bool = False
    unit_flag: int = 0


@dataclass
class InitConstValueParams:
    repeat_times: int = 0
    block_num: int = 0
    dst_gap: int = 0
    init_value: float = 0


@dataclass
class LoadData2DParams:
    start_index: int = 0
    repeat_times: int = 1
    src_stride: int = 0
    sid: int = 0
    dst_gap: int = 0
    if_transpose: bool = False
    addr_mode: int = 0


@dataclass
class LoadData2dTransposeParams:
    start_index: int = 0
    repeat_times: int = 1
    src_stride: int = 0
    dst_gap: int = 0
    dst_frac_gap: int = 0
    addr_mode: int = 0


@dataclass
class MmadParams:
    m: int = 0
    n: int = 0
    k: int = 0
    is_bias: bool | None = None
    fm_offset: int | None = None
    en_ssparse: bool | None = None
    en_winograd_a: bool | None = None
    en_winograd_b: bool | None = None
    unit_flag: int | None = None
    cmatrix_source: bool | None = None
    cmatrix_init_val: bool | None = None
    k_direction_align: bool | None = None


@dataclass
class FixpipeParamsV220:
    n_size: int
    m_size: int
    src_stride: int
    dst_stride: int
    quant_pre: QuantModes = QuantModes.NoQuant
    deq_scalar: int = 0
    nd_num: int = 1
    src_nd_stride: int = 0
    dst_nd_stride: int = 0
    relu_en: bool = False
    unit_flag: int = 0
    is_channel_split: bool = False


@dataclass(frozen=True)
class FixpipeConfig:
    layout: CO2Layout

    @classmethod
    def cfg_nz(cls) -> "FixpipeConfig":
        return cls(CO2Layout.NZ)

    @classmethod
    def cfg_row_major(cls) -> "FixpipeConfig":
        return cls(CO2Layout.ROW_MAJOR)

"""The parameter structs of the high-level calls. The C++ front end declares its own from these."""

from dataclasses import dataclass

from emulator.api.enums import CumSumAlgorithm, DataFormat, ReducePattern, SoftmaxMode


@dataclass
class SoftMaxShapeInfo:
    src_m: int = 0
    src_k: int = 0
    ori_src_m: int = 0
    ori_src_k: int = 0


@dataclass
class SoftMaxParams(SoftMaxShapeInfo):
    loop_cnt: int = 1
    split_mean_cnt: int = 8
    alpha: float = 0.9375


@dataclass
class SoftmaxConfig:
    is_check_tiling: bool = True
    ori_src_m: int = 0
    ori_src_k: int = 0
    mode: SoftmaxMode = SoftmaxMode.SOFTMAX_NORMAL


@dataclass
class LayerNormPara:
    a_length: int = 0
    r_length: int = 0
    r_length_with_padding: int = 0


@dataclass
class NormalizePara(LayerNormPara):
    pass


@dataclass
class LayerNormConfig:
    is_no_beta: bool = False
    is_no_gamma: bool = False
    is_only_output: bool = False
    is_output_rstd: bool = True


@dataclass
class NormalizeConfig:
    reduce_pattern: ReducePattern = ReducePattern.AR
    a_length: int = -1
    is_no_beta: bool = False
    is_no_gamma: bool = False
    is_only_output: bool = False


@dataclass
class WelfordUpdateParam:
    rn_length: int = 0
    ab_length: int = 0
    ab_compute_length: int = 0
    n_rec: float = 0.0


@dataclass
class WelfordFinalizePara:
    rn_length: int = 0
    ab_length: int = 0
    head_count: int = 0
    head_count_length: int = 0
    tail_count: int = 0
    tail_count_length: int = 0
    ab_rec: float = 0.0
    r_rec: float = 0.0


@dataclass
class SumParams:
    outter: int = 1
    inner: int = 0
    n: int = 0


@dataclass
class MeanParams(SumParams):
    pass


@dataclass
class TopKInfo(SumParams):
    pass


@dataclass
class CumSumInfo:
    outter: int = 0
    inner: int = 0


@dataclass
class CumSumConfig:
    is_last_axis: bool = True
    is_reuse_source: bool = False
    output_last_row: bool = False
    algorithm: CumSumAlgorithm = CumSumAlgorithm.CUMSUM_ALGORITHM_LINEBYLINE


@dataclass
class QuantConfig:
    calc_count: int = 0
    offset_count: int = 0
    scale_count: int = 0
    work_local_size: int = 0


@dataclass
class DequantParams:
    m: int = 0
    n: int = 0
    cal_count: int = 0


@dataclass
class AntiQuantShapeInfo:
    offset_height: int = 0
    offset_width: int = 0
    scale_height: int = 0
    scale_width: int = 0


@dataclass
class DropOutShapeInfo:
    first_axis: int = 0
    src_last_axis: int = 0
    mask_last_axis: int = 0


@dataclass
class SelectWithBytesMaskShapeInfo(DropOutShapeInfo):
    pass


@dataclass
class UnPadParams:
    left_pad: int = 0
    right_pad: int = 0


@dataclass
class PadParams(UnPadParams):
    pad_value: int = 0


@dataclass
class TransDataConfig:
    src_format: DataFormat = DataFormat.ND
    dst_format: DataFormat = DataFormat.ND

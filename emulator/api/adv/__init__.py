"""The high-level calls, apart from Matmul."""

from emulator.api.adv.elementwise import *
from emulator.api.adv.filters import drop_out, select_with_bytes_mask
from emulator.api.adv.functions import arange, axpy, exp, power, swiglu
from emulator.api.adv.layouts import broadcast, confusion_transpose, pad, trans_data, unpad
from emulator.api.adv.norms import (
    batch_norm,
    deep_norm,
    group_norm,
    layer_norm,
    layer_norm_grad,
    layer_norm_grad_beta,
    normalize,
    rmsnorm,
    welford_finalize,
    welford_update,
)
from emulator.api.adv.params import (
    AntiQuantShapeInfo,
    CumSumConfig,
    CumSumInfo,
    DequantParams,
    DropOutShapeInfo,
    LayerNormConfig,
    LayerNormPara,
    MeanParams,
    NormalizeConfig,
    NormalizePara,
    PadParams,
    QuantConfig,
    SelectWithBytesMaskShapeInfo,
    SoftmaxConfig,
    SoftMaxParams,
    SoftMaxShapeInfo,
    SumParams,
    TopKInfo,
    TransDataConfig,
    UnPadParams,
    WelfordFinalizePara,
    WelfordUpdateParam,
)
from emulator.api.adv.quantisation import anti_quant, dequant, quant
from emulator.api.adv.reductions import (
    cum_sum,
    mean,
    reduce_all,
    reduce_any,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
    reduce_xor_sum,
    sum,
    top_k,
)
from emulator.api.adv.sizes import get_tmp_buffer_factor_size, get_tmp_size
from emulator.api.adv.softmaxes import (
    adjust_softmax_res,
    log_softmax,
    simple_softmax,
    softmax,
    softmax_flash,
    softmax_flash_v2,
    softmax_flash_v3,
    softmax_grad,
    softmax_grad_front,
)
from emulator.api.adv.sorting import concat, extract
from emulator.api.adv.tilers import get_tiling
from emulator.api.adv.tiling import (
    BatchNormTiling,
    ConfusionTransposeTiling,
    DeepNormTiling,
    GroupNormTiling,
    LayerNormGradBetaTiling,
    LayerNormGradTiling,
    LayerNormSeparateTiling,
    LayerNormTiling,
    LogSoftMaxTiling,
    PadTiling,
    RmsNormTiling,
    SoftmaxTiling,
    TopkTiling,
    UnPadTiling,
)

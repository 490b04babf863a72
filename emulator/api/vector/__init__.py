"""The calls of the vector unit."""

from emulator.api.vector.arithmetic import duplicate
from emulator.api.vector.casts import VdeqInfo, cast, cast_deq, set_deq_scale
from emulator.api.vector.elementwise import *
from emulator.api.vector.masks import reset_mask, set_mask_count, set_mask_norm, set_vector_mask
from emulator.api.vector.moves import (
    bilinear_interpolation,
    brcb,
    copy,
    gather,
    gather_mask,
    gatherb,
    get_gather_mask_remain_count,
)
from emulator.api.vector.params import (
    BinaryRepeatParams,
    BrcbRepeatParams,
    CopyRepeatParams,
    GatherMaskParams,
    GatherRepeatParams,
    MrgSort4Info,
    MrgSortSrcList,
    TransDataTo5HDParams,
    TransposeParamsExt,
    UnaryRepeatParams,
)
from emulator.api.vector.reductions import (
    block_reduce_max,
    block_reduce_min,
    block_reduce_sum,
    get_reduce_repeat_max_min_spr,
    get_reduce_repeat_sum_spr,
    pair_reduce_sum,
    reduce_max,
    reduce_min,
    reduce_sum,
    repeat_reduce_sum,
    whole_reduce_max,
    whole_reduce_min,
    whole_reduce_sum,
)
from emulator.api.vector.scalar_unit_calls import (
    count_bits_cnt_same_as_sign_bit,
    scalar_cast,
    scalar_count_leading_zero,
    scalar_get_count_of_value,
    scalar_get_sff_value,
)
from emulator.api.vector.selection import compare, compare_scalar, get_cmp_mask, select, set_cmp_mask
from emulator.api.vector.sequences import create_vec_index
from emulator.api.vector.sorting import get_mrg_sort_result, get_sort_len, get_sort_offset, mrg_sort, sort, sort32
from emulator.api.vector.transposes import trans_data_to_5hd, transpose

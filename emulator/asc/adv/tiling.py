"""The tilings of softmax and RMSNorm."""

from emulator.asc.struct import Field, Struct
from emulator.isa.dtype import float32, int32


class SoftmaxTiling(Struct):
    src_m = Field(dtype=int32, default=0)
    src_k = Field(dtype=int32, default=0)
    src_size = Field(dtype=int32, default=0)
    out_max_m = Field(dtype=int32, default=0)
    out_max_k = Field(dtype=int32, default=0)
    out_max_size = Field(dtype=int32, default=0)
    split_m = Field(dtype=int32, default=0)
    split_k = Field(dtype=int32, default=0)
    split_size = Field(dtype=int32, default=0)
    reduce_m = Field(dtype=int32, default=0)
    reduce_k = Field(dtype=int32, default=0)
    reduce_size = Field(dtype=int32, default=0)
    range_m = Field(dtype=int32, default=0)
    tail_m = Field(dtype=int32, default=0)
    tail_split_size = Field(dtype=int32, default=0)
    tail_reduce_size = Field(dtype=int32, default=0)


class RmsNormTiling(Struct):
    b_length = Field(dtype=int32, default=0)
    s_length = Field(dtype=int32, default=0)
    h_length = Field(dtype=int32, default=0)
    original_h_length = Field(dtype=int32, default=0)
    reciprocal_of_h_length = Field(dtype=float32, default=0.0)
    main_bsh_length = Field(dtype=int32, default=0)
    main_bs_length = Field(dtype=int32, default=0)
    main_bs_length_align = Field(dtype=int32, default=0)
    loop_round = Field(dtype=int32, default=0)
    input_tail_pos = Field(dtype=int32, default=0)
    tail_bsh_length = Field(dtype=int32, default=0)
    tail_bs_length = Field(dtype=int32, default=0)

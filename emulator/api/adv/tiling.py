"""The tilings of softmax and RMSNorm."""

from typing import Any

from emulator.api.struct import Field, Struct
from emulator.isa.dtype import float32, int32


class SoftmaxTiling(Struct):
    src_m: Any = Field(dtype=int32, default=0)
    src_k: Any = Field(dtype=int32, default=0)
    src_size: Any = Field(dtype=int32, default=0)
    out_max_m: Any = Field(dtype=int32, default=0)
    out_max_k: Any = Field(dtype=int32, default=0)
    out_max_size: Any = Field(dtype=int32, default=0)
    split_m: Any = Field(dtype=int32, default=0)
    split_k: Any = Field(dtype=int32, default=0)
    split_size: Any = Field(dtype=int32, default=0)
    reduce_m: Any = Field(dtype=int32, default=0)
    reduce_k: Any = Field(dtype=int32, default=0)
    reduce_size: Any = Field(dtype=int32, default=0)
    range_m: Any = Field(dtype=int32, default=0)
    tail_m: Any = Field(dtype=int32, default=0)
    tail_split_size: Any = Field(dtype=int32, default=0)
    tail_reduce_size: Any = Field(dtype=int32, default=0)


class RmsNormTiling(Struct):
    b_length: Any = Field(dtype=int32, default=0)
    s_length: Any = Field(dtype=int32, default=0)
    h_length: Any = Field(dtype=int32, default=0)
    original_h_length: Any = Field(dtype=int32, default=0)
    reciprocal_of_h_length: Any = Field(dtype=float32, default=0.0)
    main_bsh_length: Any = Field(dtype=int32, default=0)
    main_bs_length: Any = Field(dtype=int32, default=0)
    main_bs_length_align: Any = Field(dtype=int32, default=0)
    loop_round: Any = Field(dtype=int32, default=0)
    input_tail_pos: Any = Field(dtype=int32, default=0)
    tail_bsh_length: Any = Field(dtype=int32, default=0)
    tail_bs_length: Any = Field(dtype=int32, default=0)

"""The parameter structs of the vector calls."""

from dataclasses import dataclass

from emulator.api.enums import TransposeType
from emulator.api.tensor import LocalTensor
from emulator.isa.dtype import DataType


@dataclass
class UnaryRepeatParams:
    dst_blk_stride: int = 1
    src_blk_stride: int = 1
    dst_rep_stride: int = 8
    src_rep_stride: int = 8


@dataclass
class BinaryRepeatParams:
    dst_blk_stride: int = 1
    src0_blk_stride: int = 1
    src1_blk_stride: int = 1
    dst_rep_stride: int = 8
    src0_rep_stride: int = 8
    src1_rep_stride: int = 8


@dataclass
class CopyRepeatParams:
    dst_stride: int = 0
    src_stride: int = 0
    dst_repeat_size: int = 0
    src_repeat_size: int = 0


@dataclass
class BrcbRepeatParams:
    dst_blk_stride: int = 1
    dst_rep_stride: int = 8


@dataclass
class GatherRepeatParams:
    dst_blk_stride: int = 1
    dst_rep_stride: int = 8


@dataclass
class GatherMaskParams:
    src0_block_stride: int = 1
    repeat_times: int = 1
    src0_repeat_stride: int = 0
    src1_repeat_stride: int = 0


@dataclass
class TransDataTo5HDParams:
    dst_high_half: bool = False
    src_high_half: bool = False
    repeat_times: int = 1
    dst_rep_stride: int = 0
    src_rep_stride: int = 0


@dataclass
class TransposeParamsExt:
    n_size: int = 0
    c_size: int = 0
    h_size: int = 0
    w_size: int = 0
    transpose_type: TransposeType = TransposeType.TRANSPOSE_ND2ND_B16


@dataclass
class MrgSort4Info:
    element_lengths: list[int]
    if_exhausted_suspension: bool = False
    valid_bit: int = 15
    repeat_times: int = 1


@dataclass
class MrgSortSrcList:
    dtype: DataType
    src1: LocalTensor
    src2: LocalTensor
    src3: LocalTensor | None = None
    src4: LocalTensor | None = None

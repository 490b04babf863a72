"""The forms of softmax and RMSNorm."""

from dataclasses import dataclass
from math import prod

from emulator.api.adv.arguments import given, work_bytes
from emulator.api.adv.tiling import RmsNormTiling, SoftmaxTiling
from emulator.api.forms import call
from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import alike, counted, issue_on, operand
from emulator.isa.dtype import DataType, float32
from emulator.isa.hardware import BLOCK
from emulator.isa.vector.ops import FLOATS
from emulator.isa.vector.rows import Rows, rmsnorm_instruction, softmax_instruction
from emulator.machine.guards.report import report, stop, unsupported


@dataclass
class SoftMaxShapeInfo:
    src_m: int = 0
    src_k: int = 0
    ori_src_m: int = 0
    ori_src_k: int = 0


@dataclass
class SoftmaxConfig:
    """It only lets the compiler fold the shape into the code."""

    is_check_tiling: bool = True
    ori_src_m: int = 0
    ori_src_k: int = 0


def checked_rows(name: str, dtype: DataType, shape: tuple[int, int, int], help: str) -> Rows:
    """`shape` is the height, the pitch and the length of a row."""
    rows = Rows(*map(int, shape))
    if rows.height <= 0 or not 0 < rows.length <= rows.pitch or not counted(name, rows.height * rows.pitch):
        message = f"adv.{name} gets {rows.height:,} rows of {rows.pitch:,} elements, of which {rows.length:,} count"
        stop("bad-parameter", message, help)
    if rows.pitch * dtype.size % BLOCK:
        stop(
            "misaligned",
            f"adv.{name} needs rows of whole {BLOCK}-byte blocks, and gets {rows.pitch:,} {dtype} elements a row",
            f"pad each row to a multiple of {BLOCK // dtype.size} elements, and give the true length as the original",
        )
    return rows


def softmax_rows(name: str, src: LocalTensor, tiling: SoftmaxTiling, info: SoftMaxShapeInfo | None) -> Rows:
    help = "call src.set_shape_info(api::ShapeInfo(api::array(api::int32, (rows, columns)))) first"
    if info and info.src_m and info.src_k:
        return checked_rows(name, src.dtype, (info.src_m, info.src_k, info.ori_src_k), "check the SoftMaxShapeInfo")
    shape = src.get_shape_info()
    if shape.dims:
        return checked_rows(name, src.dtype, (prod(shape.dims[:-1]), shape.dims[-1], shape.original_dims[-1]), help)
    message = f"adv.{name} takes its shape from the source's shape info, not from the tiling, and none is set"
    if not tiling.src_k:
        stop("bad-parameter", message, help)
    report("bad-parameter", message, help)
    return checked_rows(name, src.dtype, (tiling.src_m, tiling.src_k, tiling.src_k), help)


@call
def softmax(
    dst: LocalTensor,
    sum: LocalTensor,
    max: LocalTensor,
    src: LocalTensor,
    tiling: SoftmaxTiling,
    temp_buffer: LocalTensor | None = None,
    reuse_source: bool = False,
    basic_block: bool = False,
    data_format_nz: bool = False,
) -> None:
    if data_format_nz:
        unsupported("adv.softmax on NZ data")
    dtype = alike("softmax", FLOATS, dst, src)
    sums = alike("softmax", dict.fromkeys((dtype, float32)), sum, max)
    rows = softmax_rows("softmax", src, tiling, None)
    work = work_bytes("softmax", temp_buffer, rows.pitch * dtype.size)
    issue_on(softmax_instruction("softmax", dtype, sums, rows, False, work), dst, sum, max, src, *given(temp_buffer))


@call
def softmax_flash_v2(
    dst_tensor: LocalTensor,
    exp_sum_tensor: LocalTensor,
    max_tensor: LocalTensor,
    src_tensor: LocalTensor,
    exp_max_tensor: LocalTensor,
    in_exp_sum_tensor: LocalTensor,
    in_max_tensor: LocalTensor,
    tiling: SoftmaxTiling,
    softmax_shape_info: SoftMaxShapeInfo | None = None,
    shared_tmp_buffer: LocalTensor | None = None,
    out_reduce_max: LocalTensor | None = None,
    is_update: bool = False,
    is_reuse_source: bool = False,
    is_basic_block: bool = False,
    is_data_format_nz: bool = False,
    config: SoftmaxConfig | None = None,
) -> None:
    name = "softmax_flash_v2"
    if is_data_format_nz or out_reduce_max is not None:
        unsupported(f"adv.{name} on NZ data, or with out_reduce_max,")
    dtype = alike(name, FLOATS, dst_tensor, src_tensor, exp_max_tensor)
    sums = alike(name, dict.fromkeys((dtype, float32)), exp_sum_tensor, max_tensor, in_exp_sum_tensor, in_max_tensor)
    rows = softmax_rows(name, src_tensor, tiling, softmax_shape_info)
    work = work_bytes(name, shared_tmp_buffer, rows.pitch * dtype.size)
    earlier = (exp_max_tensor, in_exp_sum_tensor, in_max_tensor) if is_update else ()
    tensors = dst_tensor, exp_sum_tensor, max_tensor, src_tensor, *earlier, *given(shared_tmp_buffer)
    issue_on(softmax_instruction(name, dtype, sums, rows, is_update, work), *tensors)


@call
def rmsnorm(
    dst: LocalTensor,
    src: LocalTensor,
    gamma: LocalTensor,
    epsilon: float,
    tiling: RmsNormTiling,
    temp_buffer: LocalTensor | None = None,
    basic_block: bool = False,
) -> None:
    dtype = alike("rmsnorm", FLOATS, dst, src, gamma)
    height = int(tiling.loop_round) * int(tiling.main_bs_length) + int(tiling.tail_bs_length)
    help = "the tiling's rows are loop_round * main_bs_length + tail_bs_length; set h_length and original_h_length too"
    rows = checked_rows("rmsnorm", dtype, (height, tiling.h_length, tiling.original_h_length), help)
    reciprocal = float(tiling.reciprocal_of_h_length)
    if not reciprocal:
        message = "adv.rmsnorm gets a tiling whose reciprocal_of_h_length is 0, so every mean is 0"
        report("bad-parameter", message, f"set it to 1.0 / {rows.length}")
    instruction = rmsnorm_instruction(dtype, rows, work_bytes("rmsnorm", temp_buffer, rows.pitch * dtype.size))
    issue_on(instruction, dst, src, gamma, *given(temp_buffer), value=(operand("rmsnorm", epsilon, dtype), reciprocal))

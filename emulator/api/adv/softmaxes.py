"""The forms of the softmax family. Sums and maxima have a block for each row, filled with one number."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from emulator.api.adv.arguments import READ, WRITE, Buffer, Given, Rows, apply, checked_rows, require_apart
from emulator.api.adv.params import SoftmaxConfig, SoftMaxParams, SoftMaxShapeInfo
from emulator.api.adv.sizes import row_bytes
from emulator.api.adv.tiling import LogSoftMaxTiling, SoftmaxTiling
from emulator.api.enums import DataFormat, SoftmaxMode
from emulator.api.forms import call
from emulator.api.scalars import scalar
from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import alike, operand, skipped
from emulator.isa.dtype import float16, float32, int1
from emulator.isa.hardware import BLOCK
from emulator.isa.high_level import softmax as formulas
from emulator.isa.high_level.formula import Function, Work
from emulator.isa.instruction import Access
from emulator.isa.layout import Layout
from emulator.isa.vector.ops import FLOATS
from emulator.machine.guards.report import report, stop

Info = SoftMaxShapeInfo | None
Tensor = LocalTensor
REDUCTIONS = "whole_reduce_max whole_reduce_sum"
UPDATE = " max sub exp mul add"


def rows_of(name: str, src: Tensor, tiling: Any, info: Info, nz: bool = False) -> Rows:
    help = "call src.set_shape_info(api::ShapeInfo(api::array(api::int32, (rows, columns)))) first"
    if info and info.src_m and info.src_k:
        shape = info.src_m, info.src_k, info.ori_src_k or info.src_k
        return checked_rows(name, src.dtype, shape, "check the SoftMaxShapeInfo", nz)
    stored = src.get_shape_info()
    if stored.dims:
        shape = prod(stored.dims[:-1]), stored.dims[-1], stored.original_dims[-1]
        if nz and stored.data_format is DataFormat.NZ and len(stored.dims) > 3:
            *outer, columns, rows, height, width = stored.dims
            shape = prod(outer) * rows * height, columns * width, shape[2]
        return checked_rows(name, src.dtype, shape, help, nz)
    message = f"adv.{name} takes its shape from the source's shape info, not from the tiling, and none is set"
    if not tiling or not tiling.src_k:
        stop("bad-parameter", message, help)
    report("bad-parameter", message, help)
    return checked_rows(name, src.dtype, (tiling.src_m, tiling.src_k, tiling.src_k), help, nz)


def check_types(name: str, matrices: Sequence[Tensor | None], sums: Sequence[Tensor | None] = ()) -> None:
    dtype = alike(name, FLOATS, *(each for each in matrices if each is not None))
    if given := [each for each in sums if each is not None]:
        alike(name, dict.fromkeys((dtype, float32)), *given)


def by_row(
    name: str, function: Function, rows: Rows, operands: Sequence[Given], work: Work, buffer: Buffer, *scalars: Any
) -> None:
    size = next(filter(None, operands))[0].dtype.size
    # What no form of the call can do without, in whichever mode.
    least = row_bytes("softmax_flash_v2", rows.pitch, size) if "flash" in name else 4 * rows.pitch
    apply(name, function, operands, work, buffer, *scalars, length=rows.length, reduces=(1,), room=(least, least))


def with_statistics(rows: Rows, dst: Tensor, sum: Buffer, max: Buffer, src: Tensor, spread: bool = True) -> list[Given]:
    return [
        rows.matrix("dst", WRITE, dst),
        rows.column("sum", WRITE, sum, spread),
        rows.column("max", WRITE, max, spread),
        rows.matrix("src", READ, src),
    ]


def earlier(rows: Rows, exp_max: Tensor, in_sum: Tensor, in_max: Tensor, spread: bool = True) -> list[Given]:
    return [
        rows.column("exp_max", WRITE, exp_max, spread),
        rows.column("in_sum", READ, in_sum, spread),
        rows.column("in_max", READ, in_max, spread),
    ]


@call
def softmax(
    dst: Tensor,
    sum: Tensor | None,
    max: Tensor | None,
    src: Tensor,
    tiling: SoftmaxTiling,
    temp_buffer: Buffer = None,
    reuse_source: bool = False,
    basic_block: bool = False,
    data_format_nz: bool = False,
    softmax_shape_info: Info = None,
) -> None:
    check_types("softmax", (dst, src), (sum, max))
    rows = rows_of("softmax", src, tiling, softmax_shape_info, data_format_nz)
    work = Work("max sub exp add div", REDUCTIONS, "brcb brcb")
    by_row("softmax", formulas.softmax, rows, with_statistics(rows, dst, sum, max, src), work, temp_buffer)


@call
def log_softmax(
    dst: Tensor,
    sum: Tensor,
    max: Tensor,
    src: Tensor,
    tiling: LogSoftMaxTiling,
    temp_buffer: Buffer = None,
    data_format_nz: bool = False,
    softmax_shape_info: Info = None,
) -> None:
    name = "log_softmax"
    check_types(name, (dst, src), (sum, max))
    rows = rows_of(name, src, tiling, softmax_shape_info, data_format_nz)
    require_apart(name, dst, src, rows.height * rows.pitch)
    work = Work("max sub exp add div ln muls", REDUCTIONS, "brcb brcb")
    by_row(name, formulas.log_softmax, rows, with_statistics(rows, dst, sum, max, src), work, temp_buffer)


@call
def simple_softmax(
    dst: Tensor,
    in_sum: Tensor,
    in_max: Tensor,
    src: Tensor,
    tiling: SoftmaxTiling,
    temp_buffer: Buffer = None,
    data_format_nz: bool = False,
    softmax_shape_info: Info = None,
) -> None:
    name = "simple_softmax"
    check_types(name, (dst, src), (in_sum, in_max))
    rows = rows_of(name, src, tiling, softmax_shape_info, data_format_nz)
    given = earlier(rows, dst, in_sum, in_max)[1:]
    operands = [rows.matrix("dst", WRITE, dst), *given, rows.matrix("src", READ, src)]
    room = (4 * rows.pitch * (dst.dtype is float16), 0)
    apply(name, formulas.simple, operands, Work("sub exp div"), temp_buffer, length=rows.length, room=room)


@call
def softmax_flash(
    dst: Tensor,
    sum: Tensor,
    max: Tensor,
    src: Tensor,
    exp_max: Tensor,
    in_sum: Tensor,
    in_max: Tensor,
    tiling: SoftmaxTiling,
    is_update: bool = False,
    softmax_shape_info: Info = None,
    temp_buffer: Buffer = None,
) -> None:
    name = "softmax_flash"
    check_types(name, (dst, src, exp_max), (sum, max, in_sum, in_max))
    rows = rows_of(name, src, tiling, softmax_shape_info)
    operands = with_statistics(rows, dst, sum, max, src) + earlier(rows, exp_max, in_sum, in_max) * is_update
    work = Work("max sub exp add div", REDUCTIONS, "brcb brcb" + f"{UPDATE} div" * is_update)
    by_row(name, formulas.softmax, rows, operands, work, temp_buffer)


@call
def softmax_flash_v2(
    dst_tensor: Tensor,
    exp_sum_tensor: Tensor,
    max_tensor: Tensor,
    src_tensor: Tensor,
    exp_max_tensor: Tensor,
    in_exp_sum_tensor: Tensor,
    in_max_tensor: Tensor,
    tiling: SoftmaxTiling,
    softmax_shape_info: Info = None,
    shared_tmp_buffer: Buffer = None,
    out_reduce_max: Tensor | None = None,
    is_update: bool = False,
    is_reuse_source: bool = False,
    is_basic_block: bool = False,
    is_data_format_nz: bool = False,
    config: SoftmaxConfig | None = None,
) -> None:
    name, inputs = "softmax_flash_v2", (in_exp_sum_tensor, in_max_tensor)
    check_types(name, (dst_tensor, src_tensor, exp_max_tensor), (exp_sum_tensor, max_tensor, *inputs))
    rows = rows_of(name, src_tensor, tiling, softmax_shape_info, is_data_format_nz)
    spread = not config or config.mode == SoftmaxMode.SOFTMAX_NORMAL
    if spread and out_reduce_max is not None:
        help = "give its config the mode SOFTMAX_OUTPUT_WITHOUT_BRC"
        report("bad-parameter", f"adv.{name} with out_reduce_max does nothing in the normal mode", help)
    operands = with_statistics(rows, dst_tensor, exp_sum_tensor, max_tensor, src_tensor, spread)
    if is_update:
        operands += [*earlier(rows, exp_max_tensor, *inputs, spread), rows.column("reduce_max", WRITE, out_reduce_max)]
    work = Work("max sub exp add", REDUCTIONS, "brcb brcb" + UPDATE * is_update)
    by_row(name, formulas.flash_v2, rows, operands, work, shared_tmp_buffer)


@call
def softmax_flash_v3(
    dst: Tensor,
    mean: Tensor,
    exp_sum: Tensor,
    max: Tensor,
    src: Tensor,
    exp_max: Tensor,
    in_mean: Tensor,
    in_exp_sum: Tensor,
    in_max: Tensor,
    tiling: SoftmaxTiling,
    params: SoftMaxParams,
    temp_buffer: Buffer = None,
    is_update: bool = False,
) -> None:
    name = "softmax_flash_v3"
    alike(name, (float16,), dst, src, exp_max)
    alike(name, (float32,), mean, exp_sum, max, in_mean, in_exp_sum, in_max)
    rows = rows_of(name, src, tiling, params)
    if rows.length < 512 or rows.length % 64 or rows.height % 8 or params.split_mean_cnt != 8:
        message = f"adv.{name} gets {rows.height} rows of {rows.length:,} in {params.split_mean_cnt} pieces"
        stop("bad-parameter", message, "it takes rows in eights, of a multiple of 64 from 512 up, in 8 pieces")
    operands = with_statistics(rows, dst, exp_sum, max, src)
    operands.insert(1, rows.column("mean", WRITE, mean, True))
    if is_update:
        operands += earlier(rows, exp_max, in_exp_sum, in_max)
        operands.insert(6, rows.column("in_mean", READ, in_mean, True))
    work = Work("block_reduce_sum sub max sub exp add", REDUCTIONS, "muls sub muls brcb brcb" + UPDATE * 2 * is_update)
    scalars = int(params.loop_cnt), int(params.split_mean_cnt), float(params.alpha)
    by_row(name, formulas.flash_v3, rows, operands, work, temp_buffer, *scalars)


def gradient(name: str, tensors: Sequence[Tensor], rows: Rows, front: bool, buffer: Buffer) -> None:
    check_types(name, tensors)
    dst, grad, src = tensors
    target = rows.column("dst", WRITE, dst, True) if front else rows.matrix("dst", WRITE, dst)
    operands = target, rows.matrix("grad", READ, grad), rows.matrix("src", READ, src)
    work = Work("mul add" + " sub mul" * (not front), "whole_reduce_sum", "brcb")
    by_row(name, formulas.grad_front if front else formulas.grad, rows, operands, work, buffer)


@call
def softmax_grad(
    dst: Tensor,
    grad: Tensor,
    src: Tensor,
    tiling: SoftmaxTiling,
    is_front: bool = False,
    softmax_shape_info: Info = None,
    temp_buffer: Buffer = None,
    data_format_nz: bool = False,
) -> None:
    rows = rows_of("softmax_grad", src, tiling, softmax_shape_info, data_format_nz)
    gradient("softmax_grad", (dst, grad, src), rows, is_front, temp_buffer)


@call
def softmax_grad_front(
    dst: Tensor,
    grad: Tensor,
    src: Tensor,
    tiling: SoftmaxTiling,
    softmax_shape_info: Info = None,
    temp_buffer: Buffer = None,
    data_format_nz: bool = False,
) -> None:
    rows = rows_of("softmax_grad_front", src, tiling, softmax_shape_info, data_format_nz)
    gradient("softmax_grad_front", (dst, grad, src), rows, True, temp_buffer)


@call
def adjust_softmax_res(
    softmax_res: Tensor,
    max: Tensor,
    from_bits: int,
    to: float,
    softmax_shape_info: SoftMaxShapeInfo,
    data_format_nz: bool = False,
    step_size_mode: int = 0,
) -> Any:
    """Rows whose maximum has the bits `from_bits` become `to`. Tells whether there was one."""
    name = "adjust_softmax_res"
    check_types(name, (softmax_res,), (max,))
    rows = rows_of(name, softmax_res, None, softmax_shape_info, data_format_nz)
    if skipped(name):
        return scalar(False, int1)
    marker = float(np.array([from_bits % (1 << 32)], np.uint32).view(max.dtype.numpy)[0])
    operands = rows.matrix("dst", Access.UPDATE, softmax_res), rows.column("max", READ, max, not step_size_mode)
    maxima = max.peek(Layout(max.dtype.numpy, (rows.height,), (max.dtype.size if step_size_mode else BLOCK,)))
    found, value = bool((maxima == marker).any()), operand(name, to, softmax_res.dtype)
    work = Work("", "duplicate" * found, "compare")
    apply(name, formulas.adjust, operands, work, None, marker, value, length=rows.length, room=(0, 0))
    return scalar(found, int1)

"""The forms of the normalisations. A mean or a variance is one element for each row, with no padding between."""

from collections.abc import Sequence
from typing import Any

from emulator.api.adv import tiling as t
from emulator.api.adv.arguments import READ, WRITE, Buffer, Given, Rows, apply, checked_rows, part, require_apart
from emulator.api.adv.params import (
    LayerNormConfig,
    LayerNormPara,
    NormalizeConfig,
    NormalizePara,
    WelfordFinalizePara,
    WelfordUpdateParam,
)
from emulator.api.forms import call
from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import alike, operand, typed
from emulator.isa.dtype import DataType, float32, int32
from emulator.isa.high_level import norms as formulas
from emulator.isa.high_level.formula import Function, Work
from emulator.isa.vector.ops import FLOATS
from emulator.machine.guards.arguments import in_range
from emulator.machine.guards.report import report

Tensor = LocalTensor
STANDARDISE = Work(
    "muls add sub mul muls add mul mul add", "whole_reduce_sum whole_reduce_sum", "adds sqrt div brcb brcb"
)
FROM_TILER = "fill the tiling with the call's tiling function"
MAX_DEEP_NORM = 2040


def rows_by_tiling(name: str, dtype: DataType, tiling: Any) -> Rows:
    shape = int(tiling.b_length) * int(tiling.s_length), tiling.h_length, tiling.original_h_length
    return checked_rows(name, dtype, shape, FROM_TILER)


def by_row(
    name: str, function: Function, rows: Rows, operands: Sequence[Given], work: Work, buffer: Buffer, *scalars: float
) -> None:
    apply(name, function, operands, work, buffer, *scalars, length=rows.length, reduces=(1,), room=(4 * rows.pitch, 0))


@call
def rmsnorm(
    dst: Tensor,
    src: Tensor,
    gamma: Tensor,
    epsilon: float,
    tiling: t.RmsNormTiling,
    temp_buffer: Buffer = None,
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
    require_apart("rmsnorm", dst, gamma, rows.pitch, "gamma")
    operands = rows.matrix("dst", WRITE, dst), rows.matrix("src", READ, src), rows.row("gamma", READ, gamma)
    work = Work("mul add muls mul", "repeat_reduce_sum", "muls adds ln muls exp")
    by_row(
        "rmsnorm", formulas.rms_norm, rows, operands, work, temp_buffer, operand("rmsnorm", epsilon, dtype), reciprocal
    )


def layer_norm_with_variance(
    dst: Tensor,
    mean: Tensor,
    variance: Tensor,
    src: Tensor,
    gamma: Tensor,
    beta: Tensor,
    epsilon: float,
    tiling: t.LayerNormTiling,
    temp_buffer: Buffer = None,
) -> None:
    name = "layer_norm"
    dtype = alike(name, FLOATS, dst, mean, variance, src, gamma, beta)
    rows = rows_by_tiling(name, dtype, tiling)
    targets = rows.matrix("dst", WRITE, dst), rows.column("mean", WRITE, mean), rows.column("variance", WRITE, variance)
    sources = rows.matrix("src", READ, src), rows.row("gamma", READ, gamma), rows.row("beta", READ, beta)
    by_row(name, formulas.layer_norm, rows, targets + sources, STANDARDISE, temp_buffer, operand(name, epsilon, dtype))


def rows_and_weights(
    name: str, dst: Tensor, src: Tensor, gamma: Tensor, beta: Tensor, para: LayerNormPara, config: Any
) -> tuple[Rows, list[Given]]:
    """The weights may be wider than the source."""
    dtype = alike(name, FLOATS, dst, src)
    rows = checked_rows(name, dtype, (para.a_length, para.r_length_with_padding, para.r_length), "check the lengths")
    require_apart(name, dst, src, rows.height * rows.pitch)
    weights = {"gamma": None if config.is_no_gamma else gamma, "beta": None if config.is_no_beta else beta}
    for weight in filter(None, weights.values()):
        alike(name, dict.fromkeys((dtype, float32)), weight)
    return rows, [rows.matrix("src", READ, src), *(rows.row(role, READ, each) for role, each in weights.items())]


def layer_norm_with_rstd(
    dst: Tensor,
    mean: Tensor,
    rstd: Tensor,
    src: Tensor,
    gamma: Tensor,
    beta: Tensor,
    epsilon: float,
    para: LayerNormPara,
    tiling: t.LayerNormSeparateTiling,
    temp_buffer: Buffer = None,
    config: LayerNormConfig | None = None,
) -> None:
    name, config = "layer_norm", config or LayerNormConfig()
    rows, sources = rows_and_weights(name, dst, src, gamma, beta, para, config)
    alike(name, (float32,), mean, rstd)
    targets = [rows.matrix("dst", WRITE, dst), rows.column("mean", WRITE, mean), rows.column("rstd", WRITE, rstd)]
    by_row(name, formulas.layer_norm, rows, targets + sources, STANDARDISE, temp_buffer, float(epsilon))


layer_norm = call(layer_norm_with_variance, layer_norm_with_rstd, name="layer_norm")


@call
def normalize(
    dst: Tensor,
    rstd: Tensor,
    mean: Tensor,
    variance: Tensor,
    src: Tensor,
    gamma: Tensor,
    beta: Tensor,
    epsilon: float,
    para: NormalizePara,
    temp_buffer: Buffer = None,
    config: NormalizeConfig | None = None,
) -> None:
    name = "normalize"
    rows, sources = rows_and_weights(name, dst, src, gamma, beta, para, config or NormalizeConfig())
    alike(name, (float32,), rstd, mean, variance)
    targets = [rows.matrix("dst", WRITE, dst), rows.column("rstd", WRITE, rstd)]
    operands = [*targets, rows.column("mean", READ, mean), rows.column("variance", READ, variance), *sources]
    work = Work("sub mul mul add", "", "adds sqrt div brcb brcb")
    by_row(name, formulas.normalize, rows, operands, work, temp_buffer, float(epsilon))


@call
def deep_norm(
    dst: Tensor,
    mean: Tensor,
    variance: Tensor,
    src: Tensor,
    gx: Tensor,
    beta: Tensor,
    gamma: Tensor,
    alpha: float,
    epsilon: float,
    tiling: t.DeepNormTiling,
    temp_buffer: Buffer = None,
) -> None:
    name = "deep_norm"
    dtype = alike(name, FLOATS, dst, mean, variance, src, gx, beta, gamma)
    rows = rows_by_tiling(name, dtype, tiling)
    in_range(name, "h_length", rows.pitch, 1, MAX_DEEP_NORM, "use layer_norm on alpha * src + gx")
    targets = rows.matrix("dst", WRITE, dst), rows.column("mean", WRITE, mean), rows.column("variance", WRITE, variance)
    sources = rows.matrix("src", READ, src), rows.matrix("gx", READ, gx)
    operands = *targets, *sources, rows.row("beta", READ, beta), rows.row("gamma", READ, gamma)
    work = STANDARDISE._replace(by_element=f"muls add {STANDARDISE.by_element}")
    scalars = (operand(name, value, dtype) for value in (alpha, epsilon))
    by_row(name, formulas.deep_norm, rows, operands, work, temp_buffer, *scalars)


@call
def batch_norm(
    dst: Tensor,
    mean: Tensor,
    variance: Tensor,
    src: Tensor,
    gamma: Tensor,
    beta: Tensor,
    epsilon: float,
    tiling: t.BatchNormTiling,
    temp_buffer: Buffer = None,
) -> None:
    name = "batch_norm"
    dtype = alike(name, FLOATS, dst, mean, variance, src, gamma, beta)
    rows = checked_rows(name, dtype, (tiling.original_b_length, tiling.mean_var_size, tiling.mean_var_size), FROM_TILER)
    targets = rows.matrix("dst", WRITE, dst), rows.row("mean", WRITE, mean), rows.row("variance", WRITE, variance)
    sources = rows.matrix("src", READ, src), rows.column("gamma", READ, gamma), rows.column("beta", READ, beta)
    work, epsilon = Work(STANDARDISE.by_element, "", "brcb brcb"), operand(name, epsilon, dtype)
    apply(name, formulas.batch_norm, targets + sources, work, temp_buffer, epsilon, length=rows.length, reduces=(0,))


@call
def group_norm(
    dst: Tensor,
    mean: Tensor,
    variance: Tensor,
    src: Tensor,
    gamma: Tensor,
    beta: Tensor,
    epsilon: float,
    tiling: t.GroupNormTiling,
    temp_buffer: Buffer = None,
) -> None:
    name, n, g, d = "group_norm", int(tiling.n), int(tiling.g), int(tiling.d)
    dtype = alike(name, FLOATS, dst, mean, variance, src, gamma, beta)
    rows = checked_rows(name, dtype, (n * g * d, tiling.hw_align_size, tiling.hw), FROM_TILER)
    operands = (
        part("dst", WRITE, dst, n, g, d, rows.pitch),
        part("mean", WRITE, mean, n, g, 1, 1),
        part("variance", WRITE, variance, n, g, 1, 1),
        part("src", READ, src, n, g, d, rows.pitch),
        part("gamma", READ, gamma, 1, g, d, 1),
        part("beta", READ, beta, 1, g, d, 1),
    )
    epsilon = operand(name, epsilon, dtype)
    apply(name, formulas.group_norm, operands, STANDARDISE, temp_buffer, epsilon, length=rows.length, reduces=(2, 3))


@call
def layer_norm_grad(
    pd_x: Tensor,
    res_for_gamma: Tensor,
    dy: Tensor,
    src: Tensor,
    variance: Tensor,
    mean: Tensor,
    gamma: Tensor,
    epsilon: float,
    tiling: t.LayerNormGradTiling,
    temp_buffer: Buffer = None,
) -> None:
    name = "layer_norm_grad"
    dtype = alike(name, FLOATS, pd_x, res_for_gamma, dy, src, variance, mean, gamma)
    rows = rows_by_tiling(name, dtype, tiling)
    targets = rows.matrix("pd_x", WRITE, pd_x), rows.matrix("res_for_gamma", WRITE, res_for_gamma)
    sources = rows.matrix("dy", READ, dy), rows.matrix("src", READ, src), rows.column("variance", READ, variance)
    operands = *targets, *sources, rows.column("mean", READ, mean), rows.row("gamma", READ, gamma)
    work = Work(
        "mul sub mul mul add mul add add mul mul add add mul", "whole_reduce_sum " * 3, "adds sqrt div mul mul brcb"
    )
    by_row(name, formulas.layer_norm_grad, rows, operands, work, temp_buffer, operand(name, epsilon, dtype))


@call
def layer_norm_grad_beta(
    pd_gamma: Tensor,
    pd_beta: Tensor,
    res_for_gamma: Tensor,
    dy: Tensor,
    tiling: t.LayerNormGradBetaTiling,
    temp_buffer: Buffer = None,
) -> None:
    name = "layer_norm_grad_beta"
    rows = rows_by_tiling(name, alike(name, FLOATS, pd_gamma, pd_beta, res_for_gamma, dy), tiling)
    targets = rows.row("pd_gamma", WRITE, pd_gamma), rows.row("pd_beta", WRITE, pd_beta)
    operands = *targets, rows.matrix("res_for_gamma", READ, res_for_gamma), rows.matrix("dy", READ, dy)
    apply(name, formulas.layer_norm_grad_beta, operands, Work("mul add add"), temp_buffer, length=rows.length)


@call
def welford_update(
    mean: Tensor,
    variance: Tensor,
    in_mean: Tensor,
    in_variance: Tensor,
    src: Tensor,
    para: WelfordUpdateParam,
    temp_buffer: Buffer = None,
    is_inplace: bool = False,
) -> None:
    """With `is_inplace`, the lanes past ab_compute_length are copied from the inputs. Otherwise they are left alone."""
    name = "welford_update"
    alike(name, (float32,), mean, variance, in_mean, in_variance)
    in_range(name, "rn_length", para.rn_length, 1, 1, "call it once for each piece of the row")
    shape = 1, para.ab_length, para.ab_compute_length
    rows = checked_rows(name, alike(name, FLOATS, src), shape, "ab_compute_length is from 1 to ab_length")
    rows = rows if is_inplace else rows._replace(pitch=rows.length)
    targets = rows.row("mean", WRITE, mean), rows.row("variance", WRITE, variance)
    sources = rows.row("in_mean", READ, in_mean), rows.row("in_variance", READ, in_variance)
    operands = *targets, *sources, part("src", READ, src, 1, rows.length)
    work = Work("sub muls add sub mul add")
    apply(name, formulas.welford_update, operands, work, temp_buffer, float(para.n_rec), length=rows.length)


@call
def welford_finalize(
    mean: Tensor,
    variance: Tensor,
    in_mean: Tensor,
    in_variance: Tensor,
    para: WelfordFinalizePara,
    counts: Tensor | None = None,
    temp_buffer: Buffer = None,
) -> None:
    name = "welford_finalize"
    alike(name, (float32,), mean, variance, in_mean, in_variance)
    rows = checked_rows(name, float32, (1, para.ab_length, para.ab_length), "ab_length is the length of the inputs")
    head, scalars = rows.length, (int(para.head_count), int(para.tail_count), float(para.r_rec))
    if counts is not None:
        typed(name, "counts", counts, int32)
    elif para.tail_count_length:
        head = rows.length - int(para.tail_count_length)
        in_range(name, "head_count_length", para.head_count_length, head, head, "the two lengths add up to ab_length")
    else:
        scalars = int(para.rn_length), 0, float(para.ab_rec) / max(int(para.rn_length), 1)
    targets = rows.column("mean", WRITE, mean), rows.column("variance", WRITE, variance)
    sources = rows.row("in_mean", READ, in_mean), rows.row("in_variance", READ, in_variance)
    operands = *targets, *sources, rows.row("counts", READ, counts)
    work = Work("muls add adds mul muls add add", "whole_reduce_sum whole_reduce_sum")
    apply(
        name,
        formulas.welford_finalize,
        operands,
        work,
        temp_buffer,
        head,
        *scalars,
        float(para.r_rec),
        length=rows.length,
    )

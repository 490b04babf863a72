"""The forms of the high-level reductions, of the running sum, and of top_k."""

from collections.abc import Collection

from emulator.api.adv.arguments import READ, WRITE, Buffer, Rows, apply, checked_rows, part, require_apart
from emulator.api.adv.params import CumSumConfig, CumSumInfo, MeanParams, SumParams, TopKInfo
from emulator.api.adv.tiling import TopkTiling
from emulator.api.enums import ReducePattern, TopKMode
from emulator.api.forms import Form, call
from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import alike, counted, typed
from emulator.isa.cube.fractal import round_up
from emulator.isa.dtype import DataType, float32, int16, int32, uint8
from emulator.isa.hardware import BLOCK, REPEAT
from emulator.isa.high_level import reductions as formulas
from emulator.isa.high_level.formula import Scan, Work
from emulator.isa.vector.ops import FLOATS
from emulator.isa.vector.sorting import GROUP
from emulator.machine.guards.arguments import in_range
from emulator.machine.guards.report import report, stop

Tensor = LocalTensor
INNER = "inner is the length of a row with its padding, and n without"
BASIC = {"sum": "add", "mean": "add", "prod": "mul", "max": "max", "any": "max", "min": "min", "all": "min"}
MAX_TOP_K_ROW = 4096


def along(name: str, op: str, axis: int, dst: Tensor, src: Tensor, rows: Rows, buffer: Buffer) -> None:
    target = rows.column("dst", WRITE, dst) if axis else rows.row("dst", WRITE, dst)
    work = Work(BASIC[op], "whole_reduce_sum" * axis, "muls" * (op == "mean"))
    room = (BLOCK * (rows.length * src.dtype.size > REPEAT), 0)
    operands = target, rows.matrix("src", READ, src)
    apply(name, formulas.reduce, operands, work, buffer, op, axis, length=rows.length, reduces=(axis,), room=room)


def of_each_row(op: str, dst: Tensor, src: Tensor, params: SumParams, buffer: Buffer) -> None:
    rows = checked_rows(op, alike(op, FLOATS, dst, src), (params.outter, params.inner, params.n), INNER)
    along(op, op, 1, dst, src, rows, buffer)


@call
def sum(dst: Tensor, src: Tensor, sum_params: SumParams, temp_buffer: Buffer = None) -> None:
    of_each_row("sum", dst, src, sum_params, temp_buffer)


@call
def mean(dst: Tensor, src: Tensor, mean_params: MeanParams, temp_buffer: Buffer = None) -> None:
    of_each_row("mean", dst, src, mean_params, temp_buffer)


def by_pattern(op: str, dtypes: Collection[DataType]) -> Form:
    name = f"reduce_{op}"

    def form(
        dst: Tensor,
        src: Tensor,
        pattern: ReducePattern,
        src_shape: list[int],
        src_inner_pad: bool = True,
        temp_buffer: Buffer = None,
    ) -> None:
        dtype = alike(name, dtypes, dst, src)
        height, length = map(int, src_shape)
        pitch = round_up(length, BLOCK // dtype.size)
        if pitch != length and not src_inner_pad:
            message = f"adv.{name} takes only rows that are padded to whole blocks on this chip"
            report("bad-parameter", message, f"pad each row to {pitch} elements, and pass src_inner_pad=True")
        rows = checked_rows(name, dtype, (height, pitch, length), "src_shape is the rows, and a row's true length")
        along(name, op, int(pattern is ReducePattern.AR), dst, src, rows, temp_buffer)

    return call(form, name=name)


reduce_sum = by_pattern("sum", (float32,))
reduce_mean = by_pattern("mean", (float32,))
reduce_prod = by_pattern("prod", (float32,))
reduce_max = by_pattern("max", FLOATS)
reduce_min = by_pattern("min", FLOATS)
reduce_any = by_pattern("any", (uint8, float32))
reduce_all = by_pattern("all", (uint8, float32))


@call
def reduce_xor_sum(dst: Tensor, src0: Tensor, src1: Tensor, count: int, temp_buffer: Buffer = None) -> None:
    name = "reduce_xor_sum"
    alike(name, (int16,), dst, src0, src1)
    count = counted(name, count)
    operands = part("dst", WRITE, dst, 1, 1), part("src0", READ, src0, 1, count), part("src1", READ, src1, 1, count)
    work = Work("bitwise_and bitwise_or bitwise_not bitwise_and cast add", "whole_reduce_sum")
    apply(name, formulas.xor_sum, operands, work, temp_buffer, length=count)


@call
def cum_sum(
    dst: Tensor,
    last_row: Tensor,
    src: Tensor,
    cum_sum_info: CumSumInfo,
    temp_buffer: Buffer = None,
    config: CumSumConfig | None = None,
) -> None:
    name, info, config = "cum_sum", cum_sum_info, config or CumSumConfig(output_last_row=True)
    rows = checked_rows(name, alike(name, FLOATS, dst, src), (info.outter, info.inner, info.inner), "check its info")
    last = rows.row("last_row", WRITE, last_row if config.output_last_row else None)
    operands, axis = (rows.matrix("dst", WRITE, dst), last, rows.matrix("src", READ, src)), int(config.is_last_axis)
    work = Work("add" + " transpose transpose" * axis)
    apply(name, formulas.cum_sum, operands, work, temp_buffer, axis, length=rows.length, reduces=(axis,), kind=Scan)


@call
def top_k(
    dst_value: Tensor,
    dst_index: Tensor,
    src: Tensor,
    src_index: Tensor | None,
    finish: Tensor | None,
    k: int,
    tiling: TopkTiling,
    top_k_info: TopKInfo,
    is_largest: bool = True,
    temp_buffer: Buffer = None,
    mode: TopKMode = TopKMode.TOPK_NORMAL,
) -> None:
    """In the normal mode each row of the results starts on a block, and all rows share one row of indices."""
    name, info, small = "top_k", top_k_info, mode is TopKMode.TOPK_NSMALL
    dtype = alike(name, FLOATS, dst_value, src)
    typed(name, "dst_index", dst_index, int32)
    height, inner, n, _ = checked_rows(name, dtype, (info.outter, info.inner, info.n), INNER)
    if inner % GROUP or inner > (GROUP if small else MAX_TOP_K_ROW):
        help = f"pad each row to a multiple of {GROUP}, up to {MAX_TOP_K_ROW:,}; the small mode takes only {GROUP}"
        stop("bad-parameter", f"adv.top_k gets inner = {inner:,}", help)
    k = min(in_range(name, "k", k, 1, n), inner)
    require_apart(name, dst_value, src, k)
    operands = (
        part("dst_value", WRITE, dst_value, height, k, pitch=k if small else round_up(k, BLOCK // dtype.size)),
        part("dst_index", WRITE, dst_index, height, k, pitch=k if small else round_up(k, BLOCK // int32.size)),
        part("src", READ, src, height, inner),
        part("src_index", READ, src_index, height if small else 1, inner),
        part("finish", READ, finish, height, 1),
    )
    merges = ((inner // GROUP - 1).bit_length() + 1) // 2  # Each joins four lists.
    work = Work("sort32 sort32" + " mrg_sort mrg_sort" * merges + " muls" * (not is_largest), "gather_mask gather_mask")
    apply(name, formulas.top_k, operands, work, temp_buffer, k, n, is_largest, length=inner, reduces=(1,))

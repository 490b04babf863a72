"""The forms of the reductions."""

from typing import Any

import numpy as np

from emulator.api.enums import ReduceOrder
from emulator.api.forms import Form, call
from emulator.api.scalars import scalar
from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import WORD, Mask, alike, counted, element_count, field, issue_on, leave_mask, masked
from emulator.isa.dtype import DataType, uint32
from emulator.isa.hardware import BLOCK, CAPACITY, Space
from emulator.isa.instruction import VectorInstruction
from emulator.isa.layout import Layout
from emulator.isa.vector.iteration import Iteration, lanes_of
from emulator.isa.vector.ops import FLOATS
from emulator.isa.vector.reductions import VALUE, VALUE_INDEX, Parts, group_instruction, total_instruction
from emulator.machine.core import running
from emulator.machine.guards.modes import check_normal_mode
from emulator.machine.guards.report import report

MAX_TOTAL_REPEATS = CAPACITY[Space.UB] // BLOCK  # reduce_sum and its kin split the repeats by themselves.
# They end with a pass over a few partial results, whose mask stays in the register. This one stands for it.
PARTIAL_RESULTS = 1
ORDERS: dict[ReduceOrder, Parts] = {
    ReduceOrder.ORDER_VALUE_INDEX: VALUE_INDEX,
    ReduceOrder.ORDER_INDEX_VALUE: ("index", "value"),
    ReduceOrder.ORDER_ONLY_VALUE: VALUE,
    ReduceOrder.ORDER_ONLY_INDEX: ("index",),
}


def issue_reduction(op: str, instruction: VectorInstruction, *tensors: LocalTensor) -> None:
    """A search leaves its result in a register too. That is seldom read, so only the source's bytes are kept."""
    if op != "sum" and instruction.operands:
        source, layout = tensors[1], instruction.operands[1].layout
        if 0 <= source.address <= len(source.memory.data) - layout.extent:
            held = source.memory.data[source.address : source.address + layout.extent]
            running.core.registers.extreme = op, held.tobytes(), layout
    issue_on(instruction, *tensors)


def by_group(
    name: str,
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeats: int,
    strides: tuple[int, int, int],
    is_set_mask: bool = True,
    parts: Parts = VALUE,
) -> None:
    """`strides` are the target's repeat stride, and the source's block and repeat strides."""
    dtype = alike(name, FLOATS, dst, src)
    lanes = lanes_of(dtype)
    scope, _, op = name.split("_")
    group = {"pair": 2, "block": lanes // 8}.get(scope, lanes)
    iteration = masked(name, lanes, mask, field(name, "repeat_time", repeats), is_set_mask)
    names = "dst_rep_stride", "src_blk_stride", "src_rep_stride"
    target, block, repeat = (field(name, each, stride, WORD) for each, stride in zip(names, strides, strict=True))
    issue_reduction(op, group_instruction(name, op, dtype, iteration, group, target, (block, repeat), parts), dst, src)


def block_form(name: str) -> Form:
    def form(
        dst: LocalTensor,
        src: LocalTensor,
        repeat: int,
        mask: Mask,
        dst_rep_stride: int,
        src_blk_stride: int,
        src_rep_stride: int,
        is_set_mask: bool = True,
    ) -> None:
        by_group(name, dst, src, mask, repeat, (dst_rep_stride, src_blk_stride, src_rep_stride), is_set_mask)

    return call(form, name=name)


def whole_form(name: str) -> Form:
    def form(
        dst: LocalTensor,
        src: LocalTensor,
        mask: Mask,
        repeat_time: int,
        dst_rep_stride: int,
        src_blk_stride: int,
        src_rep_stride: int,
        order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX,
        is_set_mask: bool = True,
    ) -> None:
        by_group(
            name,
            dst,
            src,
            mask,
            repeat_time,
            (dst_rep_stride, src_blk_stride, src_rep_stride),
            is_set_mask,
            ORDERS[order],
        )

    return call(form, name=name)


@call
def whole_reduce_sum(
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeat_time: int,
    dst_rep_stride: int,
    src_blk_stride: int,
    src_rep_stride: int,
    is_set_mask: bool = True,
) -> None:
    strides = dst_rep_stride, src_blk_stride, src_rep_stride
    by_group("whole_reduce_sum", dst, src, mask, repeat_time, strides, is_set_mask)


@call
def pair_reduce_sum(
    dst: LocalTensor,
    src: LocalTensor,
    repeat_time: int,
    mask: Mask,
    dst_rep_stride: int,
    src_blk_stride: int,
    src_rep_stride: int,
    is_set_mask: bool = True,
) -> None:
    strides = dst_rep_stride, src_blk_stride, src_rep_stride
    by_group("pair_reduce_sum", dst, src, mask, repeat_time, strides, is_set_mask)


@call
def repeat_reduce_sum(
    dst: LocalTensor,
    src: LocalTensor,
    repeat_time: int,
    mask: int,
    dst_blk_stride: int,
    src_blk_stride: int,
    dst_rep_stride: int,
    src_rep_stride: int,
    is_set_mask: bool = True,
) -> None:
    strides = dst_rep_stride, src_blk_stride, src_rep_stride
    by_group("repeat_reduce_sum", dst, src, mask, repeat_time, strides, is_set_mask)


Tensors = tuple[LocalTensor, LocalTensor, LocalTensor]  # The target, the source and the work buffer.


def issue_total(op: str, tensors: Tensors, iteration: Iteration, stride: int, cal_index: bool, work: bool) -> None:
    dtype = tensors[1].dtype
    instruction = total_instruction(op, dtype, iteration, stride, VALUE_INDEX if cal_index else VALUE, work)
    if cal_index and dtype.size == 2 and not iteration.empty and instruction.operands[1].layout.extent > 2 * (WORD + 1):
        message = f"reduce_{op} keeps a float16 element's index in 16 bits, and its source has more than {WORD + 1:,}"
        report("bad-parameter", message, "reduce the source in parts, or in float32", severity="warning")
    issue_reduction(op, instruction, *tensors)


def total_by_count(op: str, tensors: Tensors, count: int, cal_index: bool = False) -> None:
    name = f"reduce_{op}"
    dtype = alike(name, FLOATS, *tensors)
    lanes = lanes_of(dtype)
    if op == "sum":
        count = counted(name, count)
    elif count := element_count(name, count):
        check_normal_mode(running.core.registers, name)
        leave_mask((1 << count) - 1 if count <= lanes and not cal_index else PARTIAL_RESULTS)
    issue_total(op, tensors, Iteration.counted(lanes, count), 8, cal_index, op != "sum")


def total_by_mask(op: str, tensors: Tensors, mask: Mask, repeats: int, stride: int, cal_index: bool = False) -> None:
    name = f"reduce_{op}"
    dtype = alike(name, FLOATS, *tensors)
    iteration = masked(name, lanes_of(dtype), mask, field(name, "repeat_time", repeats, MAX_TOTAL_REPEATS))
    issue_total(op, tensors, iteration, field(name, "src_rep_stride", stride, WORD), cal_index, True)
    if repeats > 1 and not running.core.registers.counter_mode:
        leave_mask(PARTIAL_RESULTS)


def sum_count(dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int) -> None:
    total_by_count("sum", (dst, src, shared_tmp_buffer), count)
    running.core.registers.total = dst.peek(Layout.dense(dst.dtype.numpy, 1)).item()


@call
def get_reduce_repeat_sum_spr(dtype: DataType) -> Any:
    total = running.core.registers.total
    if total is None and not running.core.info.cube:
        message = "get_reduce_repeat_sum_spr reads a register that no reduce_sum by count has written"
        report("uninitialized", message, "call reduce_sum with a count first, and wait for it with a V_S flag")
    return scalar(total or 0.0, dtype)


@call
def get_reduce_repeat_max_min_spr(dtype: DataType) -> tuple[Any, Any]:
    """The largest or smallest element that the last search saw in all of its repeats, and its index."""
    if running.core.registers.extreme is None:
        if not running.core.info.cube:
            message = "get_reduce_repeat_max_min_spr reads a register that no search has written"
            report("uninitialized", message, "call whole_reduce_max or whole_reduce_min first")
        return scalar(0.0, dtype), scalar(0, uint32)
    op, source, layout = running.core.registers.extreme
    if layout.dtype != dtype.numpy:
        report(
            "bad-dtype", f"the last search was in {layout.dtype}, and this reads its result as {dtype}", "use one type"
        )
    values = np.frombuffer(source, layout.dtype)[
        (places := layout.offsets()[layout.enabled()] // layout.dtype.itemsize)
    ]
    best = values.argmax() if op == "max" else values.argmin()
    return scalar(values[best].item(), dtype), scalar(int(places[best]), uint32)


def sum_mask(
    dst: LocalTensor,
    src: LocalTensor,
    shared_tmp_buffer: LocalTensor,
    mask: Mask,
    repeat_time: int,
    src_rep_stride: int,
) -> None:
    total_by_mask("sum", (dst, src, shared_tmp_buffer), mask, repeat_time, src_rep_stride)


def extreme_forms(op: str) -> Form:
    def count_form(
        dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, count: int, cal_index: bool = False
    ) -> None:
        total_by_count(op, (dst, src, shared_tmp_buffer), count, cal_index)

    def mask_form(
        dst: LocalTensor,
        src: LocalTensor,
        shared_tmp_buffer: LocalTensor,
        mask: Mask,
        repeat_time: int,
        src_rep_stride: int,
        cal_index: bool = False,
    ) -> None:
        total_by_mask(op, (dst, src, shared_tmp_buffer), mask, repeat_time, src_rep_stride, cal_index)

    return call(count_form, mask_form, name=f"reduce_{op}")


block_reduce_sum = block_form("block_reduce_sum")
block_reduce_max = block_form("block_reduce_max")
block_reduce_min = block_form("block_reduce_min")
whole_reduce_max = whole_form("whole_reduce_max")
whole_reduce_min = whole_form("whole_reduce_min")
reduce_sum = call(sum_count, sum_mask, name="reduce_sum")
reduce_max = extreme_forms("max")
reduce_min = extreme_forms("min")

"""The forms of the sorting calls."""

from typing import Any

from emulator.api.forms import call
from emulator.api.scalars import scalar
from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import alike, field, issue_on, skipped, typed
from emulator.api.vector.params import MrgSort4Info, MrgSortSrcList
from emulator.isa.dtype import float32, uint16, uint32, uint64
from emulator.isa.layout import Layout
from emulator.isa.vector.ops import FLOATS
from emulator.isa.vector.sorting import RECORD, merge_instruction, sort_instruction, taken_until_exhausted
from emulator.machine.core import running
from emulator.machine.guards.arguments import whole_number
from emulator.machine.guards.report import report, stop

LISTS_BY_BITS = {3: 2, 7: 3, 15: 4}
MAX_LENGTH = 4095


@call
def sort32(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat_time: int) -> None:
    dtype = alike("sort32", FLOATS, dst, src0)
    typed("sort32", "src1", src1, uint32)
    issue_on(sort_instruction("sort32", dtype, field("sort32", "repeat_time", repeat_time), False), dst, src0, src1)


@call
def sort(
    dst: LocalTensor,
    concat: LocalTensor,
    index: LocalTensor,
    tmp: LocalTensor,
    repeat_time: int,
    is_full_sort: bool = False,
) -> None:
    dtype = alike("sort", FLOATS, dst, concat, tmp)
    typed("sort", "index", index, uint32)
    repeats = field("sort", "repeat_time", repeat_time)
    issue_on(sort_instruction("sort", dtype, repeats, is_full_sort), dst, concat, index, tmp)


def merge_by_info(dst: LocalTensor, sort_list: MrgSortSrcList, params: MrgSort4Info) -> None:
    used = LISTS_BY_BITS.get(whole_number("mrg_sort", "valid_bit", params.valid_bit), 0)
    if not used:
        message = f"mrg_sort gets valid_bit = {int(params.valid_bit)}, and takes 3, 7 or 15"
        stop("bad-parameter", message, "it has a bit for each list: 3 merges two, 7 three and 15 four")
    given = (sort_list.src1, sort_list.src2, sort_list.src3, sort_list.src4)[:used]
    lists = [tensor for tensor in given if tensor is not None]
    if len(lists) < used or len(params.element_lengths) < used:
        message = f"mrg_sort's valid_bit asks for {used} lists, and fewer tensors or lengths are given"
        stop("bad-parameter", message, "give a tensor and a length for each, or lower valid_bit")
    dtype = alike("mrg_sort", FLOATS, dst, *lists)
    lengths = [field("mrg_sort", "a list's length", length, MAX_LENGTH) for length in params.element_lengths[:used]]
    repeats = field("mrg_sort", "repeat_times", params.repeat_times)
    starts = [lists[0].address + place * lengths[0] * RECORD for place in range(4)]
    in_a_row = [tensor.address for tensor in lists] == starts and len(set(lengths)) == 1
    if repeats > 1 and (params.if_exhausted_suspension or not in_a_row):
        message = "mrg_sort repeats only over four lists of one length that lie in a row, and without suspension"
        report("bad-parameter", message, "call it once for each group of lists")
        repeats = 1
    if skipped("mrg_sort"):
        return
    if params.if_exhausted_suspension:
        records = [tensor.peek(Layout.dense(uint64.numpy, n)) for tensor, n in zip(lists, lengths, strict=True)]
        lengths = taken_until_exhausted(records, dtype)
    running.core.registers.merged = tuple(lengths) if params.if_exhausted_suspension else ()
    filled = [tensor for tensor, length in zip(lists, lengths, strict=True) if length]
    issue_on(merge_instruction(dtype, tuple(lengths), repeats), dst, *filled)


def merge_by_counts(
    dst: LocalTensor,
    sort_list: MrgSortSrcList,
    element_count_list: list[int],
    sorted_num: list[int],
    valid_bit: int,
    repeat_time: int,
    is_exhausted_suspension: bool = False,
) -> None:
    """`sorted_num` is left as it is: get_mrg_sort_result gives the counts."""
    merge_by_info(dst, sort_list, MrgSort4Info(element_count_list, is_exhausted_suspension, valid_bit, repeat_time))


mrg_sort = call(merge_by_info, merge_by_counts, name="mrg_sort")


def get_mrg_sort_result() -> tuple[Any, ...]:
    if not running.core.registers.merged and not running.core.info.cube:
        message = "get_mrg_sort_result has counts only after a mrg_sort that stops when a list runs out"
        report("bad-parameter", message, "set if_exhausted_suspension in that mrg_sort", severity="warning")
    return tuple(scalar(count, uint16) for count in (*running.core.registers.merged, 0, 0, 0, 0)[:4])


def in_elements(records: int) -> Any:
    """In float32 elements."""
    return scalar(records * RECORD // float32.size, uint32)


@call
def get_sort_len(elem_count: int) -> Any:
    return in_elements(elem_count)


@call
def get_sort_offset(elem_offset: int) -> Any:
    return in_elements(elem_offset)

"""`create_vec_index`."""

from emulator.api.forms import call
from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import WORD, Mask, alike, counted, field, issue_on, masked, operand
from emulator.isa.vector.iteration import DENSE, Iteration, Strides, lanes_of
from emulator.isa.vector.ops import NUMBERS
from emulator.isa.vector.sequences import sequence_instruction

NAME = "create_vec_index"


def _fill(dst: LocalTensor, first_value: float, iteration: Iteration, strides: Strides) -> None:
    dtype = alike(NAME, NUMBERS, dst)
    issue_on(sequence_instruction(dtype, iteration, strides), dst, value=operand(NAME, first_value, dtype))


def _by_count(dst: LocalTensor, first_value: float, count: int) -> None:
    _fill(dst, first_value, Iteration.counted(lanes_of(dst.dtype), counted(NAME, count)), DENSE)


def _by_mask(
    dst: LocalTensor, first_value: float, mask: Mask, repeat_time: int, dst_blk_stride: int, dst_rep_stride: int
) -> None:
    iteration = masked(NAME, lanes_of(dst.dtype), mask, field(NAME, "repeat_time", repeat_time))
    strides = field(NAME, "dst_blk_stride", dst_blk_stride, WORD), field(NAME, "dst_rep_stride", dst_rep_stride)
    _fill(dst, first_value, iteration, strides)


create_vec_index = call(_by_count, _by_mask, name=NAME)

"""The forms of the element-wise calls, made from the rows of their table."""

from numbers import Integral
from typing import Any

from emulator.api.forms import Form, call
from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import (
    UB,
    WORD,
    Mask,
    by_register,
    check_target,
    counted,
    field,
    issue_on,
    masked,
    operand,
    require_pair,
    signed_byte,
    strides_of,
)
from emulator.api.vector.casts import deq_scale
from emulator.api.vector.params import BinaryRepeatParams, UnaryRepeatParams
from emulator.frontends.pyasc.dialect.portability import miscompiled, not_portable
from emulator.isa.vector.elementwise import counted_instruction, elementwise_instruction
from emulator.isa.vector.iteration import Strides, Sweep, joined, lanes_of
from emulator.isa.vector.ops import VECTOR_OPS, VectorOp
from emulator.machine.core import running

Tensors = tuple[LocalTensor, ...]  # The target, then the sources.


def checked_value(name: str, tensors: Tensors, scalar: Any) -> Any:
    """Checks the tensors, and returns the step's value."""
    row, source = VECTOR_OPS[name], tensors[-1].dtype
    for tensor in tensors:
        if tensor.memory.space is not UB or tensor.dtype is not source or (source, source) not in row.dtypes:
            require_pair(name, row.dtypes, *tensors)
            if name == "mul_add_dst":
                not_portable("pyasc's mul_add_dst takes tensors of one type", "cast the sources to float32").give()
            break
    if scalar is None:
        return deq_scale(name) if row.scalar else None
    if name.startswith("shift"):
        return field(name, "scalar", operand(name, scalar, source), source.bitwidth)
    return operand(name, scalar, source)


def by_count(name: str, tensors: Tensors, count: int, scalar: Any = None) -> None:
    value = checked_value(name, tensors, scalar)
    instruction = counted_instruction(name, tensors[-1].dtype, tensors[0].dtype, counted(name, count))
    issue_on(instruction, *tensors, value=value)


def by_sweep(name: str, tensors: Tensors, sweep: Sweep, strides: tuple[Strides, ...], value: Any) -> None:
    check_target(name, sweep, strides[0])
    instruction = elementwise_instruction(name, tensors[-1].dtype, tensors[0].dtype, sweep, strides)
    issue_on(instruction, *tensors, value=value)


def by_mask(
    name: str,
    tensors: Tensors,
    mask: Mask,
    repeat_times: Integral,
    strides: tuple[Strides, ...],
    is_set_mask: bool,
    scalar: Any = None,
) -> None:
    value = checked_value(name, tensors, scalar)
    lanes, repeats = lanes_of(tensors[0].dtype, tensors[-1].dtype), signed_byte(name, "repeat_times", repeat_times)
    by_sweep(name, tensors, masked(name, lanes, mask, repeats, is_set_mask), strides, value)


def by_register_alone(name: str, tensors: Tensors, scalar: Any = None) -> None:
    """A count form with is_set_mask=False ignores its count: it is one repeat, under the mask register."""
    value = checked_value(name, tensors, scalar)
    lanes = lanes_of(tensors[0].dtype, tensors[-1].dtype)
    strides = tuple(joined(lanes, tensor.dtype) for tensor in tensors)
    by_sweep(name, tensors, by_register(name, lanes, 1), strides, value)


def flag_dropped(name: str, tensors: Tensors, count: int, scalar: Any = None) -> None:
    miscompiled(
        f"pyasc 1.1.1 drops is_set_mask=False from the count form of {name}, which then resets the mask register",
        "leave the flag out, or use the form with a mask and repeats",
    ).give()
    if running.core.counter_mode:
        by_register_alone(name, tensors, scalar)
    else:
        by_count(name, tensors, count, scalar)


def binary_forms(name: str) -> tuple[Form, ...]:
    def count_form(
        dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, is_set_mask: bool = True
    ) -> None:
        (by_count if is_set_mask else flag_dropped)(name, (dst, src0, src1), count)

    def mask_form(
        dst: LocalTensor,
        src0: LocalTensor,
        src1: LocalTensor,
        mask: Mask,
        repeat_times: Integral,
        repeat_params: BinaryRepeatParams,
        is_set_mask: bool = True,
    ) -> None:
        strides = strides_of(name, repeat_params, ("dst", "src0", "src1"))
        by_mask(name, (dst, src0, src1), mask, repeat_times, strides, is_set_mask)

    return count_form, mask_form


def unary_forms(name: str) -> tuple[Form, ...]:
    def count_form(dst: LocalTensor, src: LocalTensor, count: int) -> None:
        by_count(name, (dst, src), count)

    def mask_form(
        dst: LocalTensor,
        src: LocalTensor,
        mask: Mask,
        repeat_times: Integral,
        repeat_params: UnaryRepeatParams,
        is_set_mask: bool = True,
    ) -> None:
        strides = strides_of(name, repeat_params, ("dst", "src"), WORD)
        by_mask(name, (dst, src), mask, repeat_times, strides, is_set_mask)

    return count_form, mask_form


def scalar_forms(name: str) -> tuple[Form, ...]:
    def count_form(dst: LocalTensor, src: LocalTensor, scalar: float, count: int, is_set_mask: bool = True) -> None:
        if is_set_mask:
            by_count(name, (dst, src), count, scalar)
        else:
            by_register_alone(name, (dst, src), scalar)

    def mask_form(
        dst: LocalTensor,
        src: LocalTensor,
        scalar: float,
        mask: Mask,
        repeat_times: Integral,
        repeat_params: UnaryRepeatParams,
        is_set_mask: bool = True,
    ) -> None:
        strides = strides_of(name, repeat_params, ("dst", "src"), WORD)
        by_mask(name, (dst, src), mask, repeat_times, strides, is_set_mask, scalar)

    return count_form, mask_form


def duplicate_count(dst: LocalTensor, scalar: float, count: int, is_set_mask: bool = True) -> None:
    (by_count if is_set_mask else flag_dropped)("duplicate", (dst,), count, scalar)


def duplicate_mask(
    dst: LocalTensor,
    scalar: float,
    mask: Mask,
    repeat_times: Integral,
    dst_block_stride: Integral,
    dst_repeat_stride: Integral,
    is_set_mask: bool = True,
) -> None:
    block = signed_byte("duplicate", "dst_block_stride", dst_block_stride)
    repeat = signed_byte("duplicate", "dst_repeat_stride", dst_repeat_stride)
    by_mask("duplicate", (dst,), mask, repeat_times, ((block, repeat),), is_set_mask, scalar)


def forms_of(name: str, row: VectorOp) -> tuple[Form, ...]:
    if not row.sources:
        return duplicate_count, duplicate_mask
    return (binary_forms if len(row.sources) == 2 else scalar_forms if row.scalar else unary_forms)(name)


CALLS = {name: call(*forms_of(name, row), name=name) for name, row in VECTOR_OPS.items()}

"""The forms of the element-wise calls, made from the rows of their table."""

from typing import Any, Protocol, overload

from emulator.api.forms import call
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
    strides_of,
)
from emulator.api.vector.casts import deq_scale
from emulator.api.vector.params import BinaryRepeatParams, UnaryRepeatParams
from emulator.api.vector.reserve import require_reserve
from emulator.isa.dtype import DataType, int32, uint16, uint32
from emulator.isa.hardware import REPEAT
from emulator.isa.vector.elementwise import (
    RoundedShift,
    counted_instruction,
    elementwise_instruction,
    unary_instruction,
)
from emulator.isa.vector.iteration import Iteration, Strides, joined, lanes_of
from emulator.isa.vector.ops import VECTOR_OPS
from emulator.machine.core import running
from emulator.machine.guards.report import report
from emulator.trace.finding import LAST


class BinaryCall(Protocol):
    @overload
    def __call__(
        self, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, is_set_mask: bool = True
    ) -> None: ...
    @overload
    def __call__(
        self,
        dst: LocalTensor,
        src0: LocalTensor,
        src1: LocalTensor,
        mask: Mask,
        repeat_times: int,
        repeat_params: BinaryRepeatParams,
        is_set_mask: bool = True,
    ) -> None: ...


class UnaryCall(Protocol):
    @overload
    def __call__(self, dst: LocalTensor, src: LocalTensor, count: int) -> None: ...
    @overload
    def __call__(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        mask: Mask,
        repeat_times: int,
        repeat_params: UnaryRepeatParams,
        is_set_mask: bool = True,
    ) -> None: ...


class ScalarCall(Protocol):
    @overload
    def __call__(
        self, dst: LocalTensor, src: LocalTensor, scalar: float, count: int, is_set_mask: bool = True
    ) -> None: ...
    @overload
    def __call__(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        scalar: float,
        mask: Mask,
        repeat_times: int,
        repeat_params: UnaryRepeatParams,
        is_set_mask: bool = True,
    ) -> None: ...


Tensors = tuple[LocalTensor, ...]  # The target, then the sources.
BITWISE = ("bitwise_and", "bitwise_or")


def report_approximation(name: str, dtype: DataType, exactly: str) -> None:
    error = "0.1%" if dtype.size == 2 else "0.01%"
    message = f"the chip's {name} can be off by more than {error} in {dtype}, while the emulator's is exact"
    report("approximate", message, f"a test can pass here and fail there; for a precise result, {exactly}").met = LAST


def as_halves(name: str, tensors: Tensors, count: int) -> Tensors:
    """The count forms of And and Or take 32-bit tensors, and still count 16-bit elements."""
    if count * tensors[0].dtype.size <= min(tensor.end - tensor.address for tensor in tensors):
        report(
            "bad-dtype",
            f"{name} counts 16-bit halves even in {tensors[0].dtype} tensors, so it does only {count // 2:,} elements",
            "view the bits with reinterpret_cast(api::uint16), and pass twice the number of 32-bit elements",
            severity="warning",
        )
    return tuple(tensor.view(0, uint16) for tensor in tensors)


def checked_value(name: str, tensors: Tensors, scalar: Any) -> Any:
    """Checks the tensors, and returns the step's value."""
    row, source = VECTOR_OPS[name], tensors[-1].dtype
    for tensor in tensors:
        if tensor.memory.space is not UB or tensor.dtype is not source or (source, source) not in row.dtypes:
            require_pair(name, row.dtypes, *tensors)
            break
    if scalar is None:
        if row.exactly:
            report_approximation(name, source, row.exactly)
        return deq_scale(name) if row.scalar else None
    if name.startswith("shift"):
        return field(name, "scalar", operand(name, scalar, source), source.bitwidth)
    return operand(name, scalar, source)


def by_count(name: str, tensors: Tensors, count: int, scalar: Any = None) -> None:
    if name in BITWISE and all(tensor.dtype in (int32, uint32) for tensor in tensors):
        tensors = as_halves(name, tensors, count)
    value = checked_value(name, tensors, scalar)
    instruction = counted_instruction(name, tensors[-1].dtype, tensors[0].dtype, counted(name, count))
    if name == "add_deq_relu":
        require_reserve(name, count * int32.size)
    issue_on(instruction, *tensors, value=value)


def by_iteration(name: str, tensors: Tensors, iteration: Iteration, strides: tuple[Strides, ...], value: Any) -> None:
    check_target(name, iteration, strides[0])
    if name == "add_deq_relu":
        require_reserve(name, iteration.repeats * REPEAT)
    instruction = elementwise_instruction(name, tensors[-1].dtype, tensors[0].dtype, iteration, strides)
    issue_on(instruction, *tensors, value=value)


def by_mask(
    name: str,
    tensors: Tensors,
    mask: Mask,
    repeat_times: int,
    strides: tuple[Strides, ...],
    is_set_mask: bool,
    scalar: Any = None,
) -> None:
    value = checked_value(name, tensors, scalar)
    lanes, repeats = lanes_of(tensors[0].dtype, tensors[-1].dtype), field(name, "repeat_times", repeat_times)
    by_iteration(name, tensors, masked(name, lanes, mask, repeats, is_set_mask), strides, value)


def by_register_alone(name: str, tensors: Tensors, scalar: Any = None) -> None:
    """A count form with is_set_mask=False ignores its count: it is one repeat, under the mask register."""
    value = checked_value(name, tensors, scalar)
    lanes = lanes_of(tensors[0].dtype, tensors[-1].dtype)
    strides = tuple(joined(lanes, tensor.dtype) for tensor in tensors)
    by_iteration(name, tensors, by_register(name, lanes, 1), strides, value)


def by_count_or_register(name: str, tensors: Tensors, count: int, scalar: Any = None) -> None:
    """These count forms honour is_set_mask=False only in counter mode."""
    if running.core.registers.counter_mode:
        by_register_alone(name, tensors, scalar)
    else:
        by_count(name, tensors, count, scalar)


def binary(name: str) -> BinaryCall:
    def count_form(
        dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, count: int, is_set_mask: bool = True
    ) -> None:
        (by_count if is_set_mask else by_count_or_register)(name, (dst, src0, src1), count)

    def mask_form(
        dst: LocalTensor,
        src0: LocalTensor,
        src1: LocalTensor,
        mask: Mask,
        repeat_times: int,
        repeat_params: BinaryRepeatParams,
        is_set_mask: bool = True,
    ) -> None:
        strides = strides_of(name, repeat_params, ("dst", "src0", "src1"))
        by_mask(name, (dst, src0, src1), mask, repeat_times, strides, is_set_mask)

    return call(count_form, mask_form, name=name)


def unary(name: str) -> UnaryCall:
    def count_form(dst: LocalTensor, src: LocalTensor, count: int) -> None:
        by_count(name, (dst, src), count)

    def mask_form(
        dst: LocalTensor,
        src: LocalTensor,
        mask: Mask,
        repeat_times: int,
        repeat_params: UnaryRepeatParams,
        is_set_mask: bool = True,
    ) -> None:
        strides = strides_of(name, repeat_params, ("dst", "src"), WORD)
        by_mask(name, (dst, src), mask, repeat_times, strides, is_set_mask)

    return call(count_form, mask_form, name=name)


def with_scalar(name: str) -> ScalarCall:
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
        repeat_times: int,
        repeat_params: UnaryRepeatParams,
        is_set_mask: bool = True,
    ) -> None:
        strides = strides_of(name, repeat_params, ("dst", "src"), WORD)
        by_mask(name, (dst, src), mask, repeat_times, strides, is_set_mask, scalar)

    return call(count_form, mask_form, *[shift_right_rounding] * (name == "shift_right"), name=name)


def shift_right_rounding(
    dst: LocalTensor,
    src: LocalTensor,
    scalar: float,
    mask: Mask,
    repeat_times: int,
    repeat_params: UnaryRepeatParams,
    is_set_mask: bool,
    round_en: bool,
) -> None:
    name, dtype = "shift_right", src.dtype
    strides = strides_of(name, repeat_params, ("dst", "src"), WORD)
    if not round_en or dtype.numpy.kind == "u":
        by_mask(name, (dst, src), mask, repeat_times, strides, is_set_mask, scalar)
        return
    bits = checked_value(name, (dst, src), scalar)
    iteration = masked(name, lanes_of(dtype), mask, field(name, "repeat_times", repeat_times), is_set_mask)
    check_target(name, iteration, strides[0])
    issue_on(unary_instruction(RoundedShift, name, name, dtype, dtype, iteration, strides), dst, src, value=bits)


def duplicate_count(dst: LocalTensor, scalar: float, count: int, is_set_mask: bool = True) -> None:
    (by_count if is_set_mask else by_count_or_register)("duplicate", (dst,), count, scalar)


def duplicate_mask(
    dst: LocalTensor,
    scalar: float,
    mask: Mask,
    repeat_times: int,
    dst_block_stride: int,
    dst_repeat_stride: int,
    is_set_mask: bool = True,
) -> None:
    block = field("duplicate", "dst_block_stride", dst_block_stride)
    repeat = field("duplicate", "dst_repeat_stride", dst_repeat_stride)
    by_mask("duplicate", (dst,), mask, repeat_times, ((block, repeat),), is_set_mask, scalar)


duplicate = call(duplicate_count, duplicate_mask, name="duplicate")

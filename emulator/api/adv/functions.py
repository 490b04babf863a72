"""The forms of the element-wise high-level calls."""

from typing import Any, Protocol

from emulator.api.adv.arguments import WRITE, Buffer, apply, issue_with_buffer, part, require_apart, size_of, work_bytes
from emulator.api.forms import call
from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import alike, counted, operand, require_pair
from emulator.api.vector.arithmetic import by_count
from emulator.isa.hardware import REPEAT
from emulator.isa.high_level.by_channel import progression
from emulator.isa.high_level.formula import Work
from emulator.isa.vector.functions import FUNCTIONS, function_instruction
from emulator.isa.vector.ops import NUMBERS


def evaluate(
    name: str,
    dst: LocalTensor,
    sources: tuple[LocalTensor, ...],
    count: int | None,
    buffer: Buffer,
    *scalars: Any,
    reuses: bool = False,
) -> None:
    """A call that `reuses` its source may make do with less work buffer."""
    row, dtype = FUNCTIONS[name], sources[0].dtype
    require_pair(name, row.dtypes, dst, *sources)
    count = counted(name, size_of(sources[0]) if count is None else count)
    for source in () if row.in_place else sources:
        require_apart(name, dst, source, count)
    factor = row.work[dtype.size > 2]
    work = work_bytes(name, buffer, count * dtype.size if factor else 0, (factor - reuses) * REPEAT)
    value = tuple(None if scalar is None else operand(name, scalar, dtype) for scalar in scalars) or None
    instruction = function_instruction(name, dtype, dst.dtype, len(sources), count, work)
    issue_with_buffer(instruction, (dst, *sources), buffer, value)


class UnaryFunction(Protocol):
    def __call__(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        count: int | None = None,
        temp_buffer: Buffer = None,
        is_reuse_source: bool = False,
    ) -> None: ...


class BinaryFunction(Protocol):
    def __call__(
        self,
        dst: LocalTensor,
        src0: LocalTensor,
        src1: LocalTensor,
        count: int | None = None,
        temp_buffer: Buffer = None,
        is_reuse_source: bool = False,
    ) -> None: ...


class ScalarFunction(Protocol):
    def __call__(
        self, dst: LocalTensor, src: LocalTensor, scalar: float, count: int | None = None, temp_buffer: Buffer = None
    ) -> None: ...


def unary(name: str) -> UnaryFunction:
    def form(
        dst: LocalTensor,
        src: LocalTensor,
        count: int | None = None,
        temp_buffer: Buffer = None,
        is_reuse_source: bool = False,
    ) -> None:
        evaluate(name, dst, (src,), count, temp_buffer, reuses=is_reuse_source)

    return call(form, name=name)


def binary(name: str) -> BinaryFunction:
    def form(
        dst: LocalTensor,
        src0: LocalTensor,
        src1: LocalTensor,
        count: int | None = None,
        temp_buffer: Buffer = None,
        is_reuse_source: bool = False,
    ) -> None:
        evaluate(name, dst, (src0, src1), count, temp_buffer)

    return call(form, name=name)


def with_scalar(name: str) -> ScalarFunction:
    def form(
        dst: LocalTensor, src: LocalTensor, scalar: float, count: int | None = None, temp_buffer: Buffer = None
    ) -> None:
        evaluate(name, dst, (src,), count, temp_buffer, scalar)

    return call(form, name=name)


@call
def power(
    dst: LocalTensor,
    src0: LocalTensor | float,
    src1: LocalTensor | float,
    count: int | None = None,
    temp_buffer: Buffer = None,
    is_reuse_source: bool = False,
) -> None:
    tensors = tuple(each for each in (src0, src1) if isinstance(each, LocalTensor))
    if not tensors:
        raise TypeError("power takes a LocalTensor as its base, as its exponent, or as both")
    scalars = [None if isinstance(each, LocalTensor) else each for each in (src0, src1)]
    evaluate("power", dst, tensors, count, temp_buffer, *scalars if len(tensors) == 1 else ())


@call
def exp(
    dst: LocalTensor,
    src: LocalTensor,
    count: int,
    taylor_expand_level: int,
    temp_buffer: Buffer = None,
    is_reuse_source: bool = False,
) -> None:
    evaluate("exp", dst, (src,), count, temp_buffer, reuses=is_reuse_source)


@call
def axpy(
    dst: LocalTensor,
    src: LocalTensor,
    scalar: float,
    count: int | None = None,
    temp_buffer: Buffer = None,
    is_reuse_source: bool = False,
) -> None:
    count = size_of(src) if count is None else count
    require_apart("axpy", dst, src, count)
    by_count("axpy", (dst, src), count, scalar)


@call
def swiglu(
    dst_tensor: LocalTensor,
    src_tensor0: LocalTensor,
    src_tensor1: LocalTensor,
    scalar_value: float = 1.0,
    shared_tmp_buffer: Buffer = None,
    cal_count: int | None = None,
) -> None:
    evaluate("swiglu", dst_tensor, (src_tensor0, src_tensor1), cal_count, shared_tmp_buffer, scalar_value)


@call
def arange(dst: LocalTensor, first_value: float, diff_value: float, count: int) -> None:
    dtype = alike("arange", NUMBERS, dst)
    scalars = (operand("arange", value, dtype) for value in (first_value, diff_value))
    operands = [part("dst", WRITE, dst, 1, counted("arange", count))]
    apply("arange", progression, operands, Work("adds", "adds"), None, *scalars, length=count, room=(0, 0))

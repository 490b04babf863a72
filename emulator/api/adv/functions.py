"""The forms of the element-wise high-level calls."""

from dataclasses import dataclass
from typing import Protocol

from emulator.api.adv.arguments import given, work_bytes
from emulator.api.forms import call
from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import counted, issue_on, operand, require_pair
from emulator.api.vector.arithmetic import by_count
from emulator.isa.vector.functions import FUNCTIONS, function_instruction
from emulator.machine.guards.report import report


@dataclass
class QuantConfig:
    calc_count: int = 0
    offset_count: int = 0
    scale_count: int = 0
    work_local_size: int = 0


def count_of(src: LocalTensor, count: int | None) -> int:
    return (src.end - src.address) // src.dtype.size if count is None else count


def evaluate(
    name: str,
    dst: LocalTensor,
    sources: tuple[LocalTensor, ...],
    count: int | None,
    buffer: LocalTensor | None,
    *scalars: float,
) -> None:
    row, dtype = FUNCTIONS[name], sources[0].dtype
    require_pair(name, row.dtypes, dst, *sources)
    count = counted(name, count_of(sources[0], count))
    end = dst.address + count * dst.dtype.size
    if not row.in_place and any(dst.address - count * dtype.size < src.address < end for src in sources):
        message = f"adv.{name} writes to its own source, which the library's documentation rules out"
        report("overlap", message, "write the result to another tensor", severity="warning")
    work = work_bytes(name, buffer, count * dtype.size if row.uses_buffer else 0)
    if buffer is not None and any(
        t.address - work < buffer.address < t.address + count * t.dtype.size for t in (dst, *sources)
    ):
        report("overlap", f"adv.{name}'s work buffer shares bytes with an operand", "give it a buffer of its own")
    value = tuple(operand(name, scalar, dtype) for scalar in scalars) or None
    issue_on(function_instruction(name, dtype, dst.dtype, count, work), dst, *sources, *given(buffer), value=value)


class UnaryFunction(Protocol):
    def __call__(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        count: int | None = None,
        temp_buffer: LocalTensor | None = None,
        is_reuse_source: bool = False,
    ) -> None: ...


class BinaryFunction(Protocol):
    def __call__(
        self,
        dst: LocalTensor,
        src0: LocalTensor,
        src1: LocalTensor,
        count: int | None = None,
        temp_buffer: LocalTensor | None = None,
        is_reuse_source: bool = False,
    ) -> None: ...


def unary(name: str) -> UnaryFunction:
    def form(
        dst: LocalTensor,
        src: LocalTensor,
        count: int | None = None,
        temp_buffer: LocalTensor | None = None,
        is_reuse_source: bool = False,
    ) -> None:
        evaluate(name, dst, (src,), count, temp_buffer)

    return call(form, name=name)


def binary(name: str) -> BinaryFunction:
    def form(
        dst: LocalTensor,
        src0: LocalTensor,
        src1: LocalTensor,
        count: int | None = None,
        temp_buffer: LocalTensor | None = None,
        is_reuse_source: bool = False,
    ) -> None:
        evaluate(name, dst, (src0, src1), count, temp_buffer)

    return call(form, name=name)


@call
def exp(
    dst: LocalTensor,
    src: LocalTensor,
    count: int,
    taylor_expand_level: int,
    temp_buffer: LocalTensor | None = None,
    is_reuse_source: bool = False,
) -> None:
    evaluate("exp", dst, (src,), count, temp_buffer)


@call
def axpy(
    dst: LocalTensor,
    src: LocalTensor,
    scalar: float,
    count: int | None = None,
    temp_buffer: LocalTensor | None = None,
    is_reuse_source: bool = False,
) -> None:
    by_count("axpy", (dst, src), count_of(src, count), scalar)


@call
def quant(
    dst: LocalTensor,
    src: LocalTensor,
    scale: float,
    offset: float,
    count: int | None = None,
    temp_buffer: LocalTensor | None = None,
    reuse_source: bool = False,
    config: QuantConfig | None = None,
) -> None:
    if config and config.calc_count and config.work_local_size:
        count = int(config.calc_count)
    evaluate("quant", dst, (src,), count, temp_buffer, scale, offset)


@call
def swiglu(
    dst_tensor: LocalTensor,
    src_tensor0: LocalTensor,
    src_tensor1: LocalTensor,
    scalar_value: float = 1.0,
    shared_tmp_buffer: LocalTensor | None = None,
    cal_count: int | None = None,
) -> None:
    evaluate("swiglu", dst_tensor, (src_tensor0, src_tensor1), cal_count, shared_tmp_buffer, scalar_value)

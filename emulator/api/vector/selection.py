"""The forms of compare and select, and the comparison register between them."""

from typing import Any

import numpy as np

from emulator.api.enums import CMPMODE, SelMode
from emulator.api.forms import call
from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import (
    WORD,
    Mask,
    alike,
    by_register,
    check_target,
    counted,
    element_count,
    field,
    free_bytes,
    in_ub,
    issue_on,
    masked,
    operand,
    skipped,
    strides_of,
    typed,
)
from emulator.api.vector.params import BinaryRepeatParams, UnaryRepeatParams
from emulator.api.vector.reserve import RESERVE, left_alone, require_reserve
from emulator.api.vector.tensor_from_address import tensor_at
from emulator.isa.dtype import DataType, int8, int32, uint8, uint16, uint32, uint64
from emulator.isa.hardware import REPEAT
from emulator.isa.vector import selection
from emulator.isa.vector.iteration import DENSE, Iteration, Strides, lanes_of
from emulator.isa.vector.ops import FLOATS
from emulator.machine.core import running
from emulator.machine.guards.report import report
from emulator.machine.guards.unwritten import mark_written

Sources = tuple[LocalTensor, ...]
CMP_MASK_ROOM = 128  # Bytes that the documentation asks for, though the register has fewer.


def compared_type(name: str, mode: CMPMODE, dst: LocalTensor, sources: Sources) -> DataType:
    typed(name, "dst", dst, uint8, int8)
    if sources[0].dtype is int32 and mode is not CMPMODE.EQ:
        name = f"{name} in mode {mode.name}"
    return alike(name, (*FLOATS, int32) if mode is CMPMODE.EQ else FLOATS, *sources)


def compare_by_count(name: str, dst: LocalTensor, sources: Sources, scalar: Any, mode: CMPMODE, count: int) -> None:
    lanes = lanes_of(compared_type(name, mode, dst, sources))
    repeats, dropped = divmod(element_count(name, count), lanes)
    if dropped:
        report(
            "bad-parameter",
            f"{name} gets count = {count:,} and works in whole repeats of {REPEAT} bytes,"
            f" so it skips the last {dropped} elements",
            f"round the count up to {(repeats + 1) * lanes:,}, and size the tensors for that",
        )
        mark_written(dst, repeats * lanes // 8, -(-count // 8))
    compare_repeats(name, dst, sources, scalar, mode, repeats, (DENSE,) * len(sources))


def compare_repeats(
    name: str,
    dst: LocalTensor,
    sources: Sources,
    scalar: Any,
    mode: CMPMODE,
    repeats: int,
    strides: tuple[Strides, ...],
) -> None:
    """The A2 compares every lane, whatever the mask, and ignores the target's strides."""
    dtype = compared_type(name, mode, dst, sources)
    instruction = selection.compare_instruction(
        name, mode.name, dtype, Iteration.full(lanes_of(dtype), repeats), strides
    )
    issue_on(instruction, dst, *sources, value=None if scalar is None else operand(name, scalar, dtype))


def compare_count(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, cmp_mode: CMPMODE, count: int) -> None:
    compare_by_count("compare", dst, (src0, src1), None, cmp_mode, count)


def compare_mask(
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    cmp_mode: CMPMODE,
    mask: Mask,
    repeat_times: int,
    repeat_params: BinaryRepeatParams,
) -> None:
    repeats = field("compare", "repeat_times", repeat_times)
    strides = strides_of("compare", repeat_params, ("src0", "src1"))
    compare_repeats("compare", dst, (src0, src1), None, cmp_mode, repeats, strides)


def compare_into_register(
    src0: LocalTensor,
    src1: LocalTensor,
    cmp_mode: CMPMODE,
    mask: Mask,
    repeat_params: BinaryRepeatParams,
    is_set_mask: bool = True,
) -> None:
    dtype = alike("compare", FLOATS, src0, src1)
    iteration = masked("compare", lanes_of(dtype), mask, 1, is_set_mask)
    strides = strides_of("compare", repeat_params, ("src0", "src1"))
    instruction = selection.register_compare_instruction(dtype, Iteration.full(iteration.lanes, 1), strides)
    issue_on(instruction, src0, src1)
    a, b = (tensor.peek(each.layout) for tensor, each in zip((src0, src1), instruction.operands, strict=True))
    bits = selection.compare(cmp_mode.name, a, b).tobytes()
    running.core.registers.compare_bits = bits.ljust(selection.REGISTER_BYTES, b"\0")


def compare_scalar_count(
    dst: LocalTensor, src0: LocalTensor, src1_scalar: float, cmp_mode: CMPMODE, count: int
) -> None:
    compare_by_count("compare_scalar", dst, (src0,), src1_scalar, cmp_mode, count)


def compare_scalar_mask(
    dst: LocalTensor,
    src0: LocalTensor,
    src1_scalar: float,
    cmp_mode: CMPMODE,
    mask: Mask,
    repeat_times: int,
    repeat_params: UnaryRepeatParams,
) -> None:
    repeats = field("compare_scalar", "repeat_times", repeat_times)
    strides = strides_of("compare_scalar", repeat_params, ("src",), WORD)
    compare_repeats("compare_scalar", dst, (src0,), src1_scalar, cmp_mode, repeats, strides)


@call
def get_cmp_mask(dst: LocalTensor) -> None:
    in_ub("get_cmp_mask", dst)
    if selection.REGISTER_BYTES <= (room := dst.end - dst.address) < CMP_MASK_ROOM:
        message = f"get_cmp_mask needs a target of {CMP_MASK_ROOM} bytes, and gets {room}"
        report("out-of-bounds", message, f"make the buffer {CMP_MASK_ROOM} bytes", severity="warning")
    issue_on(selection.GET_CMP_MASK, dst, value=running.core.registers.compare_bits)


@call
def set_cmp_mask(src: LocalTensor) -> None:
    in_ub("set_cmp_mask", src)
    issue_on(selection.SET_CMP_MASK, src)
    running.core.registers.compare_bits = src.peek(selection.SET_CMP_MASK.operands[0].layout).tobytes()


def check_reserve(mode: SelMode) -> None:
    if mode is not SelMode.VSEL_CMPMASK_SPR and free_bytes() < RESERVE and not left_alone():
        require_reserve(f"select in mode {mode.name}")


def select_lanes(
    dst: LocalTensor,
    bits: LocalTensor | bytes,
    src0: LocalTensor,
    src1: LocalTensor | float,
    mode: SelMode,
    iteration: Iteration,
    strides: tuple[Strides, ...],
) -> None:
    sources = (src0, src1) if isinstance(src1, LocalTensor) else (src0,)
    dtype = alike("select", FLOATS, dst, *sources)
    if (mode is SelMode.VSEL_TENSOR_SCALAR_MODE) != (len(sources) == 1):
        kind, fitting = ("scalar", "SCALAR") if len(sources) == 1 else ("tensor", "TENSOR")
        message = f"select gets a {kind} as src1, which mode {mode.name} does not take"
        report("bad-parameter", message, f"pass api::SelMode.VSEL_TENSOR_{fitting}_MODE")
    check_target("select", iteration, strides[0])
    reuses_bits = mode is SelMode.VSEL_CMPMASK_SPR and len(sources) == 2
    strides = strides[: 1 + len(sources)]
    instruction = selection.select_instruction(dtype, iteration, strides, reuses_bits, isinstance(bits, bytes))
    if isinstance(bits, bytes):
        issue_on(instruction, dst, *sources, value=bits)
    else:
        typed("select", "sel_mask", bits, uint8, uint16, uint32, uint64)
        issue_on(instruction, dst, bits, *sources, value=operand("select", src1, dtype) if len(sources) == 1 else None)


def select_count(
    dst: LocalTensor, sel_mask: LocalTensor, src0: LocalTensor, src1: LocalTensor | float, sel_mode: SelMode, count: int
) -> None:
    iteration = Iteration.counted(lanes_of(dst.dtype), counted("select", count))
    check_reserve(sel_mode)
    select_lanes(dst, sel_mask, src0, src1, sel_mode, iteration, (DENSE,) * 3)


def select_strides(params: BinaryRepeatParams) -> tuple[Strides, ...]:
    return strides_of("select", params, ("dst", "src0", "src1"))


def select_mask(
    dst: LocalTensor,
    sel_mask: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor | float,
    sel_mode: SelMode,
    mask: Mask,
    repeat_times: int,
    repeat_params: BinaryRepeatParams,
    is_set_mask: bool = True,
) -> None:
    iteration = masked("select", lanes_of(dst.dtype), mask, field("select", "repeat_times", repeat_times), is_set_mask)
    check_reserve(sel_mode)
    select_lanes(dst, sel_mask, src0, src1, sel_mode, iteration, select_strides(repeat_params))


def select_register_scalar(
    dst: LocalTensor,
    sel_mask: LocalTensor,
    src0: LocalTensor,
    repeat_times: int,
    repeat_params: BinaryRepeatParams,
) -> None:
    """The comparison register holds the scalar."""
    iteration = by_register("select", lanes_of(dst.dtype), field("select", "repeat_times", repeat_times))
    scalar = np.frombuffer(running.core.registers.compare_bits, dst.dtype.numpy)[0]
    select_lanes(dst, sel_mask, src0, scalar, SelMode.VSEL_TENSOR_SCALAR_MODE, iteration, select_strides(repeat_params))


def select_register(
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    *,
    repeat_times: int,
    repeat_params: BinaryRepeatParams,
    sel_mode: SelMode,
) -> None:
    """The comparison register holds the bits, or with VSEL_TENSOR_TENSOR_MODE their address."""
    if skipped("select"):
        return
    iteration = by_register("select", lanes_of(dst.dtype), field("select", "repeat_times", repeat_times))
    held = running.core.registers.compare_bits
    bits: LocalTensor | bytes = held
    if sel_mode is SelMode.VSEL_TENSOR_TENSOR_MODE:
        bits = tensor_at("select", int.from_bytes(held[:4], "little")).view(0, uint8)
    select_lanes(dst, bits, src0, src1, sel_mode, iteration, select_strides(repeat_params))


compare = call(compare_count, compare_mask, compare_into_register, name="compare")
compare_scalar = call(compare_scalar_count, compare_scalar_mask, name="compare_scalar")
select = call(select_count, select_mask, select_register_scalar, select_register, name="select")

"""Conversions between element types, and the scale that the dequantising ones use."""

from dataclasses import dataclass

import numpy as np

from emulator.api.enums import RoundMode
from emulator.api.forms import call
from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import (
    WORD,
    Mask,
    check_target,
    counted,
    field,
    in_ub,
    issue_on,
    masked,
    operand,
    require_pair,
    strides_of,
)
from emulator.api.vector.params import UnaryRepeatParams
from emulator.isa.cube.fixpipe import SIGNED_BIT
from emulator.isa.dtype import DataType, float16, int4, int8, int16, int32, uint8, uint64
from emulator.isa.vector.elementwise import Cast, unary_instruction
from emulator.isa.vector.iteration import Iteration, Strides, joined, lanes_of, nothing
from emulator.isa.vector.narrow_casts import PER_BLOCK, int4_cast_instruction, requantise_instruction
from emulator.isa.vector.rounding import CASTS
from emulator.machine.core import running
from emulator.machine.guards.report import report, stop

FIRST_OF_PAIRS = (1 << 128) // 3  # Every other bit of a mask.


def set_half_scale(scale: float) -> None:
    running.core.registers.deq_scale = operand("set_deq_scale", scale, float16)
    issue_on(nothing("set_deq_scale"))


@dataclass
class VdeqInfo:
    scale: list[float]
    offset: list[int]
    sign_mode: list[bool]


def parameter(scale: float, offset: int, signed: bool) -> int:
    """As the chip packs them: a float32, and an offset of 9 bits."""
    return int(np.float32(scale).view(np.uint32)) | (int(offset) & 0x1FF) << 37 | bool(signed) << SIGNED_BIT


def set_requantising_scale(scale: float, offset: int, sign_mode: bool) -> None:
    running.core.registers.deq_parameters = (parameter(scale, offset, sign_mode),)
    issue_on(nothing("set_deq_scale"))


def set_scale_for_each_lane(vdeq: LocalTensor, vdeq_info: VdeqInfo) -> None:
    lists = vdeq_info.scale, vdeq_info.offset, vdeq_info.sign_mode
    if any(len(each) != PER_BLOCK for each in lists):
        raise TypeError(f"a VdeqInfo has {PER_BLOCK} scales, offsets and sign modes")
    running.core.registers.deq_parameters = packed = tuple(map(parameter, *lists))
    for lane, value in enumerate(packed):
        vdeq.view(0, uint64).set_value(lane, value)


set_deq_scale = call(set_half_scale, set_requantising_scale, set_scale_for_each_lane, name="set_deq_scale")


def deq_scale(name: str) -> float:
    scale = running.core.registers.deq_scale
    if scale is None:
        message = f"{name} from int32 to float16 multiplies by a scale, and none is set"
        report("bad-parameter", message, "call api::set_deq_scale(1.0) first")
    return 1.0 if scale is None else scale


def route(source: DataType, target: DataType) -> list[DataType]:
    """The shortest chain of casts that loses nothing on the way, or an empty one."""
    chains = [[source]]
    for chain in chains:
        for start, end in CASTS:
            if start is chain[-1] and end is target:
                return [*chain, end]
            if start is chain[-1] and end.is_float() and end not in chain:
                chains.append([*chain, end])
    return []


def check_cast(dst: LocalTensor, src: LocalTensor, mode: str) -> None:
    in_ub("cast", dst, src)
    modes = CASTS.get((src.dtype, dst.dtype))
    if modes is None:
        targets = ", ".join(str(target) for source, target in CASTS if source is src.dtype) or "nothing"
        chain = route(src.dtype, dst.dtype)
        help = f"go in steps: {' to '.join(map(str, chain))}" if chain else "view the bytes with reinterpret_cast"
        stop(
            "bad-dtype",
            f"cast does not go from {src.dtype} to {dst.dtype} on this chip; {src.dtype} goes to {targets}",
            "copy it with api::data_copy" if src.dtype is dst.dtype else help,
        )
    if mode not in modes:
        message = f"cast from {src.dtype} to {dst.dtype} has no mode {mode}; it takes {', '.join(modes)}"
        report("bad-parameter", message, f"pass api::RoundMode.{modes[0]}")


def issue_cast(
    dst: LocalTensor, src: LocalTensor, mode: str, iteration: Iteration, strides: tuple[Strides, ...]
) -> None:
    modes = CASTS[src.dtype, dst.dtype]
    if int4 in (src.dtype, dst.dtype):
        if (iteration.total or 0) % 2 or (iteration.mask ^ iteration.mask >> 1) & FIRST_OF_PAIRS:
            report(
                "bad-parameter", "cast works on whole bytes of int4", "give an even count, or set mask bits in pairs"
            )
        issue_on(int4_cast_instruction(mode, dst.dtype is int4, iteration, strides), dst, src)
        return
    scale = deq_scale("cast") if (src.dtype, dst.dtype) == (int32, float16) else None
    instruction = unary_instruction(
        Cast, "cast", mode if mode in modes else modes[0], src.dtype, dst.dtype, iteration, strides
    )
    issue_on(instruction, dst, src, value=scale)


def cast_count(dst: LocalTensor, src: LocalTensor, round_mode: RoundMode, count: int) -> None:
    check_cast(dst, src, round_mode.name)
    lanes = lanes_of(dst.dtype, src.dtype)
    strides = joined(lanes, dst.dtype), joined(lanes, src.dtype)
    issue_cast(dst, src, round_mode.name, Iteration.counted(lanes, counted("cast", count)), strides)


def cast_mask(
    dst: LocalTensor,
    src: LocalTensor,
    round_mode: RoundMode,
    mask: Mask,
    repeat_times: int,
    repeat_params: UnaryRepeatParams,
    is_set_mask: bool = True,
) -> None:
    check_cast(dst, src, round_mode.name)
    repeats = field("cast", "repeat_times", repeat_times)
    iteration = masked("cast", lanes_of(dst.dtype, src.dtype), mask, repeats, is_set_mask)
    strides = strides_of("cast", repeat_params, ("dst", "src"), WORD)
    check_target("cast", iteration, strides[0])
    issue_cast(dst, src, round_mode.name, iteration, strides)


cast = call(cast_count, cast_mask, name="cast")


def requantise(
    dst: LocalTensor,
    src: LocalTensor,
    iteration: Iteration,
    strides: tuple[Strides, ...],
    by_lane: bool,
    high_half: bool,
) -> None:
    require_pair("cast_deq", ((int16, int8), (int16, uint8), (int32, float16)), dst, src)
    if src.dtype is int32:
        issue_cast(dst, src, "CAST_RINT", iteration, strides)
        return
    parameters = running.core.registers.deq_parameters
    if len(parameters) != (PER_BLOCK if by_lane else 1):
        wanted = "a tensor and a VdeqInfo" if by_lane else "a scale, an offset and a sign mode"
        stop(
            "bad-parameter",
            f"cast_deq with is_vec_deq={by_lane} finds no such scale",
            f"call api::set_deq_scale with {wanted}",
        )
    issue_on(requantise_instruction(dst.dtype, iteration, strides, high_half), dst, src, value=parameters)


def cast_deq_count(
    dst: LocalTensor, src: LocalTensor, count: int, is_vec_deq: bool = True, half_block: bool = True
) -> None:
    lanes = lanes_of(src.dtype)
    strides = joined(lanes, float16), joined(lanes, src.dtype)
    requantise(dst, src, Iteration.counted(lanes, counted("cast_deq", count)), strides, is_vec_deq, half_block)


def cast_deq_mask(
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeat_times: int,
    repeat_params: UnaryRepeatParams,
    is_set_mask: bool = True,
    is_vec_deq: bool = True,
    half_block: bool = True,
) -> None:
    iteration = masked(
        "cast_deq", lanes_of(src.dtype), mask, field("cast_deq", "repeat_times", repeat_times), is_set_mask
    )
    requantise(dst, src, iteration, strides_of("cast_deq", repeat_params, ("dst", "src"), WORD), is_vec_deq, half_block)


cast_deq = call(cast_deq_count, cast_deq_mask, name="cast_deq")

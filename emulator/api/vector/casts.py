"""Conversions between element types, and the scale that the dequantising ones use."""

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
    strides_of,
)
from emulator.api.vector.params import UnaryRepeatParams
from emulator.isa.dtype import DataType, float16, int32
from emulator.isa.vector.elementwise import Cast, unary_instruction
from emulator.isa.vector.iteration import Iteration, Strides, joined, lanes_of, nothing
from emulator.isa.vector.rounding import CASTS
from emulator.machine.core import running
from emulator.machine.guards.report import report, stop, unsupported


def set_half_scale(scale: float) -> None:
    running.core.registers.deq_scale = operand("set_deq_scale", scale, float16)
    issue_on(nothing("set_deq_scale"))


def set_requantizing_scale(scale: float, offset: int, sign_mode: bool) -> None:
    unsupported("set_deq_scale with an offset, which only cast_deq uses,")


set_deq_scale = call(set_half_scale, set_requantizing_scale, name="set_deq_scale")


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

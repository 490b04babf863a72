"""Turns a vector call's count, mask, strides and scalar into lanes and numbers, and reports what does not fit."""

from collections.abc import Collection, Sequence
from numbers import Integral
from typing import Any

from emulator.api.scalars import converted, plain
from emulator.api.tensor import LocalTensor
from emulator.isa.dtype import DataType, bfloat16
from emulator.isa.hardware import CAPACITY, Space
from emulator.isa.instruction import Instruction
from emulator.isa.vector.iteration import Iteration, Strides, nothing
from emulator.isa.vector.ops import Pairs
from emulator.machine.core import running
from emulator.machine.guards.arguments import check_narrowed, in_range, require_dtype, require_same_dtype, require_space
from emulator.machine.guards.modes import check_mask_as_count, check_mask_register, report_bits_as_count
from emulator.machine.guards.report import report, stop
from emulator.machine.issue import issue, issue_with
from emulator.machine.registers import FULL_MASK, MaskUse, Setting

Mask = int | list[int]
UB = Space.UB
BYTE, WORD, LONG = 0xFF, 0xFFFF, (1 << 64) - 1
MAX_COUNT = 1 << 20  # Far beyond UB. Larger operands are not even laid out.


def issue_on(instruction: Instruction, *tensors: LocalTensor, value: Any = None) -> None:
    """Leaves out the last tensors if the instruction does not use them: a work buffer, or all if it has no lane."""
    issue_with(instruction, tensors[: len(instruction.operands)], value)


def skipped(call: str) -> bool:
    """Whether this is a cube core, whose UB holds no data that a call could depend on."""
    if running.core.info.cube:
        issue(nothing(call))
    return running.core.info.cube


def free_bytes() -> int:
    """The UB above the last init_buffer, which some calls use without being given it."""
    arena = running.core.arena(UB)
    return arena.size - arena.used


def in_ub(call: str, *tensors: LocalTensor) -> None:
    for tensor in tensors:
        if tensor.memory.space is not UB:
            require_space(call, "its tensors", tensor, UB)


def alike(call: str, accepted: Collection[DataType], *tensors: LocalTensor) -> DataType:
    """Checks tensors that share one type, and returns it."""
    in_ub(call, *tensors)
    dtype = tensors[0].dtype
    require_same_dtype(call, *tensors)
    if dtype not in accepted:
        require_dtype(call, dtype, accepted, dtype_help(dtype, accepted))
    return dtype


def typed(call: str, name: str, tensor: LocalTensor, *accepted: DataType) -> None:
    """Checks a tensor of offsets, indices or bits."""
    in_ub(call, tensor)
    if tensor.dtype not in accepted:
        require_dtype(f"{call}'s {name}", tensor.dtype, accepted, "view the same bytes with reinterpret_cast")


def dtype_help(dtype: DataType, accepted: Collection[DataType]) -> str:
    if dtype is bfloat16:
        return "cast to float32, compute, and cast back"
    if all(each.is_int() for each in accepted):
        return f"view the bits with reinterpret_cast(api::{next(iter(accepted))}), and scale the count to match"
    return ""


def require_pair(call: str, pairs: Pairs, target: LocalTensor, *sources: LocalTensor) -> None:
    """Checks a call whose target may have another type than its sources."""
    if all(source is result for source, result in pairs):
        alike(call, [source for source, _ in pairs], target, *sources)
        return
    in_ub(call, target, *sources)
    require_same_dtype(call, *sources)
    if (sources[0].dtype, target.dtype) not in pairs:
        accepted = ", ".join(f"{source} to {result}" for source, result in pairs)
        message = f"{call} does not go from {sources[0].dtype} to {target.dtype} on this chip; it takes {accepted}"
        stop("bad-dtype", message, "convert with api::cast")


def field(call: str, name: str, value: Any, high: int = BYTE, low: int = 0) -> int:
    """A number for one of an instruction's fields."""
    return min(in_range(call, name, value, low, high), max(high, 4 * BYTE))


def element_count(call: str, count: int) -> int:
    if count < 0:
        report("bad-parameter", f"{call} gets count = {count:,}", "check the arithmetic of the last tile's length")
    elif count > MAX_COUNT:
        message = f"{call} gets count = {count:,}, and all of UB holds {CAPACITY[UB]:,} bytes"
        report("out-of-bounds", message, "count the elements of one tile, not those of the whole array")
    else:
        return count
    return 0


def leave_mask(bits: int = FULL_MASK) -> None:
    """What a call that takes no mask leaves in the register, over the user's."""
    registers = running.core.registers
    if (registers.mask_is_set and (registers.counter_mode or registers.mask not in (FULL_MASK, LONG))) or (
        bits != FULL_MASK and (registers.mask_is_set or registers.mask_lost)
    ):
        registers.mask_is_set, registers.mask_lost = False, Setting.here()
    registers.mask, registers.mask_meant = bits, None


def counted(call: str, count: int) -> int:
    """The count of a count form, which leaves normal mode and a full mask behind."""
    registers = running.core.registers
    leave_mask()
    registers.counter_mode = False
    return count if 0 <= count <= MAX_COUNT else element_count(call, count)


def mask_bits(call: str, lanes: int, mask: Mask) -> int:
    """The mask register's value in normal mode."""
    if isinstance(mask, int):
        if not 0 <= mask <= lanes:
            report(
                "bad-parameter",
                f"{call} gets mask = {mask:,}, and a repeat has only {lanes} lanes of this type",
                "the mask counts the lanes of one repeat: raise the repeats instead, or use the count form",
            )
        return (1 << min(max(mask, 0), lanes)) - 1
    if len(mask) not in (1, 2) or not all(isinstance(word, Integral) for word in mask):
        raise TypeError(f"{call} takes a bit mask as two integers, [low, high], and gets {list(mask)}")
    bits = sum((int(word) & LONG) << 64 * place for place, word in enumerate(mask))
    if bits >> lanes:
        report(
            "bad-parameter",
            f"{call}'s bit mask sets bits above the {lanes} lanes that a repeat has of this type",
            "a bit mask is [low, high]; for 32-bit types, high must be 0",
            severity="warning",  # The chip ignores them.
        )
    return bits


def masked(call: str, lanes: int, mask: Mask, repeats: int, is_set_mask: bool = True) -> Iteration:
    """The lanes of a low-level form. Its mask stays in the register."""
    registers = running.core.registers
    if is_set_mask:
        registers.mask_is_set, registers.mask_meant = True, None
        if registers.counter_mode:
            registers.mask = mask if isinstance(mask, int) else mask_bits(call, 128, mask) & LONG
            ignored = 1 if call == "copy" else repeats  # A copy's count is for each of its repeats.
            check_mask_as_count(registers, call, lanes, ignored, in_list=not isinstance(mask, int))
        else:
            registers.mask = mask_bits(call, lanes, mask)
    return by_register(call, lanes, repeats)


def by_register(call: str, lanes: int, repeats: int) -> Iteration:
    registers = running.core.registers
    if not registers.counter_mode:
        if (registers.mask_meant or not registers.mask_is_set) and not running.core.info.cube:
            check_mask_register(registers, call, lanes)
        return Iteration(lanes, repeats, registers.mask & (1 << lanes) - 1)
    used_before, registers.counter_used, meant = registers.counter_used, True, registers.mask_meant
    if not meant.is_count if meant else registers.mask > MAX_COUNT:
        report_bits_as_count(registers, call, used_before)
        return Iteration.counted(lanes, registers.mask if registers.mask <= MAX_COUNT else 0)
    registers.mask_meant = meant or MaskUse(True, *Setting.here())
    return Iteration.counted(lanes, element_count(call, registers.mask))


def strides_of(
    call: str, params: Any, operands: Sequence[str], block_limit: int = BYTE, repeat_limit: int = BYTE
) -> tuple[Strides, ...]:
    """Each operand's strides, from the fields of a call's repeat parameters."""
    values = vars(params)
    return tuple(
        (
            field(call, f"{name}_blk_stride", values[f"{name}_blk_stride"], block_limit),
            field(call, f"{name}_rep_stride", values[f"{name}_rep_stride"], repeat_limit),
        )
        for name in operands
    )


def check_target(call: str, iteration: Iteration, strides: Strides) -> None:
    lanes = iteration.mask.bit_length() if iteration.total is None else iteration.total
    if not strides[0] and lanes > iteration.lanes // 8:
        message = f"{call} gets a block stride of 0 for its target, which leaves the result undefined"
        report("bad-parameter", message, "strides count from start to start: adjacent blocks have a stride of 1")


def operand(call: str, value: Any, dtype: DataType) -> Any:
    """A call's scalar as the chip gets it: in the tensor's type."""
    kept = converted(value, dtype)
    if isinstance(kept, int) and isinstance(plain(value), int):
        check_narrowed(call, value, kept, dtype)
    elif isinstance(kept, int) and kept != plain(value):
        message = f"{call} works in {dtype}, so its scalar {plain(value):.10g} becomes {kept}"
        report("truncated-scalar", message, "cast the tensor to a type that holds the scalar")
    return kept

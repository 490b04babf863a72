"""What the high-level calls have in common: rows, operands, and the work buffer."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple

from emulator.api.tensor import LocalTensor
from emulator.api.vector.arguments import counted, free_bytes, in_ub, issue_on, typed
from emulator.isa.cube.fractal import SIDE
from emulator.isa.dtype import DataType, uint8
from emulator.isa.hardware import BLOCK, REPEAT
from emulator.isa.high_level.formula import Formula, Function, Part, Work, formula_instruction
from emulator.isa.instruction import Access, Instruction
from emulator.machine.guards.report import report, stop

READ, WRITE = Access.READ, Access.WRITE
Buffer = LocalTensor | None  # Without one, a call works in the UB that no buffer has taken.
Given = tuple[Part, LocalTensor] | None  # None stands for an argument that the call does not use.


def part(name: str, access: Access, tensor: LocalTensor | None, *shape: int, pitch: int = 0) -> Given:
    """Dense, or a matrix whose rows start `pitch` elements apart."""
    if tensor is None:
        return None
    axes = ((shape[0], pitch), (shape[1], 1)) if pitch else ()
    return Part(name, access, tensor.dtype, shape, axes), tensor


class Rows(NamedTuple):
    height: int
    pitch: int  # In elements.
    length: int  # Without the padding.
    nz: bool = False

    def matrix(self, name: str, access: Access, tensor: LocalTensor) -> Given:
        axes = ((self.height, SIDE), (self.pitch // SIDE, self.height * SIDE), (SIDE, 1)) if self.nz else ()
        return Part(name, access, tensor.dtype, (self.height, self.pitch), axes), tensor

    def column(self, name: str, access: Access, tensor: LocalTensor | None, spread: bool = False) -> Given:
        """A number for each row. One that is `spread` fills a block."""
        if tensor is None or not spread:
            return part(name, access, tensor, self.height, 1)
        per_block = BLOCK // tensor.dtype.size
        axes = ((self.height, per_block), (1, 1), (per_block if access.writes else 1, 1))
        return Part(name, access, tensor.dtype, (self.height, 1), axes), tensor

    def row(self, name: str, access: Access, tensor: LocalTensor | None) -> Given:
        return part(name, access, tensor, 1, self.pitch)


def checked_rows(name: str, dtype: DataType, shape: tuple[int, int, int], help: str, nz: bool = False) -> Rows:
    """`shape` is the height, the pitch and the length of a row."""
    height, pitch, length = map(int, shape)
    if height <= 0 or not 0 < length <= pitch or not counted(name, height * pitch):
        stop("bad-parameter", f"adv.{name} gets {height:,} rows of {pitch:,} elements, of which {length:,} count", help)
    if pitch % (unit := SIDE if nz else BLOCK // dtype.size):
        stop(
            "misaligned",
            f"adv.{name} needs rows of whole {unit * dtype.size}-byte blocks, and gets rows of {pitch:,} {dtype}",
            f"pad each row to a multiple of {unit} elements, and give the true length as the original",
        )
    return Rows(height, pitch, length, nz)


def size_of(tensor: LocalTensor) -> int:
    """In elements, up to the end of its buffer."""
    return (tensor.end - tensor.address) * 8 // tensor.dtype.bitwidth


def work_bytes(call: str, buffer: Buffer, used: int, least: int = 0) -> int:
    """How much of a work buffer a call spoils. With less than it could use, the library goes in more rounds."""
    if buffer is None:
        if used and free_bytes() < REPEAT:
            message = f"adv.{call} works in the UB that no buffer has taken, and {free_bytes()} bytes are left"
            report("capacity", message, "leave some KiB free, or pass a work buffer")
        return 0
    if not used:
        return 0
    typed(call, "work buffer", buffer, uint8)
    if (size := max(buffer.end - buffer.address, 0)) < least:
        message = f"adv.{call} needs a work buffer of at least {least:,} bytes, and gets {size:,}"
        report("out-of-bounds", message, f"make it {least:,} bytes, or more for speed", severity="warning")
    return min(used, size)


def issue_with_buffer(
    instruction: Instruction, tensors: Sequence[LocalTensor], buffer: Buffer, value: Any = None
) -> None:
    if buffer is not None and len(instruction.operands) > len(tensors):
        end = buffer.address + instruction.operands[-1].layout.span
        for operand, tensor in zip(instruction.operands, tensors, strict=False):
            if tensor.address < end and buffer.address < tensor.address + operand.layout.span:
                message = f"adv.{instruction.name}'s work buffer shares bytes with its {operand.name}"
                report("overlap", message, "give the work buffer bytes of its own")
                break
        tensors = (*tensors, buffer)
    issue_on(instruction, *tensors, value=value)


def require_apart(name: str, target: LocalTensor, source: LocalTensor, count: int, what: str = "source") -> None:
    if target.address - count * source.dtype.size < source.address < target.address + count * target.dtype.size:
        message = f"adv.{name} writes to its own {what}, which the library's documentation rules out"
        report("overlap", message, "write the result to another tensor", severity="warning")


def apply(
    name: str,
    function: Function,
    operands: Sequence[Given],
    work: Work,
    buffer: Buffer,
    *scalars: Any,
    length: int,
    reduces: tuple[int, ...] = (),
    room: tuple[int, int] = (BLOCK, 0),
    kind: Callable[..., Formula] = Formula,
) -> None:
    """Issues a formula. `room` is the work buffer that it surely overwrites, and the least that it accepts."""
    parts, tensors = zip(*filter(None, operands), strict=True)
    in_ub(name, *tensors)
    if all(counted(name, prod(each.shape)) for each in parts):
        positional = [*operands, None].index(None)
        used = work_bytes(name, buffer, *room)
        instruction = formula_instruction(kind, name, function, parts, positional, length, reduces, work, used)
        issue_with_buffer(instruction, tensors, buffer, scalars or None)

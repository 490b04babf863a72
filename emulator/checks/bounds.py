"""`misaligned` and `out-of-bounds`."""

from emulator.checks.report import related, report, stop
from emulator.isa.hardware import Space
from emulator.isa.instruction import Instruction, Transfer
from emulator.machine.memory import Tensor
from emulator.trace.finding import Bytes
from emulator.trace.recorder import recorder


def check(instruction: Instruction, index: int, tensor: Tensor, step: int, core: str) -> None:
    operand = instruction.operands[index]
    if not operand.layout.count:
        return
    first = tensor.address + (0 if operand.layout.index is None else int(operand.layout.runs[0, 0]))
    if tensor.address % operand.align:
        misaligned(instruction, index, tensor, step)
    if first < tensor.start or tensor.address + operand.layout.extent > tensor.end:
        out_of_bounds(instruction, index, tensor, first, step, f"({core}, {instruction.pipe.name})")


def misaligned(instruction: Instruction, index: int, tensor: Tensor, step: int) -> None:
    name, align = instruction.operand_name(index, recorder.site), instruction.operands[index].align
    memory = tensor.memory
    offset, elements = tensor.address - memory.base, max(align // tensor.dtype.size, 1)
    stop(
        "misaligned",
        f"{name} starts at byte {offset:,} of {memory.name}, {offset % align} past a {align}-byte boundary;"
        f" {instruction.name} needs it on one",
        f"keep offsets to multiples of {elements} {tensor.dtype} elements and addresses to multiples of {align};"
        " to shift data by less, load it again from GM, which needs no alignment",
        step=step,
    )


def out_of_bounds(instruction: Instruction, index: int, tensor: Tensor, first: int, step: int, where: str) -> None:
    operand, memory, size = instruction.operands[index], tensor.memory, tensor.dtype.size
    name = instruction.operand_name(index, recorder.site)
    verb, preposition = ("writes", "to") if operand.access.writes else ("reads", "from")
    extent = operand.layout.extent
    end = tensor.address + extent
    strided = extent > operand.layout.nbytes + 32
    marked = Bytes(memory.space, *((first, tensor.start) if first < tensor.start else (max(first, tensor.end), end)))
    if memory.space is Space.GM:
        outside = first < memory.base or end > memory.base + len(memory.data)
        base, limit = (memory.base, len(memory.data)) if outside else (tensor.start, tensor.end - tensor.start)
        what = f"the array {memory.name}, which has" if outside else f"{name}, which set_global_buffer gave"
        help = "check this core's offset and the last tile's length; data_copy_pad moves a tail exactly"
        report(
            "out-of-bounds",
            f"{instruction.name} {verb} elements {(first - base) // size:,} to {(end - base - 1) // size:,}"
            f" of {what} {limit // size:,} {where}",
            stride_help(instruction) if strided else help,
            [] if outside else [related(tensor.origin, "its size is set here")],
            severity="error" if outside else "warning",  # The device does not use the declared size.
            step=step,
            bytes=marked,
        )
        return
    if end > tensor.end == len(memory.data) and not tensor.owner:
        stop(
            "capacity",
            f"{instruction.name} {verb} {name} up to byte {end:,} of {memory.name}, which holds {tensor.end:,} {where}",
            f"free {end - tensor.end:,} bytes, with smaller tiles or lower addresses",
            [related(tensor.origin, f"placed at byte {tensor.start:,} here")],
            step=step,
        )
    holds, whole = max(tensor.end - tensor.address, 0), tensor.end - tensor.start
    if first < tensor.start:
        message = f"{instruction.name} {verb} {name} from {tensor.start - first:,} bytes before its buffer {where}"
    else:
        amount = f"over a span of {extent:,} bytes" if strided else f"{extent:,} bytes"
        message = f"{instruction.name} {verb} {amount} {preposition} {name}, which holds {holds:,} {where}"
    if strided:
        help = stride_help(instruction)
    elif tensor.owner and size > 1 and whole * size >= extent and tensor.address == tensor.start:
        help = "init_buffer counts bytes: multiply the element count by the element size, or lower the count here"
    else:
        help = f"lower the count or the offset, or make the buffer at least {end - tensor.start:,} bytes"
    sized = f"gave {tensor.owner or 'it'} {whole:,} bytes, which is {whole // size:,} {tensor.dtype} elements"
    report("out-of-bounds", message, help, [related(tensor.origin, sized)], step=step, bytes=marked)


def stride_help(instruction: Instruction) -> str:
    if isinstance(instruction, Transfer):
        return "check the strides: DataCopyParams counts gaps between blocks in 32-byte units, not in elements"
    return "check the repeats and strides: strides count 32-byte blocks, from start to start"

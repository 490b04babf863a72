"""`misaligned` and `out-of-bounds`."""

from emulator.isa.hardware import BLOCK, Pipe, Space
from emulator.isa.instruction import Instruction, Transfer
from emulator.machine.guards.report import related, report, stop
from emulator.machine.tensor import Tensor
from emulator.trace.finding import Bytes
from emulator.trace.recorder import recorder

FAR = 1 << 38  # Bytes. An offset beyond this is garbage, and cannot be recorded.
PAIRS = "each repeat writes a value and its index, unless the order is ORDER_ONLY_VALUE"
SYNC_ALL_HELP = "give each of sync_all's two workspaces 32 bytes for each core"
PADDING_HELP = (
    "aclrtMalloc rounds a size up to 32 bytes, so this is safe unless the array is part of a larger one;"
    " data_copy_pad moves a tail exactly"
)
# Calls that write more than one might think.
SIZES = {
    "data_copy_pad": "block_len counts bytes, and each block takes a multiple of 32 in UB",
    "brcb": "each repeat writes 8 blocks",
    "whole_reduce_max": PAIRS,
    "whole_reduce_min": PAIRS,
}


def check(instruction: Instruction, index: int, tensor: Tensor, step: int, core: str) -> None:
    operand = instruction.operands[index]
    if abs(offset := tensor.address - tensor.memory.base) > FAR:
        name = instruction.operand_name(index, recorder.site)
        message = f"{name} starts at byte {offset:,} of {tensor.memory.name}, far outside it"
        stop("out-of-bounds", message, "check how the offset is computed; it counts elements", step=step)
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
        f"keep offsets to multiples of {elements} {tensor.dtype} elements and addresses to multiples of {align}"
        + ("; to shift data by less, load it again from GM, which needs no alignment" if align == BLOCK else ""),
        step=step,
        bytes=Bytes(memory.space, tensor.address, tensor.address + tensor.dtype.size),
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
        low, high = (first - base) // size, (end - base - 1) // size
        if instruction.pipe is Pipe.S:
            help = "check the index, which counts elements"
        elif instruction.name == "sync_all":
            help = SYNC_ALL_HELP
        elif instruction.spaces - {Space.GM, Space.UB}:
            help = "check this core's offset and the last tile's shape, which a Matmul takes from set_tail"
        else:
            help = "check this core's offset and the last tile's length; data_copy_pad moves a tail exactly"
        # Courses teach that a copy may use the bytes by which aclrtMalloc rounds a size up.
        in_padding = (
            first >= memory.base and end - memory.base <= limit + -limit % BLOCK and instruction.pipe is not Pipe.S
        )
        if allowed := outside and in_padding and recorder.language.pads_arrays:
            help = PADDING_HELP
        report(
            "out-of-bounds",
            f"{instruction.name} {verb} {f'elements {low:,} to {high:,}' if high > low else f'element {low:,}'}"
            f" of {what} {limit // size:,} {where}",
            f"{help}; or check the strides: {stride_units(instruction)}" if strided else help,
            [] if outside else [related(tensor.origin, "its size is set here")],
            severity="error" if outside and not allowed else "warning",  # The device does not use the declared size.
            step=step,
            bytes=marked,
        )
        return
    declared_too_large = ("capacity", tensor.origin.file, tensor.origin.line) in recorder.findings
    if end > tensor.end == len(memory.data) and declared_too_large:
        stop(
            "capacity",
            f"{instruction.name} {verb} {name} up to byte {end:,} of {memory.name}, which holds {tensor.end:,} {where}",
            f"free {end - tensor.end:,} bytes, with smaller tiles or lower addresses",
            [related(tensor.origin, f"placed at byte {tensor.start:,} here")],
            step=step,
        )
    holds, whole = max(tensor.end - tensor.address, 0), tensor.end - tensor.start
    if instruction.pipe is Pipe.S:
        at = (first - tensor.start) // size
        message = f"{instruction.name} {verb} element {at:,} of {name}'s buffer, which has {whole // size:,} {where}"
    elif first < tensor.start:
        message = f"{instruction.name} {verb} {name} from {tensor.start - first:,} bytes before its buffer {where}"
    else:
        amount = f"over a span of {extent:,} bytes" if strided else f"{extent:,} bytes"
        message = f"{instruction.name} {verb} {amount} {preposition} {name}, which holds {holds:,} {where}"
    if instruction.pipe is Pipe.S:
        help = "check the index, which counts elements"
    elif instruction.name == "sync_all":
        help = SYNC_ALL_HELP
    elif end > len(memory.data):
        help = f"lower the count or the offset: it ends {end - len(memory.data):,} bytes past the top of {memory.name}"
    elif instruction.name.startswith("gather") and operand.layout.index is not None:
        help = "check the offsets, which count bytes from the start of the source"
    elif instruction.name in SIZES and operand.access.writes and not strided:
        help = f"{SIZES[instruction.name]}: make the buffer at least {end - tensor.start:,} bytes"
    elif strided:
        help = f"check the strides: {stride_units(instruction)}"
    elif (
        tensor.owner and size > 1 and whole * size >= extent > (whole - BLOCK) * size and tensor.address == tensor.start
    ):
        help = f"init_buffer counts bytes, not elements: give it at least {extent:,}, or lower the count here"
    else:
        help = f"lower the count or the offset, or make the buffer at least {end - tensor.start:,} bytes"
    sized = f"gave {tensor.owner or 'it'} {whole:,} bytes, which is {whole // size:,} {tensor.dtype} elements"
    report("out-of-bounds", message, help, [related(tensor.origin, sized)], step=step, bytes=marked)


def stride_units(instruction: Instruction) -> str:
    if not isinstance(instruction, Transfer):
        return "they count 32-byte blocks, from start to start, in each of the repeats"
    if instruction.pipe is Pipe.FIX:
        return "dst_stride counts elements for ND and 32-byte blocks for NZ; src_stride is M, rounded up to 16"
    if instruction.name.startswith("load_data"):
        return "src_stride and dst_gap count 512-byte fractals"
    if instruction.converts_layout:
        return "they count elements on the ND side and 32-byte blocks on the NZ side, from start to start"
    if instruction.name == "data_copy_pad":
        return "they are the gaps between blocks, in bytes in GM and in 32-byte units in UB"
    return "DataCopyParams counts gaps between blocks in 32-byte units, not in elements"

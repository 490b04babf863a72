"""`uninitialized`: follows unwritten data through instructions, and reports it where it reaches a result.

Each byte has a mark. Computing on unwritten padding is ordinary practice, so a read alone reports nothing.
"""

from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from emulator.isa.execute import MAX_STRAY_BYTES, gather, scatter
from emulator.isa.hardware import Pipe, Space
from emulator.isa.instruction import UNWRITTEN, Access, Instruction
from emulator.isa.layout import Array, Layout
from emulator.machine.guards.report import related, report
from emulator.machine.memory import Memory
from emulator.machine.tensor import Tensor
from emulator.trace.finding import Bytes
from emulator.trace.recorder import recorder
from emulator.trace.values import Site

MAX_MARK = 255
HELP = "write it first, with api::duplicate or a copy, or leave those elements out of the count or mask"
MMAD_HELP = "pass cmatrix_init_val=True to the first mmad into each tile of C"


@dataclass(frozen=True)
class Origin:
    """The first instruction to read some unwritten data."""

    site: Site
    step: int
    message: str
    bytes: Bytes


@dataclass(frozen=True)
class Store:
    """Unwritten data that went to GM."""

    memory: Memory
    start: int
    end: int
    mark: int
    site: Site
    step: int


@dataclass
class Origins:
    """One launch's."""

    marks: dict[tuple[Site, str], int] = field(default_factory=dict)
    by_mark: dict[int, Origin] = field(default_factory=dict)
    stores: list[Store] = field(default_factory=list)
    read_back: dict[Memory, Array] = field(default_factory=dict)  # Such GM bytes are a workspace, not a result.

    def mark(self, instruction: Instruction, index: int, tensor: Tensor, fresh: Array, step: int) -> int:
        key = (recorder.site, instruction.operands[index].name)
        if key not in self.marks:
            self.marks[key] = mark = min(len(self.marks) + UNWRITTEN + 1, MAX_MARK)
            offsets, size = instruction.operands[index].layout.offsets()[fresh], tensor.dtype.size
            low, high = int(offsets.min()), int(offsets.max())
            name = instruction.operand_name(index, recorder.site)
            which = f"elements {low // size:,} to {high // size:,} of {name}" if high > low else f"an element of {name}"
            message = f"{instruction.name} reads {which}, which nothing has written"
            marked = Bytes(tensor.space, tensor.address + low, tensor.address + high + size)
            self.by_mark[mark] = Origin(recorder.site, step, message, marked)
        return self.marks[key]

    def report(self, mark: int, site: Site, step: int, outcome: str) -> None:
        origin = self.by_mark[mark]
        notes = [] if origin.site is site else [related(site, f"what is computed from it {outcome} here", step)]
        message = origin.message if notes else f"{origin.message}; that {outcome}"
        help = MMAD_HELP if origin.bytes.space is Space.L0C and message.startswith("mmad") else HELP
        report("uninitialized", message, help, notes, site=origin.site, step=origin.step, bytes=origin.bytes).met = step


def track(origins: Origins, instruction: Instruction, tensors: tuple[Tensor, ...], step: int) -> None:
    """Call before the instruction is computed."""
    operands = instruction.operands
    if any(operand.layout.nbytes > MAX_STRAY_BYTES for operand in operands):
        return
    sources, bitwise = {}, instruction.name.startswith("bitwise_")
    for index, (operand, tensor) in enumerate(zip(operands, tensors, strict=True)):
        if operand.access.reads and (marks := read_marks(tensor, operand.layout, bitwise)) is not None:
            fresh = marks == UNWRITTEN
            if fresh.any():
                marks[fresh] = origins.mark(instruction, index, tensor, fresh, step)
            if operand.access is Access.READ and operand.space is Space.GM:
                if tensor.memory not in origins.read_back:
                    origins.read_back[tensor.memory] = np.zeros(len(tensor.memory.data), np.uint8)
                fill(origins.read_back[tensor.memory], tensor.address - tensor.memory.base, operand.layout, 1)
            sources[index] = marks
    if sources or instruction.arbitrary:
        spread(origins, instruction, tensors, sources, step)
        return
    for operand, tensor in zip(operands, tensors, strict=True):
        if tensor.memory.marks is not None and operand.access.writes:
            fill(mark_bytes(tensor.memory), tensor.address - tensor.memory.base, operand.layout, 0)


def spread(
    origins: Origins, instruction: Instruction, tensors: tuple[Tensor, ...], sources: dict[int, Array], step: int
) -> None:
    operands = instruction.operands
    if instruction.pipe is Pipe.S:
        origins.report(int(max(marks.max() for marks in sources.values())), recorder.site, step, "becomes a scalar")
        return

    def read(index: int) -> Array:
        memory = tensors[index].memory
        return gather(memory.data, tensors[index].address - memory.base, operands[index].layout)

    marks = [sources.get(index, np.zeros(operand.layout.shape, np.uint8)) for index, operand in enumerate(operands)]
    instruction.propagate_by_value(marks, read)
    for operand, tensor, result in zip(operands, tensors, marks, strict=True):
        if not operand.access.writes:
            continue
        memory, offset = tensor.memory, tensor.address - tensor.memory.base
        if operand.access is Access.SCRATCH:
            result = np.zeros_like(result)
        if operand.space is Space.GM and (mark := int(result[operand.layout.enabled()].max(initial=0))):
            memory.marks = memory.marks or bytearray(len(memory.data))
            origins.stores.append(Store(memory, offset, offset + operand.layout.extent, mark, recorder.site, step))
        if memory.marks is not None:
            fill(mark_bytes(memory), offset, operand.layout, result)
            memory.good.clear()


def check_results(origins: Origins) -> None:
    """At the launch's end: report stores that the kernel neither overwrote nor read back."""
    for store in origins.stores:
        span = slice(max(store.start, 0), max(store.end, 0))
        left = mark_bytes(store.memory)[span] == store.mark
        if store.memory in origins.read_back:
            left &= origins.read_back[store.memory][span] == 0
        if left.any():
            origins.report(store.mark, store.site, store.step, f"reaches {store.memory.name} in GM")


def mark_written(tensor: Tensor, start: int, end: int) -> None:
    """Count bytes of a tensor as written, because another finding already says why they are not."""
    if tensor.memory.marks is not None:
        offset = tensor.address - tensor.memory.base
        mark_bytes(tensor.memory)[max(offset + start, 0) : max(offset + end, 0)] = 0


def mark_bytes(memory: Memory) -> Array:
    assert memory.marks is not None
    return np.frombuffer(memory.marks, np.uint8)


@lru_cache(1024)
def unsigned(layout: Layout) -> Layout:
    """The same elements as integers, so that the marks of an element's bytes are read and written at once."""
    return replace(layout, dtype=np.dtype(f"u{layout.dtype.itemsize}"))


def window(marks: Array, offset: int, layout: Layout) -> Array | None:
    if layout.index is None and 0 <= offset <= len(marks) - layout.span:
        return np.ndarray(layout.shape, layout.dtype, marks, offset, layout.strides)
    return None


def read_marks(tensor: Tensor, layout: Layout, bitwise: bool = False) -> Array | None:
    """A mark per element, or None if all are good. Elements out of bounds have their own finding.

    A word that is used `bitwise` may hold the bits of both data and padding, and is bad only if all its bytes are.
    """
    if tensor.memory.marks is None:
        return None
    marks, offset, layout = mark_bytes(tensor.memory), tensor.address - tensor.memory.base, unsigned(layout)
    words = window(marks, offset, layout)
    words = gather(marks, offset, layout) if words is None else words
    if layout.mask is not None:
        words = words * layout.mask
    if layout.index is not None or tensor.address < tensor.start or tensor.address + layout.span > tensor.end:
        addresses = tensor.address + layout.offsets()
        words = words * ((addresses >= tensor.start) & (addresses + layout.dtype.itemsize <= tensor.end))
    if bitwise:
        words = words * np.ascontiguousarray(words)[..., None].view(np.uint8).all(axis=-1)
    if not words.any():
        return None
    lowest = words.astype(np.uint8)
    return np.where((words != 0) & (lowest == 0), np.uint8(UNWRITTEN), lowest)


def fill(marks: Array, offset: int, layout: Layout, value: Array | int) -> None:
    if isinstance(value, int) and offset >= 0 and len(layout.runs) == 1:
        start, end = layout.runs[0]
        marks[offset + start : offset + end] = value
        return
    layout = unsigned(layout)
    words = np.asarray(value, layout.dtype) * layout.dtype.type(np.iinfo(layout.dtype).max // 0xFF)
    view = window(marks, offset, layout)
    if view is None:
        scatter(marks, offset, layout, np.broadcast_to(words, layout.shape))
    else:
        np.copyto(view, words, where=True if layout.mask is None else layout.mask)

"""`uninitialized`: follows unwritten data through instructions, and reports it where it reaches a result.

Computing on unwritten padding is ordinary practice, so a read alone reports nothing.
"""

from dataclasses import dataclass, field

import numpy as np

from emulator.isa.execute import MAX_STRAY_BYTES
from emulator.isa.hardware import Pipe, Space
from emulator.isa.instruction import UNWRITTEN, Access, Instruction
from emulator.isa.layout import Array
from emulator.isa.unwritten_bytes import FIRST_DERIVED, Place, source_marks, target_marks, unfilled_marks, write_marks
from emulator.machine.guards.report import related, report
from emulator.machine.memory import Memory
from emulator.machine.tensor import Tensor
from emulator.trace.finding import Bytes, Severity
from emulator.trace.model import GlobalArray
from emulator.trace.recorder import recorder
from emulator.trace.values import Site

MAX_MARK = 255
HELP = "write it first, with api::duplicate or a copy, or leave those elements out of the count or mask"
MMAD_HELP = "pass cmatrix_init_val=True to the first mmad into each tile of C"
HOST_HELP = "allocate it as zeros or fill it on the host, or have the kernel write it first"
WORK_BUFFER_HELP = "give that call a work buffer of its own"


@dataclass(frozen=True)
class Origin:
    """The first instruction to read some unwritten data."""

    site: Site
    step: int
    message: str
    help: str
    bytes: Bytes
    severity: Severity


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
    """One launch's. Each statement that reads unwritten data gives its results a mark of its own."""

    maybe_unfilled: dict[Memory, GlobalArray] = field(default_factory=dict)  # By the host.
    marks: dict[tuple[Site, str], int] = field(default_factory=dict)
    by_mark: dict[int, Origin] = field(default_factory=dict)
    stores: list[Store] = field(default_factory=list)
    read_back: dict[Memory, Array] = field(default_factory=dict)  # Such GM bytes are a workspace, not a result.

    def mark(self, instruction: Instruction, index: int, tensor: Tensor, marks: Array, step: int) -> None:
        """Replaces the marks of elements that no statement has read before."""
        operand, fresh = instruction.operands[index], (marks > 0) & (marks < FIRST_DERIVED)
        if not fresh.any():
            return
        key = (recorder.site, operand.name)
        if key not in self.marks:
            self.marks[key] = min(len(self.marks) + FIRST_DERIVED, MAX_MARK)
            offsets, size = operand.layout.offsets()[fresh], tensor.dtype.size
            low, high = int(offsets.min()), int(offsets.max())
            name = instruction.operand_name(index, recorder.site)
            which = f"elements {low // size:,} to {high // size:,} of {name}" if high > low else f"an element of {name}"
            verb, why, help = "reads", "nothing has written", HELP
            if not (marks == UNWRITTEN).any():
                why, help = "an earlier call has used as its work buffer", WORK_BUFFER_HELP
            elif tensor.space is Space.GM:
                verb = f"does an atomic {instruction.atomic} onto" if operand.access is Access.UPDATE else verb
                why, help = f"the host allocated for {tensor.memory.name} and never filled", HOST_HELP
            elif tensor.space is Space.L0C and instruction.name == "mmad":
                help = MMAD_HELP
            marked = Bytes(tensor.space, tensor.address + low, tensor.address + high + size)
            message = f"{instruction.name} {verb} {which}, which {why}"
            # Fresh memory on a device often holds zeros, and a program may count on that.
            severity: Severity = "warning" if help is HOST_HELP else "error"
            self.by_mark[self.marks[key]] = Origin(recorder.site, step, message, help, marked, severity)
        marks[fresh] = self.marks[key]

    def report(self, mark: int, site: Site, step: int, outcome: str) -> None:
        origin = self.by_mark[mark]
        notes = [] if origin.site is site else [related(site, f"what is computed from it {outcome} here", step)]
        message = origin.message if notes else f"{origin.message}; that {outcome}"
        finding = report(
            "uninitialized",
            message,
            origin.help,
            notes,
            severity=origin.severity,
            site=origin.site,
            step=origin.step,
            bytes=origin.bytes,
        )
        finding.met = step


def first_read(origins: Origins, memory: Memory) -> None:
    """Of a GM array. Looking for unfilled memory only now spares the outputs, which are most often allocated so."""
    memory.before_first_read()
    if memory in origins.maybe_unfilled:
        array = origins.maybe_unfilled[memory]
        marks = unfilled_marks(memory.data, array.dtype, array.unfilled)
        if marks is not None and array.unfilled and memory.written:
            marks[max(memory.written[0] - memory.base, 0) : max(memory.written[1] - memory.base, 0)] = 0
        if marks is not None and memory.marks is not None:
            np.maximum(marks, mark_bytes(memory), out=mark_bytes(memory))
        elif marks is not None:
            memory.marks = bytearray(marks.data)


def track(origins: Origins, instruction: Instruction, tensors: tuple[Tensor, ...], step: int) -> None:
    """Call before the instruction is computed."""
    operands = instruction.operands
    if any(operand.layout.nbytes > MAX_STRAY_BYTES for operand in operands):
        return
    places = [place_of(tensor) for tensor in tensors]
    sources = source_marks(instruction, places)
    for index, marks in sources.items():
        operand, memory = operands[index], tensors[index].memory
        origins.mark(instruction, index, tensors[index], marks, step)
        if operand.access is Access.READ and operand.space is Space.GM:
            if memory not in origins.read_back:
                origins.read_back[memory] = np.zeros(len(memory.data), np.uint8)
            write_marks(origins.read_back[memory], places[index].offset, operand.layout, 1)
    if sources and instruction.pipe is Pipe.S:
        origins.report(int(max(marks.max() for marks in sources.values())), recorder.site, step, "becomes a scalar")
        return
    for index, result in target_marks(instruction, places, sources).items():
        layout, memory, offset = operands[index].layout, tensors[index].memory, places[index].offset
        mark = result if isinstance(result, int) else int(result[layout.enabled()].max(initial=0))
        if mark and memory.space is Space.GM:
            memory.marks = memory.marks or bytearray(len(memory.data))
            origins.stores.append(Store(memory, offset, offset + layout.extent, mark, recorder.site, step))
            if memory in origins.read_back:
                write_marks(origins.read_back[memory], offset, layout, 0)
        if memory.marks is not None:
            write_marks(mark_bytes(memory), offset, layout, result)
            if mark:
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


def place_of(tensor: Tensor) -> Place:
    memory = tensor.memory
    marks = None if memory.marks is None else mark_bytes(memory)
    return Place(
        memory.data, marks, tensor.address - memory.base, (tensor.start - memory.base, tensor.end - memory.base)
    )

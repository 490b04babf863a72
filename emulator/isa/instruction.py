"""What a step does, described once for execution, checks, timing and display.

An instruction holds no address and no run-time scalar, so one object serves every pass of a loop: build it in a
cached function. It is pickled into the trace and replayed without user code, so its fields are plain data.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np

from emulator.isa.hardware import Pipe, Space, Stage
from emulator.isa.layout import Array, Layout

UNWRITTEN = 1  # A byte's mark. 0 is real data, and `unwritten_bytes.py` has the others.


class Access(IntEnum):
    READ = 1
    WRITE = 2
    UPDATE = 3  # Both.
    SCRATCH = 6  # A work buffer: written, and left holding nothing meaningful.

    @property
    def reads(self) -> bool:
        return bool(self & 1)

    @property
    def writes(self) -> bool:
        return bool(self & 2)


class Statement(Protocol):
    """How the user spelled the parts of a call."""

    def argument(self, call: str, position: int, keyword: str) -> str | None: ...

    def receiver(self, method: str) -> str | None: ...


@dataclass(frozen=True, eq=False)
class Operand:
    name: str  # The call's parameter. Operands are listed in the order of the call's tensor arguments.
    access: Access
    space: Space
    layout: Layout
    align: int = 32  # The address must be a multiple of this.
    # The vector unit walks an operand in repeats of eight blocks; timing finds bank conflicts from these.
    block_stride: int = 1
    repeat_stride: int = 8
    score: np.dtype[Any] | None = None  # Its elements are sort records, whose scores have this type.


@dataclass(frozen=True, eq=False, kw_only=True)
class Instruction:
    """A step that touches no memory, and the base of those that do."""

    name: str  # The call's name in the registry, as in `data_copy` or `enque`.
    pipe: Pipe = Pipe.S
    stage: Stage | None = None
    operands: tuple[Operand, ...] = ()
    before: tuple[Pipe, ...] = ()  # Pipes of this core whose earlier work ends before this starts.
    after: tuple[Pipe, ...] = ()  # Pipes of this core that wait until this has ended.
    atomic: str | None = None  # "add", "max" or "min", on a write to GM.
    arbitrary: bool = False  # Some of what it writes is undefined, and `propagate` marks that as unwritten.
    clobbers: ClassVar[bool] = False  # Its work buffer, if it has one, is left with nothing that means anything.

    @cached_property
    def spaces(self) -> frozenset[Space]:
        return frozenset(operand.space for operand in self.operands)

    @cached_property
    def leaves_junk(self) -> bool:
        return self.arbitrary or (self.clobbers and any(each.access is Access.SCRATCH for each in self.operands))

    @cached_property
    def plan(self) -> tuple[tuple[int, Layout, int, int, bool, bool], ...]:
        """For each operand: its place, layout, span and alignment, and whether it is read and written."""
        return tuple(
            (index, each.layout, each.layout.span, each.align, each.access.reads, each.access.writes)
            for index, each in enumerate(self.operands)
        )

    def operand_name(self, index: int, site: Statement) -> str:
        """An operand as the user spelled it in a statement, or else by its parameter's name."""
        parameter = self.operands[index].name
        if parameter == "self":
            return site.receiver(self.name) or "the tensor"
        return site.argument(self.name, index, parameter) or parameter

    def run(self, views: list[Array], value: Any) -> None:
        """Compute in place, on one array per operand. Masked elements of a target must keep their value.

        `value` is the step's run-time scalar, if it has one.
        """

    def propagate(self, marks: list[Array]) -> None:
        """Carry marks from source elements to the target elements that depend on them, on one array per operand.

        Each target element gets the largest mark among its inputs. The caller has zeroed the marks of masked sources,
        and ignores those of masked targets. By default a source of the target's shape goes element by element, and
        any other source is an input of the whole target.
        """
        sources = [mark for operand, mark in zip(self.operands, marks, strict=True) if operand.access.reads]
        for operand, target in zip(self.operands, marks, strict=True):
            if operand.access.writes:
                merged = np.zeros_like(target)
                for source in sources:
                    np.maximum(merged, source if source.shape == target.shape else source.max(initial=0), out=merged)
                target[...] = merged

    def propagate_by_value(self, marks: list[Array], read: Callable[[int], Array]) -> None:
        """`propagate`, for instructions whose data choose among sources. `read` gives the values of an operand."""
        self.propagate(marks)

    def propagate_origins(self, marks: list[Array], read: Callable[[int], Array]) -> None:
        """`propagate_by_value`, from only the elements that a result is taken from, and not those that it outranked."""
        self.propagate_by_value(marks, read)


@dataclass(frozen=True, eq=False, kw_only=True)
class VectorInstruction(Instruction):
    """Work on the vector unit."""

    pipe: Pipe = Pipe.V
    stage: Stage | None = Stage.Compute
    # The hardware instructions behind the call, as (name of a basic op, bytes per element, repeats).
    # A basic op has one entry; a high-level call lists the basic ops that it is made of.
    passes: tuple[tuple[str, int, int], ...]
    # Whether operands obey the overlap rule: identical or disjoint within a repeat, and no repeat reads what an
    # earlier one wrote. The first axis of each layout then counts repeats, unless it has only one axis.
    lockstep: bool = False
    disjoint: bool = False  # The target may share no byte with a source.


@dataclass(frozen=True, eq=False, kw_only=True)
class Transfer(Instruction):
    """A move between memories. Operand 0 is the target and operand 1 the source."""

    # The shape of the move on its GM side, or else on its source side. `pitch` is from row start to row start.
    rows: int
    row_bytes: int
    pitch: int
    converts_layout: bool = False  # ND to NZ, or back.
    bypasses_l2: bool = False
    staggered: bool = False  # Cores that make the same copies make them in different orders.
    issues: int = 1  # How many hardware instructions this step stands for.


@dataclass(frozen=True, eq=False, kw_only=True)
class CubeInstruction(Instruction):
    """A matrix product. Operand 0 is C; operands 1 and 2 are A and B."""

    pipe: Pipe = Pipe.M
    stage: Stage | None = Stage.Compute
    m: int
    n: int
    k: int
    hf32: bool = False
    twice_as_deep: bool = False  # In int4 and with a sparse B, a cycle takes twice as much of K.
    unit_flag: bool = False  # The fixpipe that follows may overlap with it.

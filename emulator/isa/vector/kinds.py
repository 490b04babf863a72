"""What the instructions that are not element-wise have in common."""

import sys
from dataclasses import dataclass
from typing import Any, ClassVar

from emulator.isa.dtype import uint8
from emulator.isa.execute import POISON
from emulator.isa.instruction import Access, Operand, Statement, VectorInstruction
from emulator.isa.layout import Array
from emulator.isa.vector.iteration import dense


@dataclass(frozen=True, eq=False, kw_only=True)
class Routine(VectorInstruction):
    """A call that may have a work buffer, or tensors that are not arguments of their own."""

    positional: int  # So many operands are the call's first arguments.
    clobbers: ClassVar[bool] = True

    def operand_name(self, index: int, site: Statement) -> str:
        parameter = self.operands[index].name
        return site.argument(self.name, index if index < self.positional else sys.maxsize, parameter) or parameter

    def compute(self, views: list[Array], value: Any) -> None:
        raise NotImplementedError

    def run(self, views: list[Array], value: Any) -> None:
        """A work buffer is the last operand. It is overwritten, as on the chip, so that no data survive in it."""
        self.compute(views, value)
        if self.operands[-1].access is Access.SCRATCH:
            views[-1][...] = POISON


class Rearrangement(Routine):
    """Moves elements without looking at them, so marks move in the same way."""

    def propagate(self, marks: list[Array]) -> None:
        self.compute(marks, None)


def scratch(name: str, size: int) -> tuple[Operand, ...]:
    return (dense(name, Access.SCRATCH, uint8, size),) if size > 0 else ()

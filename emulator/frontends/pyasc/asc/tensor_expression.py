"""Operators on tensors only build an expression; assigning it, as in `z[:] = x + y`, computes it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from emulator.machine.guards.report import report
from emulator.trace.recorder import recorder
from emulator.trace.values import Site


def binary(name: str, swapped: bool = False) -> Callable[[Any, Any], "Expression"]:
    return lambda self, other: Expression(name, (other, self) if swapped else (self, other))


class Arithmetic:
    __add__, __radd__ = binary("add"), binary("add", True)
    __sub__, __rsub__ = binary("sub"), binary("sub", True)
    __mul__, __rmul__ = binary("mul"), binary("mul", True)
    __truediv__, __rtruediv__ = binary("div"), binary("div", True)
    __and__, __or__ = binary("bitwise_and"), binary("bitwise_or")

    def __neg__(self) -> "Expression":
        return Expression("mul", (self, -1))


@dataclass(frozen=True, eq=False)
class Expression(Arithmetic):
    name: str  # Of the vector call.
    operands: tuple[Any, ...]
    site: Site = field(default_factory=lambda: recorder.site)

    def __post_init__(self) -> None:
        unassigned[self.site] = self, recorder.count

    def mark_assigned(self) -> None:
        unassigned.pop(self.site, None)
        for operand in self.operands:
            if isinstance(operand, Expression):
                operand.mark_assigned()


# By statement: its latest expression, and the step that follows it.
unassigned: dict[Site, tuple[Expression, int]] = {}


def report_unassigned() -> None:
    """When a core ends, however it does. `b = a * a` only gives the name `b` to an expression."""
    while unassigned:
        site, (expression, step) = unassigned.popitem()
        target = site.target() or "dst"
        with_number = any(isinstance(operand, int | float) for operand in expression.operands)
        name = (
            {"sub": "add", "div": "mul"}.get(expression.name, expression.name) + "s" if with_number else expression.name
        )
        call = f"asc.{name}({target}, {'src, scalar' if with_number else 'src0, src1'}, count)"
        report(
            "bad-parameter",
            "an operator on tensors computes nothing here: a tensor is a place in UB, and a result needs one to go to",
            f"call {call} on a tensor that you have allocated, with one call for each operator",
            site=site,
            step=step,
        )

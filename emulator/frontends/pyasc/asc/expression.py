"""Operators on tensors only build an expression; assigning it, as in `z[:] = x + y`, computes it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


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

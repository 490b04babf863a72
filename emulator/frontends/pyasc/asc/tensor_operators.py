"""`z[:] = x * 2 + y`: one vector call per operator, over all of the target, which also holds the interim results."""

from typing import Any, cast

from emulator.api.scalars import NUMBERS, plain
from emulator.api.tensor import BaseTensor, LocalTensor
from emulator.api.vector.arguments import alike, counted, issue_on
from emulator.api.vector.arithmetic import by_count
from emulator.frontends.pyasc.asc.tensor_expression import Expression
from emulator.frontends.pyasc.dialect.portability import not_portable
from emulator.isa.vector.elementwise import Move, unary_instruction
from emulator.isa.vector.iteration import DENSE, Iteration, lanes_of
from emulator.isa.vector.ops import FLOATS, WORDS

Call = tuple[str, tuple[LocalTensor, ...], Any]  # Its name, its sources and its scalar.


def assign(target: BaseTensor, value: Any) -> None:
    if not isinstance(target, LocalTensor):
        raise TypeError("only a LocalTensor's slice can be assigned to: move data to GM with asc.data_copy")
    count = (target.end - target.address) // target.dtype.size
    if isinstance(value, LocalTensor):
        not_portable("pyasc has no assignment to a tensor", "write asc.data_copy(dst, src, count)").give()
        dtype = alike("copy", WORDS, target, value)
        iteration = Iteration.counted(lanes_of(dtype), counted("copy", count))
        issue_on(unary_instruction(Move, "copy", "copy", dtype, dtype, iteration, (DENSE, DENSE)), target, value)
        return
    if isinstance(value, Expression):
        value.mark_assigned()
    calls: list[Call] = [("duplicate", (), value)] if isinstance(value, NUMBERS) else plan(target, value)
    names = ", then ".join(f"asc.{name}" for name, _, _ in calls)
    not_portable("pyasc has no operators on tensors, and no assignment to one", f"call {names}, with a count").give()
    for name, sources, scalar in calls:
        by_count(name, (target, *sources), count, scalar)


def plan(target: LocalTensor, expression: Any) -> list[Call]:
    if not isinstance(expression, Expression):
        raise TypeError(f"a tensor is computed from LocalTensors and numbers, not from {type(expression).__name__}")
    name, (left, right) = expression.name, expression.operands
    if isinstance(left, NUMBERS) and name == "div":
        return [("duplicate", (), left), ("div", (target, kept(target, right)), None)]
    if isinstance(left, NUMBERS) or isinstance(right, NUMBERS):
        scalar, other = (left, right) if isinstance(left, NUMBERS) else (right, left)
        calls, source = ([], other) if isinstance(other, LocalTensor) else (plan(target, other), target)
        return calls + with_scalar(name, target, source, scalar, scalar_first=scalar is left)
    if not isinstance(left, LocalTensor):
        return [*plan(target, left), (name, (target, kept(target, right)), None)]
    if not isinstance(right, LocalTensor):
        return [*plan(target, right), (name, (kept(target, left), target), None)]
    return [(name, (left, right), None)]


def with_scalar(name: str, target: LocalTensor, source: LocalTensor, scalar: Any, scalar_first: bool) -> list[Call]:
    if name in ("add", "mul"):
        return [(f"{name}s", (source,), scalar)]
    if name == "sub" and scalar_first:
        return [("muls", (source,), -1), ("adds", (target,), scalar)]
    if name == "sub":
        return [("adds", (source,), -plain(scalar))]
    if name == "div":  # The chip cannot divide by a scalar.
        alike("div", FLOATS, target)
        return [("muls", (source,), 1 / plain(scalar))]
    raise TypeError(f"{name} takes two tensors: fill one with the number, by asc.duplicate")


def kept(target: LocalTensor, operand: object) -> LocalTensor:
    """An operand that is read after the target has been overwritten."""
    if not isinstance(operand, LocalTensor | Expression):
        raise TypeError(f"a tensor is computed from LocalTensors and numbers, not from {type(operand).__name__}")
    if isinstance(operand, Expression) or target.address <= operand.address < target.end:
        raise TypeError("this expression needs room for an interim result: assign a part of it to another tensor first")
    return cast(LocalTensor, operand)

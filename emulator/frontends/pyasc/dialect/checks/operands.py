"""Checks that depend on the kind of an operand: known at compile time, known at run time, or folded."""

import ast
from typing import Any

import numpy as np

from emulator.frontends.pyasc.dialect.ast_queries import assignments, parts, reads, spelling, statements
from emulator.frontends.pyasc.dialect.checks.statement import COMPARISONS, UNKNOWN, Statement, is_device_value, is_ours
from emulator.frontends.pyasc.dialect.portability import miscompiled, not_portable, plain_code
from emulator.frontends.pyasc.dialect.scalars import Float, is_runtime, truth
from emulator.isa import dtype as dtypes

BFLOAT16 = not_portable("pyasc 1.1.1 has no bfloat16", "use float16 or float32")
F_STRING = miscompiled(
    "pyasc fills in an f-string while it compiles, so it prints a placeholder for a run-time value",
    r'pass the value to printf: asc.printf(r"n = %d\n", n)',
)


def check_operands(statement: Statement) -> None:
    """For jit functions and plain ones alike."""
    for part in parts(statement.node):
        match part:
            case ast.Subscript(owner, index) if type(statement.peek(owner)) in (list, tuple, dict, np.ndarray):
                if (number := statement.static_number(index)) and number.dtype:
                    not_portable(
                        f"{spelling(owner)} exists only at compile time, so pyasc cannot index it at run time",
                        "loop over asc.static_range, or choose with `if`; for numbers, use asc.array",
                    ).give()
            case ast.Attribute(_, "bfloat16") if statement.peek(part) is dtypes.bfloat16:
                BFLOAT16.give()
            case ast.Name(name) if name not in statement.body.locals and statement.peek(part) is dtypes.bfloat16:
                BFLOAT16.give()
            case ast.Attribute(owner, name) if not statement.body.jit:
                if name in getattr(type(statement.peek(owner)), "struct_fields", ()) and is_runtime(
                    statement.peek(part)
                ):
                    message = f"pyasc reaches the struct field {spelling(part)} only in a jit function"
                    plain_code.refuse(not_portable(message, "read the field in the kernel, and pass the number"))


def check_jit_operands(statement: Statement) -> None:
    for part in (statement.node, *parts(statement.node)):
        match part:
            case ast.Compare(left, [op], [right]) if type(op) in COMPARISONS:
                _check_comparison(statement, left, COMPARISONS[type(op)].__name__, right)
            case ast.If(test) | ast.While(test):
                _check_folded_condition(statement, test)
            case ast.IfExp(test):
                if (condition := statement.peek(test)) is not UNKNOWN:
                    check_condition(condition)
                _check_folded_condition(statement, test)
                _check_choice(statement, part)
            case ast.BoolOp(_, values):
                for value in values:
                    _check_folded_condition(statement, value)
            case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right):
                if (first := statement.static_number(left)) and first.dtype not in (None, dtypes.int1):
                    _check_folded_bit(statement, right)
            case ast.Call(ast.Attribute(_, "printf"), [ast.JoinedStr(pieces), *_]):
                numbers = [
                    statement.static_number(each.value) for each in pieces if isinstance(each, ast.FormattedValue)
                ]
                if any(number and number.dtype for number in numbers):
                    F_STRING.give()
            case ast.Call(ast.Attribute(_, "data_copy"), [target, _, ast.Name(count)]):
                _check_store_count(statement, target, count)
            case ast.Call(ast.Attribute(_, "set_value"), [_, value]):
                _check_folded_bit(statement, value)
            case ast.Call() if (conversion := statement.conversion(part)) and conversion[1] is not dtypes.int1:
                _check_folded_bit(statement, conversion[0])


def check_condition(value: Any) -> None:
    if isinstance(value, Float):
        truth(value)
    elif not isinstance(value, int | float | None):
        message = f"pyasc takes only a number or None as a condition, not a {type(value).__name__}"
        not_portable(message, "compare it: `x is not None`, or `len(x) > 0`").give()


def _check_comparison(statement: Statement, left: ast.expr, name: str, right: ast.expr) -> None:
    """pyasc asks only the left operand, which for unlike compile-time values has no answer."""
    a, b = (
        number.value
        if (number := statement.static_number(side)) and not number.dtype and number.value is not None
        else statement.peek(side)
        for side in (left, right)
    )
    if a is UNKNOWN or b is UNKNOWN or is_device_value(a) or is_device_value(b):
        return
    if isinstance(a, int) and isinstance(b, float):
        message = "pyasc cannot compare a compile-time int with a float"
        not_portable(message, "write it the other way round, with the float on the left").give()
    elif name in ("eq", "ne") and not (is_ours(a) and isinstance(a, dtypes.DataType)):
        by_identity = type(a).__eq__ is object.__eq__  # type: ignore[comparison-overlap]
        if isinstance(a, type) or (by_identity and a is not b) or (b is None and type(a) in (int, float, bool, str)):
            message = f"pyasc cannot compare {spelling(left)} and {spelling(right)} by `==` or `!=`"
            not_portable(message, "write `is` or `is not`").give()


def _fault_in_arm(statement: Statement, node: ast.AST) -> str:
    """What stops pyasc in an expression that Python may never evaluate."""
    match node:
        case ast.BinOp(left, ast.Div() | ast.FloorDiv() | ast.Mod(), right):
            a, b = statement.static_number(left), statement.static_number(right)
            if a and b and not a.dtype and not b.dtype and b.value == 0:
                return f"{spelling(node)} divides by zero"
        case ast.Subscript(owner, index) if type(items := statement.peek(owner)) in (list, tuple):
            at = statement.static_number(index)
            if at and not at.dtype and type(at.value) is int and not -len(items) <= at.value < len(items):
                return f"there is no {spelling(node)}"
        case ast.Attribute(owner) if statement.peek(owner) is None:
            return f"{spelling(owner)} is None"
        case ast.UnaryOp(ast.USub(), operand):
            if (number := statement.static_number(operand)) and number.dtype and number.dtype.is_float():
                return f"it cannot use the negated float {spelling(node)}; `0.0 - {spelling(operand)}` works"
    return ""


def _check_choice(statement: Statement, node: ast.IfExp) -> None:
    for part in (*ast.walk(node.body), *ast.walk(node.orelse)):
        if fault := _fault_in_arm(statement, part):
            message = f"pyasc compiles both arms of `x if c else y`, whichever is taken, and {fault}"
            not_portable(message, "use an `if` statement, of which it skips an arm that a constant rules out").give()
    yes, no = statement.static_number(node.body), statement.static_number(node.orelse)
    if yes and no:
        if yes.dtype and yes.dtype is no.dtype and yes.dtype.is_unsigned() and {yes.value, no.value} == {0, 1}:
            help = f"choose between plain 1 and 0, and then write `.cast(asc.{yes.dtype.name})`"
            not_portable(f"pyasc crashes on a choice between 1 and 0 of type {yes.dtype.name}", help).give()
        a, b = statement.materialized(yes).dtype, statement.materialized(no).dtype
        if a and b and a is not b:
            meant = statement.body.facts.choices[node] = max(a, b, key=lambda it: (it.is_float(), it.bitwidth))
            if bool(yes.dtype) != bool(no.dtype) and a.is_float() == b.is_float():
                meant = a if yes.dtype else b
            not_portable(
                f"pyasc needs one type for both arms of `x if c else y`, and these are {a.name} and {b.name}",
                f"make both {meant.name}: `asc.number(0, asc.{meant.name})`, or `x.cast(asc.{meant.name})`",
            ).give()


def _check_store_count(statement: Statement, target: ast.expr, count: str) -> None:
    """pyasc takes the result of a branch for a tensor, if its last use is in a copy to GM."""
    body, binding = statement.body, statement.scope.names.get(count)
    tensor = statement.peek(target.value if isinstance(target, ast.Subscript) else target)
    if not binding or type(tensor).__name__ != "GlobalTensor":
        return
    match binding.place:
        case ast.Assign(_, ast.IfExp(test, yes, no)) if (known := statement.static_number(test)) and known.dtype:
            arms = [yes, no]
        case ast.If() as block if block in body.facts.scopes:
            assigned = (each for node in statements([block]) for each in assignments(node))
            arms = [value for name, value in assigned if spelling(name) == count]
        case _:
            return
    # A branch whose arms compute nothing becomes a plain selection.
    numbers = [statement.static_number(arm) for arm in arms if isinstance(arm, ast.BinOp)]
    later = (node for node in statements(body.node.body) if node.lineno > statement.node.lineno)
    if any(number and number.dtype and number.value is None for number in numbers) and not any(
        count in reads(node) for node in later
    ):
        message = f"pyasc 1.1.1 crashes when the last use of {count}, which a branch computes, is a copy to GM"
        not_portable(message, "compute both values before the branch, and only choose between them there").give()


def _check_folded_condition(statement: Statement, node: ast.expr) -> None:
    number = statement.static_number(node)
    if number and number.dtype and isinstance(number.value, int) and number.value and not number.value % 2:
        miscompiled(
            f"pyasc folds {spelling(node)} to the constant {number.value} and tests its lowest bit, so it is false",
            f"compare it: `{spelling(node)} != 0`",
        ).give()


def _check_folded_bit(statement: Statement, node: ast.expr) -> None:
    number = statement.static_number(node)
    if number and number.dtype is dtypes.int1 and number.value:
        miscompiled(
            f"pyasc folds {spelling(node)} to a true bit, which as a number becomes -1",
            f"write `1 if {spelling(node)} else 0`",
        ).give()

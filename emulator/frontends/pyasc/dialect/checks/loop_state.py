"""Finds Python's own state that a run-time loop updates, such as `self.offset += n`. pyasc does that only once."""

import ast
from collections.abc import Iterator
from functools import cache
from typing import Any

from emulator.frontends.pyasc.dialect.ast_queries import assignments, spelling
from emulator.frontends.pyasc.dialect.checks.statement import (
    UNKNOWN,
    Statement,
    calling_statement,
    is_device_value,
    is_ours,
)
from emulator.frontends.pyasc.dialect.function_facts import Body
from emulator.frontends.pyasc.dialect.portability import miscompiled, plain_code


@cache
def stores(node: ast.stmt) -> list[tuple[ast.Attribute | ast.Subscript, bool]]:
    """The attributes and items that a statement assigns to, and whether the new value is made from the old."""
    return [
        (target, ast.unparse(target) in {ast.unparse(each) for each in ast.walk(value) if type(each) is type(target)})
        for target, value in assignments(node)
        if isinstance(target, ast.Attribute | ast.Subscript)
    ]


def _open_loops(statement: Statement) -> Iterator[tuple[Body, ast.stmt]]:
    """The run-time loops around a statement and around the calls that led to it, innermost first."""
    yield from ((statement.body, loop) for loop in reversed(statement.body.loops_around(statement.node)))
    if caller := calling_statement(statement.frame):
        yield from _open_loops(caller)


def _holds(value: Any, wanted: Any, depth: int) -> bool:
    if value is wanted or not depth or is_ours(value):
        return value is wanted
    inside = value if type(value) in (list, tuple) else value.values() if type(value) is dict else ()
    members = getattr(value, "__dict__", {}).values() if type(value).__dictoffset__ and not callable(value) else ()
    return any(_holds(each, wanted, depth - 1) for each in (*inside, *members))


def check_stores(statement: Statement) -> None:
    for target, updates in stores(statement.node):
        owner = statement.peek(target.value)
        if owner is UNKNOWN or is_device_value(owner) or not (loops := [*_open_loops(statement)]):
            continue
        key = target.attr if isinstance(target, ast.Attribute) else "[]"
        body, loop = loops[0]
        if not updates:
            for body, loop in loops:
                body.facts.stored.setdefault(loop, set()).add(key)
        elif key not in body.facts.stored.get(loop, ()) and _holds(body.facts.entry.get(loop), owner, 3):
            message = f"pyasc updates {spelling(target)} once, as it compiles the loop at line {loop.lineno}"
            help = "work it out from the loop's index, or keep it in an asc.array of one element"
            plain_code.warn(miscompiled(f"{message}, so every pass sees the same value", help))

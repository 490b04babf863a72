"""Checks on the names that a run-time `if`, a loop or a `with` binds anew. They run at the end of the first pass."""

import ast
import math
from typing import Any

from emulator.api.scalars import plain
from emulator.frontends.pyasc.dialect.ast_queries import LOOPS, binds, reads
from emulator.frontends.pyasc.dialect.checks.names import KEYWORDS, START, outer_meaning
from emulator.frontends.pyasc.dialect.checks.scope import Scope
from emulator.frontends.pyasc.dialect.checks.statement import Statement, default_dtype, device_type, is_device_value
from emulator.frontends.pyasc.dialect.portability import miscompiled, not_portable
from emulator.frontends.pyasc.dialect.scalars import is_runtime
from emulator.machine.guards.report import related

CONTEXT = "<with>"  # In rewritten code: the variable with the context of a `with`.


def check_block(statement: Statement, arm: list[ast.stmt]) -> None:
    """The statement has the scope from before the block, and the values from the end of this arm."""
    body, block = statement.body, statement.node
    bound, before = body.bound_in(arm), body.facts.entry[block]
    carried = [name for name in bound if name in statement.scope.names and name in before and name in statement.locals]
    if isinstance(block, ast.With):
        if hasattr(before.get(CONTEXT), "__loop__"):
            _check_stale_reads(statement, arm, dict.fromkeys(carried, "its value from before the `with`"))
    else:
        for name in carried:
            if bound[name] in body.facts.ran:
                _check_rebinding(statement, arm, name, before[name], bound[name])
    if isinstance(block, LOOPS):
        outer = {
            name: outer_meaning(statement, name) for name in bound.keys() - {*statement.scope.names, *binds(block)}
        }
        _check_stale_reads(statement, arm, outer)
        on_device = [name for name in carried if is_device_value(before[name])]
        _check_aliases(statement, arm, on_device)
        _check_copies(statement, arm, on_device)
    if isinstance(block, ast.While):
        for name in (name for name in carried if name in reads(block)):
            miscompiled(
                f"pyasc tests this condition with the first value of {name} in every pass, so the loop may never end",
                f"write a `for` over a range, or keep {name} in an asc.array of one element",
            ).give(body.sites[block])


def _as_number(value: Any, other: Any) -> str:
    dtype = other.dtype if is_runtime(other) else default_dtype(value)
    if isinstance(value, float) and not dtype.is_float():
        dtype = default_dtype(value)
    text = repr(plain(value)) if abs(value) < math.inf else f"float('{value}')"
    return f"asc.number({text}, asc.{dtype.name})"


def _in_both_arms(statement: Statement, arm: list[ast.stmt], name: str) -> bool:
    """Whether the other arm of this `if` binds the name too, so that its value from before the `if` is never used."""
    block = statement.node
    return isinstance(block, ast.If) and name in statement.body.bound_in(
        block.orelse if arm is block.body else block.body
    )


def _has_run_time_elif(statement: Statement) -> bool:
    """Whether an `elif` tests a run-time value. Its arm then gives run-time values, whatever the first arm gives."""
    match statement.node:
        case ast.If(orelse=[ast.If(test)]):
            return bool((number := statement.static_number(test)) and number.dtype)
    return False


def _check_rebinding(statement: Statement, arm: list[ast.stmt], name: str, old: Any, last: ast.stmt) -> None:
    new, sites = statement.locals[name], statement.body.sites
    first, keyword = sites[statement.scope.names[name].place], KEYWORDS[type(statement.node)]
    where = related(sites[statement.node], f"this `{keyword}` binds {name} anew")
    rule = f"pyasc lets a run-time `{keyword}` rebind only run-time values"
    if not is_device_value(old) and not isinstance(old, int | float):
        help = f"start {name} {START}, or a tensor; or else use another name inside"
        not_portable(f"{rule}, and {name} starts as a {type(old).__name__}", help, where).give(first)
    elif not is_device_value(old):
        if type(new) is not type(old) or not _in_both_arms(statement, arm, name) or _has_run_time_elif(statement):
            help = f"write `{name} = {_as_number(old, new)}`"
            if isinstance(statement.scope.names[name].place, ast.For):
                help = "use another name inside"
            not_portable(f"{rule}, and {name} starts as the constant {old!r}", help, where).give(first)
    elif not is_device_value(new):
        help = f"write `{name} = {_as_number(new, old)}`" if isinstance(new, int | float) else "use another name"
        not_portable(f"{rule}, and {name} becomes a compile-time {type(new).__name__}", help).give(sites[last])
    elif device_type(old) != device_type(new):
        if is_runtime(old) == is_runtime(new) and _in_both_arms(statement, arm, name):
            return
        not_portable(
            f"in pyasc {name} must keep its type in a `{keyword}`: it is {device_type(old)}, then {device_type(new)}",
            "start it with the type that it gets, or cast the new value",
            related(first, f"{name} starts here"),
        ).give(sites[last])


def _check_stale_reads(statement: Statement, arm: list[ast.stmt], stale: dict[str, str]) -> None:
    """`stale` has, for names that the loop binds but does not carry, what pyasc reads in their place."""
    for name, node in statement.body.early_reads(arm):
        if stale.get(name) and node in statement.body.facts.ran:
            miscompiled(
                f"pyasc does not carry {name} from one pass to the next: every pass starts from {stale[name]}",
                "keep it in an asc.array of one element, or work it out from the loop's index",
            ).give(statement.body.sites[node])


def _check_aliases(statement: Statement, arm: list[ast.stmt], carried: list[str]) -> None:
    """In the loop, pyasc replaces every use of a carried name's first value, under whatever name."""
    names, body = statement.scope.names, statement.body
    for other, node in body.early_reads(arm):
        for name in carried:
            if other != name and other in names and names[other].origin == names[name].origin:
                value = body.facts.entry[statement.node][name]
                copy, source = (other, name) if names[name].origin[1] == name else (name, other)
                source = names[name].origin[1] if other in carried else source
                help = f"make it a value of its own: `{copy} = {source}{_fresh(value)}`"
                miscompiled(
                    f"{name} and {other} are one value before this loop, so in pyasc {other} changes along with {name}",
                    help if _fresh(value) else f"do not start {name} from {other}: choose between them with `if`",
                    related(body.sites[names[copy].place], f"{copy} is bound here"),
                    related(body.sites[node], f"{other} is read here"),
                ).give(body.sites[statement.node])


def _check_copies(statement: Statement, arm: list[ast.stmt], carried: list[str]) -> None:
    """Reports a loop variable that is a bare copy of the index or of another loop variable, as in `a, b = b, a`.

    pyasc carries the wrong value into the next pass.
    """
    body, start, end = statement.body, statement.scope.names, Scope.after(statement.body, arm[-1]).names
    for name in (name for name in carried if name in end):
        origin, site = end[name].origin, body.sites[end[name].place]
        source = body.facts.copies.get((end[name].place, name), origin[1])
        if origin[0] is statement.node and origin[1] in binds(statement.node):
            message = f"pyasc cannot carry a bare copy of the index out of a pass: it crashes, or gets {name} wrong"
            miscompiled(message, f"make it a value of its own: `{source} + 0`").give(site)
        elif origin != start[name].origin and any(origin == start[other].origin for other in carried):
            message = f"the loop rebinds {source} too, so in pyasc {name} gets its value from before the loop each time"
            help = f"make it a value of its own: `{source}[0:]`"
            if not hasattr(statement.locals[name], "get_value"):
                help = "keep the numbers in an asc.array, or choose by the index: `a if i % 2 == 0 else b`"
            miscompiled(message, help).give(site)


def _fresh(value: Any) -> str:
    """The suffix that makes pyasc treat a copy of the value as a new value, or "" if there is none."""
    if hasattr(value, "get_value"):
        return "[0:]"
    return " + 0" if is_runtime(value) or hasattr(value, "address") else ""

"""Checks on the names that a statement of a jit function reads."""

import ast
import builtins
from types import FunctionType, ModuleType

from emulator.frontends.pyasc.dialect.ast_queries import binds, parts, reads, spelling
from emulator.frontends.pyasc.dialect.checks.statement import UNKNOWN, Statement, is_ours
from emulator.frontends.pyasc.dialect.portability import Diagnostic, miscompiled, not_portable, plain_code
from emulator.frontends.pyasc.dialect.scalars import ConstExpr
from emulator.frontends.pyasc.user_code import in_library
from emulator.machine.guards.report import related

BUILTINS = ("dict", "float", "int", "isinstance", "issubclass", "len", "list", "range", "repr", "str", "tuple", "type")
SPELLINGS = {
    "min": "write `a if a < b else b`; where the result must be a compile-time value, work it out on the host",
    "max": "write `a if a > b else b`; where the result must be a compile-time value, work it out on the host",
    "abs": "write `x if x > 0 else 0 - x`",
    "print": r'write asc.printf(r"x = %d\n", x)',
    "sum": "add the terms with `+`, or in a loop",
    "divmod": "write `a // b` and `a % b`",
    "bool": "write `x != 0`",
    "round": "write `(x + 0.5).cast(asc.int32)` for a positive x",
}
KEYWORDS = {ast.If: "if", ast.For: "for", ast.While: "while", ast.With: "with"}
START = "with a run-time value such as `asc.number(0, asc.int32)`"


def check_names(statement: Statement) -> None:
    code = statement.body.code
    for name in reads(statement.node):
        diagnostic = None
        if name in statement.body.locals:
            diagnostic = _local(statement, name)
        elif name in code.co_freevars:
            diagnostic = _free(statement, name)
        elif name not in statement.globals and name in vars(builtins) and name not in BUILTINS:
            help = SPELLINGS.get(name, f"it knows only {', '.join(BUILTINS)}; do this on the host")
            diagnostic = not_portable(f"pyasc has no `{name}` in a jit function", help)
        if diagnostic:
            diagnostic.give()
    for part in parts(statement.node):
        if isinstance(part, ast.Name | ast.Attribute) and isinstance(part.ctx, ast.Load):
            _check_function(statement, part)


def outer_meaning(statement: Statement, name: str) -> str:
    """What pyasc takes a local name for once it has lost its binding, if that is a number too."""
    if name in statement.body.constexpr:
        return "the ConstExpr argument"
    value = ConstExpr.unwrap(statement.globals.get(name))
    return f"the global {name} = {value}" if isinstance(value, int | float) else ""


def _local(statement: Statement, name: str) -> Diagnostic | None:
    scope, block = statement.scope, statement.scope.lost.get(name)
    if block is None:
        known = name in scope.names or name in statement.body.constexpr or name in statement.globals
        if known or name not in statement.locals:
            return None
        message = f"pyasc does not know {name} here: it is first bound later in the loop"
        return not_portable(message, f"bind {name} before the loop, {START}")
    keyword = KEYWORDS[type(block)]
    where = related(statement.body.sites[block], f"what this `{keyword}` binds ends with it")
    if name in scope.names:
        message = f"pyasc forgets what a `with` assigns, so here {name} has its value from before line {block.lineno}"
        return miscompiled(message, f"keep {name} in an asc.array of one element", where)
    if outer := outer_meaning(statement, name):
        message = f"pyasc forgets what the `{keyword}` at line {block.lineno} assigns to {name}, and here reads {outer}"
        return miscompiled(message, f"use a new name, bound before the `{keyword}` {START}", where)
    if name in binds(block) and isinstance(block, ast.For):
        message = f"in pyasc the index {name} ends with its loop"
        return not_portable(message, "work its last value out from the loop's bounds", where)
    both = ", even if both arms bind it" if isinstance(block, ast.If) else ""
    message = f"in pyasc {name} ends with the `{keyword}` at line {block.lineno} that first binds it{both}"
    help = f"bind {name} before the `{keyword}`, {START}, or a tensor"
    return not_portable(message, f"{help}; for numbers, `a if c else b` is shorter" if both else help, where)


def _free(statement: Statement, name: str) -> Diagnostic | None:
    help = f"pass {name} as an asc.ConstExpr parameter, or define it at the top level"
    value, outer = statement.locals.get(name), statement.globals.get(name, UNKNOWN)
    if outer is value:
        return None
    if type(value) in (int, float, bool, str) and type(outer) is type(value):
        message = f"pyasc sees no enclosing function, so it takes the global {name} = {outer!r}, not {value!r}"
        return None if outer == value else miscompiled(message, help)
    return not_portable(f"pyasc does not see {name}, a variable of the enclosing function", help)


def _check_function(statement: Statement, node: ast.Name | ast.Attribute) -> None:
    root: ast.expr = node
    while isinstance(root, ast.Attribute):
        root = root.value
    if not isinstance(root, ast.Name) or root.id in statement.body.locals or root.id not in statement.globals:
        return
    value = statement.peek(node)
    if not callable(value) or isinstance(value, type | ModuleType) or is_ours(value):
        return
    if isinstance(statement.globals[root.id], ConstExpr) or getattr(value, "__module__", "") == "typing":
        return
    name = spelling(node)
    if not isinstance(value, FunctionType) or in_library(value.__code__.co_filename):
        help = "work the value out on the host, and pass it in or keep it in a global constant"
    elif node is root:
        help = f"put @asc.jit on {name}"
    else:
        help = "make it a static method under @asc.jit, or call it on an object that is built in the kernel"
    plain_code.refuse(not_portable(f"pyasc refuses a jit function that names the plain function {name}", help))

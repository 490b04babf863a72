"""Python that pyasc refuses in a jit function whatever the values are."""

import ast
from functools import cache

from emulator.frontends.pyasc.dialect.ast_queries import COMPREHENSIONS, parts, spelling
from emulator.frontends.pyasc.dialect.portability import Diagnostic, not_portable

ONE_BY_ONE = "`*` or `**` in a call or a list", "write the values out one by one"
TRY = "`try`", "test with `if` instead: the device has no exceptions"
IMPORT = "`import`", "import at the top of the file"
OUTER = "`global` or `nonlocal`", "pass the value in, and return the new one"
YIELD = "generators", "write the loop in the caller"
# What pyasc has not, and what to write.
LACKING: dict[str, tuple[str, str]] = {
    "Break": ("`break`", "bound the range more tightly, or keep a run-time flag and put the loop's body under `if`"),
    "Continue": ("`continue`", "put the rest of the loop's body under `if`"),
    "Try": TRY,
    "TryStar": TRY,
    "Raise": ("`raise`", "use `assert` on compile-time values, or asc.trap()"),
    "Import": IMPORT,
    "ImportFrom": IMPORT,
    "Global": OUTER,
    "Nonlocal": OUTER,
    "Delete": ("`del`", "leave it out"),
    "Match": ("`match`", "write `if` and `elif`"),
    "FunctionDef": ("nested functions", "move it to the top level, under @asc.jit, and pass it what it uses"),
    "ClassDef": ("nested classes", "move it to the top level"),
    "Lambda": ("`lambda`", "write a function at the top level, under @asc.jit"),
    "NamedExpr": ("`:=`", "assign on a line of its own"),
    "Dict": ("dict literals", "write `dict(a=1)`, or build it outside the kernel"),
    "Set": ("set literals", "write a tuple"),
    "Starred": ONE_BY_ONE,
    "Yield": YIELD,
    "YieldFrom": YIELD,
    "MatMult": ("`@`", "use asc.adv.Matmul or asc.mmad"),
    "In": ("`in`", "compare with each value: `(a == 1) | (a == 2)`"),
    "NotIn": ("`not in`", "compare with each value: `(a != 1) & (a != 2)`"),
    **{
        kind.__name__: ("comprehensions", "start from `[]`, and append in a loop over asc.static_range")
        for kind in COMPREHENSIONS
    },
}
FOR_WHAT = not_portable(
    "pyasc loops only over a call of range or asc.static_range, with one name as the index",
    "write `for k in asc.static_range(len(items)):`, and use `items[k]`",
)


def _is_simple(target: ast.expr) -> bool:
    if isinstance(target, ast.Tuple):
        return all(isinstance(each, ast.Name) for each in target.elts)
    return not isinstance(target, ast.List)


def _lacking(node: ast.AST) -> tuple[str, str] | None:
    match node:
        case ast.Assign([_, _, *_]):
            return "`a = b = value`", "assign each name on a line of its own"
        case ast.Assign([target]) if not _is_simple(target):
            return "unpacking into attributes, items or nested tuples", "assign each on a line of its own"
        case ast.AugAssign(ast.Attribute() as target, op, value):
            written = ast.BinOp(target, op, value)
            return "augmented assignment to an attribute", f"write `{spelling(target)} = {spelling(written)}`"
        case ast.For(orelse=[_, *_]) | ast.While(orelse=[_, *_]):
            return "`else` after a loop", "put those statements after the loop"
        case ast.With([_, _, *_]):
            return "`with` on several items", "nest one `with` in the other"
        case ast.Compare(_, [_, _, *_]):
            return "chained comparisons", "write `a < b and b < c`, or `(a < b) & (b < c)` on compile-time values"
        case ast.BoolOp(_, [_, _, _, *_]):
            return "`and` or `or` with three operands", "group them in pairs with parentheses: `(p and q) and r`"
        case ast.keyword(None):
            return ONE_BY_ONE
    return LACKING.get(type(node).__name__)


@cache
def refusal(node: ast.stmt) -> Diagnostic | None:
    """The first thing in a statement, or in its header, that pyasc has no syntax for."""
    if isinstance(node, ast.For) and not (isinstance(node.iter, ast.Call) and isinstance(node.target, ast.Name)):
        return FOR_WHAT
    for part in (node, *parts(node)):
        if lacking := _lacking(part):
            return not_portable(f"pyasc has no {lacking[0]} in a jit function", lacking[1])
    return None

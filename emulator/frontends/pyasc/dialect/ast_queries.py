"""Questions about syntax trees."""

import ast
from collections.abc import Iterator
from functools import cache

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
LOOPS = (ast.For, ast.While)


def last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def spelling(node: ast.AST) -> str:
    """Source text, short enough for a message."""
    text = ast.unparse(node)
    return text if len(text) <= 48 else f"{text[:45]}..."


def roots(node: ast.expr) -> Iterator[str]:
    """The variables that change when this is assigned to."""
    if isinstance(node, ast.Name):
        yield node.id
    elif isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
        yield from roots(node.value)
    elif isinstance(node, ast.Tuple | ast.List):
        for element in node.elts:
            yield from roots(element)


def parameters(node: ast.FunctionDef) -> list[str]:
    given = node.args
    return [
        each.arg for each in (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg) if each
    ]


def _own_parts(node: ast.AST) -> Iterator[ast.AST]:
    for part in ast.iter_child_nodes(node):
        if not isinstance(part, ast.stmt | ast.expr_context) and part is not getattr(node, "annotation", None):
            yield part
            if not isinstance(part, (ast.Lambda, *COMPREHENSIONS)):
                yield from _own_parts(part)


@cache
def parts(node: ast.stmt) -> tuple[ast.AST, ...]:
    """A statement's own nodes: none of the statements, lambdas and comprehensions in it."""
    return () if isinstance(node, DEFINITIONS) else tuple(_own_parts(node))


@cache
def arms(node: ast.stmt) -> tuple[list[ast.stmt], ...]:
    """The lists of statements in a statement."""
    if isinstance(node, DEFINITIONS):
        return ()
    clauses = [each.body for field in ("handlers", "cases") for each in getattr(node, field, ())]
    found = getattr(node, "body", None), *clauses, getattr(node, "orelse", None), getattr(node, "finalbody", None)
    return tuple(arm for arm in found if arm)


def statements(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    """All of a block's statements, however deep."""
    for node in block:
        yield node
        for arm in arms(node):
            yield from statements(arm)


@cache
def reads(node: ast.stmt) -> tuple[str, ...]:
    names = [each.id for each in parts(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)]
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        names.append(node.target.id)
    return tuple(dict.fromkeys(names))


@cache
def binds(node: ast.stmt) -> tuple[str, ...]:
    names = [node.name] if isinstance(node, DEFINITIONS) else []
    for part in parts(node):
        match part:
            case ast.Name(name, ast.Store()):
                names.append(name)
            case ast.alias(name, other):
                names.append(other or name.partition(".")[0])
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(str(name)):
                names.append(name)
            case ast.MatchMapping(rest=str(name)):
                names.append(name)
    return tuple(dict.fromkeys(names))


def assignments(node: ast.stmt) -> list[tuple[ast.expr, ast.expr]]:
    """Each target of an assignment with its new value, as far as the syntax tells."""
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            return [*zip(targets, values, strict=True)]
        case ast.Assign(targets, value):
            return [(target, value) for target in targets]
        case ast.AnnAssign(target, _, ast.expr() as value):
            return [(target, value)]
        case ast.AugAssign(target, op, value):
            return [(target, ast.BinOp(target, op, value))]
    return []

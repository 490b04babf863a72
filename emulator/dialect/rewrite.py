"""Rewrites a function so that it has the device's meaning and tells the recorder where it is. Lines stay the same."""

import ast
import operator
import os
from collections.abc import Iterable, Iterator
from types import CodeType
from typing import Any

from emulator.dialect import operations
from emulator.dialect.source import Constants, compile_like
from emulator.trace.recorder import recorder
from emulator.trace.values import Action, Note, Site

# The function of `operator` for each operator, and the method that the right operand has for it.
BINARY: dict[type, tuple[str, str]] = {
    ast.Add: ("add", "__radd__"),
    ast.Sub: ("sub", "__rsub__"),
    ast.Mult: ("mul", "__rmul__"),
    ast.Div: ("truediv", "__rtruediv__"),
    ast.FloorDiv: ("floordiv", "__rfloordiv__"),
    ast.Mod: ("mod", "__rmod__"),
    ast.Pow: ("pow", "__rpow__"),
    ast.BitAnd: ("and_", "__rand__"),
    ast.BitOr: ("or_", "__ror__"),
    ast.Eq: ("eq", "__eq__"),
    ast.NotEq: ("ne", "__ne__"),
    ast.Lt: ("lt", "__gt__"),
    ast.LtE: ("le", "__ge__"),
    ast.Gt: ("gt", "__lt__"),
    ast.GtE: ("ge", "__le__"),
}
# As a statement of their own, these calls change what the debugger shows of their object or their arguments.
CHANGERS = frozenset(
    {"set_global_buffer", "set_size", "set_buffer_len", "set_addr_with_offset", "init_buffer", "alloc_tensor", "deque"}
)
CALLER = "<caller>"
plain_sites: set[Site] = set()


def load(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def store(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def method(owner: ast.expr, name: str, *args: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(owner, name, ast.Load()), list(args), [])


def changed(node: Any, **fields: Any) -> Any:
    return ast.copy_location(type(node)(**{**dict(ast.iter_fields(node)), **fields}), node)


def last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def roots(node: ast.expr) -> Iterator[str]:
    """The variables that change when this is assigned to."""
    if isinstance(node, ast.Name):
        yield node.id
    elif isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
        yield from roots(node.value)
    elif isinstance(node, ast.Tuple | ast.List):
        for element in node.elts:
            yield from roots(element)


def header(node: ast.stmt) -> list[ast.expr]:
    """A statement's own expressions, without those of the statements in it."""
    parts = [*ast.iter_child_nodes(node)]
    parts += [part for item in parts if isinstance(item, ast.withitem) for part in ast.iter_child_nodes(item)]
    return [part for part in parts if isinstance(part, ast.expr)]


def parameters(node: ast.FunctionDef) -> list[str]:
    given = node.args
    return [
        each.arg for each in (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg) if each
    ]


class Rewriter:
    def __init__(self, code: CodeType, constexpr: frozenset[str] | None, wrapped: frozenset[str]) -> None:
        self.code = code
        self.constexpr = constexpr or frozenset()
        self.jit = constexpr is not None
        self.wrapped = wrapped
        self.locals = {*code.co_varnames, *code.co_cellvars}
        self.constant = Constants()
        self.left = Note(Action.LEAVE, code.co_name)

    def compile(self, node: ast.FunctionDef, owner: str) -> CodeType:
        return self.constant.fill(compile_like(self.code, self.function(node), owner))

    def operation(self, name: str, *args: ast.expr) -> ast.Call:
        return method(self.constant(operations), name, *args)

    def recorder(self, name: str) -> ast.expr:
        return ast.Attribute(self.constant(recorder), name, ast.Load())

    def site(self, node: ast.stmt) -> Site:
        parts = header(node)
        calls = tuple(
            (
                last_name(call.func),
                (
                    *(("", ast.unparse(each)) for each in call.args),
                    *((each.arg or "**", ast.unparse(each.value)) for each in call.keywords),
                ),
            )
            for part in parts
            for call in ast.walk(part)
            if isinstance(call, ast.Call)
        )
        ends = [part.end_lineno for part in parts] if hasattr(node, "body") else [node.end_lineno]
        end = max([node.lineno, *filter(None, ends)])
        site = Site(os.path.abspath(self.code.co_filename), node.lineno, end, self.code.co_name, calls)
        if not self.jit:
            plain_sites.add(site)
        return site

    def log(self, names: Iterable[str], action: Action = Action.ASSIGN) -> list[ast.stmt]:
        names = tuple(name for name in dict.fromkeys(names) if name in self.locals)
        if not names and action is Action.ASSIGN:
            return []
        note = self.constant(Note(action, self.code.co_name, names))
        call = method(self.constant(recorder), "note", note, *map(load, names))
        return [ast.If(self.recorder("replayable"), [ast.Expr(call)], [])]

    def function(self, node: ast.FunctionDef) -> Any:
        body = [store(CALLER, self.recorder("site"))]
        for name in parameters(node):
            if name in self.constexpr:
                body.append(store(name, self.operation("unwrap", load(name))))
            elif self.jit:
                kind = ast.Attribute(load(name), "__class__", ast.Load())
                test = ast.Compare(kind, [ast.In()], [self.constant(operations.COMPILE_TIME)])
                body.append(ast.If(test, [store(name, self.operation("materialize", load(name)))], []))
        body += self.log(parameters(node), Action.ENTER)
        body += self.block(node.body)
        body.append(ast.Return(self.operation("leave", self.constant(self.left), load(CALLER), ast.Constant(None))))
        return changed(node, body=body, decorator_list=[])

    def block(self, nodes: list[ast.stmt]) -> list[ast.stmt]:
        return [each if hasattr(each, "lineno") else ast.copy_location(each, node)
                for node in nodes for each in self.statement(node)]  # fmt: skip

    def statement(self, node: ast.stmt) -> list[ast.stmt]:
        if isinstance(node, ast.Global | ast.Nonlocal | ast.FunctionDef | ast.ClassDef):
            return [node]
        site = self.constant(self.site(node))
        here = ast.Assign([ast.Attribute(self.constant(recorder), "site", ast.Store())], site)
        match node:
            case ast.For(target, items, body, orelse):
                if isinstance(items, ast.Call) and not isinstance(items.func, ast.Lambda):
                    call = self.fields(items)
                    over = self.operation("loop_over" if self.jit else "plain_loop_over", call.func, *call.args)
                    items = ast.copy_location(ast.Call(over.func, over.args, call.keywords), items)
                else:
                    items = self.expression(items)
                body = self.log(roots(target)) + self.block(body)
                passes = self.operation("passes", site, items)
                return [here, changed(node, iter=passes, body=body, orelse=self.block(orelse))]
            case ast.While(test, body, orelse):
                test = ast.BoolOp(ast.And(), [self.operation("again", site), self.expression(test)])
                return [changed(node, test=test, body=self.block(body), orelse=self.block(orelse))]
            case ast.With([ast.withitem(context, target)], body):
                body = self.log(roots(target) if target else ()) + self.block(body)
                passes = self.operation("passes", site, method(load("<with>"), "__loop__"))
                loop = ast.For(target or ast.Name("<with>", ast.Store()), passes, body, [])
                once = changed(node, items=[ast.withitem(load("<with>"), target)], body=body)
                loops = method(self.constant(hasattr), "__call__", load("<with>"), ast.Constant("__loop__"))
                return [here, store("<with>", self.expression(context)), ast.If(loops, [loop], [once])]
            case ast.Return(value):
                value = self.expression(value) if value else ast.Constant(None)
                value = self.operation("returned", value) if self.jit else value
                return [here, ast.Return(self.operation("leave", self.constant(self.left), load(CALLER), value))]
            case ast.AugAssign(ast.Name(name), op, value) if type(op) in BINARY:
                return [here, store(name, self.binary(load(name), op, self.expression(value), "i")), *self.log([name])]
        return [here, self.fields(node), *self.log(self.assigned(node))]

    def assigned(self, node: ast.stmt) -> list[str]:
        match node:
            case ast.Assign(targets):
                return [name for target in targets for name in roots(target)]
            case ast.AugAssign(target) | ast.AnnAssign(target, _, ast.expr()):
                return [*roots(target)]
            case ast.Expr(ast.Call(ast.Attribute(owner, name), args, keywords)) if name in CHANGERS:
                return [name for each in (owner, *args, *(each.value for each in keywords)) for name in roots(each)]
        return []

    def fields(self, node: Any) -> Any:
        """A copy of a node, with all its parts rewritten."""

        def part(value: Any) -> Any:
            if isinstance(value, list):
                return self.block(value) if value and isinstance(value[0], ast.stmt) else [*map(part, value)]
            if isinstance(value, ast.expr):
                return self.expression(value)
            return self.fields(value) if isinstance(value, ast.AST) and not isinstance(value, ast.pattern) else value

        return changed(node, **{name: part(value) for name, value in ast.iter_fields(node)})

    def binary(self, left: ast.expr, op: ast.AST, right: ast.expr, prefix: str = "") -> ast.expr:
        name, reflected = BINARY[type(op)]
        direct = getattr(operator, prefix + name.rstrip("_") if prefix else name)
        return self.operation("binary", left, right, self.constant(direct), ast.Constant(reflected))

    def expression(self, node: ast.expr) -> ast.expr:
        return ast.copy_location(self.meaning(self.fields(node)), node)

    def meaning(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Name(name, ast.Load()) if name in self.wrapped:
                return self.operation("unwrap", node)
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in BINARY:
                whole = isinstance(left, ast.Constant) and type(left.value) is int
                return node if whole or isinstance(right, ast.Constant) else self.binary(left, op, right)
            case ast.UnaryOp(ast.Not(), operand):
                return self.operation("negation", operand)
            case ast.BoolOp(op, [first, *others]):
                for other in others:
                    later = ast.Lambda(ast.arguments([], [], None, [], [], None, []), other)
                    first = self.operation("conjunction", first, later, ast.Constant(isinstance(op, ast.And)))
                return first
            case ast.IfExp() if self.jit:
                return self.operation("materialize", node)
            case ast.Call(ast.Name(name) as function, args, keywords) if name in operations.BUILTINS:
                return ast.Call(self.operation("builtin").func, [function, *args], keywords)
        return node

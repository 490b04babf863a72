"""Rewrites a function so that it has the device's meaning and tells the recorder where it is. Lines stay the same."""

import ast
import operator
from collections.abc import Iterable, Mapping
from inspect import CO_GENERATOR, Parameter
from types import CodeType
from typing import Any, TypeVar

from emulator.frontends.pyasc.dialect import operations
from emulator.frontends.pyasc.dialect.ast_queries import binds, last_name, parameters, roots, statements
from emulator.frontends.pyasc.dialect.checks.blocks import CONTEXT
from emulator.frontends.pyasc.dialect.checks.function_checker import CONDITION, FunctionChecker, PendingCheck
from emulator.frontends.pyasc.dialect.function_facts import CALLER, Body
from emulator.frontends.pyasc.dialect.scalars import TRUE
from emulator.frontends.pyasc.dialect.source import Constants, compile_like, nested_code
from emulator.trace.recorder import recorder
from emulator.trace.values import Action, Note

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
MUTATING_CALLS = frozenset(
    {"set_global_buffer", "set_size", "set_buffer_len", "set_addr_with_offset", "init_buffer", "alloc_tensor", "deque"}
)
Node = TypeVar("Node", ast.stmt, ast.expr)
FLOAT = frozenset({float})
NO_TYPE_PARAMETERS: dict[str, Any] = {"type_params": []} if "type_params" in ast.FunctionDef._fields else {}


def load(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def store(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def method(owner: ast.expr, name: str, *args: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(owner, name, ast.Load()), list(args), [])


def changed(node: Any, **fields: Any) -> Any:
    return ast.copy_location(type(node)(**{**dict(ast.iter_fields(node)), **fields}), node)


def located(new: Node, node: ast.stmt | ast.expr | ast.excepthandler) -> Node:
    """Put what is added for a node on its first line."""
    if not hasattr(new, "lineno"):
        new.lineno, new.end_lineno, new.col_offset, new.end_col_offset = node.lineno, node.lineno, 0, 0
    return new


def needs_own_frame(node: ast.expr) -> bool:
    """Whether an expression would change its meaning inside a lambda."""
    return any(
        isinstance(each, ast.NamedExpr | ast.Yield | ast.YieldFrom) or getattr(each, "id", "") in ("super", "locals")
        for each in ast.walk(node)
    )


def rewrite(
    body: Body, owner: str, wrapped: frozenset[str], declared: Mapping[str, Parameter], is_method: bool
) -> CodeType:
    """`owner` is the class around the function, and `wrapped` names the globals that are ConstExpr objects."""
    constants = Constants()
    tree = Rewriter(FunctionChecker(body, declared, is_method), wrapped, constants).function()
    return constants.fill(compile_like(body.code, changed(tree, decorator_list=[], **NO_TYPE_PARAMETERS), owner))


class Rewriter:
    def __init__(self, checker: FunctionChecker, wrapped: frozenset[str], constants: Constants) -> None:
        self.checker = checker
        self.body = checker.body
        self.jit = checker.body.jit
        self.wrapped = wrapped
        self.constant = constants
        # A generator's frame is not on the stack between its passes, so the debugger is not told of it.
        self.logged = not self.body.code.co_flags & CO_GENERATOR

    def operation(self, name: str, *args: ast.expr) -> ast.Call:
        return method(self.constant(operations), name, *args)

    def member(self, owner: Any, name: str) -> ast.expr:
        return ast.Attribute(self.constant(owner), name, ast.Load())

    def if_due(self, check: PendingCheck) -> ast.stmt:
        return ast.If(self.member(check, "due"), [ast.Expr(method(self.constant(check), "run"))], [])

    def is_one_of(self, value: ast.expr, kinds: frozenset[type]) -> ast.expr:
        return ast.Compare(ast.Attribute(value, "__class__", ast.Load()), [ast.In()], [self.constant(kinds)])

    def convert(self, name: str, kinds: frozenset[type], operation: str, *args: ast.expr) -> ast.stmt:
        return ast.If(
            self.is_one_of(load(name), kinds), [store(name, self.operation(operation, load(name), *args))], []
        )

    def log(self, names: Iterable[str], action: Action = Action.ASSIGN, even_if_empty: bool = False) -> list[ast.stmt]:
        names = tuple(name for name in dict.fromkeys(names) if name in self.body.locals)
        if not self.logged or not (names or even_if_empty):
            return []
        note = self.constant(Note(action, self.body.code.co_name, names))
        call = method(self.constant(recorder), "note", note, *map(load, names))
        return [ast.If(self.member(recorder, "replayable"), [ast.Expr(call)], [])]

    def leave(self, value: ast.expr) -> ast.stmt:
        note = self.constant(operations.leave_note(self.body.code.co_name))
        returned = method(self.constant(recorder), "return_to", note, load(CALLER), value)
        return ast.Return(returned if self.logged else value)

    def function(self) -> Any:
        node, checker = self.body.node, self.checker
        names = parameters(node)
        is_new = ast.Compare(load(CALLER), [ast.NotIn()], [self.member(checker, "callers")])
        code = [store(CALLER, self.member(recorder, "site"))]
        code += [store(name, self.operation("unwrap", load(name))) for name in names if name in self.body.constexpr]
        code.append(ast.If(is_new, [ast.Expr(method(self.constant(checker), "check_call"))], []))
        if checker.constexpr:
            code.append(ast.Expr(method(self.constant(checker), "check_constexpr", *map(load, checker.constexpr))))
        if self.jit:
            passed = [name for name in names if name not in self.body.constexpr]
            code += [self.convert(name, operations.COMPILE_TIME, "materialize") for name in passed]
            # Until a local is bound, pyasc reads the global of its name: `TILE = TILE // 2` is allowed.
            for name in sorted({name for name, _ in self.body.early_reads(node.body)} & self.body.locals - {*names}):
                value = self.operation("global_value", ast.Constant(name))
                code.append(ast.If(self.operation("is_global", ast.Constant(name)), [store(name, value)], []))
        code += self.log(names, Action.ENTER, even_if_empty=True)
        code += self.block(node.body)
        return changed(node, body=[*code, located(self.leave(ast.Constant(None)), node.body[-1])])

    def block(self, nodes: list[ast.stmt]) -> list[ast.stmt]:
        return [located(each, node) for node in nodes for each in self.statement(node)]

    def arm(self, block: ast.stmt, nodes: list[ast.stmt], *first: ast.stmt) -> list[ast.stmt]:
        """The body of an `if`, a loop or a `with`, which may be a scope to pyasc."""
        if not self.jit:
            return [*first, *self.block(nodes)]
        entering, leaving = self.checker.entering(block), self.checker.leaving(block, nodes)
        return [self.if_due(entering), *first, *self.block(nodes), self.if_due(leaving)]

    def rebound(self, block: ast.stmt, names: set[str]) -> list[str]:
        """Which of `names` are certainly bound before a block of a jit function."""
        body, before = self.body, set(parameters(self.body.node))
        for node in body.path(block):
            arm = body.parents[node][1]
            before.update(
                root for each in arm[: arm.index(node)] if isinstance(each, ast.Assign) for root in binds(each)
            )
        deletes = any(isinstance(each, ast.Delete | ast.Try) for each in statements(body.node.body))
        return sorted(names & before & body.locals) if self.jit and not deletes else []

    def carry(self, loop: ast.For | ast.While, index: ast.expr) -> list[ast.stmt]:
        names = self.rebound(loop, {name for each in statements(loop.body) for name in binds(each)})
        return [self.convert(name, FLOAT, "loop_carried", index) for name in names]

    def statement(self, node: ast.stmt) -> list[ast.stmt]:
        site = self.constant(self.body.sites[node])
        here = ast.Assign([ast.Attribute(self.constant(recorder), "site", ast.Store())], site)
        return [here, self.if_due(self.checker.before(node)), *self.meaning_of_statement(node, site)]

    def meaning_of_statement(self, node: ast.stmt, site: ast.expr) -> list[ast.stmt]:
        match node:
            case ast.FunctionDef() if code := nested_code(self.body.code, node):
                return [
                    Rewriter(FunctionChecker(Body(node, code, None), {}, False), self.wrapped, self.constant).function()
                ]
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                return [node]
            case ast.If():
                return self.branch(node)
            case ast.For(target, items, body, orelse):
                if isinstance(items, ast.Call) and last_name(items.func) not in (
                    *operations.BUILTINS,
                    "super",
                    "locals",
                ):
                    call = self.fields(items)
                    over = self.operation("loop_over" if self.jit else "plain_loop_over", call.func, *call.args)
                    items = ast.Call(over.func, over.args, call.keywords)
                else:
                    items = self.expression(items)
                carried = self.carry(node, load(target.id)) if isinstance(target, ast.Name) else []
                body = self.arm(node, body, *carried, *self.log(roots(target)))
                return [
                    changed(node, iter=self.operation("for_passes", site, items), body=body, orelse=self.block(orelse))
                ]
            case ast.While(test, body, orelse):
                test = ast.BoolOp(ast.And(), [self.operation("while_pass", site), self.condition(test)])
                # An empty log entry separates the passes, as the assignment to the index does in a `for`.
                body = self.arm(node, body, *self.carry(node, self.constant(TRUE)), *self.log((), even_if_empty=True))
                return [changed(node, test=test, body=body, orelse=self.block(orelse))]
            case ast.With([ast.withitem(context, target)], body):
                body = self.arm(node, body, *self.log(roots(target) if target else ()))
                passes = self.operation("for_passes", site, method(load(CONTEXT), "__loop__"))
                loop = ast.For(target or ast.Name("<pass>", ast.Store()), passes, body, [])
                once = changed(node, items=[ast.withitem(load(CONTEXT), target)], body=body)
                loops = method(self.constant(hasattr), "__call__", load(CONTEXT), ast.Constant("__loop__"))
                return [store(CONTEXT, self.expression(context)), ast.If(loops, [loop], [once])]
            case ast.Try():
                rewritten = self.fields(node)
                for handler in rewritten.handlers:
                    handler.body.insert(0, located(ast.Expr(self.operation("enter_except")), handler))
                return [rewritten]
            case ast.Return(value):
                value = self.expression(value) if value else ast.Constant(None)
                return [self.leave(self.operation("returned", value) if self.jit else value)]
            case ast.Assert(test) if self.jit:
                return [changed(node, test=self.operation("asserted", self.expression(test)))]
            case ast.AugAssign(ast.Name(name), op, value) if type(op) in BINARY:
                in_place = "" if self.jit else "i"  # To pyasc, `a += b` is `a = a + b`, even on a list.
                return [store(name, self.binary(load(name), op, self.expression(value), in_place)), *self.log([name])]
        return [self.fields(node), *self.log(self.assigned(node))]

    def branch(self, node: ast.If) -> list[ast.stmt]:
        test, body = self.condition(node.test), self.arm(node, node.body)
        if not self.jit:
            return [changed(node, test=test, body=body, orelse=self.block(node.orelse))]
        orelse = self.arm(node, node.orelse) if node.orelse else [self.if_due(self.checker.entering(node))]
        code = [store(CONDITION, test), changed(node, test=load(CONDITION), body=body, orelse=orelse)]
        yes, no = ({name for each in arm for name in binds(each)} for arm in (node.body, node.orelse))
        if names := self.rebound(node, yes & no):
            kept = f"<if {node.lineno}:{node.col_offset}>"
            code.insert(1, store(kept, load(CONDITION)))
            code += [self.convert(name, operations.COMPILE_TIME, "after_if", load(kept)) for name in names]
        return code

    def condition(self, node: ast.expr) -> ast.expr:
        return self.expression(node) if self.jit else self.operation("branch", self.expression(node))

    def assigned(self, node: ast.stmt) -> list[str]:
        match node:
            case ast.Assign(targets):
                return [name for target in targets for name in roots(target)]
            case ast.AugAssign(target) | ast.AnnAssign(target, _, ast.expr()):
                return [*roots(target)]
            case ast.Expr(ast.Call(ast.Attribute(owner, name), args, keywords)) if name in MUTATING_CALLS:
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

    def binary(self, left: ast.expr, op: ast.operator | ast.cmpop, right: ast.expr, prefix: str = "") -> ast.expr:
        name, reflected = BINARY[type(op)]
        direct = getattr(operator, prefix + name.rstrip("_") if prefix else name)
        call = self.operation("binary", left, right, self.constant(direct), ast.Constant(reflected))
        if prefix or not (isinstance(left, ast.Name) and isinstance(right, ast.Name)):
            return call
        plain = ast.BinOp(left, op, right) if isinstance(op, ast.operator) else ast.Compare(left, [op], [right])
        return ast.IfExp(self.is_one_of(left, operations.PYTHON_NUMBERS), call, plain)  # To save the call.

    def expression(self, node: ast.expr) -> ast.expr:
        rewritten = self.fields(node)
        rewritten = self.jit_logic(rewritten, node) if self.jit else self.plain_logic(rewritten)
        return located(self.meaning(rewritten), node)

    def meaning(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Name(name, ast.Load()) if name in self.wrapped:
                return self.operation("unwrap", node)
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in BINARY:
                whole = isinstance(left, ast.Constant) and type(left.value) is int
                return node if whole or isinstance(right, ast.Constant) else self.binary(left, op, right)
            case ast.Call(ast.Name(name) as function, args, keywords) if name in operations.BUILTINS:
                return ast.Call(self.operation("builtin").func, [function, *args], keywords)
        return node

    def jit_logic(self, node: ast.expr, original: ast.expr) -> ast.expr:
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return self.operation("negation", operand)
            case ast.BoolOp(op, [first, *others]) if not any(map(needs_own_frame, others)):
                for other in others:
                    later = ast.Lambda(ast.arguments([], [], None, [], [], None, []), other)
                    first = self.operation("conjunction", first, later, ast.Constant(isinstance(op, ast.And)))
                return first
            case ast.IfExp():
                return self.operation("conditional_result", node, self.constant(self.body), self.constant(original))
        return node

    def plain_logic(self, node: ast.expr) -> Any:
        """Python's own, but each value that it takes the truth of is checked."""
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return changed(node, operand=self.operation("branch", operand))
            case ast.BoolOp(_, [*others, last]):
                return changed(node, values=[*(self.operation("branch", each) for each in others), last])
            case ast.IfExp(test):
                return changed(node, test=self.operation("branch", test))
            case ast.Compare(left, [ast.In() | ast.NotIn()]):
                return changed(node, left=self.operation("branch", left))
            case ast.Compare(_, [_, _, *_]):
                return self.operation("branch", node)
        return node

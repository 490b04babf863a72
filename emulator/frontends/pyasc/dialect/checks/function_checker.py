"""Checks a function for portability while it runs.

pyasc compiles each statement once, so each is checked the first time that it is reached. After that, the
rewritten code pays only for the test of a flag.
"""

import ast
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from inspect import Parameter
from operator import is_
from types import FrameType
from typing import Any
from weakref import WeakKeyDictionary

from emulator.frontends.pyasc.dialect import portability
from emulator.frontends.pyasc.dialect.ast_queries import (
    LOOPS,
    assignments,
    last_name,
    parameters,
    parts,
    reads,
    spelling,
)
from emulator.frontends.pyasc.dialect.checks import calls, syntax
from emulator.frontends.pyasc.dialect.checks.blocks import check_block
from emulator.frontends.pyasc.dialect.checks.loop_state import check_stores, stores
from emulator.frontends.pyasc.dialect.checks.names import check_names, outer_meaning
from emulator.frontends.pyasc.dialect.checks.operands import check_condition, check_jit_operands, check_operands
from emulator.frontends.pyasc.dialect.checks.statement import UNKNOWN, Statement, calling_statement, is_device_value
from emulator.frontends.pyasc.dialect.function_facts import CALLER, Body, Facts
from emulator.frontends.pyasc.dialect.portability import not_portable, plain_code
from emulator.frontends.pyasc.dialect.ranges import device_range, static_range
from emulator.frontends.pyasc.dialect.scalars import is_runtime
from emulator.trace.recorder import NOWHERE, recorder
from emulator.trace.values import Site

CONDITION = "<if>"  # In rewritten code: the variable with the condition of the `if` that has just been entered.
CALLS_PER_SITE = 4  # A statement may call a function several times, with other types.
active: set["FunctionChecker"] = set()
_clean: WeakKeyDictionary[object, str] = WeakKeyDictionary()  # By kernel: the variant that last had nothing to report.


@contextmanager
def checking(kernel: object, variant: str | None) -> Iterator[None]:
    """Brackets one launch. As pyasc compiles a variant of a kernel once, a clean one is not checked again."""
    if variant is None or _clean.pop(kernel, None) != variant:
        _check_all_again()
    clean = False
    try:
        yield
        clean = not portability.given
    finally:
        for checker in active:
            checker.end_launch()
        calls.first_calls.clear()
        portability.given.clear()
        plain_code.reset()
        if not clean:
            _check_all_again()
        elif variant is not None:
            _clean[kernel] = variant


def _check_all_again() -> None:
    for checker in active:
        checker.reset()
    active.clear()


class PendingCheck:
    """Rewritten code has `if check.due: check.run()`."""

    __slots__ = ("action", "due")

    def __init__(self, action: Callable[[FrameType], None]) -> None:
        self.action = action
        self.due = True

    def run(self) -> None:
        self.due = False
        self.action(sys._getframe(1))


def _make_due(checks: list[PendingCheck]) -> None:
    for check in checks:
        check.due = True


class FunctionChecker:
    """`declared` are a jit function's parameters, and `is_method` says that pyasc would not pass the first."""

    def __init__(self, body: Body, declared: Mapping[str, Parameter], is_method: bool) -> None:
        self.body = body
        self.declared = declared
        self.is_method = is_method
        self.constexpr = [] if is_method else [name for name in parameters(body.node) if name in body.constexpr]
        self.callers: set[Site] = set()  # Those that need no further check.
        self._calls: Counter[Site] = Counter()
        self._constants: tuple[Any, ...] = ()
        self._is_kernel = False
        self._checks: list[PendingCheck] = []
        self._statement_checks: list[PendingCheck] = []
        self._store_checks: list[PendingCheck] = []

    def reset(self) -> None:
        self.body.facts = Facts()
        self.callers.clear()
        self._calls.clear()
        _make_due(self._checks)

    def end_launch(self) -> None:
        """Lets go of the kernel's variables."""
        self.body.facts.entry.clear()
        self._constants = ()

    def _pending(self, action: Callable[..., None], *args: Any) -> PendingCheck:
        self._checks.append(PendingCheck(partial(action, *args)))
        return self._checks[-1]

    def before(self, node: ast.stmt) -> PendingCheck:
        check = self._pending(self._statement, node)
        self._statement_checks.append(check)
        if stores(node):
            self._store_checks.append(check)
        return check

    def entering(self, block: ast.stmt) -> PendingCheck:
        return self._pending(self._enter, block)

    def leaving(self, block: ast.stmt, arm: list[ast.stmt]) -> PendingCheck:
        return self._pending(self._leave, block, arm)

    def check_call(self) -> None:
        """From a new place, the arguments may be of another kind, so the statements are checked again."""
        body, frame = self.body, sys._getframe(1)
        values, caller = {name: frame.f_locals[name] for name in parameters(body.node)}, frame.f_locals[CALLER]
        active.add(self)
        self._calls[caller] += 1
        if self._calls[caller] == 1:
            _make_due(self._checks)
        if body.jit:
            self._note_arguments(values, calling_statement(frame))
        if self._calls[caller] >= CALLS_PER_SITE:
            self.callers.add(caller)
        self._is_kernel = caller is NOWHERE
        if self.is_method:
            calls.refuse_method(body.site)
        elif body.jit:
            calls.check_annotations(body, self.declared)
            calls.check_constants(body, self.declared, values, body.site if self._is_kernel else caller)
            if not self._is_kernel:
                calls.check_arguments(body, values, caller)
                self._check_recursion(frame)

    def check_constexpr(self, *constants: Any) -> None:
        """The ConstExpr arguments of every call."""
        if not self._constants or not all(map(is_, constants, self._constants)):
            self._constants = constants
            calls.check_same_constants(self.body, dict(zip(self.constexpr, constants, strict=True)), recorder.site)

    def _note_arguments(self, values: dict[str, Any], caller: Statement | None) -> None:
        """pyasc inlines the call, so a constant argument is folded into the body."""
        node, folded = self.body.node, self.body.facts.folded
        folded.update({(node, name): value if type(value) in (int, bool) else None for name, value in values.items()})
        found = [each for each in parts(caller.node) if isinstance(each, ast.Call)] if caller else []
        found = [each for each in found if last_name(each.func) == node.name]
        if caller and len(found) == 1 and not self.is_method:
            passed = dict(zip(values, found[0].args, strict=False)) | {it.arg: it.value for it in found[0].keywords}
            for name in values:
                if name in passed and (number := caller.static_number(passed[name])):
                    folded[node, name] = number.value

    def _check_recursion(self, frame: FrameType) -> None:
        outer = frame.f_back
        while outer and outer.f_code is not frame.f_code:
            outer = outer.f_back
        if outer:
            not_portable(f"pyasc has no recursion, and {self.body.node.name} calls itself", "write a loop").give()

    def _statement(self, node: ast.stmt, frame: FrameType) -> None:
        statement = Statement(self.body, node, frame)
        if self.body.jit:
            if refusal := syntax.refusal(node):
                refusal.give()
                plain_code.refused |= isinstance(node, ast.FunctionDef | ast.ClassDef)
            self._note_block(statement)
            self._check_return(statement)
            check_names(statement)
            check_jit_operands(statement)
            self._check_captured(statement)
            self._note_assignments(statement)
        check_operands(statement)
        check_stores(statement)
        self.body.facts.ran.add(node)

    def _note_block(self, statement: Statement) -> None:
        node = statement.node
        if isinstance(node, ast.While | ast.With):
            self.body.facts.scopes.add(node)
        elif isinstance(node, ast.For) and isinstance(node.iter, ast.Call):
            function = statement.peek(node.iter.func)
            if function is range or function is device_range:
                self.body.facts.scopes.add(node)
                index = spelling(node.target)
                if index in statement.scope.names:
                    if statement.scope.names[index].place in self.body.loops_around(node):
                        message = f"pyasc crashes on some runs when nested loops share the index {index}"
                    else:
                        message = f"pyasc cannot make {index} the index of a range while it holds something else"
                    not_portable(message, "give the index another name").give()
            elif function is not static_range and function is not UNKNOWN:
                syntax.FOR_WHAT.give()

    def _check_return(self, statement: Statement) -> None:
        node = statement.node
        if not isinstance(node, ast.Return):
            return
        if any(not isinstance(block, ast.With) for block in self.body.scopes_around(node)):
            help = "return once, at the end: `return a if c else b`" if node.value else "put the rest under `if`"
            not_portable("pyasc has no `return` inside a run-time `if` or a loop", help).give()
        elif node.value and self._is_kernel and statement.peek(node.value) is not None:
            not_portable("in pyasc a kernel returns nothing", "write the result to a tensor in GM").give()
        elif node.value:
            for part in node.value.elts if isinstance(node.value, ast.Tuple) else [node.value]:
                value = statement.peek(part)
                if not (
                    value is UNKNOWN or isinstance(value, int | float | list | tuple | None) or is_device_value(value)
                ):
                    message = f"in pyasc a jit function returns only numbers and device values, not {spelling(part)}"
                    not_portable(message, "work it out in the caller, or on the host").give()

    def _check_captured(self, statement: Statement) -> None:
        """A callee is a function of its own to pyasc, and cannot use the caller's values behind its back."""
        if self._is_kernel or not set(reads(statement.node)).intersection(self.constexpr):
            return
        for part in parts(statement.node):
            if isinstance(part, ast.Attribute | ast.Subscript) and isinstance(part.value, ast.Name):
                value = statement.peek(part) if part.value.id in self.constexpr else None
                if is_device_value(value) and hasattr(value, "snapshot") and isinstance(part.ctx, ast.Load):
                    message = f"pyasc cannot reach the run-time value {spelling(part)} through a ConstExpr"
                    not_portable(message, "pass it as an argument of its own").give()

    def _note_assignments(self, statement: Statement) -> None:
        facts = self.body.facts
        for target, value in assignments(statement.node):
            if isinstance(target, ast.Name):
                key, number = (statement.node, target.id), statement.static_number(value)
                facts.folded[key] = number and number.value
                if (conversion := statement.conversion(value)) and (source := statement.static_number(conversion[0])):
                    value = conversion[0] if source.dtype is conversion[1] else value
                if isinstance(value, ast.Name):
                    facts.copies[key] = value.id

    def _enter(self, block: ast.stmt, frame: FrameType) -> None:
        facts, values = self.body.facts, dict(frame.f_locals)
        if isinstance(block, ast.If):
            check_condition(values[CONDITION])
            if is_runtime(values[CONDITION]):
                facts.scopes.add(block)
        facts.entry[block] = values
        if isinstance(block, LOOPS) and block in facts.scopes:
            for checker in active:
                _make_due(checker._store_checks)

    def _leave(self, block: ast.stmt, arm: list[ast.stmt], frame: FrameType) -> None:
        if block in self.body.facts.scopes and block in self.body.facts.entry:
            statement = Statement(self.body, block, frame)
            check_block(statement, arm)
            if any(
                name not in statement.scope.names and outer_meaning(statement, name) for name in self.body.bound_in(arm)
            ):
                _make_due(self._statement_checks)  # A later one may have been checked before this arm first ran.

"""The names that pyasc knows at a statement. Unlike Python, it ends a name with the run-time block that bound it."""

import ast
from typing import Any, NamedTuple

from emulator.frontends.pyasc.dialect.ast_queries import LOOPS, arms, binds, parameters
from emulator.frontends.pyasc.dialect.function_facts import Body


class Binding(NamedTuple):
    place: ast.stmt  # The `def`, for a parameter.
    origin: tuple[ast.stmt, str]  # Names with one origin are one value to pyasc.
    folded: Any  # The constant that pyasc folds it to, or None.


class Scope:
    """ConstExpr parameters are not in `names`: pyasc keeps them with the globals."""

    def __init__(self, body: Body, before: ast.stmt) -> None:
        self.names: dict[str, Binding] = {}
        self.lost: dict[str, ast.stmt] = {}  # The names whose last binding has ended, and the block that it was in.
        self._body, self._facts = body, body.facts
        self._bind(body.node, [name for name in parameters(body.node) if name not in body.constexpr])
        for node in body.path(before):
            arm = body.parents[node][1]
            self._apply(arm[: arm.index(node)])
            if node is not before:
                self._enter(node)

    @classmethod
    def after(cls, body: Body, node: ast.stmt) -> "Scope":
        scope = cls(body, node)
        scope._apply([node])
        return scope

    def _bind(self, node: ast.stmt, names: list[str] | tuple[str, ...]) -> None:
        new = {}
        for name in names:
            source = self.names.get(self._facts.copies.get((node, name), ""))
            new[name] = Binding(node, source.origin if source else (node, name), self._facts.folded.get((node, name)))
            self.lost.pop(name, None)
        self.names |= new

    def _enter(self, node: ast.stmt) -> None:
        if isinstance(node, LOOPS) and node in self._facts.scopes:
            for name in self._body.bound_in(node.body).keys() & self.names.keys():
                self.names[name] = self.names[name]._replace(folded=None)
        elif isinstance(node, LOOPS):
            self._apply(node.body)  # The unrolled passes so far.
        self._bind(node, binds(node))

    def _apply(self, block: list[ast.stmt]) -> None:
        for node in block:
            if node in self._facts.scopes:
                self._leave(node)
            elif node in self._facts.ran:
                self._bind(node, binds(node))
                for arm in arms(node):
                    self._apply(arm)

    def _leave(self, block: ast.stmt) -> None:
        for node in self._body.live([block]):
            for name in binds(node):
                if node is block and isinstance(block, ast.For):  # Its index.
                    self.names.pop(name, None)
                    self.lost[name] = block
                elif name in self.names and not isinstance(block, ast.With):
                    self._bind(block, [name])
                elif node in self._facts.ran:
                    self.lost[name] = block

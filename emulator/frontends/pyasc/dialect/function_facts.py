"""A function of the user's, and what the running launch has shown of it."""

import ast
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

from emulator.frontends.pyasc.dialect.ast_queries import LOOPS, arms, binds, last_name, reads
from emulator.isa.dtype import DataType
from emulator.trace.values import Site

CALLER = "<caller>"  # In rewritten code: the variable with the site of the call.
# The statement at each site.
places: dict[Site, tuple["Body", ast.stmt]] = {}
plain_sites: set[Site] = set()


@dataclass
class Facts:
    ran: set[ast.stmt] = field(default_factory=set)
    # The blocks that open a scope: an `if` on a run-time condition, a `range` loop, `while` and `with`.
    scopes: set[ast.stmt] = field(default_factory=set)
    entry: dict[ast.stmt, dict[str, Any]] = field(default_factory=dict)  # The variables as each was entered.
    # By assignment and name: the variable that is copied, and the constant that pyasc folds it to, or None.
    copies: dict[tuple[ast.stmt, str], str] = field(default_factory=dict)
    folded: dict[tuple[ast.stmt, str], Any] = field(default_factory=dict)
    choices: dict[ast.IfExp, DataType] = field(default_factory=dict)  # The type meant, where the two arms differ.
    stored: dict[ast.stmt, set[str]] = field(default_factory=dict)  # By loop: the attributes set in its first pass.


class Body:
    """`constexpr` names the compile-time parameters if pyasc compiles the function, and is None if it is plain."""

    def __init__(self, node: ast.FunctionDef, code: CodeType, constexpr: frozenset[str] | None) -> None:
        self.node = node
        self.code = code
        self.jit = constexpr is not None
        self.constexpr = constexpr or frozenset()
        self.locals = {*code.co_varnames, *code.co_cellvars}
        self.facts = Facts()
        self.site = Site(os.path.abspath(code.co_filename), node.lineno, node.lineno, code.co_name)
        self.sites: dict[ast.stmt, Site] = {node: self.site}
        self.parents: dict[ast.stmt, tuple[ast.stmt, list[ast.stmt]]] = {}
        self._index(node, node.body)

    def _index(self, parent: ast.stmt, arm: list[ast.stmt]) -> None:
        for node in arm:
            site = self.sites[node] = self._site(node)
            self.parents[node], places[site] = (parent, arm), (self, node)
            if not self.jit:
                plain_sites.add(site)
            for inner in arms(node):
                self._index(node, inner)

    def _site(self, node: ast.stmt) -> Site:
        header = [*ast.iter_child_nodes(node)]
        header += [part for item in header if isinstance(item, ast.withitem) for part in ast.iter_child_nodes(item)]
        expressions = [part for part in header if isinstance(part, ast.expr)]
        calls = tuple(
            (
                last_name(call.func),
                (
                    *(("", ast.unparse(each)) for each in call.args),
                    *((each.arg or "**", ast.unparse(each.value)) for each in call.keywords),
                ),
            )
            for part in expressions
            for call in ast.walk(part)
            if isinstance(call, ast.Call)
        )
        compound = hasattr(node, "body") or isinstance(node, ast.Match)
        ends = [part.end_lineno for part in expressions] if compound else [node.end_lineno]
        end = max([node.lineno, *filter(None, ends)])
        return Site(self.site.file, node.lineno, end, self.code.co_name, calls)

    def path(self, node: ast.stmt) -> list[ast.stmt]:
        """The statements around one, outermost first, and then itself."""
        return [] if node is self.node else [*self.path(self.parents[node][0]), node]

    def scopes_around(self, node: ast.stmt) -> list[ast.stmt]:
        return [each for each in self.path(node)[:-1] if each in self.facts.scopes]

    def loops_around(self, node: ast.stmt) -> list[ast.stmt]:
        return [each for each in self.scopes_around(node) if isinstance(each, LOOPS)]

    def live_arms(self, node: ast.stmt) -> list[list[ast.stmt]]:
        """The arms that pyasc compiles, as far as the launch has shown."""
        decided = node in self.facts.ran and node not in self.facts.scopes
        return [arm for arm in arms(node) if not decided or arm[0] in self.facts.ran]

    def live(self, block: list[ast.stmt]) -> Iterator[ast.stmt]:
        for node in block:
            yield node
            for arm in self.live_arms(node):
                yield from self.live(arm)

    def bound_in(self, block: list[ast.stmt]) -> dict[str, ast.stmt]:
        """The names that a block binds, each with the last statement that does."""
        return {name: node for node in self.live(block) for name in binds(node)}

    def early_reads(self, block: list[ast.stmt], bound: set[str] | None = None) -> Iterator[tuple[str, ast.stmt]]:
        """The reads that may see a value from before the block. `bound` collects the names that it always binds."""
        bound = set() if bound is None else bound
        for node in block:
            yield from ((name, node) for name in reads(node) if name not in bound)
            bound.update(binds(node))
            after = [(arm, set(bound)) for arm in self.live_arms(node)]
            for arm, names in after:
                yield from self.early_reads(arm, names)
            taken = node in self.facts.ran and node not in self.facts.scopes
            if after and (taken or (isinstance(node, ast.If) and node.orelse)):
                bound.update(set.intersection(*(names for _, names in after)))

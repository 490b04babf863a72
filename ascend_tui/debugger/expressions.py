"""Checking the user's expressions. Nothing here runs one."""

import ast
import builtins
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from types import CodeType

# Besides the kernel's variables.
GIVEN_NAMES = frozenset({"np", "core", "cycle", "expected", "matrix", "true", "false", *vars(builtins)})
IN_PYTHON = {"->": ".", "&&": " and ", "||": " or ", "!": " not "}
CPP_ONLY = re.compile(r"""(?P<kept>"[^"]*"|'[^']*'|!=)|\b(?P<number>\d[\d.]*)[uUlLfF]+\b|->|&&|\|\||!""")


@dataclass(frozen=True)
class Expression:
    tree: ast.expr
    code: CodeType
    names: frozenset[str]  # Those that it takes from outside...
    own: frozenset[str]  # ...those that it binds, as a comprehension does...
    called: frozenset[str]  # ...and those that it calls.


def _parse(text: str) -> ast.Expression:
    """What is not Python may be C++: its operators and the suffixes of its numbers are taken too."""
    try:
        return ast.parse(text, mode="eval")
    except SyntaxError:
        python = CPP_ONLY.sub(lambda found: found["kept"] or found["number"] or IN_PYTHON[found[0]], text)
        return ast.parse(python.strip(), mode="eval")


@lru_cache(maxsize=256)
def expression(text: str) -> Expression:
    """Raises ValueError with the reason if the text is not one expression."""
    text = text.strip()
    if not text:
        raise ValueError("an expression is missing")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = _parse(text)
            code = compile(tree, "<expression>", "eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        reason = error.msg if isinstance(error, SyntaxError) else "it cannot be parsed"
        if "=" in text and reason == "invalid syntax" and "==" not in text:
            reason = "a recording cannot be changed; to compare, write =="
        raise ValueError(f"{text!r} is not an expression: {reason}") from None
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    calls = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
    called = frozenset(function.id for function in calls if isinstance(function, ast.Name))
    return Expression(tree.body, code, frozenset({node.id for node in names} - own), frozenset(own), called)


def tensor_root(text: str) -> str:
    """The variable that `z`, `self.z[5]` or `bufs[0][8:16]` starts from. Raises ValueError for any other form."""
    node = expression(text).tree
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    if not isinstance(node, ast.Name):
        raise ValueError(f"{text!r} is not a tensor or a part of one, such as z_local or z_local[5]")
    return node.id


def suggestion(name: str, known: Iterable[str]) -> str:
    return "".join(f"; did you mean {near}?" for near in get_close_matches(name, list(known), 1, 0.75))

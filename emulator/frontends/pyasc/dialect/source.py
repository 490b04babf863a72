"""From a function to its syntax tree, and from a rewritten tree back to code that can take the function's place."""

import __future__

import ast
import linecache
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any


@lru_cache(maxsize=64)
def _definitions(text: str) -> dict[tuple[str, int], tuple[ast.FunctionDef, str]]:
    """Each function of a file by its name and first line, with the class that it is in."""
    found = {}

    def search(node: ast.AST, owner: str) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.FunctionDef):
                found[child.name, first_line(child)] = child, owner
            if not isinstance(child, ast.expr):
                search(child, child.name if isinstance(child, ast.ClassDef) else owner)

    search(ast.parse(text), "_")
    return found


def definition(function: FunctionType) -> tuple[ast.FunctionDef, str] | None:
    """A function's tree and the name of its class; None for a lambda, or a function that was made without a file."""
    code = function.__code__
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    return _definitions(text).get((code.co_name, code.co_firstlineno))


def first_line(node: ast.FunctionDef) -> int:
    return min([node.lineno, *(each.lineno for each in node.decorator_list)])


def nested_code(code: CodeType, node: ast.FunctionDef) -> CodeType | None:
    """The code of a `def` in a function. None if it has type parameters, or can never run."""
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return next((each for each in inner if (each.co_name, each.co_firstlineno) == (node.name, first_line(node))), None)


class Constants:
    """Lets a tree refer to any object as a constant, so that rewritten code needs no names in the user's globals."""

    def __init__(self) -> None:
        self._objects: dict[str, Any] = {}

    def __call__(self, value: Any) -> ast.expr:
        mark = f"\0{id(value)}"
        self._objects[mark] = value
        return ast.Constant(mark)

    def fill(self, code: CodeType) -> CodeType:
        return code.replace(co_consts=tuple(map(self._filled, code.co_consts)))

    def _filled(self, constant: Any) -> Any:
        if isinstance(constant, CodeType):
            return self.fill(constant)
        return self._objects.get(constant, constant) if isinstance(constant, str) else constant


def _locate(node: ast.AST, line: int) -> None:
    """Put each added node on its parent's first line. Python would put a method call on the last of a range."""
    if "lineno" in node._attributes and not hasattr(node, "lineno"):
        vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    for child in ast.iter_child_nodes(node):
        _locate(child, getattr(node, "lineno", line))


def compile_like(original: CodeType, tree: ast.FunctionDef, owner: str) -> CodeType:
    """Compile a function inside the same class and the same free variables as the original."""
    outer = f"def outer({', '.join(original.co_freevars)}):\n"
    if owner not in original.co_freevars:
        outer += f" global {owner}\n"
    module: Any = ast.parse(f"{outer} class {owner}: pass")
    module.body[0].body[-1].body = [tree]
    _locate(tree, tree.lineno)
    flags = original.co_flags & __future__.annotations.compiler_flag
    code: CodeType = compile(module, original.co_filename, "exec", flags, dont_inherit=True)
    for _ in ("outer", "class", "function"):
        code = next(constant for constant in reversed(code.co_consts) if isinstance(constant, CodeType))
    return code

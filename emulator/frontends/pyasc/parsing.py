"""Parsing a script where other threads may be parsing too."""

import ast
import threading

_TURN = threading.Lock()


def parse_module(source: str | bytes) -> ast.Module:
    """In Python 3.11.7, for one, `ast.parse` raises SystemError if another thread parses in the middle of it."""
    with _TURN:
        try:
            return ast.parse(source)
        except SystemError:  # A library's parse came between.
            return ast.parse(source)


def statements(text: str) -> list[tuple[int, int, int]]:
    try:
        module = parse_module(text)
    except (SyntaxError, ValueError):
        return []
    lines, found = text.split("\n"), []
    for parent in ast.walk(module):
        for block in (getattr(parent, field, []) for field in ("body", "orelse", "finalbody")):
            for node in block if isinstance(block, list) else ():
                end = max(node.lineno, node.body[0].lineno - 1) if hasattr(node, "body") else node.end_lineno
                while end > node.lineno and lines[end - 1].strip()[:1] in ("", "#", "@"):
                    end -= 1
                alone = isinstance(node, ast.FunctionDef) or isinstance(parent, ast.Module | ast.ClassDef)
                found.append((node.lineno, end, node.end_lineno if alone else block[-1].end_lineno))
    return sorted(found)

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

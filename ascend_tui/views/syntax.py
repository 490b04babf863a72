"""Python and C++ source in colour."""

import re
from functools import cache
from typing import Any

from pygments.lexers.c_cpp import CppLexer
from pygments.lexers.python import PythonLexer
from pygments.token import Token
from rich.style import Style

from ascend_tui.views.theme import Theme

TokenKind = Any  # A member of `Token`. Pygments gives their class no public name.
Spans = list[tuple[int, int, TokenKind]]

# For the dark and the light theme. A kind that is not listed takes the colour of its parent.
COLORS = {
    Token.Comment: ("italic #7d8699", "italic #6a7280"),
    Token.Keyword: ("#c792ea", "#8445bd"),
    Token.Comment.Preproc: ("#c792ea", "#8445bd"),
    Token.Comment.PreprocFile: ("#98c98a", "#1a7f46"),
    Token.Keyword.Type: ("#5fd0d8", "#0a7a86"),
    Token.Keyword.Constant: ("#f09a6a", "#b44d14"),
    Token.Operator.Word: ("#c792ea", "#8445bd"),
    Token.Number: ("#f09a6a", "#b44d14"),
    Token.String: ("#98c98a", "#1a7f46"),
    Token.String.Doc: ("#86a889", "#4b7a5a"),
    Token.Name.Builtin: ("#5fd0d8", "#0a7a86"),
    Token.Name.Class: ("bold #e5c07b", "bold #8f6000"),
    Token.Name.Decorator: ("#e5c07b", "#8f6000"),
    Token.Name.Function: ("bold #7cc4ff", "bold #0b62c4"),
    Token.Name.Call: ("#7cc4ff", "#0b62c4"),
}
CALL, CPP_CALL = re.compile(r"\("), re.compile(r"(<<<.*>>>|<[\w:, ]*>)?\(")
QUALIFIER = re.compile(r"__[a-z]+__")  # As `__aicore__` and `__gm__`.
CPP_TYPES = frozenset({"half", "bfloat16_t", "GM_ADDR"})
WITHOUT_COLOR = {Token.Comment: "dim", Token.String.Doc: "dim", Token.Keyword: "bold"}


def _cpp_name(name: str, kind: TokenKind) -> TokenKind:
    """Ascend C's own keywords and types. Pygments also takes the start of `A::b` for a label."""
    if QUALIFIER.fullmatch(name):
        return Token.Name.Decorator
    return Token.Keyword.Type if name in CPP_TYPES else Token.Name if kind is Token.Name.Label else kind


def lex(text: str, cpp: bool = False) -> list[Spans]:
    """For each line, its tokens as (start, end, kind)."""
    lines: list[Spans] = [[]]
    column = 0
    # The C++ lexer needs a line end after a last comment or directive.
    for start, kind, token in (CppLexer if cpp else PythonLexer)().get_tokens_unprocessed(text + "\n"):
        if cpp and kind in Token.Name:
            kind = _cpp_name(token, kind)
        if kind is Token.Name and (CPP_CALL if cpp else CALL).match(text, start + len(token)):
            kind = Token.Name.Call
        for index, piece in enumerate(token.split("\n")):
            if index:
                lines.append([])
                column = 0
            lines[-1].append((column, column + len(piece), kind))
            column += len(piece)
    return lines[:-1]


@cache
def token_style(kind: TokenKind, theme: Theme) -> Style | None:
    if theme.color and kind in COLORS:
        return Style.parse(COLORS[kind][not theme.dark])
    if kind in WITHOUT_COLOR:
        return Style.parse(WITHOUT_COLOR[kind])
    return None if kind.parent is None else token_style(kind.parent, theme)

"""Python source in colour."""

from functools import cache
from typing import Any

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
WITHOUT_COLOR = {Token.Comment: "dim", Token.String.Doc: "dim", Token.Keyword: "bold"}


def lex(text: str) -> list[Spans]:
    """For each line, its tokens as (start, end, kind)."""
    lines: list[Spans] = [[]]
    column = 0
    for start, kind, token in PythonLexer().get_tokens_unprocessed(text):
        if kind is Token.Name and text.startswith("(", start + len(token)):
            kind = Token.Name.Call
        for index, piece in enumerate(token.split("\n")):
            if index:
                lines.append([])
                column = 0
            lines[-1].append((column, column + len(piece), kind))
            column += len(piece)
    return lines


@cache
def token_style(kind: TokenKind, theme: Theme) -> Style | None:
    if theme.color and kind in COLORS:
        return Style.parse(COLORS[kind][not theme.dark])
    if kind in WITHOUT_COLOR:
        return Style.parse(WITHOUT_COLOR[kind])
    return None if kind.parent is None else token_style(kind.parent, theme)

"""A file's top-level `constexpr` and `#define` constants, found and replaced in its text."""

import re
from collections.abc import Iterator

from emulator.frontends.cpp.text import closing, code_only, split_arguments
from emulator.trace.language import Constant

DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+(\S[^\n]*?)[ \t]*$", re.MULTILINE)
DECLARATION = re.compile(r"\b(?:constexpr|const)\s+(?:[\w:]+\s+)+(?=\w+\s*[={])|\bnamespace\b[\w\s:]*\{|[{(]")
DECLARATOR = re.compile(r"\s*(\w+)\s*(?:=\s*(.*?)|\{\s*(.*?)\s*\})\s*", re.DOTALL)
LITERAL = r"(?:0[xX][\da-fA-F']+|0[bB][01']+|(?:\d[\d']*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[uUlLfF]*"
OPERATOR = r"<<|>>|[-+*/%()\s]"


def _spans(source: str) -> Iterator[tuple[str, int, int]]:
    """Each name, and where its value is."""
    code = code_only(source)
    for found in DEFINE.finditer(code):
        if not found[2].endswith("\\"):
            yield found[1], *found.span(2)
    code = re.sub(r"(?m)^[ \t]*#(?:[^\n\\]|\\\n?)*", lambda line: " " * len(line[0]), code)
    at = 0
    while start := DECLARATION.search(code, at):
        at = start.end()
        if start[0] in "{(":
            at = closing(code, start.start())
        elif not start[0].endswith("{"):
            first, at = at, code.find(";", at) % (len(code) + 1)
            for begin, end in split_arguments(code[first:at]):
                if declarator := DECLARATOR.fullmatch(code, first + begin, first + end):
                    yield declarator[1], *declarator.span(2 if declarator[2] else 3)


def _is_number(text: str, names: str = "") -> bool:
    code = code_only(text)
    parts = re.sub(rf"{names}\b{LITERAL}|{LITERAL}", "0", code)
    return bool(re.fullmatch(rf"(?:0|{OPERATOR})+", parts)) and "0" in parts and code.count("(") == code.count(")")


def find_constants(source: str) -> dict[str, Constant]:
    constants: dict[str, Constant] = {}
    for name, start, end in sorted(_spans(source), key=lambda span: span[1]):
        text = source[start:end]
        constants.setdefault(name, Constant(name, text, source.count("\n", 0, start) + 1, _is_number(text)))
    return constants


def replace_constants(source: str, values: dict[str, str]) -> str:
    """Raises ValueError for an unknown name or a bad value."""
    known = find_constants(source)
    for name, text in values.items():
        if name not in known:
            has = f"it has {', '.join(known)}" if known else "it has none"
            raise ValueError(f"the file has no top-level constant {name}; {has}")
        if re.search(r"[\n;#\\]|//|/\*", text):
            raise ValueError(f"{name}={text}: that is not a C++ value")
        if known[name].is_number and not _is_number(text, rf"\b(?:{'|'.join(known)})\b|"):
            raise ValueError(f"{name}={text}: {name} is a number in the file")
    for name, start, end in sorted(_spans(source), key=lambda span: -span[1]):
        if name in values:
            text = values[name].strip()
            is_macro = source[source.rfind("\n", 0, start) + 1 : start].lstrip().startswith("#")
            text = f"({text})" if is_macro and re.search(r"\w\s*[-+*/%<>]", text) and _is_number(text) else text
            source = source[:start] + text + "\n" * source.count("\n", start, end) + source[end:]
    return source

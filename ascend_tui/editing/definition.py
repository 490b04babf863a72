"""Finds where a name of the user's is defined: in its own function, then its file, then the run's other files."""

import ast
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath

from emulator.frontends.cpp.text import code_only
from emulator.frontends.languages import is_cpp
from emulator.frontends.pyasc.parsing import parse_module

Place = tuple[str, int]  # A file, and a line from 1.
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
NOT_TYPES = r"(?!(?:return|else|case|new|delete|goto|throw|typename|namespace)\b)"


def word_at(line: str, column: int) -> re.Match[str] | None:
    """The name under the cursor, or else the next one in the line."""
    return next((word for word in re.finditer(r"[^\W\d]\w*", line) if word.end() >= column), None)


def find_definition(texts: Mapping[str, str], file: str, line: int, column: int) -> Place | None:
    """`texts` has the open files. Raises SyntaxError if the Python under the cursor does not parse."""
    lines = texts[file].split("\n")
    if included := re.match(r'\s*#\s*include\s*"(.+)"', lines[line - 1]):
        return next(((other, 1) for other in texts if PurePath(other).name == PurePath(included[1]).name), None)
    word = word_at(lines[line - 1], column)
    if word is None:
        return None
    others = {name: text for name, text in texts.items() if name != file and is_cpp(name) == is_cpp(file)}
    if is_cpp(file):
        offset = sum(len(each) + 1 for each in lines[: line - 1]) + word.end()
        return next(_in_cpp(word[0], file, offset, {file: texts[file], **others}), None)
    attribute = lines[line - 1][: word.start()].endswith(".")
    return next(_in_python(word[0], attribute, file, line, texts[file], others), None)


def _in_python(
    name: str, attribute: bool, file: str, line: int, text: str, others: Mapping[str, str]
) -> Iterator[Place]:
    tree = parse_module(text)
    around = [it for it in ast.walk(tree) if isinstance(it, FUNCTIONS) and it.lineno <= line <= (it.end_lineno or 0)]
    if attribute:
        found = _attributes(tree, name)
    else:
        found = [node for scope in (*reversed(around), tree) for node in _bindings(scope, name)]
    imported = found[0] if found and isinstance(found[0], ast.alias) else None
    if found and not imported:
        yield file, found[0].lineno
    name = imported.name if imported else name
    for other, other_text in others.items():
        try:
            module = parse_module(other_text)
        except (SyntaxError, ValueError):
            continue
        for node in (*_bindings(module, name), *_attributes(module, name) * attribute):
            if not isinstance(node, ast.alias):
                yield other, node.lineno
        if PurePath(other).stem == name:
            yield other, 1
    if imported:
        yield file, imported.lineno


def _bindings(scope: ast.AST, name: str) -> Iterator[ast.stmt | ast.expr | ast.arg | ast.alias]:
    """In the order of the text, without those inside the scope's functions and classes."""
    for node in ast.iter_child_nodes(scope):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield from [node] * (node.name == name)
            case ast.Name(bound, ast.Store()) | ast.arg(bound) if bound == name:
                yield node
            case ast.alias() if (node.asname or node.name) == name:
                yield node
            case _ if not isinstance(node, ast.Lambda):
                yield from _bindings(node, name)


def _attributes(tree: ast.AST, name: str) -> list[ast.stmt | ast.expr | ast.arg | ast.alias]:
    """The methods and fields of that name, in any class."""
    nodes = list(ast.walk(tree))
    found = [member for node in nodes if isinstance(node, ast.ClassDef) for member in _bindings(node, name)]
    return found + [
        node
        for node in nodes
        if isinstance(node, ast.Attribute) and node.attr == name and isinstance(node.ctx, ast.Store)
    ]


def _in_cpp(name: str, file: str, offset: int, texts: Mapping[str, str]) -> Iterator[Place]:
    """By the look of the text, without a compiler: so of several overloads, this finds the first."""
    a_type = rf"(?<![\w.]){NOT_TYPES}[A-Za-z_]\w*(?:<[^;(){{}}]*>)?(?:[ \t]+[&*]*|[&*]+[ \t]*)"
    variable = re.compile(rf"{a_type}(?:\w+[ \t]*,\s*)*(?P<name>{name})\s*[=;,\[({{):]")
    a_function = rf"{a_type}(?:[\w<>, ]+::)?(?={name}\s*\([^;{{}}]*\{{)"
    definition = re.compile(rf"(?:\b(?:class|struct|enum|using|define)\s+|{a_function})(?P<name>{name})\b")
    codes = {each: code_only(text) for each, text in texts.items()}
    before = [match for match in variable.finditer(codes[file]) if match.end("name") <= offset]
    own = [match for match in before if _still_in_scope(codes[file], match.start(), offset)]
    if own and not definition.match(codes[file], own[-1].start()):
        yield file, codes[file].count("\n", 0, own[-1].start("name")) + 1
    for pattern in (definition, variable):
        for each, code in codes.items():
            # A member is often declared after the functions that use it, and is less deeply nested than their locals.
            for match in sorted(pattern.finditer(code), key=lambda match: _depth(code[: match.start()])):
                yield each, code.count("\n", 0, match.start("name")) + 1


def _depth(code: str) -> int:
    return sum(map(code.count, "{(")) - sum(map(code.count, "})"))


def _still_in_scope(code: str, declared: int, used: int) -> bool:
    """A parameter or a loop's counter lives until its block closes, and any other variable until its own does."""
    in_parentheses = code.count("(", 0, declared) > code.count(")", 0, declared)
    depth = 0
    for brace in re.findall("[{}]", code[declared:used]):
        depth += 1 if brace == "{" else -1
        if depth < in_parentheses:
            return False
    return True

"""A script's top-level constants, found and replaced in its text. Line numbers stay as they are."""

import ast
from collections.abc import Iterator

from emulator.frontends.pyasc.parsing import parse_module
from emulator.trace.language import Constant

NUMERIC = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop)


def _assignments(source: str) -> Iterator[tuple[str, ast.expr, bool]]:
    """Each name, its value, and whether other names share that value."""

    def pairs(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
        match target, value:
            case ast.Name(name), _:
                yield name, value
            case ((ast.Tuple(names) | ast.List(names)), (ast.Tuple(values) | ast.List(values))) if len(names) == len(
                values
            ):
                for each in zip(names, values, strict=True):
                    yield from pairs(*each)

    for statement in parse_module(source).body:
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            for target in targets:
                yield from ((name, value, len(targets) > 1) for name, value in pairs(target, statement.value))


def _is_number(value: ast.expr) -> bool:
    return all(
        isinstance(node, NUMERIC) and (not isinstance(node, ast.Constant) or type(node.value) in (int, float))
        for node in ast.walk(value)
    )


def find_constants(source: str) -> dict[str, Constant]:
    """Raises SyntaxError."""
    lines = source.encode().splitlines(keepends=True)

    def text(value: ast.expr) -> str:  # `ast.get_source_segment` would split the whole source for each value.
        *first, last = lines[value.lineno - 1 : value.end_lineno]
        return b"".join([*first, last[: value.end_col_offset]])[value.col_offset :].decode()

    return {
        name: Constant(name, text(value), value.lineno, _is_number(value)) for name, value, _ in _assignments(source)
    }


def _checked(name: str, text: str, old: ast.expr, known: set[str]) -> str:
    if isinstance(old, ast.Constant) and isinstance(old.value, str) and not text.startswith(("'", '"')):
        return repr(text)
    try:
        new = ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError):
        raise ValueError(f"{name}={text}: that is not a Python value") from None
    names = {node.id for node in ast.walk(new) if isinstance(node, ast.Name)}
    if _is_number(old) and not (_is_number(new) or (names and names <= known)):
        raise ValueError(f"{name}={text}: {name} is a number in the script")
    return ast.get_source_segment(text.strip(), new) or "" if _is_number(new) and "\n" not in text else ast.unparse(new)


def replace_constants(source: str, values: dict[str, str]) -> str:
    """Raises ValueError for an unknown name or a bad value, and SyntaxError."""
    assignments = list(_assignments(source))
    known = dict.fromkeys(name for name, _, _ in assignments)
    for name in values:
        if name not in known:
            has = f"it has {', '.join(known)}" if known else "it has none"
            raise ValueError(f"the script has no top-level constant {name}; {has}")
    # The parser counts columns in UTF-8 bytes.
    data = source.encode()
    starts = [0]
    for line in data.splitlines(keepends=True):
        starts.append(starts[-1] + len(line))
    for name, old, shared in reversed(assignments):
        if name in values:
            if shared:
                raise ValueError(f"{name} shares its assignment at line {old.lineno} with another name; split the line")
            assert old.end_lineno is not None and old.end_col_offset is not None
            text, breaks = _checked(name, values[name], old, set(known)), "\n" * (old.end_lineno - old.lineno)
            new = f"({text}{breaks})" if breaks else text
            first, last = starts[old.lineno - 1] + old.col_offset, starts[old.end_lineno - 1] + old.end_col_offset
            data = data[:first] + new.encode() + data[last:]
    return data.decode()

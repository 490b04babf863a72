"""Checks on the calls of jit functions. pyasc compiles a callee once in a launch, and finds it by its bare name."""

import ast
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from inspect import Parameter
from typing import Any

from emulator.frontends.pyasc.dialect.ast_queries import reads, statements
from emulator.frontends.pyasc.dialect.checks.statement import device_type, is_device_value, is_ours
from emulator.frontends.pyasc.dialect.function_facts import Body
from emulator.frontends.pyasc.dialect.portability import Diagnostic, miscompiled, not_portable, plain_code
from emulator.frontends.pyasc.dialect.scalars import ConstExpr, is_runtime
from emulator.machine.guards.report import related
from emulator.trace.values import Site

METHOD = not_portable(
    "pyasc passes no `self` to a jit method",
    "make it a jit function at the top level, and pass it the tensors and queues; or leave the method undecorated",
)


@dataclass
class FirstCall:
    body: Body
    site: Site
    types: dict[str, str]
    constants: dict[str, Any]


first_calls: dict[str, FirstCall] = {}


def check_annotations(body: Body, parameters: Mapping[str, Parameter]) -> None:
    # From Python 3.14 on, only the source tells `Optional[int]` from `int | None`, which pyasc reads.
    written = {each.arg: each.annotation for each in ast.walk(body.node.args) if isinstance(each, ast.arg)}
    for name, parameter in parameters.items():
        annotation = parameter.annotation
        origin: Any = typing.get_origin(annotation) or annotation
        if (origin is typing.Union and isinstance(written.get(name), ast.Subscript)) or not isinstance(origin, type):
            help = "annotate it with a class, or not at all"
            if isinstance(annotation, str):
                help = "remove the quotes, or `from __future__ import annotations`"
            not_portable(f"pyasc cannot read the annotation of {name}", help).give(body.site)


def check_constants(body: Body, parameters: Mapping[str, Parameter], values: dict[str, Any], site: Site) -> None:
    for name in sorted(body.constexpr):
        value, wanted = ConstExpr.unwrap(values[name]), typing.get_args(parameters[name].annotation)
        if is_device_value(value) and (is_runtime(value) or hasattr(value, "snapshot")):
            message = f"{name} is a ConstExpr parameter of {body.node.name}, and this call passes a run-time value"
            help = f"take the annotation off {name}; or pass a constant, such as an index of asc.static_range"
            not_portable(message, help).give(site)
        elif wanted and type(wanted[0]) is type and wanted[0] is not Any and not isinstance(value, wanted[0]):
            kind = wanted[0].__name__
            message = f"pyasc checks that {name} is a ConstExpr[{kind}], and it gets a {type(value).__name__}"
            not_portable(message, f"pass {kind}(...), or write the annotation as a bare asc.ConstExpr").give(site)


def check_arguments(body: Body, values: dict[str, Any], site: Site) -> None:
    """`values` are those of all parameters, as they were passed."""
    function, types = body.node.name, {}
    for name, value in values.items():
        if name in body.constexpr:
            continue
        if is_device_value(value) or (
            isinstance(value, int | float) and not (isinstance(value, Enum) and is_ours(value))
        ):
            types[name] = device_type(value)
        else:
            message = (
                f"pyasc passes only numbers and device values to {function}, and {name} is a {type(value).__name__}"
            )
            not_portable(message, f"declare it as `{name}: asc.ConstExpr`, or pass its parts one by one").give(site)
    first = first_calls.setdefault(function, FirstCall(body, site, types, {}))
    where = related(first.site, f"the first call of {function}")
    if first.body is not body:
        message = f"pyasc takes this {function} for the one at line {first.body.node.lineno}, as they share a name"
        code = "miscompiled" if [*first.types.values()] == [*types.values()] else "not-portable"
        Diagnostic(code, message, "rename one of them", (where,)).give(site)
        return
    for name, kind in types.items():
        if first.types.get(name, kind) != kind:
            not_portable(
                f"pyasc compiles {function} once, and {name} is {kind} here but {first.types[name]} in the first call",
                f"pass one type, or copy {function} under another name",
                where,
            ).give(site)


def _key(value: Any, depth: int = 3) -> Any:
    """Equal for the compile-time values that give the same code. Each core builds objects of its own."""
    if is_device_value(value):
        return device_type(value)
    if type(value) in (int, float, bool, str):
        return repr(value)
    if callable(value) and hasattr(value, "__name__"):
        return getattr(value, "__code__", value)
    if isinstance(value, Enum) or is_ours(value):
        return value
    members = getattr(value, "__dict__", {}) if type(value) is not dict else value
    items = value if isinstance(value, list | tuple) else members.values()
    return type(value), [_key(each, depth - 1) for each in items] if depth else None


def check_same_constants(body: Body, values: dict[str, Any], site: Site) -> None:
    first = first_calls.get(body.node.name)
    if first is None or first.body is not body:
        return
    for name, value in values.items():
        old = first.constants.setdefault(name, value)
        if old is value or _key(old) == _key(value):
            continue
        if any(name in reads(node) for node in statements(body.node.body)):
            function = body.node.name
            diagnostic = miscompiled(
                f"pyasc compiles {function} once, so this call with {name}={_shown(value)}"
                f" and the one with {name}={_shown(old)} run the same code",
                f"take the ConstExpr annotation off {name} if it is a number, or copy {function} under another name",
                related(first.site, f"the call with {name}={_shown(old)}"),
            )
            diagnostic.give(site)


def _shown(value: Any) -> str:
    if isinstance(value, Enum):
        return value.name
    if type(value) in (int, float, bool, str, tuple, list, type(None)) or (is_ours(value) and not callable(value)):
        return repr(value)[:40]
    return str(getattr(value, "__name__", f"{type(value).__name__}(...)"))


def refuse_method(site: Site) -> None:
    plain_code.refuse(METHOD, site)

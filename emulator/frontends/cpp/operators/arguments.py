"""Checks one call of an operator against its definition."""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from emulator.frontends.cpp.operators.data_types import BY_NUMPY, DataType
from emulator.frontends.cpp.operators.definition import DYNAMIC, REQUIRED, Attribute, Definition, Parameter
from emulator.frontends.pyasc import torch_npu
from emulator.isa.layout import Array

Given = Sequence[Any] | Mapping[str, Any]
ITEMS = {"bool": ("?", "True or False"), "int": ("q", "a whole number"), "float": ("f", "a number")}


def arrays_for(operator: str, side: str, parameters: Sequence[Parameter], given: Given) -> list[list[Array]]:
    """For each parameter: one array, none if it is left out, or those of its list. Raises TypeError."""
    names = [parameter.name for parameter in parameters]
    has = f"its {side} are: {', '.join(names) or 'none'}"
    if isinstance(given, Mapping):
        for name in given.keys() - set(names):
            raise TypeError(f"{operator} has no {side[:-1]} {name}; {has}")
        given = [given.get(name) for name in names]
    elif not isinstance(given, list | tuple):
        raise TypeError(f"{side} is a list or a dict of arrays, not a {type(given).__name__}")
    if len(given) > len(names):
        raise TypeError(f"{operator} gets {len(given)} {side}; {has}")
    result = []
    for parameter, value in zip(parameters, [*given, *[None] * len(names)], strict=False):
        if value is None and parameter.option == REQUIRED:
            raise TypeError(f"{operator} needs its {side[:-1]} {parameter.name}; {has}")
        is_list = parameter.option == DYNAMIC and isinstance(value, list | tuple)
        items: Any = value if is_list else [] if value is None else [value]
        result.append([_array(operator, parameter.name, item) for item in items])
    return result


def _array(operator: str, name: str, value: Any) -> Array:
    array = torch_npu.as_array(value) if torch_npu.is_tensor(value) else value
    if not isinstance(array, np.ndarray):
        raise TypeError(f"{operator} takes an array for {name}, and gets a {type(value).__name__}")
    return array


def choose_variant(definition: Definition, arrays: Sequence[Sequence[Array]]) -> tuple[int, list[DataType]]:
    """The first that lists these types, with a type for each tensor, also those left out. Raises TypeError."""
    given = [
        (parameter, array.dtype.name)
        for parameter, items in zip(definition.tensors, arrays, strict=True)
        for array in items
    ]
    for parameter, name in given:
        if BY_NUMPY.get(name) not in parameter.allowed:
            listed = ", ".join(map(_shown, parameter.allowed))
            raise TypeError(
                f"{definition.name} does not take {name} for {parameter.name}; its definition lists {listed}"
            )
    for variant in definition.variants:
        if all(parameter.takes(variant, BY_NUMPY[name]) for parameter, name in given):
            return variant, [
                BY_NUMPY[items[0].dtype.name] if items else parameter.types[variant] or parameter.allowed[0]
                for parameter, items in zip(definition.tensors, arrays, strict=True)
            ]
    used = list(dict.fromkeys(given))
    rows = (", ".join(_shown(each.types[variant]) for each, _ in used) for variant in definition.variants)
    listed = "; ".join(f"({row})" for row in dict.fromkeys(rows))
    mix = ", ".join(f"{parameter.name} {name}" for parameter, name in used)
    raise TypeError(f"{definition.name} does not take these types together: {mix}. Its definition lists {listed}")


def _shown(kind: DataType | None) -> str:
    return kind.numpy or kind.name.lower() if kind else "any"


def attribute_bytes(definition: Definition, given: Mapping[str, Any]) -> list[bytes]:
    """As RuntimeAttrs points at them. Raises TypeError."""
    names = [attr.name for attr in definition.attrs]
    for name in given.keys() - set(names):
        raise TypeError(f"{definition.name} has no attribute {name}; it has: {', '.join(names) or 'none'}")
    return [_attribute(definition.name, attr, given.get(attr.name, attr.default)) for attr in definition.attrs]


def _attribute(operator: str, attr: Attribute, value: Any) -> bytes:
    if value is None:
        raise TypeError(f"{operator} needs the attribute {attr.name}, as in attrs={{{attr.name!r}: ...}}")
    try:
        return _packed(attr.kind, value)
    except (struct.error, TypeError, OverflowError):
        wanted = ITEMS[attr.kind][1] if attr.kind in ITEMS else f"a {attr.kind.replace('_', ' of ')}"
        raise TypeError(f"{operator} takes {wanted} for the attribute {attr.name}, and gets {value!r}") from None


def _packed(kind: str, value: Any) -> bytes:
    if kind == "string":
        return str.encode(value) + b"\0"
    if kind == "bool" and value not in (0, 1):
        raise TypeError
    if kind in ITEMS:
        return struct.pack(ITEMS[kind][0], value)
    items = [_packed(kind.removeprefix("list_"), item) for item in value]
    offsets = np.cumsum([8 + 8 * len(items), *map(len, items)])[:-1].tobytes() * (kind == "list_list_int")
    return struct.pack("q", len(items)) + offsets + b"".join(items)

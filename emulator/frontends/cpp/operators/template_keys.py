"""Tiling keys that stand for a kernel's template arguments: each argument has some bits, the first the lowest."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from emulator.frontends.cpp.operators.data_types import (
    BY_NUMBER,
    INPUT_BIAS,
    KEY_CORES,
    LIST,
    OUTPUT_BIAS,
    RANGES_AND_LIST,
    DataType,
)


class KeyField(NamedTuple):
    # "uint" is coded by its place among the values. "number", "type" and "cores" stand for themselves.
    # In a selection, "struct" names the tiling struct.
    kind: str
    name: str
    bits: int
    values: Sequence[int]


def key_field(kind: str, name: str, bits: int, values: list[int]) -> KeyField:
    if kind == "uint" and values[:1] == [LIST]:
        values = values[1:]
    elif kind == "uint":
        how, count, *rest = values
        ranges = [range(rest[2 * index], rest[2 * index + 1] + 1) for index in range(count)]
        values = [value for span in ranges for value in span] + rest[2 * count :] * (how == RANGES_AND_LIST)
    return KeyField(kind, name, bits, values)


class Instance(NamedTuple):
    arguments: str  # What goes between the angle brackets.
    cores: str  # A KernelMetaType without its prefix, or "".
    struct: str
    selected: bool


@dataclass
class TemplateKeys:
    fields: list[KeyField]
    selections: list[list[KeyField]] = field(default_factory=list)

    def encode(self, values: Sequence[int]) -> int:
        """Raises ValueError."""
        key = shift = 0
        for each, value in zip(self.fields, values, strict=False):
            if each.kind == "uint" and value not in each.values:
                raise ValueError(f"{each.name} is {value}, which its ASCENDC_TPL_UINT_DECL does not list")
            key |= (each.values.index(value) if each.kind == "uint" else value) << shift
            shift += each.bits
        return key

    def _decode(self, key: int) -> dict[str, int]:
        values, rest = {}, key
        for each in self.fields:
            rest, code = divmod(rest, 1 << each.bits)
            if each.kind == "uint" and code >= len(each.values):
                raise ValueError(f"the tiling key {key} gives {each.name} none of its declared values")
            values[each.name] = each.values[code] if each.kind == "uint" else code
        return values

    def instance(self, key: int, inputs: Sequence[DataType], outputs: Sequence[DataType]) -> Instance:
        """Raises ValueError."""
        values = self._decode(key)

        def number(value: int) -> int:
            if value >= INPUT_BIAS:
                return (outputs[value - OUTPUT_BIAS] if value >= OUTPUT_BIAS else inputs[value - INPUT_BIAS]).number
            return value

        def fits(selection: list[KeyField]) -> bool:
            return all(values[each.name] in map(number, each.values) for each in selection if each.name in values)

        chosen = next(filter(fits, self.selections), None)
        cores = [values[each.name] for each in self.fields if each.kind == "cores"]
        cores += [each.values[0] for each in chosen or () if each.kind == "cores"]
        arguments = [
            BY_NUMBER[values[each.name]].cpp if each.kind == "type" else str(values[each.name]) for each in self.fields
        ]
        struct = next((each.name for each in chosen or () if each.kind == "struct"), "")
        selected = chosen is not None or not self.selections
        return Instance(", ".join(arguments), KEY_CORES.get(cores[0], "") if cores else "", struct, selected)

"""What an operator's OpDef says: its inputs, outputs and attributes."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from emulator.frontends.cpp.operators.data_types import BY_NUMBER, ND, DataType

OPTIONAL, REQUIRED, DYNAMIC = 1, 2, 3  # As ops::Option.
CHIPS = ("ascend910b", "ascend910_93")


class Part(dict[str, Any]):
    """What the host has said so far about an operator, a chip's settings, a tensor or an attribute."""

    def set(self, key: str, value: Any) -> None:
        self[key] = value

    def child(self, kind: str, name: str) -> "Part":
        part: Part = self.setdefault(kind, {}).setdefault(name, Part())
        return part


@dataclass(frozen=True)
class Parameter:
    name: str
    option: int
    # One for each variant of the operator. None stands for any of `allowed`.
    types: tuple[DataType | None, ...]
    formats: tuple[int, ...]
    allowed: tuple[DataType, ...]
    initial: int | None  # What the runtime fills an output with.
    reports_shape: bool  # The kernel works out this output's shape.

    def takes(self, variant: int, given: DataType) -> bool:
        return given == self.types[variant] if self.types[variant] else given in self.allowed


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str  # bool, int, float, string, or list_ before one of those or before list_int.
    default: Any  # None if it is required.


@dataclass(frozen=True)
class Definition:
    name: str
    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    attrs: tuple[Attribute, ...]
    chips: tuple[str, ...]
    entry: str  # The kernel's name, if it is not the operator's in snake case.

    @property
    def tensors(self) -> tuple[Parameter, ...]:
        return self.inputs + self.outputs

    @property
    def variants(self) -> list[int]:
        """The variants' numbers. Those whose formats are all ND come first."""
        count = max((len(tensor.types) for tensor in self.tensors), default=1)
        return sorted(range(count), key=lambda variant: sum(it.formats[variant] != ND for it in self.tensors))

    @classmethod
    def of(cls, name: str, part: Part) -> "Definition":
        configs = part.get("configs", {})
        config = next((configs[chip] for chip in CHIPS if chip in configs), Part())
        inputs, outputs = (
            {name: said | config.get(side, {}).get(name, {}) for name, said in part.get(side, {}).items()}
            for side in ("inputs", "outputs")
        )
        everything = [*inputs.values(), *outputs.values()]
        count = max((len(said.get("types", ())) for said in everything if not said.get("any_of")), default=0) or 1
        sides = [
            tuple(_parameter(name, inputs.get(said.get("follows"), {}) | said, count) for name, said in side.items())
            for side in (inputs, outputs)
        ]
        attrs = tuple(_attribute(name, said) for name, said in part.get("attrs", {}).items())
        entry = config.get("opInterface.value", "")
        return cls(name, sides[0], sides[1], attrs, tuple(configs), entry)


def add_config(operator: Part, chip: str, config: Part) -> None:
    """The host may go on to change the same object for another chip."""
    operator.setdefault("configs", {})[chip.lower()] = deepcopy(config)


def _padded(values: Sequence[Any], count: int) -> tuple[Any, ...]:
    return tuple([*values, *[values[-1]] * count][:count])


def _parameter(name: str, said: dict[str, Any], count: int) -> Parameter:
    allowed = tuple(BY_NUMBER[number] for number in said.get("types", ()))
    types = _padded([None] if said.get("any_of") or not allowed else allowed, count)
    formats = _padded(said.get("formats") or [ND], count)
    option, reports_shape = said.get("option", REQUIRED), said.get("reports_shape", False)
    return Parameter(name, option, types, formats, tuple(dict.fromkeys(allowed)), said.get("initial"), reports_shape)


def _attribute(name: str, said: Part) -> Attribute:
    kind = said.get("kind", "int")
    blank = [] if kind.startswith("list") else {"bool": False, "int": 0, "float": 0.0, "string": ""}[kind]
    optional = said.get("option", OPTIONAL if "default" in said else REQUIRED) == OPTIONAL
    return Attribute(name, kind, said.get("default", blank) if optional else None)

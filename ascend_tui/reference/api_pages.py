"""Pages for the API, made from the registry, so that a new call has one at once."""

import dataclasses
import enum
from collections.abc import Iterator
from functools import cache
from typing import Any, get_args

from ascend_tui.reference import chinese
from ascend_tui.reference.facts import place_of, types_of
from ascend_tui.reference.page import Page, Rows
from ascend_tui.reference.parameters import meaning
from ascend_tui.reference.signatures import form_text, full_name, parameter_name, parameters_of
from emulator.api import enums
from emulator.api.forms import Form, hints
from emulator.api.registry import ENTRIES, Entry
from emulator.api.tensor import BaseTensor, GlobalAddress
from emulator.isa.chips import Chip

MOST_FIELDS = 12  # A larger struct is not spelled out on a call's page.
ENUMERATIONS = {
    "RoundMode": (
        "How a cast rounds. `CAST_RINT` goes to the nearest, and a tie to the even one; `CAST_ROUND` takes a tie away"
        " from zero. `CAST_FLOOR` goes down, `CAST_CEIL` up, and `CAST_TRUNC` towards zero. `CAST_ODD` sets the last"
        " bit of an inexact result. `CAST_NONE` is for a cast that loses nothing, and is otherwise as `CAST_RINT`."
    ),
    "HardEvent": "The two pipes of a flag. With `MTE2_V`, MTE2 sets the flag and Vector waits for it.",
    "TPosition": (
        "What a buffer is for, which says where it lies. `VECIN`, `VECOUT` and `VECCALC` are in UB, `A1` and `B1`"
        " in L1, `A2` in L0A, `B2` in L0B, and `CO1` in L0C."
    ),
    "PipeID": "A pipe, or with `PIPE_ALL` all of them. S is Scalar, V is Vector, and M is Cube.",
    "CMPMODE": "A comparison: less, greater, equal, less or equal, greater or equal, not equal.",
    "SelMode": (
        "What a select chooses between. `VSEL_TENSOR_TENSOR_MODE` takes two tensors, and `VSEL_TENSOR_SCALAR_MODE` a"
        " tensor and a number; both have a bit for each element. `VSEL_CMPMASK_SPR` reuses its first bits"
        " in every repeat."
    ),
}


def _types(form: Form) -> Iterator[tuple[str, type]]:
    for name, hint in hints(form).items():
        yield from ((name, kind) for kind in get_args(hint) or (hint,) if isinstance(kind, type) and name != "return")


def _structs(form: Form) -> list[tuple[str, type]]:
    """By parameter. Addresses and chips are dataclasses too, but users do not fill them in."""
    return [
        (name, kind)
        for name, kind in _types(form)
        if dataclasses.is_dataclass(kind) and kind not in (GlobalAddress, Chip)
    ]


@cache
def structs() -> dict[str, type]:
    """Every struct that some call takes."""
    return {kind.__name__: kind for entry in ENTRIES.values() for form in entry.forms for _, kind in _structs(form)}


@cache
def enumerations() -> dict[str, type[enum.Enum]]:
    kinds = (kind for kind in vars(enums).values() if isinstance(kind, type) and issubclass(kind, enum.Enum))
    return {kind.__name__: kind for kind in kinds if kind.__members__}


def _rows(owner: str, names: list[str], cpp: bool) -> Rows:
    """Neighbours with one meaning share a row."""
    rows: list[tuple[list[str], str]] = []
    for name in names:
        text = meaning(owner, name)
        if not rows or rows[-1][1] != text:
            rows.append(([], text))
        rows[-1][0].append(parameter_name(name, cpp))
    return tuple((", ".join(labels), text) for labels, text in rows)


def _fields(struct: Any, cpp: bool) -> Rows:
    names = [field.name for field in dataclasses.fields(struct) if not (cpp and field.name == "dtype")]
    return _rows(struct.__name__, names, cpp)


def _forms(entry: Entry, cpp: bool) -> tuple[str, ...]:
    def labels(form: Form) -> dict[str, str]:
        return {name: kind.__name__ for name, kind in reversed(_structs(form))}

    return tuple(dict.fromkeys(form_text(entry, form, cpp, labels(form)) for form in entry.forms))


def call_page(entry: Entry, cpp: bool) -> Page:
    names = list(dict.fromkeys(each.name for form in entry.forms for each in parameters_of(form)))
    used = dict.fromkeys(kind for form in entry.forms for _, kind in _structs(form))
    takes_tensors = any(issubclass(kind, BaseTensor) for form in entry.forms for _, kind in _types(form))
    pipe, alignment = place_of(entry, takes_tensors)
    members = [each for each in ENTRIES.values() if each.owner and _has_methods_of(entry.target, each.owner)]
    facts = {
        "中文": chinese.CALLS.get(entry.key),
        "Python" if cpp else "C++": f"`{full_name(entry, not cpp)}`",
        "Pipe": pipe,
        "Types": types_of(entry),
        "Alignment": alignment,
        "Methods": ", ".join(f"`{each.cpp if cpp else each.name}`" for each in members),
    }
    tables = [
        ("", tuple((label, text) for label, text in facts.items() if text)),
        ("Parameters", _rows(entry.key, [name for name in names if meaning(entry.key, name)], cpp)),
        *((kind.__name__, _fields(kind, cpp)) for kind in used if len(dataclasses.fields(kind)) <= MOST_FIELDS),
    ]
    tables = [(heading, rows) for heading, rows in tables if any(text for _, text in rows)]
    return Page(full_name(entry, cpp), entry.area, entry.summary, _forms(entry, cpp), tuple(tables))


def _has_methods_of(target: object, owner: type) -> bool:
    return isinstance(target, type) and issubclass(target, owner)


def struct_page(struct: type, cpp: bool) -> Page:
    takers = (entry for entry in ENTRIES.values() if any(struct in dict(_structs(it)).values() for it in entry.forms))
    text = ", ".join(f"`{entry.cpp if cpp else entry.name}`" for entry in takers)
    text = f"Its fields are listed in order. It is for {text}." if text else "Its fields are listed in order."
    return Page(struct.__name__, "struct", text, tables=(("", _fields(struct, cpp)),))


def enumeration_page(kind: type[enum.Enum]) -> Page:
    members = ", ".join(f"`{name}`" for name in kind.__members__)
    return Page(kind.__name__, "enumeration", f"{ENUMERATIONS.get(kind.__name__, '')}\n\n{members}".strip())

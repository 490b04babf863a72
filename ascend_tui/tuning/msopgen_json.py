"""Reads an operator definition in the JSON form that Huawei's msopgen takes."""

import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascend_tui.errors import UsageError

MAX_BYTES = 1_000_000
MAX_TENSORS = 64  # Inputs, and as many outputs.

_PLAIN = ("float16", "float32", "float64", "bfloat16", *(f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64)))
# numpy's name for each type of a definition. Ascend C keeps a bool in a byte; a family stands for its usual member.
DTYPES = {name: name for name in _PLAIN} | {
    **dict.fromkeys(("fp16", "half", "numbertype", "realnumbertype", "basictype", "all"), "float16"),
    **dict.fromkeys(("fp32", "float"), "float32"),
    "double": "float64",
    "bf16": "bfloat16",
    "bool": "int8",
    "indexnumbertype": "int32",
}
# Types of msopgen's for which no pyasc kernel can be written.
FOREIGN = re.compile(r"complex\d+|qu?int\d+|quantizedtype|u?int[124]|string|resource|variant|(hi)?float[48]\w*")
ATTR_DEFAULTS: dict[str, Any] = {"int": 0, "float": 1.0, "bool": False, "string": "", "str": "", "type": ""}


@dataclass(frozen=True)
class Tensor:
    name: str
    dtypes: tuple[str, ...]  # One for each variant of the operator.
    kind: str = "required"  # Or optional, or dynamic.


@dataclass(frozen=True)
class Operator:
    name: str
    inputs: list[Tensor]
    outputs: list[Tensor]
    attrs: dict[str, Any]  # The default value of each.
    attr_types: dict[str, str]
    left_out: tuple[str, ...]  # Types that pyasc lacks, whose variants were dropped.


class _BadField(Exception):
    def __init__(self, field: str, wanted: str, found: Any) -> None:
        said = "is missing" if found is None else f"is {json.dumps(found, ensure_ascii=False)[:60]}"
        super().__init__(f"{field} {said}; it must be {wanted}")


def read_operators(path: Path, for_cpp: bool = False) -> list[Operator]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UsageError(f"{path} is larger than {MAX_BYTES:,} bytes, which no operator definition is")
        entries = json.loads(data)
        entries = [entries] if isinstance(entries, dict) else entries
        if not isinstance(entries, list) or not entries:
            raise _BadField("the top level", 'a list of objects with "op", "input_desc" and "output_desc"', entries)
        return [_operator(entry, f"[{i}]." if len(entries) > 1 else "", for_cpp) for i, entry in enumerate(entries)]
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid JSON: {error}") from None
    except _BadField as error:
        raise UsageError(f"{path}: {error}") from None


def _operator(entry: Any, at: str, for_cpp: bool) -> Operator:
    if not isinstance(entry, dict):
        raise _BadField(at.rstrip(".") or "[0]", 'an object with "op", "input_desc" and "output_desc"', entry)
    name = _name(entry.get("op"), f"{at}op")
    inputs = _named(entry.get("input_desc"), f"{at}input_desc")
    outputs = _named(entry.get("output_desc"), f"{at}output_desc")
    if not outputs:
        raise _BadField(f"{at}output_desc", "a list with at least one output", [])
    listed = _named(entry.get("attr") or [], f"{at}attr")
    attrs = {item["name"]: _default(item, field) for field, item in listed.items()}
    attr_types = {item["name"]: item["type"].strip().lower() for item in listed.values()}

    items = inputs | outputs
    types = {f"{field}.type": _types(item.get("type"), f"{field}.type", for_cpp) for field, item in items.items()}
    variants, left_out = _variants(types, for_cpp)
    tensors = [
        Tensor(item["name"], dtypes, _kind(item))
        for item, dtypes in zip(items.values(), zip(*variants, strict=True), strict=True)
    ]
    return Operator(name, tensors[: len(inputs)], tensors[len(inputs) :], attrs, attr_types, left_out)


def _kind(item: dict[str, Any]) -> str:
    kind = str(item.get("param_type")).strip().lower()
    return kind if kind in ("optional", "dynamic") else "required"


def _name(name: Any, field: str) -> str:
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,99}", name):
        raise _BadField(field, "a name of letters, digits and _ that starts with no digit", name)
    return name


def _named(items: Any, field: str) -> dict[str, dict[str, Any]]:
    """The objects of a list, by their place."""
    if not isinstance(items, list) or len(items) > MAX_TENSORS:
        raise _BadField(field, f'a list of at most {MAX_TENSORS} objects with "name" and "type"', items)
    names = set()
    for i, item in enumerate(items):
        if not isinstance(item, dict):
            raise _BadField(f"{field}[{i}]", 'an object with "name" and "type"', item)
        if _name(item.get("name"), f"{field}[{i}].name") in names:
            raise _BadField(f"{field}[{i}].name", "different from the names before it", item["name"])
        names.add(item["name"])
    return {f"{field}[{i}]": item for i, item in enumerate(items)}


def _types(types: Any, field: str, for_cpp: bool) -> list[str]:
    names = []
    for name in types if isinstance(types, list) and types else [types]:
        key = name.strip().lower().removeprefix("dt_") if isinstance(name, str) else ""
        if key not in DTYPES and not FOREIGN.fullmatch(key):
            raise _BadField(field, "fp16, float, bf16, double, bool, int8 to int64 or uint8 to uint64, or a list", name)
        names.append(key if for_cpp and key == "bool" else DTYPES.get(key, key))
    return names


def _variants(types: dict[str, list[str]], for_cpp: bool) -> tuple[list[tuple[str, ...]], tuple[str, ...]]:
    """The nth types of all tensors go together. Returns the variants to write, and the types that kept others out."""
    longest = max(types, key=lambda field: len(types[field]))
    count = len(types[longest])
    for field, names in types.items():
        if len(names) not in (1, count):
            raise _BadField(field, f"one type, or {count} as in {longest}", names)
    variants = list(dict.fromkeys(zip(*(names * (count // len(names)) for names in types.values()), strict=True)))
    runnable = [variant for variant in variants if set(variant) <= {*_PLAIN, "bool"}]
    if not runnable:
        field = next(field for field, names in types.items() if names[0] not in (*_PLAIN, "bool"))
        raise _BadField(
            field, f"a type that {'numpy' if for_cpp else 'pyasc'} has, such as fp16, float or int32", types[field][0]
        )
    # bfloat16 runs on the emulator but not in the real pyasc, so it stays only where there is nothing else.
    kept = [variant for variant in runnable if for_cpp or "bfloat16" not in variant] or runnable
    lacking = {name for variant in variants if variant not in kept for name in variant} - (set(_PLAIN) - {"bfloat16"})
    return kept, tuple(sorted(lacking))


def _default(attr: dict[str, Any], field: str) -> Any:
    kind = attr["type"].strip().lower() if isinstance(attr.get("type"), str) else ""
    is_list = kind.startswith("list") or kind == "tensor"
    if kind not in ATTR_DEFAULTS and not is_list:
        raise _BadField(f"{field}.type", "int, float, bool, string, type or a list such as list_int", attr.get("type"))
    given = value = attr.get("default_value")
    if given is None or given == "":
        return [] if is_list else ATTR_DEFAULTS[kind]
    if kind in ("string", "str", "type"):
        return str(given)
    try:
        # msopgen's own samples often quote the value.
        value = json.loads(given.lower() if kind == "bool" else given) if isinstance(given, str) else given
        json.dumps(value, allow_nan=False)
    except ValueError:
        value = None
    if is_list and isinstance(value, list):
        return value
    if kind == "bool" and value in (0, 1):
        return bool(value)
    if kind == "int" and type(value) is int and abs(value) < 2**63:
        return value
    if kind == "float" and (type(value) is int or type(value) is float) and abs(value) < math.ldexp(1, 128):
        return float(value)
    raise _BadField(f"{field}.default_value", f"a value of type {kind}", given)

"""Tiling data that a script gives field by field."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from emulator.api.matmul import TCubeTiling
from emulator.api.tiling_struct import Struct
from emulator.frontends.cpp.compiler.debug_info import Shape
from emulator.frontends.cpp.operators.data_types import BY_NUMPY
from emulator.isa.dtype import BY_NAME


@dataclass(frozen=True)
class Tiling:
    key: int
    fields: Mapping[str, Any]

    def declaration(self) -> str:
        """A struct's type, for a kernel that has none."""
        return _struct(self.fields)

    def pack(self, layouts: Collection[Shape]) -> bytes:
        """In that of the kernel's structs which has all the fields. Raises TypeError and ValueError."""
        if not layouts:
            return np.array(_record(self.fields), _record_type(self.fields)).tobytes()
        layout = max(layouts, key=lambda it: (len(self.fields.keys() & {name for name, _, _ in it.parts}), -it.size))
        return packed(layout.name, layout, self.fields)


def tiling(key: int = 0, **fields: Any) -> Tiling:
    """The tiling data of a kernel that reads it with GET_TILING_DATA, and the key that TILING_KEY_IS compares.

    A list fills an array, and a dict or a TCubeTiling fills a struct. A field that is left out is 0.
    """
    if not isinstance(key, int | np.integer) or not 0 <= key < 1 << 64:
        raise ValueError(f"a tiling key is a whole number from 0 to 2**64 - 1, not {key!r}")
    for name in fields:
        if not (name.isascii() and name.isidentifier()):
            raise ValueError(f"{name!r} cannot be the name of a tiling field")
    return Tiling(int(key), fields)


def fields_of(value: Any) -> Mapping[str, Any] | None:
    if isinstance(value, Struct):
        return {field.name or name: getattr(value, name) for name, field in value.struct_fields.items()}
    return value if isinstance(value, Mapping) else None


def _type_of(name: str, value: Any) -> np.dtype[Any]:
    """A numpy value says its own. A whole number takes the first of uint32, int32 and int64 that holds it."""
    array = np.asarray(value)
    if array.dtype.name not in BY_NUMPY or array.ndim > 1 or not array.size:
        raise TypeError(f"the tiling field {name} takes a number, a list of numbers or a dict, not {value!r}")
    if isinstance(value, np.ndarray | np.generic) or array.dtype.kind == "b":
        return array.dtype
    if array.dtype.kind == "f":
        return np.dtype(np.float32)
    kinds = (np.dtype(kind) for kind in (np.uint32, np.int32))
    return next((kind for kind in kinds if (array.astype(kind) == array).all()), array.dtype)


def _struct(fields: Mapping[str, Any]) -> str:
    members = []
    for name, value in fields.items():
        if isinstance(value, TCubeTiling):
            members.append(f"TCubeTiling {name};")
        elif (inner := fields_of(value)) is not None:
            members.append(f"struct {_struct(inner)} {name};")
        else:
            length = "".join(f"[{size}]" for size in np.shape(value))
            members.append(f"{BY_NUMPY[_type_of(name, value).name].cpp} {name}{length};")
    return f"{{ {' '.join(members)} }}"


def _record_type(fields: Mapping[str, Any]) -> np.dtype[Any]:
    parts: list[Any] = [
        (name, _record_type(inner), ())
        if (inner := fields_of(value))
        else (name, _type_of(name, value), np.shape(value))
        for name, value in fields.items()
    ]
    return np.dtype(parts or [("", np.uint64)], align=True)


def _record(fields: Mapping[str, Any]) -> tuple[Any, ...]:
    return tuple(_record(inner) if (inner := fields_of(value)) else value for value in fields.values()) or (0,)


def packed(name: str, shape: Shape, value: Any) -> bytes:
    """A value as C++ lays it out. Raises TypeError and ValueError."""
    data = bytearray(shape.size)
    if shape.kind == "struct":
        if (fields := fields_of(value)) is None:
            raise TypeError(f"the tiling field {name} is a {shape.name}: give it a dict, not {value!r}")
        parts = {field: (offset, part) for field, offset, part in shape.parts}
        for field, given in fields.items():
            if field not in parts:
                raise TypeError(f"{shape.name} has no field {field}; it has {', '.join(parts)}")
            offset, part = parts[field]
            data[offset : offset + part.size] = packed(field, part, given)
        return bytes(data)
    if shape.kind == "array":
        item = shape.parts[0][2]
        if not isinstance(value, list | tuple | np.ndarray) or len(value) * item.size > shape.size:
            raise ValueError(f"the tiling field {name} takes a list of at most {shape.size // item.size:,} items")
        return b"".join(packed(name, item, each) for each in value).ljust(shape.size, b"\0")
    return _number(name, shape, value)


def _number(name: str, shape: Shape, value: Any) -> bytes:
    dtype = BY_NAME[shape.name if shape.kind == "number" else f"uint{8 * shape.size}"].numpy
    value = value.item() if isinstance(value, np.generic) else value
    if dtype.kind in "iu":
        if not isinstance(value, int) or not np.iinfo(dtype).min <= value <= np.iinfo(dtype).max:
            raise ValueError(f"the tiling field {name} takes a whole number that fits {dtype}_t, not {value!r}")
    elif not isinstance(value, int | float):
        raise TypeError(f"the tiling field {name} takes a number, not {value!r}")
    return np.array(value, dtype).tobytes()

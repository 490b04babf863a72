"""Tiling structs: filled on the host, and copied to each core."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from emulator.api.frontend import active
from emulator.api.scalars import NUMBERS, plain, scalar
from emulator.isa.dtype import DataType
from emulator.machine.core import running
from emulator.machine.guards.report import report
from emulator.trace.values import Site


@dataclass(frozen=True)
class Field:
    dtype: DataType
    default: Any = None
    name: str | None = None  # In C++.
    enum: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.dtype, DataType) or (self.dtype.is_float() and self.dtype.size < 4):
            raise TypeError(f"a struct's field is an integer type, float32 or float64, not {self.dtype!r}")


@dataclass(frozen=True)
class StructField:
    struct_cls: type["Struct"]
    default: Any = None
    name: str | None = None


class Struct:
    """On the host a field is a plain number, as it would be stored. On a core it is a run-time scalar."""

    struct_fields: ClassVar[dict[str, Field | StructField]] = {}

    def __init_subclass__(cls, pack: int = 8) -> None:
        own = {name: field for name, field in vars(cls).items() if isinstance(field, Field | StructField)}
        cls.struct_fields = own or cls.struct_fields
        if not cls.struct_fields:
            raise TypeError(f"the struct {cls.__name__} needs a field, such as `length = Field(dtype=...)`")

    def __init__(self, **values: Any) -> None:
        self._overflows: dict[str, tuple[int, Site]] = {}
        for name in values.keys() - self.struct_fields.keys():
            raise TypeError(self._no_field(name))
        for name, field in self.struct_fields.items():
            value = values.get(name, field.default)
            if isinstance(field, StructField):
                value = field.struct_cls() if value is None else value
            elif running and name not in values:
                value = 0  # Defaults apply on the host only.
            elif value is None:
                raise TypeError(f"{type(self).__name__} needs a value for {name}, which has no default")
            setattr(self, name, value)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(self._no_field(name))

    def __setattr__(self, name: str, value: Any) -> None:
        field = self.struct_fields.get(name)
        if field is None:
            if running and not name.startswith("_"):
                raise AttributeError(self._no_field(name))
        elif isinstance(field, StructField):
            if not isinstance(value, field.struct_cls):
                raise TypeError(f"{name} takes a {field.struct_cls.__name__}, not {type(value).__name__}")
            value = value.create_local()
        else:
            value = self._stored(name, field.dtype, value)
        vars(self)[name] = value

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)}' for name in self.struct_fields)})"

    def _no_field(self, name: str) -> str:
        return f"{type(self).__name__} has no field {name}; it has {', '.join(self.struct_fields)}"

    def _stored(self, name: str, dtype: DataType, value: Any) -> Any:
        if not isinstance(value, NUMBERS) or (not running and dtype.is_int() and isinstance(plain(value), float)):
            raise TypeError(f"the field {name} is {dtype}, and cannot take the {type(value).__name__} {value!r}")
        stored = scalar(value, dtype)
        self._overflows.pop(name, None)
        if dtype.is_int() and isinstance(plain(value), int) and int(stored) != int(value):
            self._overflows[name] = int(value), active.frontend.calling_site()
            if running:
                self.report_overflows()
        return stored if running else plain(stored)

    def report_overflows(self) -> None:
        """A host value is checked when a launch takes it, as it may be replaced before that."""
        for name, field in self.struct_fields.items():
            if isinstance(field, StructField):
                getattr(self, name).report_overflows()
            elif name in self._overflows:
                value, site = self._overflows[name]
                wider = "api::int32" if abs(value) < 1 << 31 else "api::int64"
                report(
                    "integer-overflow",
                    f"{name} = {value:,} does not fit its {field.dtype} field of {type(self).__name__},"
                    f" so the kernel gets {int(scalar(value, field.dtype)):,}",
                    f"declare the field with dtype={wider}",
                    site=site,
                )

    def create_local(self) -> "Struct":
        """A copy. Made on a core, its fields are run-time scalars."""
        copy = object.__new__(type(self))
        copy._overflows = {} if running else dict(self._overflows)
        for name, field in self.struct_fields.items():
            value = getattr(self, name)
            if isinstance(field, StructField):
                value = value.create_local()
            elif running:
                value = scalar(value, field.dtype)
            vars(copy)[name] = value
        return copy

    def _record(self) -> tuple[np.dtype[Any], tuple[Any, ...]]:
        parts = {
            name: (field.dtype.numpy, getattr(self, name))
            if isinstance(field, Field)
            else getattr(self, name)._record()
            for name, field in self.struct_fields.items()
        }
        layout = np.dtype([(name, dtype) for name, (dtype, _) in parts.items()], align=True)
        return layout, tuple(value for _, value in parts.values())

    def pack(self) -> bytes:
        layout, values = self._record()
        packed = np.zeros(1, layout)
        packed[0] = values
        return packed.tobytes()

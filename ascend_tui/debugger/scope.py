"""What the user's expressions see at one moment. They are user code: use this only in the evaluator's process."""

import ast
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.debugger.expressions import GIVEN_NAMES, expression, suggestion
from ascend_tui.debugger.tensors import Tensor
from emulator.isa.layout import Array, Layout
from emulator.trace.values import Fields, Opaque, OwnerRef, Scalar, TensorRef
from emulator.trace.variables import flatten, variable_names


class Unbound(NameError):
    """A variable, or a field of one, has no value at this moment."""


@dataclass(frozen=True)
class Part:
    """Some elements of a tensor."""

    tensor: Tensor
    address: int
    layout: Layout

    def __getitem__(self, index: Any) -> "Part":
        keys = index if isinstance(index, tuple) else (index,)
        if len(keys) > len(self.layout.shape):
            raise IndexError(f"{self.tensor.name} has the shape {self.tensor.shape}")
        address, shape, strides = self.address, list(self.layout.shape), list(self.layout.strides)
        for axis, key in reversed(list(enumerate(keys))):
            if isinstance(key, slice):
                chosen = range(shape[axis])[key]
                address += min(chosen[0], chosen[-1]) * strides[axis] if chosen else 0
                shape[axis], strides[axis] = len(chosen), strides[axis] * abs(chosen.step)
            elif -shape[axis] <= operator.index(key) < shape[axis]:
                address += int(key) % shape.pop(axis) * strides.pop(axis)
            else:
                raise IndexError(f"{self.tensor.name} has no element {key}: its shape is {self.tensor.shape}")
        return Part(self.tensor, address, Layout(self.layout.dtype, tuple(shape), tuple(strides)))


class Record:
    """A struct or an object. Its tensors are read only when they are asked for."""

    def __init__(self, name: str, fields: Fields, scope: "Scope") -> None:
        self.__name, self.__fields, self.__scope = name, fields, scope

    def __getattr__(self, field: str) -> Any:
        if field.startswith("_"):
            raise AttributeError(field)
        return self.__scope.convert(f"{self.__name}.{field}", _field(self.__name, self.__fields, field))

    def __setattr__(self, field: str, value: Any) -> None:
        if not field.startswith("_"):
            raise AttributeError("a recording cannot be changed")
        super().__setattr__(field, value)

    def __repr__(self) -> str:
        fields = self.__fields.fields.items()
        shown = (f"{name}={'...' if isinstance(it, TensorRef) else getattr(self, name)}" for name, it in fields)
        return f"{self.__fields.kind}({', '.join(shown)})"


def _field(name: str, owner: Fields, field: str) -> Any:
    if field not in owner.fields:
        raise Unbound(f"{name} has no field {field} here{suggestion(field, owner.fields)}")
    return owner.fields[field]


class Scope:
    def __init__(self, cursor: Cursor, frame: int, read: Callable[[Tensor], Array]) -> None:
        self.cursor = cursor
        self.frames = cursor.frames[frame:]
        self.read = read
        self._sources: dict[int, tuple[Array, Tensor]] = {}  # By the id of each array that was handed out.
        self.first: dict[str, Tensor] = {}  # Names that hide the kernel's variables.

    def lookup(self, name: str) -> Any:
        """A variable as the log has it."""
        if name in self.first:
            return self.first[name]
        for frame in self.frames:
            if name in frame.names:
                return frame.names[name]
        known = [name for frame in self.frames for name in frame.names]
        raise Unbound(f"{name} is not defined here{suggestion(name, known)}")

    def convert(self, name: str, value: Any) -> Any:
        match value:
            case Scalar(float(number), "float32" | "float16" as dtype):
                return np.dtype(dtype).type(number)
            case Scalar():
                return value.value
            case TensorRef():
                return self.convert(name, Tensor.of(self.cursor.launch, name, value))
            case Tensor():
                values = self.read(value)
                self._sources[id(values)] = values, value
                return values
            case Fields():
                return Record(name, value, self)
            case OwnerRef():
                return f"{value.kind} {value.name}"
            case Opaque():
                return value.text
            case list():
                return [self.convert(f"{name}[{index}]", item) for index, item in enumerate(value)]
        return value

    def binds(self, name: str) -> bool:
        return name in self.first or any(name in frame.names for frame in self.frames)

    def matrix(self, values: Array) -> Array:
        """For expressions: the rows and columns that a tensor holds in fractals."""
        if id(values) not in self._sources:
            raise ValueError("matrix takes a whole tensor, as in matrix(a_l0)")
        _, tensor = self._sources[id(values)]
        tensor = tensor.as_matrix(self.cursor, tensor.address)
        if not tensor.fractals:
            raise ValueError(f"no step tells what matrix {tensor.name} holds")
        return self.read(tensor)

    def evaluate(self, text: str) -> Any:
        parsed, cursor = expression(text), self.cursor
        # Where the kernel's `len` or `sum` is unbound, it must not turn into Python's.
        given = GIVEN_NAMES - (variable_names(cursor.launch) - parsed.called - {"np", "core", "cycle"})
        wanted = (parsed.names - given) | set(filter(self.binds, parsed.names | parsed.own))
        logged = {name: self.lookup(name) for name in sorted(wanted)}
        names = {"np": np, "core": cursor.launch.cores[cursor.core].block, "matrix": self.matrix}
        names |= {"true": True, "false": False}
        if "expected" in parsed.names - logged.keys():
            if not (failure := cursor.trace.failure) or not failure.mismatch:
                raise Unbound("expected is the reference of a failed comparison in the script, and this run has none")
            names["expected"] = failure.mismatch.expected
        if "cycle" in parsed.names:
            names["cycle"] = cursor.cycle
        with np.errstate(all="ignore"):
            return eval(parsed.code, names | {name: self.convert(name, value) for name, value in logged.items()})

    def part(self, text: str) -> Part:
        """Where the elements are that `z`, `self.z[5]` or `z[8:16]` stand for."""
        found = self._resolve(expression(text).tree)
        if not isinstance(found, Part):
            raise TypeError(f"{text} is not a tensor")
        return found

    def _guess(self, name: str) -> Any:
        """A breakpoint may name a tensor in any letter case, and a field without its `self.`."""
        for frame in self.frames:
            for spelled, value in flatten(frame.variables):
                if spelled.lower().removeprefix("self.") == name.lower():
                    return value
        return self.lookup(name)

    def _resolve(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(name):
                value = self.lookup(name) if self.binds(name) else self._guess(name)
            case ast.Attribute(owner, field) if isinstance(fields := self._resolve(owner), Fields):
                alike = (each for each in fields.fields if field not in fields.fields and each.lower() == field.lower())
                value = _field(ast.unparse(owner), fields, next(alike, field))
            case ast.Subscript(owner, index) if type(items := self._resolve(owner)) in (list, Part):
                value = items[self.evaluate(f"np.s_[{ast.unparse(index)}]")]
            case _:
                return None
        if isinstance(value, TensorRef):
            value = Tensor.of(self.cursor.launch, ast.unparse(node), value)
        return Part(value, value.address, value.layout) if isinstance(value, Tensor) else value

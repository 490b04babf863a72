"""Tensors by the names that the user gave them."""

from dataclasses import dataclass, replace
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.debugger.fractals import Fractals, fractals_at, matrix_starts
from emulator.isa.hardware import Space
from emulator.isa.layout import Array, Layout
from emulator.trace.model import GlobalArray, Launch, gm_array
from emulator.trace.values import TensorRef
from emulator.trace.variables import flatten


@dataclass(frozen=True)
class Tensor:
    """An "index" counts its elements row by row."""

    name: str
    space: Space
    address: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    fractals: Fractals | None = None  # How its rows and columns lie in memory, unless that is row by row.
    score: np.dtype[Any] | None = None  # Its elements are sort records, whose scores have this type.

    @classmethod
    def whole(cls, array: GlobalArray) -> "Tensor":
        return cls(array.name, Space.GM, array.base, array.dtype, array.shape or (1,))

    @classmethod
    def of(cls, launch: Launch, name: str, ref: TensorRef) -> "Tensor":
        """Flat, but for a kernel's parameter, which has the shape that the host gave it."""
        tensor = cls(name, ref.space, ref.address, ref.dtype, (ref.length,))
        if ref.space == Space.GM:
            whole = cls.whole(launch.arrays[gm_array(ref.address)])
            if (name, ref.address, ref.dtype.itemsize) == (whole.name, whole.address, whole.dtype.itemsize):
                return replace(tensor, shape=whole.shape)
        return tensor

    def as_matrix(self, cursor: Cursor, address: int) -> "Tensor":
        """The matrix in it that has an element at an address, where the kernel's steps tell of one; or else itself."""
        size = self.dtype.itemsize
        for start in matrix_starts(cursor, self.space, self.address, address) if len(self.shape) == 1 else ():
            if fractals := fractals_at(cursor, self.space, start, size):
                name = self.name if start == self.address else f"{self.name}[{(start - self.address) // size}:]"
                matrix = replace(self, name=name, address=start, shape=fractals.shape, fractals=fractals)
                if _index(self.dtype, fractals, address - start) is not None:
                    return matrix
        return self

    @property
    def length(self) -> int:
        return prod(self.shape)

    @property
    def end(self) -> int:
        return self.address + self.layout.span

    @property
    def layout(self) -> Layout:
        return _scattered(self.dtype, self.fractals) if self.fractals else Layout.dense(self.dtype, *self.shape)

    def holds(self, space: Space, address: int) -> bool:
        return space == self.space and self.address <= address < self.end

    def addresses(self, index: Array) -> Array:
        addresses: Array = self.address + (
            self.fractals.offsets(index) if self.fractals else index * self.dtype.itemsize
        )
        return addresses

    def index(self, address: int) -> int:
        """The element at an address."""
        offset = address - self.address
        return (_index(self.dtype, self.fractals, offset) or 0) if self.fractals else offset // self.dtype.itemsize

    def element(self, index: int) -> str:
        """As in `z[3, 17]`. The first axis may run past its end."""
        first, rest = divmod(index, max(1, prod(self.shape[1:])))
        others = np.unravel_index(rest, self.shape[1:]) if len(self.shape) > 1 and self.length else ()
        return f"{self.name}[{', '.join(map(str, (first, *others)))}]"


@lru_cache(maxsize=16)
def _scattered(dtype: np.dtype[Any], fractals: Fractals) -> Layout:
    return Layout.indexed(dtype, fractals.offsets(np.arange(prod(fractals.shape))).reshape(fractals.shape))


@lru_cache(maxsize=64)
def _index(dtype: np.dtype[Any], fractals: Fractals, offset: int) -> int | None:
    """None in the padding."""
    found = np.flatnonzero(_scattered(dtype, fractals).offsets() == offset - offset % dtype.itemsize)
    return int(found[0]) if len(found) else None


def reshaped(tensor: Tensor, address: int, order: str | None, rows: int, columns: int) -> Tensor:
    """A matrix that starts at an address in a tensor, in fractals if it has an order."""
    size = tensor.dtype.itemsize
    fractals = Fractals.packed(order.title(), rows, columns, size, tensor.space) if order else None
    matrix = replace(tensor, address=address, shape=(rows, columns), fractals=fractals)
    if not matrix.length or matrix.addresses(np.array(matrix.length - 1)) >= tensor.end:
        raise ValueError(f"{tensor.name} has {(tensor.end - address) // size:,} elements, so it is no {rows}x{columns}")
    return matrix


@dataclass(frozen=True, eq=False)
class Focus:
    """A request to pin a tensor in the memory pane, at one element."""

    tensor: Tensor
    address: int


def named_tensors(cursor: Cursor, frame: int = 0) -> dict[str, Tensor]:
    """The tensors of a frame and its callers, the nearest first."""
    tensors: dict[str, Tensor] = {}
    for each in cursor.frames[frame:]:
        for name, value in flatten(each.variables):
            if isinstance(value, TensorRef) and name not in tensors:
                tensors[name] = Tensor.of(cursor.launch, name, value)
    return tensors

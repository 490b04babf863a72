"""Tensors by the names that the user gave them."""

from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np

from ascend_tui.debugger.cursor import Cursor
from emulator.isa.hardware import Space
from emulator.isa.layout import Layout
from emulator.trace.model import GlobalArray, Launch, gm_array
from emulator.trace.values import TensorRef
from emulator.trace.variables import flatten


@dataclass(frozen=True)
class Tensor:
    name: str
    space: Space
    address: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]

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

    @property
    def length(self) -> int:
        return prod(self.shape)

    @property
    def end(self) -> int:
        return self.address + self.length * self.dtype.itemsize

    @property
    def layout(self) -> Layout:
        return Layout.dense(self.dtype, *self.shape)

    def holds(self, space: Space, address: int) -> bool:
        return space == self.space and self.address <= address < self.end

    def element(self, address: int) -> str:
        """As in `z[3, 17]`."""
        index = np.unravel_index((address - self.address) // self.dtype.itemsize, self.shape)
        return f"{self.name}[{', '.join(map(str, index))}]"


@dataclass(frozen=True, eq=False)
class Focus:
    """A request to show one element of a tensor."""

    tensor: Tensor
    address: int


def named_tensors(cursor: Cursor, frame: int = 0) -> dict[str, Tensor]:
    """Those of a frame and its callers, the nearest first."""
    tensors: dict[str, Tensor] = {}
    for each in cursor.frames[frame:]:
        for name, value in flatten(each.variables):
            if isinstance(value, TensorRef) and name not in tensors:
                tensors[name] = Tensor.of(cursor.launch, name, value)
    return tensors

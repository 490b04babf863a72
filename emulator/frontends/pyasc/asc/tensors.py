"""What Python adds to tensors and addresses: slices, operators and assignment."""

from operator import index
from typing import Any, TypeVar

import numpy as np

from emulator.api import tensor
from emulator.frontends.pyasc.asc.tensor_expression import Arithmetic
from emulator.frontends.pyasc.asc.tensor_operators import assign
from emulator.frontends.pyasc.dialect.portability import miscompiled, not_portable
from emulator.frontends.pyasc.dialect.scalars import Int32
from emulator.machine.guards.report import report
from emulator.machine.tensor import FIELDS

T = TypeVar("T", bound="Sliceable")


def offset_of(value: Any, in_slice: bool = False) -> int:
    """An offset or index in elements. `/` on constants gives a float, which pyasc truncates."""
    if isinstance(value, (int, np.integer)):
        return index(value)
    if not isinstance(value, float | np.floating) or not np.isfinite(value):
        raise TypeError(f"an offset or index is a whole number of elements, and this one is {value!r}")
    if in_slice:
        not_portable("pyasc takes no float as a tensor's offset", "divide with `//`").give()
    if value != int(value):
        report("truncated-scalar", f"the offset {value:g} becomes {int(value)}", "divide with `//` if that is meant")
    return int(value)


class GlobalAddress(tensor.GlobalAddress):
    def __add__(self, elements: int) -> tensor.GlobalAddress:
        elements = offset_of(elements)
        if elements < 0:
            help = "add the offsets up first, and then add their sum to the kernel's argument"
            miscompiled("pyasc adds an offset to an address as a uint32, and this one is negative", help).give()
        return super().__add__(elements)

    def __radd__(self, elements: int) -> tensor.GlobalAddress:
        not_portable("pyasc adds only to an address on the left", "write `address + offset`").give()
        return self + elements

    def __getitem__(self, key: object) -> None:
        raise TypeError("a kernel's array is only an address: give it to asc.GlobalTensor().set_global_buffer(...)")


class Sliceable(tensor.BaseTensor):
    def __getitem__(self: T, key: int | slice) -> T:
        if type(key) is not slice:
            return self.view(offset_of(key, True) * self.dtype.bitwidth >> 3)
        if key.stop is key.step is None and type(key.start) is Int32:  # Nearly always.
            return self.view(int.__mul__(key.start, self.dtype.bitwidth) >> 3)
        if key.step is not None:
            raise TypeError("a tensor's slice takes no step: use the strides of a copy or of a vector call")
        view = self.view(0 if key.start is None else offset_of(key.start, True) * self.dtype.bitwidth >> 3)
        if key.stop is not None:
            view.end = min(self.end, self.address + self.dtype.bytes(offset_of(key.stop, True)))
            report("not-portable", "pyasc takes no stop in a tensor's slice", "write t[start:], and pass a count")
        return view

    def __call__(self: T, key: int | slice) -> T:
        help = "write t[i:] for a tensor that starts there, or t.get_value(i) for the element"
        miscompiled("pyasc emits t(i) as C++'s operator(), which gives one element and not a tensor", help).give()
        return self[key]

    def __setitem__(self, key: int | slice, value: Any) -> None:
        if isinstance(key, slice):
            assign(self[key], value)
        else:
            report("not-portable", "pyasc has no t[i] = value", "write t.set_value(i, value)")
            self._set(key, value)

    def __iter__(self) -> None:
        raise TypeError("a tensor cannot be iterated: loop over range(n), and call get_value(i)")


class GlobalTensor(Sliceable, tensor.GlobalTensor):
    pass


class LocalTensor(Sliceable, tensor.LocalTensor, Arithmetic):
    pass


def explain_unbound(error: AttributeError) -> str | None:
    """The user's words for an error that came from using a tensor that has no memory yet."""
    if isinstance(error.obj, Sliceable) and error.name in FIELDS:
        return f"this {type(error.obj).__name__} has no memory yet: {error.obj.unbound}"
    return None

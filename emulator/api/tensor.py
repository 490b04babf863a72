"""Tensors and addresses as kernels see them."""

from dataclasses import dataclass
from operator import index as as_int
from typing import Any, TypeVar

import numpy as np

from emulator.api.enums import CacheMode, CacheRwMode, TPosition
from emulator.api.expression import Arithmetic
from emulator.api.forms import call
from emulator.api.shape import ShapeInfo
from emulator.frontends.pyasc.dialect.portability import miscompiled, not_portable
from emulator.frontends.pyasc.dialect.scalars import number, scalar
from emulator.isa.dtype import DataType, int32, uint32, uint64
from emulator.isa.execute import gather
from emulator.isa.hardware import CAPACITY, Space
from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array, Layout
from emulator.isa.scalar import get_value_instruction, set_value_instruction
from emulator.machine.core import running
from emulator.machine.guards.arguments import check_narrowed, in_range
from emulator.machine.guards.report import report, stop, unsupported
from emulator.machine.issue import issue
from emulator.machine.memory import Memory, Tensor
from emulator.trace.recorder import recorder
from emulator.trace.values import Handle, TensorRef

SPACES = {
    TPosition.A1: Space.L1,
    TPosition.B1: Space.L1,
    TPosition.C1: Space.L1,
    TPosition.A2: Space.L0A,
    TPosition.B2: Space.L0B,
    TPosition.C2: Space.BT,
    TPosition.CO1: Space.L0C,
    TPosition.VECIN: Space.UB,
    TPosition.VECOUT: Space.UB,
    TPosition.VECCALC: Space.UB,
}
SET_GLOBAL_BUFFER = Instruction(name="set_global_buffer")
T = TypeVar("T", bound="BaseTensor")


def space_of(position: TPosition) -> Space:
    if position not in SPACES:
        names = ", ".join(position.name for position in SPACES)
        raise ValueError(f"{getattr(position, 'name', position)} is not an on-chip position; those are {names}")
    return SPACES[position]


def offset_of(value: Any, in_slice: bool = False) -> int:
    """An offset or index in elements. `/` on constants gives a float, which pyasc truncates."""
    if isinstance(value, (int, np.integer)):
        return as_int(value)
    if not isinstance(value, float | np.floating) or not np.isfinite(value):
        raise TypeError(f"an offset or index is a whole number of elements, and this one is {value!r}")
    if in_slice:
        not_portable("pyasc takes no float as a tensor's offset", "divide with `//`").give()
    if value != int(value):
        report("truncated-scalar", f"the offset {value:g} becomes {int(value)}", "divide with `//` if that is meant")
    return int(value)


@dataclass(frozen=True)
class GlobalAddress(Handle):
    """A kernel's array argument. Adding to it counts elements."""

    memory: Memory
    address: int
    dtype: DataType

    def __add__(self, elements: int) -> "GlobalAddress":
        elements = offset_of(elements)
        if elements < 0:
            help = "add the offsets up first, and then add their sum to the kernel's argument"
            miscompiled("pyasc adds an offset to an address as a uint32, and this one is negative", help).give()
        return GlobalAddress(self.memory, self.address + elements * self.dtype.size, self.dtype)

    def __radd__(self, elements: int) -> "GlobalAddress":
        not_portable("pyasc adds only to an address on the left", "write `address + offset`").give()
        return self + elements

    def __getitem__(self, key: object) -> None:
        raise TypeError("a kernel's array is only an address: give it to asc.GlobalTensor().set_global_buffer(...)")

    def snapshot(self) -> TensorRef:
        length = (self.memory.base + len(self.memory.data) - self.address) // self.dtype.size
        return TensorRef(Space.GM, self.address, self.dtype.numpy, max(length, 0), "GM")


class BaseTensor(Tensor):
    shape_info: ShapeInfo | None = None
    unbound = ""  # What a tensor without memory lacks.

    def view(self: T, offset: int = 0, dtype: DataType | None = None) -> T:
        """A handle on the same memory, `offset` bytes on."""
        view = object.__new__(type(self))
        view.dtype, view.memory, view.address = dtype or self.dtype, self.memory, self.address + offset
        view.start, view.end, view.lease, view.bypasses_l2 = self.start, self.end, self.lease, self.bypasses_l2
        view.position, view.owner, view.origin = self.position, self.owner, self.origin
        return view

    def rebind(self, other: "BaseTensor") -> None:
        for field in Tensor.__slots__:
            setattr(self, field, getattr(other, field))

    def peek(self, layout: Layout) -> Array:
        """The present values, without a step: for calls whose addresses depend on data."""
        return gather(self.memory.data, self.address - self.memory.base, layout)

    def __getitem__(self: T, key: int | slice) -> T:
        if not isinstance(key, slice):
            return self.view(offset_of(key, True) * self.dtype.size)
        if key.step is not None:
            raise TypeError("a tensor's slice takes no step: use the strides of a copy or of a vector call")
        view = self.view(0 if key.start is None else offset_of(key.start, True) * self.dtype.size)
        if key.stop is not None:
            view.end = min(self.end, self.address + offset_of(key.stop, True) * self.dtype.size)
            report("not-portable", "pyasc takes no stop in a tensor's slice", "write t[start:], and pass a count")
        return view

    __call__ = __getitem__

    def __iter__(self) -> None:
        raise TypeError("a tensor cannot be iterated: loop over range(n), and call get_value(i)")

    def _get(self, index: int) -> Any:
        element = self.view(offset_of(index) * self.dtype.size)
        issue(get_value_instruction(self.memory.space, self.dtype), element)
        offset, data = element.address - self.memory.base, self.memory.data
        if 0 <= offset <= len(data) - self.dtype.size:
            return scalar(np.ndarray((), self.dtype.numpy, data, offset).item(), self.dtype)
        return scalar(element.peek(Layout.dense(self.dtype.numpy, 1)).item(), self.dtype)

    def _set(self, index: int, value: float) -> None:
        stored = number(value, self.dtype)
        plain = int(stored) if self.dtype.is_int() else float(stored)
        if isinstance(plain, int) and isinstance(value, int) and plain != int(value):
            check_narrowed("set_value", value, plain, self.dtype)
        element = self.view(offset_of(index) * self.dtype.size)
        issue(set_value_instruction(self.memory.space, self.dtype), element, value=plain)

    def __setitem__(self, key: int | slice, value: Any) -> None:
        if isinstance(key, slice):
            from emulator.api.vector.operators import assign  # It needs this module.

            assign(self[key], value)
        else:
            report("not-portable", "pyasc has no t[i] = value", "write t.set_value(i, value)")
            self._set(key, value)

    def get_shape_info(self) -> ShapeInfo:
        return self.shape_info or ShapeInfo()

    def set_shape_info(self, shape_info: ShapeInfo) -> None:
        self.shape_info = shape_info


def explain_unbound(error: AttributeError) -> str | None:
    """The user's words for an error that came from using a tensor that has no memory yet."""
    if isinstance(error.obj, BaseTensor) and error.name in Tensor.__slots__:
        return f"this {type(error.obj).__name__} has no memory yet: {error.obj.unbound}"
    return None


class GlobalTensor(BaseTensor):
    unbound = "call set_global_buffer on it first"

    @call
    def set_global_buffer(self, buffer: GlobalAddress, buffer_size: int | None = None) -> None:
        memory = self.memory = buffer.memory
        self.dtype, self.address = buffer.dtype, buffer.address
        self.start, self.end = memory.base, memory.base + len(memory.data)
        if buffer_size:
            self.start = max(self.start, buffer.address)
            self.end = min(self.end, buffer.address + buffer_size * buffer.dtype.size)
        self.position, self.owner, self.origin, self.lease, self.bypasses_l2 = "GM", "", recorder.site, None, False
        self._size = buffer_size or 0
        issue(SET_GLOBAL_BUFFER)

    def get_value(self, offset: int) -> Any:
        return self._get(offset)

    def set_value(self, offset: int, value: float) -> None:
        self._set(offset, value)

    def get_phy_addr(self, offset: int = 0) -> GlobalAddress:
        return GlobalAddress(self.memory, self.address, self.dtype) + offset

    def get_size(self) -> Any:
        return scalar(vars(self).get("_size", (self.end - self.address) // self.dtype.size), uint64)

    @call
    def set_l2_cache_hint(
        self, mode: CacheMode = CacheMode.CACHE_MODE_NORMAL, rw_mode: CacheRwMode = CacheRwMode.RW
    ) -> None:
        self.bypasses_l2 = mode is CacheMode.CACHE_MODE_DISABLE
        if mode in (CacheMode.CACHE_MODE_DISABLE, CacheMode.CACHE_MODE_NORMAL):
            other = CacheMode.CACHE_MODE_NORMAL if self.bypasses_l2 else CacheMode.CACHE_MODE_DISABLE
            report(
                "miscompiled",
                f"pyasc 1.1.1 emits {other.name} for {mode.name}; the emulator does what you wrote",
                f"for that release, write {other.name} in the file that goes to the chip",
            )


class LocalTensor(BaseTensor, Arithmetic):
    unbound = "get it from a queue or a TBuf, or place it with LocalTensor(dtype, pos, addr, tile_size)"
    _tag = 0

    def _unplaced(self, dtype: DataType | None = None) -> None:
        if dtype:
            self.dtype = dtype

    def _placed(self, dtype: DataType, pos: TPosition = TPosition.VECIN, addr: int = 0, tile_size: int = 0) -> None:
        space = space_of(pos)
        size = tile_size * dtype.size or CAPACITY[space] - addr
        if addr < 0 or size <= 0 or addr + size > CAPACITY[space]:
            message = (
                f"this tensor takes bytes {addr:,} to {addr + size:,} of {space.name}, which holds {CAPACITY[space]:,}"
            )
            help = "lower the address or the size: the address counts bytes, and the size counts elements"
            if size <= 0 or not 0 <= addr < CAPACITY[space]:
                stop("capacity", message, help)
            report("capacity", message, help, severity="warning")  # Harmless, until the missing part is used.
            size = CAPACITY[space] - addr
        self.rebind(place(dtype, running.core.memory(space), pos.name, addr, size))

    __init__ = call(_unplaced, _placed, name="LocalTensor")

    def get_value(self, index: int) -> Any:
        return self._get(index)

    def set_value(self, index: int, value: float) -> None:
        self._set(index, value)

    @call
    def reinterpret_cast(self, dtype: DataType) -> Any:
        return self.view(0, dtype)

    def get_length(self) -> Any:
        return scalar(self.end - self.address, uint32)

    def get_size(self) -> Any:
        return scalar((self.end - self.address) // self.dtype.size, uint32)

    def get_phy_addr(self, offset: int = 0) -> Any:
        view = self.view(as_int(offset) * self.dtype.size)
        running.core.state(Addressed)[view.address] = view
        return scalar(view.address, uint64)

    def get_position(self) -> Any:
        return scalar(int(TPosition[self.position]), int32)

    def set_buffer_len(self, data_len: int) -> None:
        """A queue's or TBuf's tensor cannot outgrow its buffer by this, so accesses past that are still reported."""
        limit = self.end if self.owner else len(self.memory.data)
        if self.lease:
            limit = self.lease.slot.buffer.address + self.lease.slot.buffer.size
        self.end = min(limit, self.address + as_int(data_len))

    def set_size(self, size: int = 0) -> None:
        self.set_buffer_len(as_int(size) * self.dtype.size)

    @call
    def set_addr_with_offset(self, src: "LocalTensor", offset: int) -> None:
        self.rebind(src.view(offset * src.dtype.size, getattr(self, "dtype", None)))

    def get_user_tag(self) -> Any:
        return scalar(self.lease.tag if self.lease else self._tag, int32)

    def set_user_tag(self, tag: int = 0) -> None:
        self._tag = as_int(tag)
        if self.lease:
            self.lease.tag = self._tag

    @call
    def print(self, data_len: int) -> None:
        holds = max(self.end - self.address, 0) // self.dtype.size
        print(*self.peek(Layout.dense(self.dtype.numpy, min(in_range("print", "data_len", data_len, 0, holds), holds))))

    def to_file(self, file_name: str) -> None:
        unsupported("LocalTensor.to_file")


class Addressed(dict[int, LocalTensor]):
    """The tensors of one core whose addresses were taken, for the calls that take a bare address."""


def place(dtype: DataType, memory: Memory, position: str, address: int, size: int, owner: str = "") -> LocalTensor:
    """A tensor on `size` bytes of an on-chip memory."""
    tensor: LocalTensor = object.__new__(LocalTensor)
    tensor.dtype, tensor.memory, tensor.position, tensor.owner = dtype, memory, position, owner
    tensor.address = tensor.start = address
    tensor.end, tensor.origin, tensor.lease, tensor.bypasses_l2 = address + size, recorder.site, None, False
    return tensor

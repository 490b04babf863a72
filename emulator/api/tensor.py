"""Tensors and addresses as kernels see them."""

from dataclasses import dataclass
from functools import cache
from operator import index as as_int
from typing import Any, TypeVar, cast

import numpy as np

from emulator.api.enums import CacheMode, CacheRwMode, TPosition
from emulator.api.forms import call
from emulator.api.frontend import active
from emulator.api.scalars import converted, scalar
from emulator.api.shape import ShapeInfo
from emulator.isa.dtype import DataType, int32, uint32, uint64
from emulator.isa.execute import gather
from emulator.isa.hardware import CAPACITY, Space
from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array, Layout
from emulator.isa.scalar import get_value_instruction, set_value_instruction
from emulator.machine.core import running
from emulator.machine.device import device
from emulator.machine.guards.arguments import check_narrowed, in_range
from emulator.machine.guards.report import related, report, stop, unsupported
from emulator.machine.issue import issue
from emulator.machine.memory import Memory
from emulator.machine.tensor import FIELDS, Tensor, blank
from emulator.trace.recorder import recorder
from emulator.trace.values import Handle, Opaque, TensorRef

SPACES = {
    TPosition.A1: Space.L1,
    TPosition.B1: Space.L1,
    TPosition.C1: Space.L1,
    TPosition.A2: Space.L0A,
    TPosition.B2: Space.L0B,
    TPosition.C2: Space.BT,
    TPosition.C2PIPE2GM: Space.FB,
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


@dataclass(frozen=True)
class GlobalAddress(Handle):
    """A kernel's array argument. Adding to it counts elements."""

    memory: Memory
    address: int
    dtype: DataType

    def __add__(self, elements: int) -> "GlobalAddress":
        return type(self)(self.memory, self.address + active.frontend.index(elements) * self.dtype.size, self.dtype)

    def snapshot(self) -> TensorRef:
        length = (self.memory.base + len(self.memory.data) - self.address) // self.dtype.size
        return TensorRef(Space.GM, self.address, self.dtype.numpy, max(length, 0), "GM")


class BaseTensor(Tensor, Handle):
    shape_info: ShapeInfo | None = None
    unbound = ""  # What a tensor without memory lacks.

    def rebind(self, other: "BaseTensor") -> None:
        for field in FIELDS:
            setattr(self, field, getattr(other, field))
        self._mark_bound()

    def _mark_unbound(self) -> None:
        self.__class__ = _unbound_class(cast(Any, type(self)))

    def _mark_bound(self) -> None:
        self.logged = None

    def peek(self, layout: Layout) -> Array:
        """The present values, without a step: for calls whose addresses depend on data."""
        return gather(self.memory.data, self.address - self.memory.base, layout)

    def __getitem__(self: T, offset: int) -> T:
        return self.view(active.frontend.index(offset) * self.dtype.bitwidth >> 3)

    def _get(self, index: int) -> Any:
        element = self.view(active.frontend.index(index) * self.dtype.size)
        issue(get_value_instruction(self.memory.space, self.dtype), element)
        if self.memory.base and device.grid.sample:
            device.grid.note_read(element.address)
        if device.signals.reloaded:
            device.signals.after_scalar_read()
        if device.grid.forced_reads and (forced := device.grid.forced_reads.get((running.core.index, element.address))):
            return scalar(forced.popleft(), self.dtype)
        offset, data = element.address - self.memory.base, self.memory.data
        if 0 <= offset <= len(data) - self.dtype.size:
            return scalar(np.ndarray((), self.dtype.numpy, data, offset).item(), self.dtype)
        return scalar(element.peek(Layout.dense(self.dtype.numpy, 1)).item(), self.dtype)

    def _set(self, index: int, value: float) -> None:
        stored = converted(value, self.dtype)
        if isinstance(stored, int) and isinstance(value, int) and stored != int(value):
            check_narrowed("set_value", value, stored, self.dtype)
        element = self.view(active.frontend.index(index) * self.dtype.size)
        issue(set_value_instruction(self.memory.space, self.dtype), element, value=stored)

    def _lacks_size(self, help: str) -> bool:
        if lacks := self.origin in device.unsized and not vars(self).get("_size"):
            message = (
                f"get_size gives 0, because {recorder.site.receiver('get_size') or 'the tensor'} was given no size"
            )
            report(
                "bad-parameter", message, help, [related(self.origin, "it gets its memory here")], severity="warning"
            )
        return lacks

    def get_shape_info(self) -> ShapeInfo:
        return self.shape_info or ShapeInfo()

    def set_shape_info(self, shape_info: ShapeInfo) -> None:
        self.shape_info = shape_info


class Unbound(BaseTensor):
    """The first base of a tensor for as long as it has no memory, so that a tensor with memory needs no checks."""

    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        return self.lacks_memory() if value is None and name in FIELDS else value

    def snapshot(self) -> object:
        return Opaque(f"{type(self).__name__}()")

    def _mark_bound(self) -> None:
        self.logged, self.__class__ = None, type(self).__bases__[1]


@cache
def _unbound_class(kind: Any) -> Any:
    return type(kind.__name__, (Unbound, kind), {"__module__": kind.__module__})


class GlobalTensor(BaseTensor):
    unbound = "call set_global_buffer on it first"

    def __init__(self) -> None:
        """It has no memory until `set_global_buffer`."""
        self._mark_unbound()

    def point_at(self, buffer: GlobalAddress) -> None:
        """Without a step."""
        memory = buffer.memory
        self._mark_bound()
        super().__init__(
            buffer.dtype, memory, buffer.address, memory.base, memory.base + len(memory.data), "GM", recorder.site
        )

    @call
    def set_global_buffer(self, buffer: GlobalAddress, buffer_size: int | None = None) -> None:
        self.point_at(buffer)
        if buffer_size:
            self.start = max(self.start, buffer.address)
            self.end = min(self.end, buffer.address + buffer.dtype.bytes(buffer_size))
        elif buffer_size is None:
            device.unsized.add(recorder.site)
        self._size = buffer_size or 0
        self.logged = self.snapshot()
        issue(SET_GLOBAL_BUFFER)

    def get_value(self, offset: int) -> Any:
        return self._get(offset)

    def set_value(self, offset: int, value: float) -> None:
        self._set(offset, value)

    def get_phy_addr(self, offset: int = 0) -> GlobalAddress:
        start: GlobalAddress = active.frontend.subclasses[GlobalAddress](self.memory, self.address, self.dtype)
        return start + offset

    def get_size(self) -> Any:
        if self._lacks_size("give set_global_buffer the number of elements, as its second argument"):
            return scalar(0, uint64)
        return scalar(vars(self).get("_size", (self.end - self.address) // self.dtype.size), uint64)

    @call
    def set_l2_cache_hint(
        self, mode: CacheMode = CacheMode.CACHE_MODE_NORMAL, rw_mode: CacheRwMode = CacheRwMode.RW
    ) -> None:
        self.bypasses_l2 = mode is CacheMode.CACHE_MODE_DISABLE


class LocalTensor(BaseTensor):
    unbound = "get it from a queue or a TBuf, or place it with LocalTensor(dtype, pos, addr, tile_size)"
    _tag = 0

    def _unplaced(self, dtype: DataType | None = None) -> None:
        if dtype:
            self.dtype = dtype
        self._mark_unbound()

    def _placed(self, dtype: DataType, pos: TPosition = TPosition.VECIN, addr: int = 0, tile_size: int = 0) -> None:
        space = space_of(pos)
        size = dtype.bytes(tile_size) or CAPACITY[space] - addr
        if not tile_size:
            device.unsized.add(recorder.site)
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
        if self.end == len(self.memory.data) and self._lacks_size("give the tensor its number of elements"):
            return scalar(0, uint32)
        return scalar((self.end - self.address) * 8 // self.dtype.bitwidth, uint32)

    def get_phy_addr(self, offset: int = 0) -> Any:
        view = self.view(as_int(offset) * self.dtype.size)
        running.core.addressed[view.address] = view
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
        self.set_buffer_len(self.dtype.bytes(as_int(size)))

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


def place(dtype: DataType, memory: Memory, position: str, address: int, size: int, owner: str = "") -> LocalTensor:
    """A tensor on `size` bytes of an on-chip memory."""
    tensor: LocalTensor = blank(active.frontend.subclasses[LocalTensor])
    Tensor.__init__(tensor, dtype, memory, address, address, address + size, position, recorder.site, owner)
    return tensor

"""TQue, TQueBind and TBuf, as kernels see them."""

from functools import cache
from math import prod
from typing import Any, NoReturn

from emulator.api.enums import TPosition
from emulator.api.forms import call
from emulator.api.frontend import active
from emulator.api.scalars import scalar
from emulator.api.shape import ShapeInfo
from emulator.api.tensor import LocalTensor, place, space_of
from emulator.isa.dtype import DataType, int1, int32
from emulator.isa.hardware import BLOCK, Pipe, Space
from emulator.isa.sync import Buffer, Event
from emulator.machine.core import running
from emulator.machine.guards import queues as misuse
from emulator.machine.guards.report import related, report, stop, unsupported
from emulator.machine.queue import Queue
from emulator.machine.queue_state import Lease
from emulator.machine.tensor import leased
from emulator.trace.recorder import recorder
from emulator.trace.values import Handle, OwnerRef, Site, shared_owner

OFF_CHIP = (TPosition.GM, TPosition.CO2)
# A TQue's source and target, where they are not GM and its position.
ENDS = {TPosition.VECOUT: (TPosition.VECOUT, TPosition.GM), TPosition.VECCALC: (TPosition.VECCALC, TPosition.VECCALC)}
# What `enque` sets, by the memory that the buffers are in.
EVENTS: dict[Space, Event] = {
    Space.L1: (Pipe.MTE2, Pipe.MTE1),
    Space.L0A: (Pipe.MTE1, Pipe.M),
    Space.L0B: (Pipe.MTE1, Pipe.M),
    Space.BT: (Pipe.MTE1, Pipe.M),
    Space.L0C: (Pipe.M, Pipe.FIX),
}


@cache
def event_between(src: TPosition, dst: TPosition) -> Event:
    """The event follows from the positions alone, whatever touches the buffer."""
    space = space_of(src if dst in OFF_CHIP else dst)
    if space is not Space.UB:
        return EVENTS[space]
    if src in OFF_CHIP:
        return Pipe.MTE2, Pipe.V
    if dst in OFF_CHIP:
        return Pipe.V, Pipe.MTE3
    return (Pipe.V, Pipe.V) if src is dst is TPosition.VECCALC else (Pipe.MTE2, Pipe.MTE3)


def position_of(given: TPosition) -> TPosition:
    if type(given) is TPosition:
        return given
    return TPosition(active.frontend.template_argument("a queue's position", given))


class Owner(Handle):
    """What `init_buffer` gives memory to."""

    position: TPosition
    name = ""
    origin: Site

    def snapshot(self) -> OwnerRef:
        return shared_owner(type(self).__name__, self.name)

    def lacks_memory(self, method: str) -> Any:
        name = recorder.site.receiver(method) or f"this {type(self).__name__}"
        sizes = "length_in_bytes" if isinstance(self, TBuf) else "buffers, length_in_bytes"
        stop(
            "queue-misuse",
            f"{method} on {name}, which has no buffer",
            f"call pipe.init_buffer({name}, {sizes}) first, and again after a reset",
        )


class TQueBind(Owner):
    queue: Queue | None = None
    misused = False  # Its depth has been reported.

    def __init__(
        self, src: TPosition = TPosition.VECIN, dst: TPosition = TPosition.VECIN, depth: int = 0, mask: int = 0
    ) -> None:
        src, dst = position_of(src), position_of(dst)
        self.event = event_between(src, dst)
        self.position = src if dst in OFF_CHIP or self.event == (Pipe.MTE2, Pipe.MTE3) else dst
        self.depth = active.frontend.template_argument("a queue's depth", depth)

    def _wrong_form(self, method: str) -> None:
        """A queue of depth 0 fills in a tensor that it is given, and any other returns one."""
        self.misused = True
        if self.depth:
            message = f"{method} fills in a given tensor only on a queue of depth 0, and {self.name} has {self.depth}"
            report("queue-misuse", message, f"use the {method} that returns a tensor, or make the depth 0")
        else:
            message = f"{method} returns a tensor only on a queue whose depth is above 0, and {self.name}'s is 0"
            report("queue-misuse", message, f"make the depth 1, or pass {method} a LocalTensor to fill in")

    def _tensor(self, lease: Lease, like: Any, method: str) -> Any:
        """For a dtype, a tensor on the leased buffer. A tensor is filled in instead."""
        if type(like) is DataType and self.depth:
            return leased(active.frontend.subclasses[LocalTensor], lease, like)
        tensor = leased(active.frontend.subclasses[LocalTensor], lease, self._checked_type(like, method))
        return like.rebind(tensor) if isinstance(like, LocalTensor) else tensor

    def _checked_type(self, like: Any, method: str) -> DataType:
        dtype = getattr(active.frontend.unwrap(like), "dtype", active.frontend.unwrap(like))
        if not isinstance(dtype, DataType):
            example = recorder.language.message("api::half")
            raise TypeError(f"{method} takes a dtype such as {example}, or a LocalTensor, not {type(like).__name__}")
        if isinstance(like, LocalTensor) != (self.depth == 0) and not self.misused:
            self._wrong_form(method)
        return dtype

    def alloc_tensor(self, dtype: DataType | LocalTensor | None = None, *, tensor: LocalTensor | None = None) -> Any:
        queue = self.queue or self.lacks_memory("alloc_tensor")
        return self._tensor(queue.alloc(), dtype or tensor, "alloc_tensor")

    def enque(
        self, tensor: LocalTensor, src_user_pos: TPosition | None = None, dst_user_pos: TPosition | None = None
    ) -> None:
        queue = self.queue or self.lacks_memory("enque")
        lease = tensor.lease if isinstance(tensor, LocalTensor) else not_a_tensor(tensor, "enque")
        if lease is None:
            misuse.foreign(queue, "enque")
        elif src_user_pos is None or dst_user_pos is None:
            queue.enque(lease)
        else:
            queue.enque(lease, event_between(src_user_pos, dst_user_pos))

    def deque(
        self,
        dtype: DataType | LocalTensor | None = None,
        src_user_pos: TPosition | None = None,
        dst_user_pos: TPosition | None = None,
        *,
        tensor: LocalTensor | None = None,
    ) -> Any:
        queue = self.queue or self.lacks_memory("deque")
        event = None if src_user_pos is None or dst_user_pos is None else event_between(src_user_pos, dst_user_pos)
        return self._tensor(queue.deque(event), dtype or tensor, "deque")

    def free_tensor(self, tensor: LocalTensor) -> None:
        queue = self.queue or self.lacks_memory("free_tensor")
        lease = tensor.lease if isinstance(tensor, LocalTensor) else not_a_tensor(tensor, "free_tensor")
        if lease is None:
            misuse.foreign(queue, "free_tensor")
        else:
            queue.free(lease)

    def free_all_event(self) -> None:
        (self.queue or self.lacks_memory("free_all_event")).await_frees()

    def init_buf_handle(self, *args: Any, **kwargs: Any) -> None:
        unsupported("giving a queue its buffers by handle")

    init_start_buf_handle = init_buf_handle

    def get_tensor_count_in_que(self) -> Any:
        return scalar(len(self.queue.queued) if self.queue else 0, int32)

    def has_tensor_in_que(self) -> Any:
        return scalar(bool(self.queue and self.queue.queued), int1)

    def vacant_in_que(self) -> Any:
        return scalar(self.get_tensor_count_in_que() < self.depth, int1)

    def has_idle_buffer(self) -> Any:
        return scalar(bool(self.queue and any(slot.lease is None for slot in self.queue.slots)), int1)


def not_a_tensor(value: Any, method: str) -> NoReturn:
    raise TypeError(f"{method} takes a LocalTensor, not {type(value).__name__}")


class TQue(TQueBind):
    def __init__(self, pos: TPosition = TPosition.VECIN, depth: int = 1, mask: int = 0) -> None:
        pos = position_of(pos)
        super().__init__(*ENDS.get(pos, (TPosition.GM, pos)), depth)


class TBuf(Owner):
    """One buffer with no synchronisation."""

    buffer: Buffer | None = None

    def __init__(self, pos: TPosition = TPosition.VECCALC) -> None:
        self.position = TPosition(active.frontend.template_argument("a TBuf's position", pos))
        space_of(self.position)

    def _part(self, method: str, dtype: DataType, offset: int, count: int | None) -> LocalTensor:
        buffer = self.buffer or self.lacks_memory(method)
        size = dtype.bytes(count) if count else buffer.size - offset
        if offset < 0 or offset + size > buffer.size:
            report(
                "out-of-bounds",
                f"{method} takes bytes {offset:,} to {offset + size:,} of {self.name}, which holds {buffer.size:,}",
                "init_buffer and the offset count bytes, while the length here counts elements",
                [related(self.origin, f"gave {self.name} {buffer.size:,} bytes")],
            )
        memory = running.core.memory(buffer.space)
        tensor = place(dtype, memory, buffer.position, buffer.address + offset, size, self.name)
        tensor.start, tensor.end = max(tensor.start, 0), min(tensor.end, len(memory.data))
        if not count:
            tensor.origin = self.origin
        return tensor

    @call
    def get(self, dtype: DataType, len: int | list[int] | None = None, shape: Any = None) -> Any:
        if isinstance(len, list | tuple):
            len, shape = prod(len), len
        tensor = self._part("get", dtype, 0, len)
        if shape is not None:
            tensor.shape_info = ShapeInfo(shape)
        return tensor

    @call
    def get_with_offset(self, size: int, buf_offset: int, dtype: DataType) -> Any:
        if buf_offset % BLOCK:
            stop(
                "misaligned",
                f"get_with_offset starts at byte {buf_offset:,} of {self.name},"
                f" {buf_offset % BLOCK} past a 32-byte boundary",
                "the offset counts bytes, and must be a multiple of 32",
            )
        return self._part("get_with_offset", dtype, buf_offset, size)

    def alloc_tensor(self, dtype: DataType) -> Any:
        """A TBuf inherits this from the queues, and Huawei's tests call it without `init_buffer`: that is address 0."""
        if self.buffer:
            return self.get(dtype)
        memory = running.core.memory(space_of(self.position))
        return place(dtype, memory, self.position.name, 0, len(memory.data))

    def free_tensor(self, tensor: LocalTensor) -> None:
        """Does nothing: a TBuf does not track allocations."""

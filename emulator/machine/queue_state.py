"""A queue's buffers, and who holds each."""

from collections import deque
from functools import cache
from typing import Literal

from emulator.isa.sync import Buffer, Event, QueueCall
from emulator.machine.memory import Memory
from emulator.trace.recorder import recorder
from emulator.trace.values import Site


@cache
def queue_call(name: str, buffer: Buffer, event: Event) -> QueueCall:
    sets = name in ("enque", "free_tensor")
    return QueueCall(name=name, pipe=event[0] if sets else event[1], sets=sets, event=event, buffer=buffer)


@cache
def _calls_on(buffer: Buffer, event: Event) -> tuple[QueueCall, ...]:
    events = {"alloc_tensor": event[::-1], "enque": event, "deque": event, "free_tensor": event[::-1]}
    return tuple(queue_call(name, buffer, its_event) for name, its_event in events.items())


class Slot:
    """One buffer of a queue."""

    def __init__(self, buffer: Buffer, event: Event) -> None:
        self.buffer = buffer
        self.alloc, self.enque, self.deque, self.free = _calls_on(buffer, event)
        self.lease: Lease | None = None  # None while it is free.
        self.freed_at = -1  # The step that the next allocation waits for.
        self.free_bit = 0  # The flag id that the free took.


class Lease:
    """One allocation of a buffer, up to its free. `site` and `step` are those of its latest queue call."""

    __slots__ = ("allocated_at", "queue", "site", "slot", "state", "step", "tag", "tile")

    def __init__(self, queue: "QueueState", slot: Slot, tile: int, step: int) -> None:
        self.queue = queue
        self.slot = slot
        self.tile = tile
        self.state: Literal["allocated", "queued", "dequeued", "free"] = "allocated"
        self.site = self.allocated_at = recorder.site
        self.step = step
        self.tag = 0  # Of `set_user_tag`.


class QueueState:
    """What tensors and guards see of a queue. `Queue` has its operations."""

    def __init__(
        self, memory: Memory, buffers: tuple[Buffer, ...], depth: int, event: Event, origin: Site, idle: bool
    ) -> None:
        self.name = buffers[0].owner
        self.memory = memory
        self.depth = depth
        self.event = event  # Of enque and deque; free and alloc use its reverse.
        self.origin = origin
        self.slots = [Slot(buffer, event) for buffer in buffers]
        self.queued: deque[tuple[Lease, int, Event, int]] = deque()  # With the enque's step, event and flag bit.
        self.idle = idle  # In a mixed kernel, a queue of the other kind of core keeps its state and makes no steps.

"""A queue is scalar bookkeeping plus flags. It moves no data, and never waits for another task to produce."""

from collections import deque
from functools import cache
from typing import TYPE_CHECKING, Literal

from emulator.isa.instruction import Instruction
from emulator.isa.sync import Buffer, Event, QueueCall
from emulator.machine.flags import EventFlags, check_not_held, report_second_set
from emulator.machine.guards import queues as misuse
from emulator.trace.recorder import recorder
from emulator.trace.values import Site

if TYPE_CHECKING:
    from emulator.machine.core import Core


@cache
def queue_call(name: str, buffer: Buffer, event: Event) -> QueueCall:
    sets = name in ("enque", "free_tensor")
    return QueueCall(name=name, pipe=event[0] if sets else event[1], sets=sets, event=event, buffer=buffer)


class Slot:
    """One buffer of a queue."""

    def __init__(self, buffer: Buffer, event: Event) -> None:
        self.buffer = buffer
        self.alloc = queue_call("alloc_tensor", buffer, event[::-1])
        self.enque = queue_call("enque", buffer, event)
        self.deque = queue_call("deque", buffer, event)
        self.free = queue_call("free_tensor", buffer, event[::-1])
        self.lease: Lease | None = None  # None while it is free.
        self.freed_at = -1  # The step that the next allocation waits for.
        self.free_bit = 0  # The flag id that the free took.


class Lease:
    """One allocation of a buffer, up to its free. `site` and `step` are those of its latest queue call."""

    __slots__ = ("allocated_at", "queue", "site", "slot", "state", "step", "tag", "tile")

    def __init__(self, queue: "Queue", slot: Slot, tile: int, step: int) -> None:
        self.queue = queue
        self.slot = slot
        self.tile = tile
        self.state: Literal["allocated", "queued", "dequeued", "free"] = "allocated"
        self.site = self.allocated_at = recorder.site
        self.step = step
        self.tag = 0  # Of `set_user_tag`.


class Queue:
    def __init__(self, core: "Core", buffers: tuple[Buffer, ...], depth: int, event: Event, origin: Site) -> None:
        self.core = core
        self.name = buffers[0].owner
        self.memory = core.memory(buffers[0].space)
        self.depth = depth
        self.event = event  # Of enque and deque; free and alloc use its reverse.
        self.origin = origin
        self.slots = [Slot(buffer, event) for buffer in buffers]
        self.queued: deque[tuple[Lease, int, Event, int]] = deque()  # With the enque's step, event and flag bit.
        self._free_event = event[::-1]
        self._free_flags = core.flags[self._free_event]
        self._cursor = 0
        self._tiles = 0
        # In a mixed kernel, a queue of the other kind of core keeps its books and does nothing.
        self._idle = not core.pipes.issuperset(event)
        self._flags = core.flags[event]
        self._step = self._checked_step if self._idle or core.early_waits else recorder.step
        core.queues.append(self)

    def check_each_step(self) -> None:
        """From the core's first early wait on. Until then a step needs no check, and this is the hottest path."""
        self._step = self._checked_step

    def _checked_step(self, instruction: Instruction, tile: int = -1, waits_for: int = -1) -> int:
        if self._idle:
            return -1
        if self.core.early_waits:
            check_not_held(self.core, instruction)
        return recorder.step(instruction, tile, waits_for)

    def _take_flag(self, flags: EventFlags, event: Event, step: int) -> int:
        bit = flags.lowest_free(event)
        flags.by_queues |= bit
        if flags.by_hand and bit.bit_length() - 1 in flags.by_hand:
            report_second_set(flags, event, bit.bit_length() - 1, step)
        return bit

    def alloc(self) -> Lease:
        slots, first = self.slots, self._cursor
        at = first
        while slots[at].lease:
            at = (at + 1) % len(slots)
            if at == first:
                misuse.exhausted(self)
        slot = slots[at]
        self._cursor = (at + 1) % len(slots)
        self._free_flags.by_queues &= ~slot.free_bit
        slot.free_bit = 0
        slot.lease = lease = Lease(self, slot, self._tiles, self._step(slot.alloc, self._tiles, slot.freed_at))
        self._tiles += 1
        return lease

    def enque(self, lease: Lease, event: Event | None = None) -> None:
        if lease.queue is not self or lease.state == "free":
            misuse.not_held(self, lease, "enque")
            if lease.state == "free":
                return
        call = lease.slot.enque if event is None else queue_call("enque", lease.slot.buffer, event)
        step = self._step(call, lease.tile)
        if len(self.queued) >= self.depth > 0 or lease.state == "queued":
            misuse.overfull(self, lease, step)
        flags, event = (self.core.flags[event], event) if event else (self._flags, self.event)
        self.queued.append((lease, step, event, self._take_flag(flags, event, step)))
        lease.state, lease.site, lease.step = "queued", recorder.site, step

    def deque(self, awaited: Event | None = None) -> Lease:
        if not self.queued:
            misuse.empty(self)
        lease, source, event, bit = self.queued.popleft()
        flags, call = self._flags, lease.slot.deque
        if awaited or event is not self.event:
            flags, call = self.core.flags[event], queue_call("deque", lease.slot.buffer, event)
            if event != (awaited or self.event) and not self._idle:
                misuse.other_event(self, lease, event, awaited or self.event)
        flags.by_queues &= ~bit
        step = self._step(call, lease.tile, source)
        if lease.state != "free":
            lease.state, lease.site, lease.step = "dequeued", recorder.site, step
        return lease

    def free(self, lease: Lease) -> None:
        if lease.queue is not self or lease.state == "free":
            misuse.not_held(self, lease, "free_tensor")
            if lease.state != "free":
                lease.queue.free(lease)
            return
        slot = lease.slot
        slot.freed_at = step = self._step(slot.free, lease.tile)
        if lease.state == "queued":
            misuse.freed_while_queued(lease, step)
            self._withdraw(lease)
        slot.free_bit = self._take_flag(self._free_flags, self._free_event, step)
        slot.lease = None
        lease.state, lease.site, lease.step = "free", recorder.site, step

    def _withdraw(self, lease: Lease) -> None:
        """Undo an enque that has been reported, so that its consequences are not."""
        for entry in [entry for entry in self.queued if entry[0] is lease]:
            self.queued.remove(entry)
            self.core.flags[entry[2]].by_queues &= ~entry[3]

    def await_frees(self) -> None:
        """Wait for the flags that frees left set, and give their ids back."""
        for slot in self.slots:
            if slot.free_bit:
                self._free_flags.by_queues &= ~slot.free_bit
                self._step(queue_call("free_all_event", slot.buffer, self._free_event), -1, slot.freed_at)
                slot.free_bit, slot.freed_at = 0, -1

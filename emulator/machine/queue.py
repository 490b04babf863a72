"""A queue is scalar bookkeeping plus flags. It moves no data, and never waits for another task to produce."""

from typing import cast

from emulator.isa.sync import Buffer, Event, QueueCall
from emulator.machine.core import Core
from emulator.machine.event_flags import FLAG_IDS, EventFlags
from emulator.machine.flags import check_not_held, report_second_set
from emulator.machine.guards import queues as misuse
from emulator.machine.queue_state import Lease, QueueState, queue_call
from emulator.trace.recorder import recorder
from emulator.trace.values import Site

LAST_FLAG = 1 << FLAG_IDS - 1


class Queue(QueueState):
    def __init__(self, core: Core, buffers: tuple[Buffer, ...], depth: int, event: Event, origin: Site) -> None:
        super().__init__(core.memory(buffers[0].space), buffers, depth, event, origin, not core.pipes.issuperset(event))
        self.core = core
        self._flags = core.flags[event]
        self._free_event = event[::-1]
        self._free_flags = core.flags[self._free_event]
        self._cursor = 0
        self._tiles = 0
        self._orders = True
        core.queues.append(self)

    def order_nothing(self) -> None:
        """From now on its calls wait for nothing, as unit flags order its buffers."""
        self._orders = False

    def _record(self, call: QueueCall, tile: int, waits_for: int) -> int:
        if self.idle:
            return -1
        if self.core.early_waits:
            check_not_held(self.core, call)
        return recorder.step(call, tile, waits_for if self._orders else -1)

    def _take_flag(self, flags: EventFlags, event: Event, step: int) -> int:
        taken = flags.reserved | flags.by_queues
        bit = taken + 1 & ~taken  # As in `lowest_free`, to save that call.
        if bit > LAST_FLAG:
            flags.lowest_free(event)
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
        slot.lease = lease = Lease(self, slot, self._tiles, self._record(slot.alloc, self._tiles, slot.freed_at))
        self._tiles += 1
        return lease

    def enque(self, lease: Lease, event: Event | None = None) -> None:
        if lease.queue is not self or lease.state == "free":
            misuse.not_held(self, lease, "enque")
            if lease.state == "free":
                return
        call = lease.slot.enque if event is None else queue_call("enque", lease.slot.buffer, event)
        step = self._record(call, lease.tile, -1)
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
            if event != (awaited or self.event) and not self.idle:
                misuse.other_event(self, lease, event, awaited or self.event)
        flags.by_queues &= ~bit
        step = self._record(call, lease.tile, source)
        if lease.state != "free":
            lease.state, lease.site, lease.step = "dequeued", recorder.site, step
        return lease

    def free(self, lease: Lease) -> None:
        if lease.queue is not self or lease.state == "free":
            misuse.not_held(self, lease, "free_tensor")
            if lease.state != "free":
                cast(Queue, lease.queue).free(lease)
            return
        slot = lease.slot
        slot.freed_at = step = self._record(slot.free, lease.tile, -1)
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
                self._record(queue_call("free_all_event", slot.buffer, self._free_event), -1, slot.freed_at)
                slot.free_bit, slot.freed_at = 0, -1

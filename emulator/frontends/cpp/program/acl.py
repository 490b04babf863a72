"""The acl runtime's calls, and the rules of the host's side. acl.cpp calls these."""

import itertools
import re
from collections.abc import Callable

import numpy as np

from emulator.frontends.cpp.program.allocations import Allocation, DeviceMemory
from emulator.frontends.cpp.program.host import report, stop
from emulator.frontends.cpp.program.streams import HOST, Streams, Work
from emulator.machine.device import device
from emulator.machine.guards.report import related
from emulator.trace.finding import Related
from emulator.trace.recorder import recorder
from emulator.trace.values import Site

# By aclrtMemcpyKind: whether the source and the target are on the device.
KINDS = {
    "ACL_MEMCPY_HOST_TO_HOST": (False, False),
    "ACL_MEMCPY_HOST_TO_DEVICE": (False, True),
    "ACL_MEMCPY_DEVICE_TO_HOST": (True, False),
    "ACL_MEMCPY_DEVICE_TO_DEVICE": (True, True),
}
FREED_BY = {"aclrtMalloc": "aclrtFree", "aclrtMallocHost": "aclrtFreeHost", "GmAlloc": "GmFree"}
SIDES = ("the host", "the device")


def origin(allocation: Allocation) -> Related:
    return related(allocation.site, f"{allocation.call} gave {allocation.name} {allocation.size:,} bytes")


def _argument(call: str, position: int) -> str:
    """The last name in an argument, which leaves out casts and `&`."""
    names = re.findall(r"[A-Za-z_][\w.]*(?:\[\w+\])?", recorder.site.argument(call, position, "") or "")
    return names[-1] if names else "this memory"


class Acl:
    def __init__(self, memory: DeviceMemory, estimated_us: Callable[[], float]) -> None:
        self.memory, self.streams = memory, Streams()
        self.reserve = memory.reserve
        self._estimated_us = estimated_us
        self._handles = itertools.count(0x1000, 0x10)
        self._created = {0}  # Streams and events. A null stream is the default one.
        self._destroyed: dict[int, Site] = {}
        self._event_times: dict[int, float] = {}

    def core_count(self, vector: bool) -> int:
        return device.chip.vector_cores if vector else device.chip.cube_cores

    def chip_name(self) -> bytes:
        return device.chip.name.encode() + b"\0"

    def malloc(self, size: int, call: str) -> int:
        name = (recorder.site.target() or "this memory") if call == "GmAlloc" else _argument(call, 0)
        allocation = self.memory.allocate(size, call, recorder.site, name) if size else None
        if not size:
            report("bad-parameter", f"{call} asks for 0 bytes, which it refuses", "pass nullptr to the kernel instead")
        elif not allocation:
            limit = f"{self.memory.slot_bytes // 2:,} bytes each"
            report("capacity", f"{call} fails for {size:,} bytes", f"the emulator holds 4,096 allocations, of {limit}")
        elif call.startswith("aclrtMalloc"):
            allocation.unfilled = np.array([[0, size]])
        return allocation.address if allocation else 0

    def pin(self, address: int, size: int) -> None:
        call = "aclrtMallocHost"
        self.memory.pinned[address] = Allocation(address, size, call, recorder.site, _argument(call, 0))

    def free(self, pointer: int, call: str) -> bool:
        allocation = self.memory.at(pointer)
        if not allocation or pointer != allocation.address:
            if pointer:
                what = (
                    f"points {pointer - allocation.address:,} bytes into {allocation.name}"
                    if allocation
                    else "is not from acl"
                )
                report("wrong-memory", f"{call} gets a pointer that {what}", "pass the very pointer that was allocated")
        elif allocation.freed:
            first = related(allocation.freed, "it was freed here")
            report("use-after-free", f"{call} frees {allocation.name} a second time", "free it once", [first])
        elif FREED_BY[allocation.call] != call:
            message = f"{call} cannot free {allocation.name}, which is from {allocation.call}"
            report("wrong-memory", message, f"free it with {FREED_BY[allocation.call]}", [origin(allocation)])
        else:
            self.use(allocation, self.streams.add(HOST, call, recorder.site), "frees")
            self.memory.free(allocation, recorder.site)
            return True
        return False

    def report_leaks(self) -> None:
        for allocation in (*self.memory.slots.values(), *self.memory.pinned.values()):
            if allocation.call and not allocation.freed:
                message = f"{allocation.name} ({allocation.size:,} bytes) is never freed"
                report("leak", message, f"free it with {FREED_BY[allocation.call]}", site=allocation.site)

    def use(self, allocation: Allocation, work: Work, verb: str) -> None:
        """Checks that earlier work on the allocation is known to be done. Every verb but `reads` changes it."""
        writes = verb != "reads"
        for (_, wrote), earlier in sorted(allocation.users.items(), key=lambda user: not user[0][1]):
            if (writes or wrote) and allocation.call != "GmAlloc" and not self.streams.is_done(earlier, work.stream):
                order = (
                    "call aclrtSynchronizeStream first"
                    if work.stream == HOST
                    else "order the two streams with an event"
                )
                report(
                    "missing-synchronize",
                    f"{work.what} {verb} {allocation.name} "
                    f"while {earlier.what} may still be {'writing' if wrote else 'reading'} it",
                    f"{order}: work on a stream is only queued when its call returns",
                    [related(earlier.site, f"{earlier.what} was queued here")],
                )
                break
        allocation.users[work.stream, writes] = work

    def check_alive(self, allocation: Allocation, what: str) -> bool:
        if allocation.freed:
            notes = [related(allocation.freed, "it was freed here")]
            report(
                "use-after-free", f"{what} {allocation.name}, which has been freed", "free it after its last use", notes
            )
        return not allocation.freed

    def _may_use(self, work: Work, pointer: int, size: int, verb: str) -> bool:
        allocation = self.memory.at(pointer)
        if not allocation:
            if not pointer or self.memory.on_device(pointer):
                what = "an address that was never allocated" if pointer else "a null pointer"
                report("wrong-memory", f"{work.what} {verb} {what}", "allocate it first, and check the result")
                return False
            return True
        if not self.check_alive(allocation, f"{work.what} {verb}"):
            return False
        start = pointer - allocation.address
        if start < 0 or start + size > allocation.size:
            report(
                "out-of-bounds",
                f"{work.what} {verb} bytes {start:,} to {start + size:,} of {allocation.name},"
                f" which holds {allocation.size:,}",
                "sizes count bytes, here and in the allocation",
                [origin(allocation)],
            )
            return False
        self.use(allocation, work, verb)
        return True

    def _queue(self, call: str, stream: int | None, room: int, size: int) -> Work | None:
        if size > room:
            message = f"{call} is to write {size:,} bytes, and says that its target holds {room:,}, so it writes none"
            report("out-of-bounds", message, "the second argument is the target's size, in bytes")
            return None
        return self.on_stream(HOST if stream is None else stream, call)

    def on_stream(self, stream: int, what: str) -> Work:
        if stream in self._destroyed:
            notes = [related(self._destroyed[stream], "it was destroyed here")]
            report("use-after-free", f"{what} uses a stream that has been destroyed", "destroy it last", notes)
        elif stream != HOST and stream not in self._created:
            self._created.add(stream)
            message = f"{what} uses a stream that aclrtCreateStream has not made"
            report("bad-parameter", message, "create it first, or pass nullptr for the default stream")
        return self.streams.add(stream, what, recorder.site)

    def may_copy(
        self, call: str, target: int, room: int, source: int, size: int, kind: int, stream: int | None
    ) -> bool:
        sides = self.memory.on_device(source), self.memory.on_device(target)
        name, right = dict(enumerate(KINDS)).get(kind), next(name for name, its in KINDS.items() if its == sides)
        if source and target and name and name != right:
            message = f"{call} copies from {SIDES[sides[0]]} to {SIDES[sides[1]]}, and its kind says {name}"
            report("wrong-memory", message, f"the target comes first; if that is as you mean it, pass {right}")
        work = self._queue(call, stream, room, size) if size else None
        return bool(work and self._may_use(work, source, size, "reads") and self._may_use(work, target, size, "writes"))

    def may_fill(self, call: str, target: int, room: int, size: int, stream: int | None) -> bool:
        work = self._queue(call, stream, room, size)
        return bool(work and self._may_use(work, target, size, "writes"))

    def _bytes(
        self, pointer: int, size: int, to_write: bool = False
    ) -> np.ndarray[tuple[int, ...], np.dtype[np.uint8]]:
        allocation = self.memory.at(pointer)
        assert allocation
        if to_write:
            allocation.mark_filled(pointer - allocation.address, pointer - allocation.address + size)
        return allocation.bytes_at(pointer, size)

    def read(self, pointer: int, size: int) -> bytes:
        return self._bytes(pointer, size).tobytes()

    def write(self, pointer: int, data: bytes) -> None:
        self._bytes(pointer, len(data), to_write=True)[:] = np.frombuffer(data, np.uint8)

    def fill(self, pointer: int, value: int, size: int) -> None:
        self._bytes(pointer, size, to_write=True)[:] = value

    def touched_early(self, pointer: int) -> None:
        allocation = self.memory.at(pointer)
        assert allocation
        self.use(allocation, self.streams.add(HOST, "the host", recorder.site), "reads")

    def touched(self, pointer: int) -> None:
        """After a fault on the host: stops, if the address is one of acl's."""
        allocation = self.memory.at(pointer)
        if allocation and allocation.freed:
            notes = [related(allocation.freed, "it was freed here")]
            stop(
                "use-after-free",
                f"the host touches {allocation.name}, which has been freed",
                "free it after its last use",
                notes,
            )
        if allocation and allocation.call == "GmAlloc":
            byte = pointer - allocation.address
            message = f"the host touches byte {byte:,} of {allocation.name}, which holds {allocation.size:,}"
            stop("out-of-bounds", message, "GmAlloc counts bytes", [origin(allocation)])
        if allocation:
            message = f"the host dereferences {allocation.name}, which is in the device's memory"
            stop("wrong-memory", message, "keep a copy on the host, and move it with aclrtMemcpy", [origin(allocation)])

    def create_stream(self) -> int:
        self._created.add(handle := next(self._handles))
        return handle

    create_event = create_stream

    def _arrived(self) -> list[int]:
        """The host's buffers that no copy is under way to."""
        pinned = (each for each in self.memory.pinned.values() if not each.freed)
        return [
            each.address
            for each in pinned
            if all(self.streams.is_done(work) for (_, wrote), work in each.users.items() if wrote)
        ]

    def synchronize(self, stream: int | None = None) -> list[int]:
        if stream is not None:
            self.on_stream(stream, "aclrtSynchronizeStream")
        self.streams.synchronize(stream)
        return self._arrived()

    def destroy_stream(self, stream: int) -> list[int]:
        """It waits for the stream's work."""
        self.on_stream(stream, "aclrtDestroyStream")
        self.streams.synchronize(stream)
        if stream:
            self._destroyed[stream] = recorder.site
        return self._arrived()

    def record_event(self, event: int, stream: int) -> None:
        self.streams.record(event, stream)
        self._event_times[event] = self._estimated_us()

    def wait_event(self, stream: int, event: int) -> None:
        self.streams.wait(stream, event)

    def synchronize_event(self, event: int) -> list[int]:
        self.streams.wait(HOST, event)
        return self._arrived()

    def elapsed_time(self, start: int, end: int) -> float:
        """In milliseconds: the estimated times of the launches in between."""
        return (self._event_times.get(end, 0) - self._event_times.get(start, 0)) / 1000

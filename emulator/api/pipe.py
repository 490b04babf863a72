"""What hands out on-chip memory and event ids: TPipe, TBufPool, LocalMemAllocator and LocalTensorAuto."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import prod
from operator import index as as_int
from typing import Any

from emulator.api.enums import HardEvent, Hardware, TPosition
from emulator.api.forms import call
from emulator.api.queues import Owner, TBuf, TQue, TQueBind
from emulator.api.shape import ShapeInfo
from emulator.api.sync import EVENTS
from emulator.api.tensor import LocalTensor, place, space_of
from emulator.frontends.pyasc.dialect.portability import not_portable
from emulator.frontends.pyasc.dialect.scalars import ConstExpr, scalar
from emulator.frontends.pyasc.user_code import callers
from emulator.isa.copy import whole_blocks
from emulator.isa.dtype import DataType, int32, uint32, uint64
from emulator.isa.hardware import CAPACITY, L1_RESERVED, Pipe, Space
from emulator.isa.sync import Buffer, InitBuffer
from emulator.machine import flags
from emulator.machine.core import running
from emulator.machine.guards.arguments import in_range
from emulator.machine.guards.queues import check_leaks
from emulator.machine.guards.report import related, stop
from emulator.machine.queue import Queue
from emulator.trace.recorder import recorder
from emulator.trace.values import Handle, Opaque, Site

MAX_BUFFERS = 64


@dataclass(frozen=True)
class Claim:
    name: str
    count: int
    size: int  # Of each buffer.
    site: Site


@dataclass
class Arena:
    """A range of one memory, given out from the bottom up."""

    name: str
    start: int
    size: int
    claims: list[Claim] = field(default_factory=list)
    used: int = 0

    def take(self, name: str, count: int, size: int) -> int:
        self.claims.append(Claim(name, count, size, recorder.site))
        address, self.used = self.start + self.used, self.used + count * size
        if self.used > self.size:
            budget = ", ".join(f"{claim.name} {claim.count} x {claim.size:,}" for claim in self.claims)
            stop(
                "capacity",
                f"{name} takes {self.name} to {self.used:,} bytes, and it holds {self.size:,}: {budget}",
                f"free {self.used - self.size:,} bytes, with smaller tiles or fewer buffers",
                [related(claim.site, f"{claim.name} takes {claim.count * claim.size:,}") for claim in self.claims[:-1]],
            )
        return address


class CoreMemory:
    """One core's."""

    def __init__(self) -> None:
        self.pipe: TPipe | None = None
        self.arenas = {space: Arena(space.name, 0, size) for space, size in CAPACITY.items()}
        self.arenas[Space.L1].size -= L1_RESERVED
        self.names: dict[str, object] = {}
        self.automatic: dict[tuple[Any, ...], Buffer] = {}

    def name_of(self, owner: object) -> str:
        """The variable that holds it, in the outermost function that has one."""
        found = [name for frame in callers() for name, value in variables(frame.f_locals) if value is owner]
        name = base = found[-1] if found else type(owner).__name__
        while self.names.setdefault(name, owner) is not owner:
            name = f"{base}#{sum(other.partition('#')[0] == base for other in self.names) + 1}"
        return name


def variables(scope: dict[str, Any], depth: int = 2) -> Iterator[tuple[str, Any]]:
    """The plainest names come last."""
    for name, value in reversed(list(scope.items())):
        if depth and isinstance(value, list | tuple):
            yield from ((f"{name}[{index}]", item) for index, item in enumerate(value[:MAX_BUFFERS]))
        elif depth and not isinstance(value, Handle) and not callable(value) and hasattr(value, "__dict__"):
            yield from variables(vars(value), depth - 1)
    yield from reversed(list(scope.items()))


def declare(name: str, buffers: tuple[Buffer, ...]) -> None:
    if buffers[0].space in running.core.spaces:
        recorder.step(InitBuffer(name=name, buffers=buffers))


class Allocator(Handle):
    """What TPipe and TBufPool share."""

    def __init__(self, max_buffers: int) -> None:
        self.max_buffers = max_buffers
        self.buffers = 0
        self.owners: list[Owner] = []

    def snapshot(self) -> Opaque:
        return Opaque(type(self).__name__)

    def arena(self, space: Space) -> Arena:
        raise NotImplementedError

    def _give(self, owner: Owner, count: int, length: int, depth: int | None) -> tuple[Buffer, ...]:
        owner.name, owner.origin = running.core.state(CoreMemory).name_of(owner), recorder.site
        count = in_range("init_buffer", "num", count, 1, 255, "num counts buffers: 1, or 2 for double buffering")
        size = whole_blocks(in_range("init_buffer", "len", length, 1, (1 << 32) - 1, "len is each buffer's bytes"))
        self.buffers += count
        if self.buffers > self.max_buffers:
            stop(
                "capacity",
                f"{owner.name} takes this {type(self).__name__} to {self.buffers} buffers,"
                f" and it has room for {self.max_buffers}",
                "use fewer buffers, or slice one TBuf; in init_buffer(que, num, len), the count comes before the bytes",
            )
        space = space_of(owner.position)
        first = self.arena(space).take(owner.name, count, size)
        buffers = tuple(
            Buffer(owner.name, slot, owner.position.name, space, first + slot * size, size, depth)
            for slot in range(count)
        )
        self.owners.append(owner)
        declare("init_buffer", buffers)
        return buffers

    def _for_queue(self, que: TQueBind, num: int, len: int) -> None:
        if not isinstance(que, TQue):
            not_portable("pyasc 1.1.1's init_buffer rejects a TQueBind", "use two TQues and a copy in between").give()
        buffers = self._give(que, num, len, que.depth)
        que.queue = Queue(running.core, buffers, que.depth, que.event, recorder.site)

    def _for_tbuf(self, buf: TBuf, num: int) -> None:
        (buf.buffer,) = self._give(buf, 1, num, None)

    def _for_tbuf_by_len(self, buf: TBuf, len: int) -> None:
        self._for_tbuf(buf, len)

    init_buffer = call(_for_queue, _for_tbuf, _for_tbuf_by_len, name="init_buffer")

    @call
    def init_buf_pool(self, buf_pool: "TBufPool", len: int = 0, share_buf: "TBufPool | None" = None) -> None:
        name, size = (
            running.core.state(CoreMemory).name_of(buf_pool),
            whole_blocks(in_range("init_buf_pool", "len", len, 1, (1 << 32) - 1)),
        )
        if share_buf is None:
            start = self.arena(buf_pool.space).take(name, 1, size)
        else:
            shared = share_buf.arena(buf_pool.space)
            start = Arena(shared.name, shared.start, shared.size).take(name, 1, size)
        buf_pool.range = Arena(name, start, size)

    def reset(self) -> None:
        """Wait for outstanding frees, and take every buffer back."""
        for owner in self.owners:
            if isinstance(owner, TBuf):
                owner.buffer = None
            elif isinstance(owner, TQueBind) and owner.queue:
                check_leaks(owner.queue)
                owner.queue.await_frees()
                running.core.queues.remove(owner.queue)
                owner.queue = None
        self.owners, self.buffers = [], 0


class TPipe(Allocator):
    def __init__(self) -> None:
        super().__init__(MAX_BUFFERS)
        self._memory = running.core.state(CoreMemory)
        if self._memory.pipe:
            not_portable(
                "pyasc allows one TPipe in a kernel", "use asc.get_tpipe_ptr(), and reset() to begin anew"
            ).give()
        self._memory.pipe = self
        self.init()

    def arena(self, space: Space) -> Arena:
        return self._memory.arenas[space]

    def init(self) -> None:
        running.core.reset_modes()
        self.reset()
        if running.core.info.cube:
            running.core.flags[Pipe.M, Pipe.MTE1].by_pipe = flags.PIPES_OWN

    def reset(self) -> None:
        super().reset()
        core = running.core
        for arena in self._memory.arenas.values():
            arena.claims, arena.used = [], 0
        self._memory.automatic.clear()
        for event_flags in core.flags.values():
            event_flags.reserved = 0
        if core.info.cube:
            core.flags[Pipe.M, Pipe.MTE1].reserved = flags.PIPES_OWN

    def destroy(self) -> None:
        self.reset()
        own = running.core.flags[Pipe.M, Pipe.MTE1]
        own.reserved = own.by_pipe = 0
        flags.barrier(running.core, None)

    @call
    def fetch_event_id(self, event: HardEvent = HardEvent.V_S) -> Any:
        return scalar(running.core.flags[EVENTS[event]].lowest_free(EVENTS[event]).bit_length() - 1, int32)

    @call
    def alloc_event_id(self, event: HardEvent = HardEvent.V_S) -> Any:
        flag_id = self.fetch_event_id(event)
        running.core.flags[EVENTS[event]].reserved |= 1 << int(flag_id)
        return flag_id

    @call
    def release_event_id(self, id: int, event: HardEvent = HardEvent.V_S) -> None:
        running.core.flags[EVENTS[event]].reserved &= ~(1 << in_range("release_event_id", "id", id, 0, 7))

    @call
    def get_base_addr(self, logic_pos: TPosition) -> Any:
        space_of(logic_pos)
        return scalar(0, uint64)


class TBufPool(Allocator):
    range: Arena | None = None

    def __init__(self, pos: TPosition = TPosition.VECCALC, buf_id_size: int = 4) -> None:
        super().__init__(as_int(ConstExpr.unwrap(buf_id_size)))
        self.space = space_of(ConstExpr.unwrap(pos))

    def arena(self, space: Space) -> Arena:
        if self.range is None:
            stop("bad-parameter", "this TBufPool has no memory", "call pipe.init_buf_pool(pool, length_in_bytes) first")
        if space is not self.space:
            message = f"{self.range.name} is a pool in {self.space.name}, and cannot give memory in {space.name}"
            stop("bad-parameter", message, f"make a pool with a position in {space.name}")
        return self.range

    def reset(self) -> None:
        super().reset()
        if self.range:
            self.range.claims, self.range.used = [], 0


def get_tpipe_ptr() -> TPipe:
    pipe = running.core.state(CoreMemory).pipe
    if pipe is None:
        raise RuntimeError("get_tpipe_ptr finds no TPipe: make one with asc.TPipe() first")
    return pipe


class LocalMemAllocator:
    """For kernels without a TPipe."""

    def __init__(self, hard: Hardware = Hardware.UB) -> None:
        space = Space.BT if hard is Hardware.BIAS else Space[Hardware(hard).name]
        self._space, self._arena = space, Arena(space.name, 0, CAPACITY[space])

    def get_cur_addr(self) -> Any:
        return scalar(self._arena.used, uint32)

    @call
    def alloc(self, pos: TPosition, data_type: DataType, tile_size: int) -> Any:
        if space_of(pos) is not self._space:
            message = f"this allocator gives memory in {self._space.name}, and {pos.name} is in {space_of(pos).name}"
            stop("bad-parameter", message, "make a LocalMemAllocator for each memory")
        size = whole_blocks(in_range("alloc", "tile_size", tile_size, 1, (1 << 31) - 1) * data_type.size)
        address = self._arena.take(recorder.site.target() or "a tensor", 1, size)
        return place(data_type, running.core.memory(self._space), pos.name, address, size)


class LocalTensorAuto(LocalTensor):
    """The compiler gives each of these in the source one buffer, and orders its uses."""

    def __init__(self, dtype: DataType, shape: int | Iterable[int]) -> None:
        dtype, shape = ConstExpr.unwrap(dtype), ConstExpr.unwrap(shape)
        if not isinstance(dtype, DataType):
            raise TypeError(f"LocalTensorAuto takes a dtype such as asc.half, not {type(dtype).__name__}")
        dims = [as_int(ConstExpr.unwrap(length)) for length in (shape if isinstance(shape, Iterable) else [shape])]
        size = whole_blocks(in_range("LocalTensorAuto", "shape", prod(dims), 1, (1 << 31) - 1) * dtype.size)
        memory = running.core.state(CoreMemory)
        # A jit function is inlined, so each chain of calls has a buffer of its own.
        key = tuple((frame.f_code, frame.f_lasti) for frame in callers())
        buffer = memory.automatic.get(key)
        if buffer is None or buffer.size < size:
            name = recorder.site.target() or "LocalTensorAuto"
            address = memory.arenas[Space.UB].take(name, 1, size)
            buffer = memory.automatic[key] = Buffer(name, 0, "VECCALC", Space.UB, address, size, None)
            declare("LocalTensorAuto", (buffer,))
        self.rebind(place(dtype, running.core.memory(Space.UB), "VECCALC", buffer.address, size, buffer.owner))
        self.shape_info = ShapeInfo(dims)

"""What hands out on-chip memory and event ids: TPipe, TBufPool and LocalMemAllocator."""

from functools import lru_cache
from operator import index as as_int
from typing import Any

from emulator.api.copies import DataCopyParams, data_copy
from emulator.api.enums import HardEvent, Hardware, TPosition
from emulator.api.forms import call
from emulator.api.frontend import active
from emulator.api.queues import Owner, TBuf, TQueBind
from emulator.api.scalars import scalar
from emulator.api.sync import EVENTS, set_flag, wait_flag
from emulator.api.tensor import GlobalTensor, LocalTensor, place, space_of
from emulator.isa.copy import whole_blocks
from emulator.isa.dtype import DataType, int32, uint32, uint64
from emulator.isa.hardware import CAPACITY, Pipe, Space
from emulator.isa.sync import Buffer, InitBuffer
from emulator.machine import flags
from emulator.machine.arena import Arena
from emulator.machine.core import running
from emulator.machine.event_flags import TPIPE_PRESET_IDS
from emulator.machine.guards.arguments import in_range
from emulator.machine.guards.queues import check_leaks
from emulator.machine.guards.report import report, stop
from emulator.machine.queue import Queue
from emulator.trace.recorder import recorder
from emulator.trace.values import Handle, Opaque

MAX_BUFFERS = 64
MAX_POOL_BUFFERS = 16


def name_of(owner: object) -> str:
    """Its name in the kernel, made unique on this core."""
    name = base = active.frontend.name_of(owner)
    owners = running.core.owners
    while owners.setdefault(name, owner) is not owner:
        name = f"{base}#{sum(other.partition('#')[0] == base for other in owners) + 1}"
    return name


@lru_cache(1024)
def buffers_in_a_row(
    owner: str, position: TPosition, first: int, count: int, size: int, depth: int | None
) -> tuple[Buffer, ...]:
    space = space_of(position)
    return tuple(Buffer(owner, slot, position.name, space, first + slot * size, size, depth) for slot in range(count))


@lru_cache(1024)
def init_instruction(name: str, buffers: tuple[Buffer, ...]) -> InitBuffer:
    return InitBuffer(name=name, buffers=buffers)


def declare(name: str, buffers: tuple[Buffer, ...]) -> None:
    if buffers[0].space in running.core.spaces:
        recorder.step(init_instruction(name, buffers))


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
        owner.name, owner.origin = name_of(owner), recorder.site
        owner.logged = owner.snapshot()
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
        buffers = buffers_in_a_row(owner.name, owner.position, first, count, size, depth)
        self.owners.append(owner)
        declare("init_buffer", buffers)
        return buffers

    def _for_queue(self, que: TQueBind, num: int, len: int) -> None:
        buffers = self._give(que, num, len, que.depth)
        que.queue = Queue(running.core, buffers, que.depth, que.event, recorder.site)

    def _for_tbuf(self, buf: TBuf, num: int) -> None:
        (buf.buffer,) = self._give(buf, 1, num, None)

    def _for_tbuf_by_len(self, buf: TBuf, len: int) -> None:
        self._for_tbuf(buf, len)

    init_buffer = call(_for_queue, _for_tbuf, _for_tbuf_by_len, name="init_buffer")

    @call
    def init_buf_pool(self, buf_pool: "TBufPool", len: int = 0, share_buf: "TBufPool | None" = None) -> None:
        name, size = name_of(buf_pool), whole_blocks(in_range("init_buf_pool", "len", len, 1, (1 << 32) - 1))
        if share_buf is None:
            start = self.arena(buf_pool.space).take(name, 1, size)
        else:
            shared = share_buf.arena(buf_pool.space)
            start = Arena(shared.name, shared.start, shared.size).take(name, 1, size)
        buf_pool.range = Arena(name, start, size)

    def reset(self) -> None:
        """Wait for outstanding frees, and take every buffer back."""
        for owner in self.owners:
            if isinstance(owner, TQueBind) and owner.queue:
                check_leaks(owner.queue)
                owner.queue.await_frees()
            self.take_back(owner)
        self.owners, self.buffers = [], 0

    def take_back(self, owner: Owner) -> None:
        if isinstance(owner, TBuf):
            owner.buffer = None
        elif isinstance(owner, TQueBind) and owner.queue:
            running.core.queues.remove(owner.queue)
            owner.queue = None


class TPipe(Allocator):
    spill: GlobalTensor | None = None  # The SPM buffer.

    def __init__(self) -> None:
        super().__init__(MAX_BUFFERS)
        running.core.pipe = self
        self.init()

    def arena(self, space: Space) -> Arena:
        return running.core.arena(space)

    def init(self) -> None:
        self.reset()
        if running.core.info.cube:
            running.core.flags[Pipe.M, Pipe.MTE1].by_pipe = TPIPE_PRESET_IDS

    def reset(self) -> None:
        running.core.registers.reset_modes()
        self._release()

    def _release(self) -> None:
        super().reset()
        core = running.core
        for arena in core.arenas.values():
            arena.claims, arena.used = [], 0
        core.automatic_buffers.clear()
        for event_flags in core.flags.values():
            event_flags.reserved = 0
        if core.info.cube:
            core.flags[Pipe.M, Pipe.MTE1].reserved = TPIPE_PRESET_IDS

    def destroy(self) -> None:
        self.destroy_without_pipe_all()
        flags.barrier(running.core, None)

    def destroy_without_pipe_all(self) -> None:
        self._release()
        own = running.core.flags[Pipe.M, Pipe.MTE1]
        own.reserved = own.by_pipe = 0

    @call
    def init_spm_buffer(self, workspace: GlobalTensor, buffer_size: int) -> None:
        self.spill = workspace.view()
        self.spill.end, self.spill.origin = min(workspace.end, workspace.address + buffer_size), recorder.site

    @call
    def write_spm_buffer(self, write_buffer: LocalTensor, size: int | DataCopyParams, write_offset: int = 0) -> None:
        self._order("V_MTE3", "MTE2_MTE3")
        data_copy(self._spill_for(write_buffer, write_offset), write_buffer, size)
        self._order("MTE3_MTE2", "MTE3_V")

    @call
    def read_spm_buffer(self, read_buffer: LocalTensor, size: int | DataCopyParams, read_offset: int = 0) -> None:
        self._order("V_MTE2")
        data_copy(read_buffer, self._spill_for(read_buffer, read_offset), size)
        self._order("MTE2_V", "MTE2_MTE3")

    def _spill_for(self, tensor: LocalTensor, offset: int) -> GlobalTensor:
        """The library counts the offset in elements."""
        if self.spill is None:
            stop("bad-parameter", "this TPipe has no SPM buffer", "call init_spm_buffer with a tensor in GM first")
        return self.spill.view(offset * tensor.dtype.size, tensor.dtype)

    def _order(self, *events: str) -> None:
        for event in (HardEvent[name] for name in events):
            flag_id = self.fetch_event_id(event)
            set_flag(event, flag_id)
            wait_flag(event, flag_id)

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
        super().__init__(as_int(active.frontend.unwrap(buf_id_size)))
        self.space = space_of(active.frontend.unwrap(pos))
        in_range("TBufPool", "buf_id_size", self.max_buffers, 0, MAX_POOL_BUFFERS, "use several pools")
        if self.space not in (Space.UB, Space.L1):
            message = f"a TBufPool lies in UB or L1, and this one is in {self.space.name}"
            report("bad-parameter", message, "take these buffers from the TPipe")

    def take_back(self, owner: Owner) -> None:
        """Queues and TBufs keep their addresses, and can be used again when the pool's turn comes round."""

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
    pipe: TPipe | None = running.core.pipe
    if pipe is None:
        raise RuntimeError(recorder.language.message("get_tpipe_ptr finds no TPipe: make one with api::TPipe() first"))
    return pipe


class LocalMemAllocator:
    """For kernels without a TPipe."""

    def __init__(self, hard: Hardware = Hardware.UB) -> None:
        space = {Hardware.BIAS: Space.BT, Hardware.FIXBUF: Space.FB}.get(hard) or Space[Hardware(hard).name]
        self._space, self._arena = space, Arena(space.name, 0, CAPACITY[space])
        if running.core.owners.setdefault(f"allocator of {space.name}", recorder.site) is not recorder.site:
            message = f"this is a second LocalMemAllocator for {space.name}, so it hands out the same bytes again"
            report("bad-parameter", message, "make one for each memory, and pass it around", severity="warning")

    def get_cur_addr(self) -> Any:
        return scalar(self._arena.used, uint32)

    @call
    def alloc(self, pos: TPosition, data_type: DataType, tile_size: int) -> Any:
        if space_of(pos) is not self._space:
            message = f"this allocator gives memory in {self._space.name}, and {pos.name} is in {space_of(pos).name}"
            stop("bad-parameter", message, "make a LocalMemAllocator for each memory")
        size = whole_blocks(data_type.bytes(in_range("alloc", "tile_size", tile_size, 1, (1 << 31) - 1)))
        address = self._arena.take(recorder.site.target() or "a tensor", 1, size)
        return place(data_type, running.core.memory(self._space), pos.name, address, size)

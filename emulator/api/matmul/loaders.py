"""A Matmul's buffers on its cube core, and how blocks of A and B reach them."""

from dataclasses import replace
from functools import lru_cache

from emulator.api.enums import TPosition
from emulator.api.matmul.job import Matrix
from emulator.api.matmul.plan import Plan, Side
from emulator.api.tensor import SPACES, LocalTensor, place
from emulator.isa.copy import copy_instruction
from emulator.isa.cube.fractal import SIDE, ceil_div, per_block, round_up
from emulator.isa.cube.load import nd_to_nz_instruction, split_instruction
from emulator.isa.dtype import DataType
from emulator.isa.hardware import BLOCK, Pipe, Space
from emulator.isa.instruction import Instruction, Transfer
from emulator.isa.sync import Buffer, Event, InitBuffer
from emulator.machine.core import running
from emulator.machine.issue import issue
from emulator.machine.queue import Queue
from emulator.trace.recorder import recorder

Corner = tuple[int, int]  # Where a piece starts: along M or N, and along K.
EVENTS = {
    Space.L1: (Pipe.MTE2, Pipe.MTE1),
    Space.L0A: (Pipe.MTE1, Pipe.M),
    Space.L0B: (Pipe.MTE1, Pipe.M),
    Space.BT: (Pipe.MTE1, Pipe.M),
    Space.L0C: (Pipe.M, Pipe.FIX),
}


@lru_cache(256)
def staggered(copy: Instruction) -> Instruction:
    assert isinstance(copy, Transfer)
    return replace(copy, staggered=True)


class Ring:
    """One of the library's own queues."""

    def __init__(self, buffers: tuple[Buffer, ...], dtype: DataType, event: Event) -> None:
        core = running.core
        issue(InitBuffer(name="init_buffer", buffers=buffers))
        self.queue = Queue(core, buffers, len(buffers), event, recorder.site)
        core.queues.remove(self.queue)  # What it holds at the end is no leak of the user's.
        self.tensors = [
            place(dtype, core.memory(each.space), each.position, each.address, each.size, each.owner)
            for each in buffers
        ]

    def alloc(self) -> LocalTensor:
        lease = self.queue.alloc()
        tensor = self.tensors[lease.slot.buffer.slot]
        tensor.lease = lease
        return tensor

    def enque(self, tensor: LocalTensor) -> None:
        assert tensor.lease
        self.queue.enque(tensor.lease)

    def hand_over(self, tensor: LocalTensor) -> None:
        """From the pipe that filled it to the one that reads it."""
        self.enque(tensor)
        self.queue.deque()

    def free(self, tensor: LocalTensor) -> None:
        assert tensor.lease
        self.queue.free(tensor.lease)


class Rings(list[Ring]):
    """Lays queues out one after another in each memory."""

    def __init__(self, owner: str, tops: dict[Space, int]) -> None:
        self.owner, self.tops = owner, tops

    def add(
        self, position: TPosition, dtype: DataType, count: int, size: int, suffix: str = "", event: Event | None = None
    ) -> Ring:
        space, name = SPACES[position], f"{self.owner}.{position.name}{suffix}"
        start = self.tops[space]
        self.tops[space] = start + count * size
        buffers = (Buffer(name, slot, position.name, space, start + slot * size, size, count) for slot in range(count))
        self.append(Ring(tuple(buffers), dtype, event or EVENTS[space]))
        return self[-1]


class Loader:
    """Brings A, or B, from GM through L1 to L0. A piece in L1 is `wide` by `deep` base blocks.

    MDL passes large pieces through one or two buffers, and asks for the next while this one is in use. Norm loads
    single blocks: the first ones along K stay in a cache for the tiles that follow, and the rest pass through.
    """

    def __init__(self, rings: Rings, plan: Plan, side: Side, l1: TPosition, l0: TPosition) -> None:
        self.plan, self.side, self.block = plan, side, plan.block(side)
        self.wide, self.deep = (side.step, side.step_k) if plan.mdl else (1, 1)
        self.span, blocks = self.deep * plan.base_k, self.wide * self.deep
        self.buffers, self.cached = min(side.depth // blocks, 2), 0
        if side.depth and not plan.mdl and (wanted := side.step * plan.k_blocks) > 1:
            self.buffers, self.cached = (0, wanted) if side.depth >= wanted else (self.buffers, max(side.depth - 2, 0))
        if self.cached:
            self.cache = rings.add(l1, plan.dtype, 1, self.cached * self.block, "_cache" if self.buffers else "")
        if self.buffers:
            self.ring = rings.add(l1, plan.dtype, self.buffers, blocks * self.block)
        self.l0 = rings.add(l0, plan.dtype, side.l0_buffers, self.block)
        self.held: dict[Corner, LocalTensor] = {}  # The pieces in the ring, the oldest first.
        self.kept: dict[Corner, LocalTensor] = {}  # Those in the cache.
        self.group = -1  # Which `step` rows or columns of tiles the cache serves.

    def start(self, source: Matrix, length: int, k: int) -> None:
        """Begin on a matrix that has `length` rows of A, or columns of B, by `k`."""
        self.source, self.length, self.k = source, length, k

    def release(self) -> None:
        self.free_held()
        self.free_kept()

    def free_held(self) -> None:
        for piece in self.held.values():
            self.ring.free(piece)
        self.held.clear()

    def free_kept(self) -> None:
        if self.kept:
            self.cache.free(self.cache.tensors[0])
            self.kept.clear()

    def fetch(self, first: int, k: int) -> None:
        """Have in L1 the base block that starts at row `first` of A, or column `first` of B, and at `k`."""
        side, base_k = self.side, self.plan.base_k
        if not side.depth:
            self.corner, self.within, self.piece = (0, 0), (first, k), self.source.tensor
            return
        self.corner = corner = (first - first % (self.wide * side.base), k - k % self.span)
        self.within = (first - corner[0], k - corner[1])
        group, index = divmod(first // side.base, side.step)
        slot = index * self.plan.k_blocks + k // base_k
        self.piece = self.from_cache(corner, group, slot) if slot < self.cached else self.from_ring(corner)

    def split(self, count: int, depth: int) -> LocalTensor:
        """Bring `count` by `depth` of that block to L0."""
        height = self.extent(self.corner)[2] if self.side.depth else self.source.pitch
        dtype, k_major = self.plan.dtype, self.side.k_major
        source = Matrix(self.piece, height, per_block(dtype)).at(*(self.within if k_major else self.within[::-1]))
        block = self.l0.alloc()
        issue(split_instruction(block.memory.space, dtype, k_major, height, count, depth), block, source)
        self.l0.enque(block)
        return block

    def finish(self, block: LocalTensor) -> None:
        """After its mmad. A piece that spans all of K stays, as it may serve the next tile too."""
        self.l0.free(block)
        corner, k = self.corner, self.corner[1] + self.within[1]
        if corner in self.held and self.span < self.k:
            following = (corner[0], corner[1] + self.span)
            if self.plan.mdl and self.buffers > 1 and k == corner[1] and following[1] < self.k:
                self.request(following)
            if k + self.plan.base_k >= min(following[1], self.k):
                self.ring.free(self.held.pop(corner))

    def from_cache(self, corner: Corner, group: int, slot: int) -> LocalTensor:
        if group != self.group:
            self.free_kept()
            self.group = group
        if corner not in self.kept:
            whole = self.cache.tensors[0] if self.kept else self.cache.alloc()
            piece = self.kept[corner] = whole.view(slot * self.block)
            piece.end = piece.address + self.block
            self.load(piece, corner)
            self.cache.hand_over(whole)
        return self.kept[corner]

    def from_ring(self, corner: Corner) -> LocalTensor:
        if corner not in self.held:
            self.free_held()
            self.request(corner)
        piece = self.held[corner]
        if piece.lease and piece.lease.state == "queued":
            self.ring.queue.deque()
        return piece

    def request(self, corner: Corner) -> None:
        piece = self.held[corner] = self.ring.alloc()
        self.load(piece, corner)
        self.ring.enque(piece)

    def extent(self, corner: Corner) -> tuple[int, int, int]:
        """A piece's rows and columns as they lie in GM, and the rows that it takes in L1."""
        length = min(self.wide * self.side.base, self.length - corner[0])
        depth = min(self.span, self.k - corner[1])
        if self.side.k_major:
            return length, depth, round_up(length, SIDE)
        return depth, length, round_up(depth, per_block(self.plan.dtype))

    def load(self, piece: LocalTensor, corner: Corner) -> None:
        source, dtype = self.source, self.plan.dtype
        rows, columns, height = self.extent(corner)
        bypass = source.tensor.bypasses_l2
        if source.width:
            shape = (ceil_div(columns, source.width), rows * BLOCK, height * BLOCK, source.pitch * BLOCK)
            copy = copy_instruction("data_copy", Space.L1, Space.GM, dtype, *shape, None, bypass)
        else:
            row_axis = (rows, BLOCK, dtype.bytes(source.pitch))
            items = dtype.bytes(columns) // dtype.size
            copy = nd_to_nz_instruction(Space.L1, dtype, (1, 0, 0), row_axis, items, height * BLOCK, bypass)
        if self.plan.staggered and self.span < self.k:
            copy = staggered(copy)
        issue(copy, piece, source.at(*(corner if self.side.k_major else corner[::-1])))

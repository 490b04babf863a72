"""The cube core's side of a Matmul: each tile as real loads, mmads and a fixpipe."""

from dataclasses import replace
from typing import Any

from emulator.api.cube.unit_flags import HANDS_OVER, WAITS, order_by_unit_flag
from emulator.api.enums import TPosition
from emulator.api.matmul.job import Job, Matrix, Target, Tile
from emulator.api.matmul.loaders import Loader, Ring, Rings
from emulator.api.matmul.plan import SCALE_BYTES, SUM_BYTES, Plan
from emulator.api.tensor import BaseTensor, LocalTensor
from emulator.isa.copy import copy_instruction
from emulator.isa.cube.fixpipe import fixpipe_instruction
from emulator.isa.cube.fractal import L0C_ROW, SIDE, round_up
from emulator.isa.cube.load import bias_instruction
from emulator.isa.cube.mmad import ACCUMULATORS, SMALL_MMAD, mmad_instruction
from emulator.isa.dtype import uint8, uint64
from emulator.isa.hardware import CAPACITY, Pipe, Space
from emulator.isa.layout import Layout
from emulator.machine.core import running
from emulator.machine.flags import barrier
from emulator.machine.guards.report import stop
from emulator.machine.issue import issue
from emulator.trace.recorder import recorder
from emulator.trace.values import Action, Note

# The Matmul library's own scalar operations: for a tile, and for each mmad by the Norm and by the MDL template.
TILE_WORK, NORM_WORK, MDL_WORK = 400, 240, 90
# The variables that the debugger shows inside a Matmul call.
POSITION = Note(Action.ASSIGN, "Matmul", ("tile_row", "tile_column", "tile_k"))
OPERANDS = Note(Action.ASSIGN, "Matmul", ("a_l1", "b_l1", "a_l0", "b_l0", "c_l0"))


class Buffers:
    """The buffers of one plan."""

    def __init__(self, owner: str, plan: Plan) -> None:
        # The kernel's own buffers come first.
        tops = {space: round_up(running.core.arena(space).used, SIDE * L0C_ROW) for space in CAPACITY}
        if fault := plan.first_capacity_fault({space: size - tops[space] for space, size in CAPACITY.items()}):
            stop(fault.code, f"the tiling of {owner} does not fit: {fault.message}", fault.help)
        rings = self.rings = Rings(owner, tops)
        self.a = Loader(rings, plan, plan.a, TPosition.A1, TPosition.A2)
        self.b = Loader(
            rings,
            replace(plan, base_k=plan.base_k >> plan.sparse, k=plan.k >> plan.sparse),
            plan.b,
            TPosition.B1,
            TPosition.B2,
        )
        if plan.l0c_buffers:
            self.sums = rings.add(TPosition.CO1, ACCUMULATORS[plan.dtype], plan.l0c_buffers, plan.tile)
        self.unit_flag = plan.unit_flag
        if plan.unit_flag:
            self.sums.queue.order_nothing()
        if plan.bias:
            self.bias = rings.add(TPosition.C1, plan.bias, 1, plan.columns * plan.bias.size)
            self.table = rings.add(TPosition.C2, ACCUMULATORS[plan.dtype], 1, plan.columns * SUM_BYTES)
        if plan.sparse:
            self.indices = rings.add(TPosition.B1, uint8, 1, plan.columns * plan.base_k // 8, "_index")
        if plan.scales:
            event = (Pipe.MTE2, Pipe.FIX)
            self.scales = rings.add(TPosition.C1, uint64, 1, plan.columns * SCALE_BYTES, "_quant", event)


class Engine:
    """One per cube core. All its Matmul objects, of both vector cores, take turns on the same memory."""

    def __init__(self) -> None:
        self.serving = False  # The cube core has reached `register_matmul`.
        self.client = -1  # The core that it served last.
        self.known: dict[tuple[str, Plan], Buffers] = {}
        self.buffers: Buffers | None = None
        self.job: Job | None = None  # The one whose blocks L1 holds.
        self.sums: LocalTensor | None = None  # The latest tile in L0C.
        self.summed: Job | None = None  # The job that it belongs to.
        self.undrained = False
        self.joint_calls: dict[str, Any] = {}  # By the name of their Matmul.

    def release(self) -> None:
        """Forget what L1 holds."""
        if self.buffers and self.job:
            self.buffers.a.release()
            self.buffers.b.release()
        self.job = None

    def free_sums(self) -> None:
        if self.buffers and self.sums and self.undrained:
            self.buffers.sums.free(self.sums)
        self.undrained = False

    def turn_to(self, job: Job) -> Buffers:
        key = (job.owner, job.plan)
        if job is not self.job:
            self.release()
            if self.buffers and self.known.get(key) is not self.buffers:
                self.free_sums()
                self.sums = None
                for ring in self.buffers.rings:
                    ring.queue.await_frees()
            if key not in self.known:
                self.known[key] = Buffers(*key)
            self.job, self.buffers = job, self.known[key]
            self.buffers.a.start(job.a, job.m, job.k)
            self.buffers.b.start(job.b, job.n, job.k >> job.plan.sparse)
        assert self.buffers
        return self.buffers

    def hold_sums(self, ring: Ring, again: bool) -> LocalTensor:
        """A buffer in L0C: the next one, or `again` the latest."""
        wanted = self.sums if again else None
        while not (self.undrained and self.sums is wanted):
            self.free_sums()
            self.sums, self.undrained = ring.alloc(), True
            wanted = wanted or self.sums
        assert self.sums
        return self.sums

    def multiply(self, job: Job, tile: Tile, partial_sum: bool = False, sums: LocalTensor | None = None) -> None:
        """Leave a tile in L0C, added to what is there if it is a `partial_sum`."""
        recorder.work += TILE_WORK
        plan, buffers = job.plan, self.turn_to(job)
        if sums is None:
            if not plan.l0c_buffers:
                stop("bad-parameter", f"C of {job.owner} is in CO1, and has no place there", "pass one to iterate")
            sums, self.summed = self.hold_sums(buffers.sums, partial_sum), job
        first, last = tile.along_k[0], tile.along_k[-1]
        # With m = 1 the cube would read A as a flat vector.
        m, n = tile.rows if tile.rows > 1 else SIDE, round_up(tile.columns, plan.unit(plan.b))
        bias = [self.load_bias(buffers, job.bias, tile)] if job.bias and not partial_sum and not first else []
        for k in tile.along_k:
            recorder.work += MDL_WORK if plan.mdl else NORM_WORK
            depth = min(plan.base_k, job.k - k)
            recorder.note(POSITION, tile.top, tile.left, k)
            buffers.a.fetch(tile.top, k)
            buffers.b.fetch(tile.left, k >> plan.sparse)
            a, b = buffers.a.split(tile.rows, depth), buffers.b.split(tile.columns, depth >> plan.sparse)
            recorder.note(OPERANDS, buffers.a.piece, buffers.b.piece, a, b, sums)
            buffers.a.l0.queue.deque()
            buffers.b.l0.queue.deque()
            mmad = mmad_instruction(
                plan.dtype,
                m,
                n,
                depth,
                k > first or partial_sum,
                bool(bias),
                job.hf32,
                plan.unit_flag,
                sparse=plan.sparse,
            )
            indices = load_indices(buffers.indices, job.indices, tile, k, depth) if job.indices else None
            step = issue(mmad, sums, a, b, *bias, value=indices)
            # Also without unit flags, as the next Matmul to use this part of L0C may have them.
            order_by_unit_flag(HANDS_OVER if k == last else 0 if k > first else WAITS, step, mmad, sums)
            if round_up(m, SIDE) * n < SMALL_MMAD * SIDE * SIDE:
                barrier(running.core, Pipe.M)
            buffers.a.finish(a)
            buffers.b.finish(b)
            if bias:
                buffers.table.free(bias.pop())
        if tile is job.tiles[-1]:
            self.release()

    def load_bias(self, buffers: Buffers, bias: BaseTensor, tile: Tile) -> LocalTensor:
        staged, table = load_columns(buffers.bias, bias, tile), buffers.table.alloc()
        issue(bias_instruction(table.dtype, staged.dtype, 1, round_up(tile.columns, SIDE), 0, 0), table, staged)
        buffers.bias.free(staged)
        buffers.table.hand_over(table)
        return table

    def drain(self, tile: Tile, target: Target) -> None:
        """Write the tile in L0C to GM."""
        buffers, c, quant = self.buffers, target.c, target.quant
        assert buffers
        sums = self.hold_sums(buffers.sums, again=True)
        scales = [load_columns(buffers.scales, quant, tile)] if isinstance(quant, BaseTensor) else []
        height = round_up(tile.rows, SIDE)
        pitch = c.pitch if not target.sequential else height if c.width else tile.columns
        fixpipe = fixpipe_instruction(
            "fixpipe",
            Space.GM,
            target.conversion,
            tile.rows,
            tile.columns,
            height,
            pitch * (c.width or 1) * c.tensor.dtype.size,
            width=c.width,
            atomic=target.atomic,
            unit_flag=buffers.unit_flag,
            bypasses_l2=c.tensor.bypasses_l2,
        )
        buffers.sums.hand_over(sums)
        place = c.tensor if target.sequential else c.at(tile.top, tile.left)
        step = issue(fixpipe, place, sums, *scales, value=None if scales else quant)
        order_by_unit_flag(HANDS_OVER, step, fixpipe, place, sums)
        self.free_sums()
        if scales:
            buffers.scales.free(*scales)


def load_indices(ring: Ring, indices: Matrix, tile: Tile, k: int, depth: int) -> bytes:
    """The indices of a sparse B's base block. They pass through L1, and the mmad gets them as its value."""
    staged, size = ring.alloc(), round_up(tile.columns, SIDE) * indices.width
    shape = depth // (8 * indices.width), size, size, indices.pitch * indices.width
    copy = copy_instruction("data_copy", Space.L1, Space.GM, uint8, *shape, None, indices.tensor.bypasses_l2)
    issue(copy, staged, indices.at(tile.left, k // 8))
    ring.hand_over(staged)
    ring.free(staged)
    return staged.peek(Layout.dense(uint8.numpy, shape[0] * size)).tobytes()


def load_columns(ring: Ring, vector: BaseTensor, tile: Tile) -> LocalTensor:
    """A tile's part of a vector with a value for each column of C, from GM to L1."""
    staged, dtype = ring.alloc(), ring.tensors[0].dtype
    size = tile.columns * dtype.size
    copy = copy_instruction("data_copy", Space.L1, Space.GM, dtype, 1, size, size, size, None, vector.bypasses_l2)
    issue(copy, staged, vector.view(tile.left * dtype.size, dtype))
    ring.hand_over(staged)
    return staged

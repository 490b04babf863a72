"""`Matmul` and `register_matmul`: the calls that multiply, and those that fetch the result."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from emulator.api.cube.modes import scalar_step
from emulator.api.enums import LayoutMode
from emulator.api.forms import call
from emulator.api.matmul.batch import Axes, Stack, stack_of
from emulator.api.matmul.channel import JointCall
from emulator.api.matmul.job import Job, Matrix, Target, Tile
from emulator.api.matmul.settings import Settings, misuse
from emulator.api.scalars import scalar
from emulator.api.tensor import BaseTensor, LocalTensor
from emulator.isa.cube.fractal import SIDE, round_up
from emulator.isa.dtype import int32
from emulator.isa.hardware import Space
from emulator.machine.core import running
from emulator.machine.device import device
from emulator.machine.guards.arguments import require_space
from emulator.machine.guards.report import unsupported
from emulator.machine.issue import issue
from emulator.trace.recorder import recorder

Work = list[tuple[Job, Target]]


def packed_size(c: Matrix, rows: int, columns: int) -> int:
    """The elements of a matrix in the format of `c`, with no gaps."""
    return round_up(rows, SIDE) * round_up(columns, c.width) if c.width else rows * columns


def extent(target: Target, tile: Tile) -> int:
    """Bytes from the start of a target to the end of a tile."""
    c, size = target.c, target.c.tensor.dtype.size
    if target.sequential:
        return packed_size(c, tile.rows, tile.columns) * size
    return c.at(tile.top + tile.rows - 1, tile.left + tile.columns - 1).address - c.tensor.address + size


class Matmul(Settings):
    def rewind(self) -> None:
        super().rewind()
        self.ready: deque[tuple[BaseTensor, int, int]] = deque()  # Results in the workspace: place, bytes and reply.

    @call
    def iterate(self, en_partial_sum: bool = False, sync: bool = True, local_c_matrix: Any = None) -> Any:
        """An iterator. Each `next` multiplies one tile, and a new iterator goes on where the last one was."""
        return self._passes(en_partial_sum, sync, local_c_matrix)

    def _passes(self, partial_sum: bool, sync: bool, sums: LocalTensor | None) -> Iterator[Any]:
        site, count = recorder.site, 0
        while self.next_tile(partial_sum, sync, sums):
            yield scalar(count, int32)
            recorder.site, count = site, count + 1

    def next_tile(self, partial_sum: bool, sync: bool, sums: LocalTensor | None = None) -> bool:
        """Multiplies one, if any is left. `sums` is a place in L0C that the kernel itself manages."""
        if not self.job:
            self.job = self.new_job("iterate")
            if partial_sum and len(self.job.tiles) > 1 and sums is None:
                message = f"en_partial_sum needs C to be one base tile, and it has {len(self.job.tiles)}"
                misuse(message, "raise base_m and base_n, or add the parts in GM with en_atomic=1")
            if not sync:
                self._run_ahead(self.job, partial_sum)
        if self.done >= len(self.job.tiles):
            return False
        if sums is not None:
            require_space("iterate", "its tensor", sums, Space.L0C)
        if sync:
            with self.channel.request("iterate") as engine:
                engine.multiply(self.job, self.job.tiles[self.done], partial_sum, sums)
        self.done += 1
        return True

    def _own_workspace(self, name: str) -> BaseTensor:
        if self.workspace is None:
            misuse(f"{name} keeps its results in GM, and has no place for them", "call set_workspace before it")
        return self.workspace

    def _run_ahead(self, job: Job, partial_sum: bool) -> None:
        """Have every tile written to the workspace, each followed by a reply."""
        workspace = self._own_workspace("iterate(sync=False)")
        pitch = job.plan.a.base * job.plan.b.base * workspace.dtype.size
        with self.channel.request("iterate") as engine:
            for index, tile in enumerate(job.tiles):
                target = self.target("iterate", workspace.view(index * pitch), sequential=True)
                engine.multiply(job, tile, partial_sum)
                engine.drain(tile, target)
                self.ready.append((target.c.tensor, extent(target, tile), self.channel.reply("iterate")))
        self.channel.give_way()

    def _next_ready(self, name: str, tensor: BaseTensor | None) -> Any:
        if not self.ready:
            help = "call it once for each result of iterate(sync=False) or iterate_n_batch(sync=False)"
            misuse(f"{name} has no result to fetch", help)
        place, size, reply = self.ready.popleft()
        self.channel.wait(name, reply)
        if tensor is None:
            return place
        if tensor.space is Space.GM:
            misuse(f"{name} fetches a result of sync=False to UB only", "pass a LocalTensor, or use sync=True")
        return self.channel.to_ub(name, tensor, place, size)

    def _in_gm(self, name: str, tensor: BaseTensor, atomic: int) -> BaseTensor:
        if tensor.space is Space.GM:
            return tensor
        if atomic:
            misuse(f"{name} gets en_atomic for a tensor in UB", "atomics work on GM only: add with api::add instead")
        return self.channel.mirror(name, tensor)

    def _deliver(self, name: str, tensor: BaseTensor, place: BaseTensor, size: int, sync: bool) -> None:
        """After a request. A tensor in UB is copied whole, whatever part of it the result takes."""
        if sync or place is not tensor:
            self.channel.wait(name)
        if place is not tensor:
            self.channel.to_ub(name, tensor, place, max(size, tensor.end - tensor.address))

    def _get_tile(
        self,
        tensor: BaseTensor,
        en_atomic: int = 0,
        en_sequential_write: bool = False,
        sync: bool = True,
        optional_tensor: LocalTensor | None = None,
    ) -> None:
        name, job = "get_tensor_c", self.job
        if optional_tensor is not None:
            unsupported("get_tensor_c to both GM and UB, which this chip lacks,")
        if self.ready:
            self._next_ready(name, tensor)
            return
        if job is None or not self.done:
            misuse(f"{name} has no tile to fetch", "call it inside `with matmul.iterate():`")
        tile, place = job.tiles[self.done - 1], self._in_gm(name, tensor, en_atomic)
        target = self.target(name, place, en_sequential_write, en_atomic)
        with self.channel.request(name) as engine:
            if engine.summed is not job:
                misuse(f"another product has taken L0C since {self.name}.iterate", "call get_tensor_c before it")
            engine.drain(tile, target)
            self.channel.reply(name)
        self._deliver(name, tensor, place, extent(target, tile), sync)

    def _get_place(self, en_atomic: int = 0, en_sequential_write: bool = False, sync: bool = True) -> Any:
        return self._next_ready("get_tensor_c", None)

    get_tensor_c = call(_get_tile, _get_place, name="get_tensor_c")

    @call
    def async_get_tensor_c(self, c: LocalTensor) -> None:
        self._next_ready("async_get_tensor_c", c)

    def _run(self, name: str, work: Work, partial_sum: bool = False, joint_call: JointCall | None = None) -> int:
        """Gives the end of the furthest result."""
        with self.channel.request(name, joint_call) as engine:
            for job, target in work:
                for tile in job.tiles:
                    engine.multiply(job, tile, partial_sum)
                    engine.drain(tile, target)
            self.channel.reply(name, joint_call)
        self.channel.give_way()
        ends = (target.c.tensor.address + extent(target, job.tiles[-1]) for job, target in work if job.tiles)
        return max(ends, default=0)

    @call
    def iterate_all(
        self,
        tensor: BaseTensor,
        en_atomic: int = 0,
        sync: bool = True,
        en_sequential_write: bool | None = None,
        wait_iterate_all: bool | None = None,
        fake_msg: bool | None = None,
    ) -> None:
        """As in the library, `en_sequential_write` changes nothing here."""
        name = "iterate_all"
        if fake_msg:
            issue(scalar_step(name))
            return
        joint_call = self._joint_call()
        if joint_call and joint_call.leader is not running.core:
            self.channel.follow(name, joint_call, sync)
            return
        job, place = self.new_job(name), self._in_gm(name, tensor, en_atomic)
        end = self._run(name, [(job, self.target(name, place, False, en_atomic))], joint_call=joint_call)
        self.rewind()
        self._deliver(name, tensor, place, end - place.address, sync)

    def _joint_call(self) -> JointCall | None:
        """With two masters, or with both A and B shared, the cores of a block make one product together."""
        dual, shared = self.config.enable_mix_dual_master, self.types["a"].shared and self.types["b"].shared
        if device.grid.mixed and not device.grid.cube_only and (dual or (shared and not running.core.info.cube)):
            return self.channel.joint_call(self.name, cube_leads=bool(dual))
        return None

    def _stack(self, letter: str, tensor: BaseTensor, stride: int, packed: bool = False) -> tuple[Matrix, Stack]:
        axes = ("b", "s1", "n", "g", "s2") if letter == "c" else "bsngd"
        sizes = Axes(*(self.tiling[f"{letter}_layout_info_{axis}"] for axis in axes))
        layout = LayoutMode.NORMAL if packed else self.types[letter].layout
        if layout in (LayoutMode.BSNGD, LayoutMode.SBNGD) and not all(sizes):
            misuse(
                f"the tiling has no {layout.name} sizes for {letter.upper()}", f"call set_{letter}_layout on the tiler"
            )
        rows, columns = self.stored_shape(letter, *self.shape)
        matrix = self.matrix(letter, tensor, rows, columns)
        size = matrix.pitch * (round_up(columns, matrix.width) if matrix.width else rows)
        stack = stack_of(layout, sizes, matrix.pitch, size)
        return matrix._replace(pitch=stack.pitch), Stack(stack.pitch, stride) if stride else stack

    def _batch(
        self, name: str, target: Target, counts: tuple[int, int], strides: tuple[int, int], turn: int = 0
    ) -> Work:
        """The products of one batch. Of the operand with fewer matrices, each serves several in a row."""
        job, total, t = self.new_job(name), max(counts), self.tiling
        if min(counts) < 1 or total % min(counts):
            misuse(f"{name} gets batches of {counts[0]} and {counts[1]}", "make one a multiple of the other, above 0")
        self.check_sizes(name, counts)
        if 0 < t["c_layout_info_g"] < max(t["a_layout_info_g"], t["b_layout_info_g"]):
            unsupported(f"{name} with a sum over the G axis")

        def pick(stacked: tuple[Matrix, Stack], count: int, index: int) -> Matrix:
            matrix, stack = stacked
            offset = stack.offset(turn * count + index * count // total)
            return matrix._replace(tensor=matrix.tensor.view(matrix.tensor.dtype.bytes(offset)))

        a, b = self._stack("a", job.a.tensor, strides[0]), self._stack("b", job.b.tensor, strides[1])
        c = self._stack("c", target.c.tensor, 0, packed=target.sequential)
        work = []
        for index in range(total):
            bias = job.bias
            if bias and self.config.is_bias_batch:
                bias = bias.view((turn * total + index) * job.n * bias.dtype.size)
            product = replace(job, a=pick(a, counts[0], index), b=pick(b, counts[1], index), bias=bias)
            work.append((product, target._replace(c=pick(c, total, index), sequential=False)))
        return work

    def _batch_by_counts(
        self,
        tensor: BaseTensor,
        batch_a: int,
        batch_b: int,
        en_sequential_write: bool,
        matrix_stride_a: int = 0,
        matrix_stride_b: int = 0,
        matrix_stride_c: int = 0,
        en_partial_sum: bool | None = None,
        en_atomic: int | None = None,
        sync: bool = True,
        wait_iterate_batch: bool | None = None,
    ) -> None:
        name, atomic = "iterate_batch", en_atomic or 0
        place = self._in_gm(name, tensor, atomic)
        target = self.target(name, place, en_sequential_write, atomic)
        work = self._batch(name, target, (batch_a, batch_b), (matrix_stride_a, matrix_stride_b))
        end = self._run(name, work, bool(en_partial_sum))
        self._deliver(name, tensor, place, end - place.address, sync)

    def _batch_as_set(
        self,
        tensor: BaseTensor,
        en_partial_sum: bool,
        en_atomic: int,
        en_sequential_write: bool,
        matrix_stride_a: int = 0,
        matrix_stride_b: int = 0,
        matrix_stride_c: int = 0,
    ) -> None:
        strides = (matrix_stride_a, matrix_stride_b, matrix_stride_c)
        self._batch_by_counts(tensor, *self.batches, en_sequential_write, *strides, en_partial_sum, en_atomic)

    _iterate_batch = call(_batch_by_counts, _batch_as_set, name="iterate_batch")
    _iterate_batch_as_set = call(_batch_as_set, name="iterate_batch")

    def iterate_batch(self, *args: Any, **kwargs: Any) -> None:
        # The second argument is a flag in the cube-only form, and a batch count in the other.
        # Overload matching takes a bool for an int, so test for a bool here.
        as_set = len(args) > 1 and isinstance(args[1], bool)
        (self._iterate_batch_as_set if as_set else self._iterate_batch)(*args, **kwargs)

    @call
    def iterate_n_batch(
        self,
        batch_loop: int,
        batch_a: int,
        batch_b: int,
        en_sequential_write: bool,
        matrix_stride_a: int = 0,
        matrix_stride_b: int = 0,
        matrix_stride_c: int = 0,
        sync: bool = True,
        wait_iterate_batch: bool = False,
    ) -> None:
        name = "iterate_n_batch"
        target = self.target(name, self._own_workspace(name), en_sequential_write)
        self.rewind()
        for turn in range(batch_loop):
            work = self._batch(name, target, (batch_a, batch_b), (matrix_stride_a, matrix_stride_b), turn)
            place = work[0][1].c.tensor
            self.ready.append((place, self._run(name, work) - place.address, self.channel.unanswered))
        if sync:
            self.channel.wait(name)

    def _get_batch(
        self, tensor: LocalTensor, batch_a: int, batch_b: int, en_sequential_write: bool = False, sync: bool = True
    ) -> None:
        self._next_ready("get_batch_tensor_c", tensor)

    def _get_batch_place(self, batch_a: int, batch_b: int, en_sequential_write: bool = False, sync: bool = True) -> Any:
        return self._next_ready("get_batch_tensor_c", None)

    get_batch_tensor_c = call(_get_batch, _get_batch_place, name="get_batch_tensor_c")

    def wait_iterate_all(self) -> None:
        self.channel.wait("wait_iterate_all")

    def wait_iterate_batch(self) -> None:
        self.channel.wait("wait_iterate_batch")

    def wait_get_tensor_c(self) -> None:
        self.channel.wait("wait_get_tensor_c")

    def end(self) -> None:
        """From its first `iterate` until now, the cube core serves this vector core alone."""
        issue(scalar_step("end"))
        if self.job and self.job is self.channel.engine.summed:
            with self.channel.request("end") as engine:
                engine.release()
                engine.free_sums()
            self.channel.give_way()
        self.rewind()

"""Runs one launch of a kernel, in any language."""

from collections.abc import Callable, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from io import StringIO
from threading import RLock

import numpy as np

from emulator.api.frontend import Frontend, using
from emulator.api.tensor import GlobalAddress
from emulator.isa.hardware import Space
from emulator.isa.layout import Array
from emulator.isa.unwritten_bytes import Ranges
from emulator.machine.device import device
from emulator.machine.grid import Grid, ScalarReads, plan_cores
from emulator.machine.guards.unwritten import check_results
from emulator.machine.memory import Memory
from emulator.run.finish import Result, initial_bytes_of
from emulator.run.hardware_order import changed_reads, reorder
from emulator.run.run import Revise, Run
from emulator.run.sampling import chosen_blocks
from emulator.run.store import Header
from emulator.trace.model import Launch, Schedule, gm_base

MAX_BLOCKS = 65535
# There is one device, so launches from several threads take turns. A front end may hold this while it prepares one.
device_lock = RLock()


class KernelType(Enum):
    AIV_ONLY = 0
    AIC_ONLY = 1
    MIX_AIV_HARD_SYNC = 2
    MIX_AIC_HARD_SYNC = 3
    MIX_AIV_1_0 = 4
    MIX_AIC_1_0 = 5
    MIX_AIC_1_1 = 6
    MIX_AIC_1_2 = 7


# The cube cores and vector cores of a block.
CORES = {
    KernelType.AIV_ONLY: (0, 1),
    KernelType.MIX_AIV_HARD_SYNC: (0, 1),
    KernelType.MIX_AIV_1_0: (0, 1),
    KernelType.AIC_ONLY: (1, 0),
    KernelType.MIX_AIC_HARD_SYNC: (1, 0),
    KernelType.MIX_AIC_1_0: (1, 0),
    KernelType.MIX_AIC_1_1: (1, 1),
    KernelType.MIX_AIC_1_2: (1, 2),
}


@dataclass(frozen=True, eq=False)
class DeviceArray:
    host: Array  # For its type and shape.
    memory: Memory
    unfilled: Ranges = ()  # Bytes that the front end knows were never written.

    @classmethod
    def of(cls, host: Array, name: str, index: int) -> "DeviceArray":
        """The launch's array number `index`. The kernel writes to a copy, unless `memory.borrowed` is cleared."""
        data = np.ascontiguousarray(host, host.dtype.newbyteorder("=")).reshape(-1).view(np.uint8)
        return cls(host, Memory(Space.GM, name, data, gm_base(index)))


@dataclass(frozen=True, kw_only=True)
class Spec:
    kernel: str
    frontend: Frontend
    blocks: int
    arrays: Sequence[DeviceArray]
    kernel_type: KernelType = KernelType.AIV_ONLY
    auto_sync: bool = True  # The compiler orders the scalar unit and the vector unit's own instructions.
    insert_sync: bool = False  # The compiler orders everything, and drops the kernel's own flags.
    cube_only: bool = False  # A cube core runs its Matmul calls itself.
    workspace: GlobalAddress | None = None  # What get_sys_workspace gives.
    repeatable: bool = True  # The cores can run the body again, from its start.
    # For the host's side of the launch. What they report counts as the launch's.
    on_start: Callable[[], None] = lambda: None
    on_end: Callable[[], None] = lambda: None


def launch(run: Run, spec: Spec, body: Callable[[], None]) -> None:
    """Each core calls `body`. Raises KernelStop if a finding ends the launch; its steps are recorded anyway."""
    run.check_process()
    with device_lock:
        for array in spec.arrays if run.hardware_order else ():
            array.memory.initial = array.memory.data.copy()
        _launch(run, spec, body, partial(_in_hardware_order, run, spec, body) if run.hardware_order else None)
        for index, array in enumerate(spec.arrays):
            if array.memory.written:
                run.host.remember(run.launches - 1, index, array.host)


def _launch(
    run: Run, spec: Spec, body: Callable[[], None], revise: Revise | None, reads: ScalarReads | None = None
) -> None:
    chip, blocks = device.chip, spec.blocks
    cores = plan_cores(chip, blocks, *CORES[spec.kernel_type])
    syncs_cores = spec.kernel_type not in (KernelType.AIV_ONLY, KernelType.AIC_ONLY)
    sample = chosen_blocks(blocks, run.sample)
    options = {"insert_sync": spec.insert_sync, "cube_only": spec.cube_only, "syncs_cores": syncs_cores}
    grid = Grid(chip, blocks, cores, **options, sample=sample)
    grid.forced_reads = reads or {}
    arrays = [replace(run.describe(array.memory, array.host), unfilled=array.unfilled) for array in spec.arrays]
    header = Header(
        spec.kernel,
        chip,
        blocks,
        cores,
        arrays,
        spec.auto_sync,
        spec.insert_sync,
        run.l2,
        spec.frontend.language,
        sample,
    )
    memories = [array.memory for array in spec.arrays]
    with using(spec.frontend), run.recording(header, memories, grid.overflows.values(), revise):
        device.start_launch(grid, spec.workspace)
        watched = zip(spec.arrays, arrays, strict=True)
        device.unwritten.maybe_unfilled = {
            it.memory: array for it, array in watched if it.unfilled or run.host.has_unfilled
        }
        try:
            spec.on_start()
            grid.run(body)
            device.cross_core_flags.check_drained()
            check_results(device.unwritten)
            spec.on_end()
        finally:
            grid.close()
            device.end_launch()


def _in_hardware_order(run: Run, spec: Spec, body: Callable[[], None], first: Launch, result: Result) -> Result:
    """Gives the host the values of the estimated order. The recorded steps and the findings stay as they are."""
    memories = [array.memory for array in spec.arrays]
    initial = initial_bytes_of(memories)
    if not (times := result.schedule) or not (reordered := reorder(first, times, initial)):
        return result
    result = replace(result, racing_contents=reordered.contents)
    if reads := changed_reads(first, initial, reordered):
        # What the scalar unit computes is not recorded, so the kernel has to run again with what it really read.
        again = _run_again(run, spec, body, reads.by_place) if spec.repeatable else None
        if again is None:
            first.values |= reads.passed_on
        second, schedule = again or (first, times)
        reordered = reorder(second, schedule, initial) or reordered
        if np.array_equal(second.core, first.core):
            result = replace(result, racing_contents=reordered.contents, values=second.values)
    for index, array in enumerate(spec.arrays):
        if array.memory.written:
            array.memory.data[...] = data = reordered.memories[Space.GM, index]
            if array.host.flags.writeable and not np.may_share_memory(array.host, array.memory.data):
                array.host[...] = data.view(array.host.dtype.newbyteorder("=")).reshape(array.host.shape)
    return result


def _run_again(run: Run, spec: Spec, body: Callable[[], None], reads: ScalarReads) -> tuple[Launch, Schedule] | None:
    """Unseen by the user. None if the kernel does not get to its end with those values."""
    found = []

    def keep(launch: Launch, result: Result) -> Result:
        found.append((launch, result.schedule) if result.schedule else None)
        return result

    for array in spec.arrays:
        array.memory.rewind()
    unseen = Run(sink=lambda record: None, l2=run.l2, sample=run.sample, max_steps=min(run.max_steps, 4 * run.steps))
    with redirect_stdout(StringIO()), suppress(Exception):
        _launch(unseen, replace(spec, on_start=lambda: None, on_end=lambda: None), body, keep, reads)
    return found[0] if found else None

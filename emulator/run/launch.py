"""Runs one launch of a kernel, in any language."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from threading import RLock

import numpy as np

from emulator.api.frontend import Frontend, using
from emulator.api.tensor import GlobalAddress
from emulator.isa.hardware import Space
from emulator.isa.layout import Array
from emulator.machine.device import device
from emulator.machine.grid import Grid, plan_cores
from emulator.machine.guards.unwritten import check_results
from emulator.machine.memory import Memory
from emulator.run.run import Run
from emulator.run.sampling import chosen_blocks
from emulator.run.store import Header
from emulator.trace.model import gm_base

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
    # For the host's side of the launch. What they report counts as the launch's.
    on_start: Callable[[], None] = lambda: None
    on_end: Callable[[], None] = lambda: None


def launch(run: Run, spec: Spec, body: Callable[[], None]) -> None:
    """Each core calls `body`. Raises KernelStop if a finding ends the launch; its steps are recorded anyway."""
    run.check_process()
    with device_lock:
        _launch(run, spec, body)


def _launch(run: Run, spec: Spec, body: Callable[[], None]) -> None:
    chip, blocks = device.chip, spec.blocks
    cores = plan_cores(chip, blocks, *CORES[spec.kernel_type])
    syncs_cores = spec.kernel_type not in (KernelType.AIV_ONLY, KernelType.AIC_ONLY)
    sample = chosen_blocks(blocks, run.sample)
    options = {"insert_sync": spec.insert_sync, "cube_only": spec.cube_only, "syncs_cores": syncs_cores}
    grid = Grid(chip, blocks, cores, **options, sample=sample)
    arrays = [run.describe(array.memory, array.host) for array in spec.arrays]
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
    with using(spec.frontend), run.recording(header, [array.memory for array in spec.arrays]):
        device.start_launch(grid, spec.workspace)
        try:
            spec.on_start()
            grid.run(body)
            device.cross_core_flags.check_drained()
            check_results(device.unwritten)
            spec.on_end()
        finally:
            grid.close()
            device.end_launch()

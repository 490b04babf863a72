"""Joins a Matmul to its cube core."""

from emulator.api.cube.modes import scalar_step
from emulator.api.forms import call
from emulator.api.matmul.channel import Channel, engine_of
from emulator.api.matmul.client import Matmul
from emulator.api.matmul.settings import misuse
from emulator.api.matmul.templates import static_tiling
from emulator.api.matmul.tiling import TCubeTiling
from emulator.api.pipe import TPipe
from emulator.api.tensor import GlobalAddress
from emulator.machine.core import running
from emulator.machine.device import SYSTEM_WORKSPACE_BYTES, device
from emulator.machine.grid import KernelExit
from emulator.machine.guards.report import report, stop
from emulator.machine.issue import issue
from emulator.trace.recorder import recorder

MAX_OBJECTS = 4


def name_in_source(position: int | None) -> str | None:
    """Of the object at that place among the arguments, or else of the one whose `init` is called."""
    site = recorder.site
    return site.receiver("init") if position is None else site.argument("register_matmul", position, "matmul")


def join(matmul: Matmul, workspace: GlobalAddress | None, name: str | None) -> None:
    """A cube core that makes its own calls needs no workspace."""
    core, grid = running.core, device.grid
    cube = grid.group(core.info.group)[0]
    if not cube.info.cube:
        help = recorder.language.kernel_type_help("AIC_ONLY")
        misuse("a Matmul needs a cube core, and this launch has none", help)
    issue(scalar_step("register_matmul"))
    matmul.name = name or matmul.name
    matmul.link = Channel(cube, workspace)
    if workspace is None and core is cube:
        return
    core.matmuls.add((recorder.site, matmul.name))
    if len(core.matmuls) > MAX_OBJECTS:
        stop("capacity", f"a kernel has room for {MAX_OBJECTS} Matmul objects", "reuse one, with set_org_shape")
    if grid.mixed and not grid.cube_only:
        flags = device.cross_core_flags
        flags.reserved = max(flags.reserved, 2 * len(core.matmuls))
    if core is cube:
        start_serving()


def start_serving() -> None:
    """The running cube core takes its vector cores' requests from now on."""
    engine_of(running.core).serving = True


@call
def register_matmul(pipe: TPipe, workspace: GlobalAddress, matmul: Matmul, tiling: TCubeTiling | None = None) -> None:
    """In a mixed kernel the cube core stays here to serve its vector cores, so only they run the rest."""
    join(matmul, workspace, name_in_source(2))
    if tiling is not None:
        matmul.use_tiling(tiling)
    elif matmul.config.single_core_m:
        a, b, c = matmul.types.values()
        matmul.use_fields(static_tiling(matmul.config, a, b, c, matmul.bias_type))
    grid = device.grid
    if grid.mixed and running.core.info.cube and not grid.cube_only and not matmul.config.enable_mix_dual_master:
        if (size := matmul.channel.workspace_bytes) < SYSTEM_WORKSPACE_BYTES:
            report(
                "out-of-bounds",
                f"the workspace has {size:,} bytes, and the library reserves {SYSTEM_WORKSPACE_BYTES:,}",
                "pass np.zeros(16 * 1024 * 1024, np.uint8)",
                severity="warning",
            )
        raise KernelExit

"""Flags and barriers, within a core and between cores."""

from emulator.api.enums import HardEvent, MemDsbT, PipeID
from emulator.api.forms import call
from emulator.api.tensor import GlobalTensor, LocalTensor
from emulator.isa.hardware import BLOCK, Pipe, Space
from emulator.isa.soft_barrier import POST, poll_instruction, slots
from emulator.isa.sync import FIRST_RESERVED_ID, Event, Sync
from emulator.isa.unwritten_bytes import read_marks
from emulator.machine import flags
from emulator.machine.core import Core, running
from emulator.machine.cross_core import SYNC_ALL_IDS
from emulator.machine.device import device
from emulator.machine.event_flags import FLAG_IDS
from emulator.machine.guards.arguments import in_range, require_space
from emulator.machine.guards.report import report
from emulator.machine.guards.unwritten import first_read, place_of
from emulator.machine.issue import issue, wrong_core
from emulator.trace.finding import Bytes

EVENTS: dict[HardEvent, Event] = {
    event: (Pipe[source], Pipe[target]) for event in HardEvent for source, target in [event.name.split("_")]
}
PIPES = {PipeID[f"PIPE_{pipe.name}"]: pipe for pipe in Pipe}
SOFT_BARRIER_ID = 16  # Past the chip's ids, as the barrier in software takes none.


def flag_applies(name: str, event: Event, flag_id: int) -> bool:
    core = running.core
    if device.grid.insert_sync:
        return False
    if not core.pipes.issuperset(event):
        wrong_core(core, Sync(name=name))
        return False
    in_range(name, "event_id", flag_id, 0, FLAG_IDS - 1, "an event has the ids 0 to 7")
    return 0 <= flag_id < FLAG_IDS


@call
def set_flag(event: HardEvent, event_id: int = 0) -> None:
    core, pipes = running.core, EVENTS[event]
    if not flag_applies("set_flag", pipes, event_id):
        return
    if pipes[0] is pipes[1]:
        flags.barrier(core, pipes[0])
        return
    flags.set_flag(core, pipes, event_id)
    if event_id >= FIRST_RESERVED_ID and ~core.flags[pipes].taken & (1 << event_id) - 1:
        message = f"event id {event_id} is reserved for the system, and a flag of yours can collide with one of its"
        report("bad-parameter", message, "use an id from 0 to 5", severity="warning")


@call
def wait_flag(event: HardEvent, event_id: int = 0) -> None:
    pipes = EVENTS[event]
    if flag_applies("wait_flag", pipes, event_id) and pipes[0] is not pipes[1]:
        flags.wait_flag(running.core, pipes, event_id)


@call
def pipe_barrier(pipe: PipeID) -> None:
    core = running.core
    if pipe is not PipeID.PIPE_ALL and PIPES.get(pipe, Pipe.S) is Pipe.S:
        report("bad-parameter", f"pipe_barrier does not take {pipe.name} on this chip", "leave it out, or use PIPE_ALL")
    elif not device.grid.insert_sync and (pipe is PipeID.PIPE_ALL or PIPES[pipe] in core.pipes):
        flags.barrier(core, PIPES.get(pipe))


@call
def data_sync_barrier(arg0: MemDsbT) -> None:
    """The scalar unit's own accesses end before anything later starts."""
    flags.barrier(running.core, Pipe.S)


@call
def cross_core_set_flag(flag_id: int, mode_id: int, pipe: PipeID) -> None:
    core, source = running.core, PIPES.get(pipe, Pipe.S)
    in_range("cross_core_set_flag", "flag_id", flag_id, 0, 15, "only an id's low four bits count")
    mode = min(in_range("cross_core_set_flag", "mode_id", mode_id, 0, 2), 2)
    if source is Pipe.S or source not in core.pipes:
        names = ", ".join(f"PIPE_{pipe.name}" for pipe in core.info.pipes[1:])
        report(
            "bad-parameter",
            f"cross_core_set_flag cannot follow {pipe.name} on {core.name}; it takes {names}",
            "name the pipe whose work the other core must wait for",
        )
    step = Sync(
        name="cross_core_set_flag",
        pipe=source if source in core.pipes else Pipe.S,
        before=core.info.pipes if pipe is PipeID.PIPE_ALL else (),
        sets=True,
        flag_id=flag_id & 15,
        cross_core=True,
    )
    device.cross_core_flags.set(core, step, mode)


@call
def cross_core_wait_flag(flag_id: int, mode_id: int = 0, pipe: PipeID = PipeID.PIPE_S) -> None:
    in_range("cross_core_wait_flag", "flag_id", flag_id, 0, 15, "only an id's low four bits count")
    device.cross_core_flags.wait(running.core, "cross_core_wait_flag", flag_id & 15)


def _sync_all_by_hardware(is_aiv_only: bool = True) -> None:
    cores = [other for other in device.grid.cores if not (is_aiv_only and other.info.cube)]
    if running.core in cores:
        device.cross_core_flags.check_hardware_barrier(running.core)
        _barrier(cores, SYNC_ALL_IDS[-1])


def _sync_all_by_polling(
    gm_workspace: GlobalTensor, ub_workspace: LocalTensor, used_cores: int = 0, is_aiv_only: bool = True
) -> None:
    core, grid = running.core, device.grid
    cores = [other for other in grid.cores if not other.info.cube]
    if core.info.cube:
        return
    require_space("sync_all", "ub_workspace", ub_workspace, Space.UB)
    in_range("sync_all", "used_cores", used_cores, 0, len(cores), "the barrier waits for ever for cores that never run")
    count = min(used_cores, len(cores)) if used_cores > 0 else grid.blocks if is_aiv_only else len(cores)
    cores = cores[:count] if used_cores > 0 else cores
    if core in cores:
        passed = device.cross_core_flags.soft_barriers
        if not passed[gm_workspace.address]:
            check_zeroed("sync_all", gm_workspace, count)
        own = min(core.info.group if is_aiv_only and not used_cores else core.info.block, count - 1) * BLOCK
        counter = int(gm_workspace.view(own).peek(slots(1))[0, 0]) % (1 << 30) + 1
        _barrier(cores, SOFT_BARRIER_ID)
        passed[gm_workspace.address] = True
        issue(POST, gm_workspace.view(own), ub_workspace.view(own), value=counter)
        issue(poll_instruction(count), ub_workspace, gm_workspace, value=counter)


def check_zeroed(call: str, workspace: GlobalTensor, count: int) -> None:
    memory = workspace.memory
    inside = max(0, min(count, (memory.base + len(memory.data) - workspace.address) // BLOCK))
    counters = workspace.peek(slots(inside))[:, 0]
    if not memory.read:
        first_read(device.unwritten, memory)
    marks = read_marks(place_of(workspace), slots(inside))
    unfilled = marks is not None and bool(marks[:, 0].any())
    if unfilled or counters.any():
        slot = int((counters if marks is None or not unfilled else marks[:, 0]).nonzero()[0][0])
        holds = "was never filled" if unfilled else f"holds {counters[slot]}"
        counter = f"the counter of core {slot}" if call == "sync_all" else "its slot"
        report(
            "uninitialized" if unfilled else "bad-parameter",
            f"{call} needs a workspace of zeros, and {counter} in {memory.name} {holds},"
            " so a core can pass early or wait for ever",
            "zero it on the host before each launch, or have every core zero all of it first",
            # Equal counters, as an earlier launch leaves them, still work.
            severity="warning" if (counters == counters[0]).all() else "error",
            bytes=Bytes(Space.GM, workspace.address + slot * BLOCK, workspace.address + (slot + 1) * BLOCK),
        )


def _barrier(cores: list[Core], flag_id: int) -> None:
    core, cross = running.core, device.cross_core_flags
    step = Sync(name="sync_all", before=core.info.pipes, sets=True, flag_id=flag_id, cross_core=True)
    cross.arrive(core, step, cores, cores)
    cross.wait(core, "sync_all", flag_id)


sync_all = call(_sync_all_by_hardware, _sync_all_by_polling, name="sync_all")

"""Flags and barriers, within a core and between cores."""

from emulator.api.enums import HardEvent, MemDsbT, PipeID
from emulator.api.forms import call
from emulator.api.tensor import GlobalTensor, LocalTensor
from emulator.isa.hardware import Pipe
from emulator.isa.sync import FIRST_RESERVED_ID, Event, Sync
from emulator.machine import flags
from emulator.machine.core import running
from emulator.machine.device import device
from emulator.machine.event_flags import FLAG_IDS
from emulator.machine.guards.arguments import in_range
from emulator.machine.guards.report import report
from emulator.machine.issue import wrong_core

EVENTS: dict[HardEvent, Event] = {
    event: (Pipe[source], Pipe[target]) for event in HardEvent for source, target in [event.name.split("_")]
}
PIPES = {PipeID[f"PIPE_{pipe.name}"]: pipe for pipe in Pipe}
SYNC_ALL_ID = 14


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
    _sync_all(0, is_aiv_only)


def _sync_all_by_polling(
    gm_workspace: GlobalTensor, ub_workspace: LocalTensor, used_cores: int = 0, is_aiv_only: bool = True
) -> None:
    _sync_all(used_cores, is_aiv_only)


def _sync_all(used_cores: int, is_aiv_only: bool) -> None:
    core = running.core
    cores = [other for other in device.grid.cores if not (is_aiv_only and other.info.cube)]
    cores = [other for other in cores if not used_cores or other.info.block < used_cores]
    if core in cores:
        step = Sync(name="sync_all", before=core.info.pipes, sets=True, flag_id=SYNC_ALL_ID, cross_core=True)
        cross = device.cross_core_flags
        cross.arrive(core, step, cores, cores)
        cross.wait(core, "sync_all", SYNC_ALL_ID)


sync_all = call(_sync_all_by_hardware, _sync_all_by_polling, name="sync_all")

"""How a vector core has its cube core do the work: messages, and data that is staged in the workspace."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache

from emulator.api.frontend import active
from emulator.api.matmul.engine import Engine
from emulator.api.tensor import BaseTensor, GlobalAddress, GlobalTensor
from emulator.isa.copy import copy_instruction, whole_blocks
from emulator.isa.dtype import DataType
from emulator.isa.hardware import CAPACITY, Pipe, Space
from emulator.isa.instruction import Instruction
from emulator.isa.sync import Sync
from emulator.machine.core import Core, running
from emulator.machine.device import SYSTEM_WORKSPACE_BYTES, device
from emulator.machine.flags import record
from emulator.machine.guards.arguments import require_space
from emulator.machine.guards.report import stop
from emulator.machine.issue import issue
from emulator.trace.recorder import recorder


@cache
def message(name: str, pipe: Pipe) -> Sync:
    """It is sent after the earlier work of a transfer pipe, and awaited by the scalar unit."""
    return Sync(name=name, pipe=pipe, sets=pipe is not Pipe.S, cross_core=True)


@contextmanager
def frame(name: str) -> Iterator[None]:
    """To the debugger a request is a call, to step into or over. A stop leaves it open."""
    recorder.enter(name)
    yield
    recorder.leave(name)


@lru_cache(1024)
def staging_copy(name: str, target: Space, dtype: DataType, size: int) -> Instruction:
    """The library orders these with the vector unit, in one direction."""
    source = Space.UB if target is Space.GM else Space.GM
    copy = copy_instruction(name, target, source, dtype, 1, size, size, size, None, False)
    return replace(copy, before=(Pipe.V,)) if target is Space.GM else replace(copy, after=(Pipe.V,))


def tensor_at(address: GlobalAddress) -> GlobalTensor:
    """Without a step."""
    tensor: GlobalTensor = active.frontend.subclasses[GlobalTensor]()
    tensor.point_at(address)
    return tensor


def engine_of(cube: Core) -> Engine:
    cube.matmul_engine = cube.matmul_engine or Engine()
    engine: Engine = cube.matmul_engine
    return engine


class JointCall:
    """The leader's call counts, once each other core has made the same call. All get its reply."""

    def __init__(self, leader: Core, *others: Core) -> None:
        self.leader = leader
        self.messages: dict[Core, list[int]] = {core: [] for core in others}
        self.replies: list[int] = []

    def await_others(self, name: str) -> list[int]:
        turn = len(self.replies)
        device.grid.wait(
            lambda: all(len(sent) > turn for sent in self.messages.values()),
            lambda: f"each core of its block must call {name}",
        )
        return [sent[turn] for sent in self.messages.values()]


class Channel:
    """In a cube-only kernel both ends are the same core, and there are no messages."""

    def __init__(self, cube: Core, workspace: GlobalAddress | None) -> None:
        self.core, self.cube = running.core, cube
        self.engine = engine_of(cube)
        self.workspace = tensor_at(workspace) if workspace else None
        self.workspace_bytes = self.workspace.end - self.workspace.address if self.workspace else 0
        self._followed: JointCall | None = None  # Until its reply is awaited.
        self.staging = device.stagings[self.core.info.physical]
        self.unanswered = -1  # The latest reply, until it is awaited.

    @contextmanager
    def request(self, name: str, joint_call: JointCall | None = None) -> Iterator[Engine]:
        """Steps inside are the cube core's."""
        core, engine = self.core, self.engine
        others = joint_call.await_others(name) if joint_call else []
        if core is self.cube:
            with frame(name):
                self._receive(name, others)
                yield engine
            return
        if device.grid.cube_only:
            help = "put it under `if api::ascend_is_aic():`"
            stop("bad-parameter", f"with matmul_cube_only, {name} does nothing on a vector core", help)
        device.grid.wait(lambda: engine.serving, lambda: "its cube core has not reached register_matmul")
        device.grid.wait(
            lambda: not engine.undrained or engine.client == core.index,
            lambda: "the other vector core keeps a tile in L0C, until it calls get_tensor_c or end",
        )
        sent = record(core, message(name, Pipe.MTE3))
        with device.grid.acting_as(self.cube), frame(name):
            engine.client = core.index
            received = record(self.cube, message(name, Pipe.S), sent)
            if self.staging.fetched >= 0:
                recorder.links += (received, self.staging.fetched)
                self.staging.fetched = -1
            self._receive(name, others)
            yield engine

    def _receive(self, name: str, messages: list[int]) -> None:
        for sent in messages:
            record(self.cube, message(name, Pipe.S), sent)

    def joint_call(self, owner: str, cube_leads: bool) -> JointCall:
        cores = device.grid.group(self.core.info.group)[not cube_leads :]
        joint_call: JointCall = self.engine.joint_calls.setdefault(owner, JointCall(*cores))
        return joint_call

    def follow(self, name: str, joint_call: JointCall, sync: bool) -> None:
        joint_call.messages[self.core].append(record(self.core, message(name, Pipe.MTE3)))
        self._followed = joint_call
        if sync:
            self.wait(name)

    def reply(self, name: str, joint_call: JointCall | None = None) -> int:
        """Inside a request: tell the client once the results so far are in GM."""
        if self.core is not self.cube:
            self.staging.answered = self.unanswered = record(self.cube, message(name, Pipe.FIX))
        if joint_call:
            answered = self.core is not self.cube
            joint_call.replies.append(self.unanswered if answered else record(self.cube, message(name, Pipe.FIX)))
        return self.unanswered

    def wait(self, name: str, reply: int | None = None) -> None:
        """For a reply; by default the latest."""
        if joint_call := self._followed:
            turn, self._followed = len(joint_call.messages[self.core]) - 1, None
            device.grid.wait(
                lambda: len(joint_call.replies) > turn, lambda: f"{joint_call.leader.name} has not called {name}"
            )
            reply = joint_call.replies[turn]
        reply = self.unanswered if reply is None else reply
        if reply >= 0:
            record(self.core, message(name, Pipe.S), reply)
            if reply == self.unanswered:
                self.unanswered = -1

    def give_way(self) -> None:
        """The cube core takes its two clients' requests in turn."""
        if self.core is not self.cube and device.grid.group_size > 2:
            device.grid.pause()

    def mirror(self, name: str, local: BaseTensor) -> BaseTensor:
        """The place in the workspace that stands for a tensor in UB."""
        require_space(name, "its tensor", local, Space.GM, Space.UB)
        if self.core is self.cube:
            stop("bad-parameter", f"{name} gets a tensor in UB, and a cube core has no UB", "pass a GlobalTensor")
        if self.workspace is None:
            message = f"{name} passes data through the workspace, and has none"
            stop("bad-parameter", message, "give register_matmul what api::get_sys_workspace() returns")
        mirror = self.workspace.view(self.core.info.physical * CAPACITY[Space.UB] + local.address, local.dtype)
        if mirror.address + local.end - local.address > mirror.end:
            stop(
                "capacity",
                f"{name} passes data through the workspace, which has only {self.workspace_bytes:,} bytes",
                f"give register_matmul a workspace of {SYSTEM_WORKSPACE_BYTES >> 20} MiB",
            )
        return mirror

    def to_gm(self, name: str, tensor: BaseTensor) -> BaseTensor:
        """An input, where the cube core can read it. The kernel may point its own tensor elsewhere afterwards."""
        if tensor.space in (Space.GM, Space.L1):
            return tensor.view()
        mirror = self.mirror(name, tensor)
        step = issue(
            staging_copy(name, Space.GM, tensor.dtype, whole_blocks(tensor.end - tensor.address)), mirror, tensor
        )
        for reader in (self.staging.fetched, self.staging.answered):
            if reader >= 0:
                recorder.links += (step, reader)
        return mirror

    def to_ub(self, name: str, tensor: BaseTensor, source: BaseTensor, size: int) -> None:
        self.staging.fetched = issue(staging_copy(name, Space.UB, tensor.dtype, size), tensor, source)

"""Synchronisation between vector cores through GM, and the scalar accesses that go past the cache."""

from dataclasses import replace
from functools import cache
from typing import Any

from emulator.api.forms import call
from emulator.api.scalars import converted, scalar
from emulator.api.sync import check_zeroed
from emulator.api.tensor import GlobalAddress, GlobalTensor, LocalTensor
from emulator.isa.hardware import BLOCK
from emulator.isa.instruction import Instruction
from emulator.isa.layout import Layout
from emulator.isa.scalar import uncached_instruction
from emulator.isa.soft_barrier import POST, poll_instruction
from emulator.machine import flags
from emulator.machine.core import running
from emulator.machine.device import device
from emulator.machine.guards.arguments import in_range
from emulator.machine.issue import issue
from emulator.trace.recorder import recorder

GROUP_SLOT = 512  # Bytes of a GroupBarrier's workspace for each core.


@cache
def _named(instruction: Instruction, name: str) -> Instruction:
    return replace(instruction, name=name)


def _post(name: str, slot: GlobalTensor, ub_workspace: LocalTensor, value: int) -> None:
    flags.barrier(running.core, None)
    issue(_named(POST, name), slot, ub_workspace, value=value)


def _slot(name: str, workspace: GlobalTensor, block_idx: int, event_id: int, is_aiv_only: bool) -> GlobalTensor:
    cores = device.grid.blocks * (1 if is_aiv_only else 2)
    in_range(name, "block_idx", block_idx, 0, sum(not core.info.cube for core in device.grid.cores) - 1)
    slot = workspace.view((cores * event_id + block_idx) * BLOCK)
    if name == "ib_set" and not device.signals.pending(slot.address):
        check_zeroed(name, slot, 1)
    return slot


@call
def ib_set(
    gm_workspace: GlobalTensor, ub_workspace: LocalTensor, block_idx: int, event_id: int, is_aiv_only: bool = True
) -> None:
    if not running.core.info.cube:
        slot, signals = _slot("ib_set", gm_workspace, block_idx, event_id, is_aiv_only), device.signals
        device.grid.wait(
            lambda: not signals.pending(slot.address),
            lambda: f"no core waits for the last signal of block {block_idx}, event {event_id}",
        )
        _post("ib_set", slot, ub_workspace, 1)
        signals.give("ib_set", slot.address)


@call
def ib_wait(
    gm_workspace: GlobalTensor, ub_workspace: LocalTensor, block_idx: int, event_id: int, is_aiv_only: bool = True
) -> None:
    if not running.core.info.cube:
        slot = _slot("ib_wait", gm_workspace, block_idx, event_id, is_aiv_only)
        device.signals.take("ib_wait", [slot.address], f"no core calls ib_set for block {block_idx}, event {event_id}")
        _post("ib_wait", slot, ub_workspace, 0)
        flags.barrier(running.core, None)


@call
def init_determine_compute_workspace(gm_workspace: GlobalTensor, ub_workspace: LocalTensor) -> None:
    core = running.core
    if not core.info.cube:
        _post("init_determine_compute_workspace", gm_workspace.view(core.info.group * BLOCK), ub_workspace, 0)
        if core.info.block == 0:  # It has the first turn.
            device.signals.give("init_determine_compute_workspace", (gm_workspace.address, 0))


@call
def wait_pre_block(gm_workspace: GlobalTensor, ub_workspace: LocalTensor) -> None:
    """Block 0 waits for the last block of the round before."""
    block, blocks = running.core.info.block, device.grid.blocks
    if not running.core.info.cube:
        missing = f"block {(block - 1) % blocks} does not call notify_next_block"
        missing += ", or init_determine_compute_workspace was not called" * (block == 0)
        flags.barrier(running.core, None)
        device.signals.take("wait_pre_block", [(gm_workspace.address, block)], missing)
        issue(_named(poll_instruction(blocks), "wait_pre_block"), ub_workspace, gm_workspace, value=0)


@call
def notify_next_block(gm_workspace: GlobalTensor, ub_workspace: LocalTensor) -> None:
    block, blocks = running.core.info.block, device.grid.blocks
    if not running.core.info.cube:
        _post("notify_next_block", gm_workspace.view(block % blocks * BLOCK), ub_workspace, 1)
        device.signals.give("notify_next_block", (gm_workspace.address, (block + 1) % blocks))


class GroupBarrier:
    """One group of vector cores waits until all of another have arrived."""

    def __init__(self, group_workspace: GlobalAddress, arrive_size: int, wait_size: int) -> None:
        self._address, self._arrive_size, self._wait_size = group_workspace.address, int(arrive_size), int(wait_size)

    @call
    def arrive(self, arrive_index: int) -> None:
        if not running.core.info.cube:
            index = in_range("arrive", "arrive_index", arrive_index, 0, self._arrive_size - 1)
            device.signals.give("arrive", ("group", self._address, index))

    @call
    def wait(self, wait_index: int) -> None:
        if not running.core.info.cube:
            index = in_range("wait", "wait_index", wait_index, 0, self._wait_size - 1)
            keys = [("group", self._address, each) for each in range(self._arrive_size)]
            device.signals.take("wait", keys, f"not all {self._arrive_size} cores of its GroupBarrier arrive", index)

    def get_workspace_len(self) -> int:
        return max(self._arrive_size, self._wait_size) * GROUP_SLOT


def _element(address: GlobalAddress) -> GlobalTensor:
    tensor = GlobalTensor()
    tensor.point_at(address)
    return tensor


@call
def read_gm_by_pass_dcache(addr: GlobalAddress) -> Any:
    """Cores signal each other this way, so the others get a turn, and the read follows the write that it sees."""
    device.grid.pause()
    element = _element(addr)
    step = issue(uncached_instruction(addr.dtype, writes=False), element)
    if (written := device.signals.uncached_writes.get(addr.address)) is not None:
        recorder.links += (step, written)
    return scalar(element.peek(Layout.dense(addr.dtype.numpy, 1)).item(), addr.dtype)


@call
def write_gm_by_pass_dcache(addr: GlobalAddress, value: float) -> None:
    instruction = uncached_instruction(addr.dtype, writes=True)
    device.signals.uncached_writes[addr.address] = issue(
        instruction, _element(addr), value=converted(value, addr.dtype)
    )

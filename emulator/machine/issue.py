"""Issues one instruction on the running core: records it, checks it and computes it."""

from typing import Any

from numpy import ndarray

from emulator.isa.execute import execute
from emulator.isa.hardware import Space
from emulator.isa.instruction import Instruction
from emulator.isa.layout import Array
from emulator.machine.core import Core, running
from emulator.machine.device import device
from emulator.machine.flags import check_not_held
from emulator.machine.guards import bounds, unwritten
from emulator.machine.guards.queues import used_after_free
from emulator.machine.guards.report import report
from emulator.machine.memory import Memory
from emulator.machine.tensor import Tensor
from emulator.trace.recorder import recorder


def issue(instruction: Instruction, *tensors: Tensor, value: Any = None, tile: int = -1) -> int:
    """Give one tensor per operand. Returns the step, or -1 if this kind of core compiles the call to nothing."""
    return issue_with(instruction, tensors, value, tile)


def issue_with(instruction: Instruction, tensors: tuple[Tensor, ...], value: Any = None, tile: int = -1) -> int:
    """The same, for the busiest callers."""
    core = running.core
    if instruction.pipe not in core.pipes or not instruction.spaces <= core.spaces:
        wrong_core(core, instruction)
        return -1
    if core.early_waits:
        check_not_held(core, instruction)
    view: Array | None
    plain, tainted, views, addresses = True, instruction.leaves_junk, [], []
    before = first_write = None
    for index, layout, span, align, reads, writes in instruction.plan:  # A zip would cost a tenth of this function.
        tensor = tensors[index]
        memory, address, lease = tensor.memory or tensor.lacks_memory(), tensor.address, tensor.lease
        base = memory.base
        if lease is not None:
            if tile < 0:
                tile = lease.tile
            if lease.state == "free":
                plain = False
        if base:
            if reads and not memory.read:
                unwritten.first_read(device.unwritten, memory)
            if writes and (earlier := memory.before_write(address, layout)) is not None:
                target, before = memory, (address, layout, earlier)
        if address % align or address < tensor.start or address + span > tensor.end or layout.index is not None:
            plain = False
            addresses.append(base + max(min(address - base, bounds.FAR), -bounds.FAR))
            continue
        if base:
            if memory.marks is not None:
                tainted = True
            view = ndarray(layout.shape, layout.dtype, memory.data, address - base, layout.strides)
        elif (view := memory.good.get((layout, address))) is None:
            view = ndarray(layout.shape, layout.dtype, memory.data, address, layout.strides)
            if not memory.keep_if_good(layout, address, view):
                if not index and not reads and layout.is_dense:
                    first_write = memory, address, span
                else:
                    tainted = True
        addresses.append(address)
        views.append(view)
    step = recorder.step(instruction, tile)
    recorder.addresses += addresses
    if value is not None:
        recorder.values[step] = value
    if not plain:
        check_operands(core, instruction, tensors, step)
    if tainted or not plain:
        unwritten.track(device.unwritten, instruction, tensors, step)
    elif first_write:
        Memory.mark_good(*first_write)
    if plain:
        instruction.run(views, value)
    else:
        execute(instruction, [(each.memory.data, each.address - each.memory.base) for each in tensors], value)
    if before is not None:
        target.after_write(step, before[0], before[1], before[2])
    return step


def check_operands(core: Core, instruction: Instruction, tensors: tuple[Tensor, ...], step: int) -> None:
    for index, tensor in enumerate(tensors):
        bounds.check(instruction, index, tensor, step, core.name)
        if tensor.lease is not None and tensor.lease.state == "free":
            used_after_free(tensor.lease, instruction.name, instruction.operand_name(index, recorder.site), step)


def wrong_core(core: Core, instruction: Instruction) -> None:
    """Both kinds of core run a mixed kernel's body, each skipping the other's work. Elsewhere it is a mistake."""
    if not device.grid.mixed and not device.grid.lacks_core:
        device.grid.lacks_core = True
        needs, kernel_type = ("vector", "AIV_ONLY") if core.info.cube else ("cube", "AIC_ONLY")
        crosses = Space.UB in instruction.spaces and len(instruction.spaces - {Space.GM}) > 1
        report(
            "bad-parameter",
            f"{instruction.name} needs a {needs} core, and this launch has none, so it does nothing",
            "UB and the cube's memories exchange data through GM"
            if crosses
            else recorder.language.kernel_type_help(kernel_type),
        )

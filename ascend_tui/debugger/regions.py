"""What lies where in the memories of the cursor's core, and which tensors its step uses."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.debugger.tensors import Tensor, named_tensors
from emulator.isa.hardware import Space
from emulator.isa.sync import Buffer, InitBuffer, QueueCall
from emulator.trace.accesses import Accesses, Use, uses
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch, gm_array

CUBE_SPACES = (Space.L1, Space.L0A, Space.L0B, Space.L0C, Space.BT, Space.FB)


@dataclass(frozen=True)
class Region:
    """A buffer or a part of one, a tensor that the kernel placed by itself, or an array in GM."""

    tensor: Tensor  # All of it, by the name of the nearest variable that points at it.
    buffer: Buffer | None = None
    named: bool = True  # False if no variable does.

    @property
    def short_name(self) -> str:
        return self.tensor.name.removeprefix("self.").removeprefix("this.")


@per_launch
def _buffers(launch: Launch, core: int) -> list[tuple[int, Buffer, np.dtype[Any]]]:
    """Each with the step that sets it up, and the type in which it is first written."""
    steps = launch.steps_of(core)
    kinds, firsts = np.unique(launch.instruction[steps], return_index=True)
    writes = Accesses.of(launch, steps).writes()
    found = []
    for first, kind in sorted(zip(steps[firsts].tolist(), kinds.tolist(), strict=True)):
        instruction = launch.instructions[kind]
        for buffer in instruction.buffers if isinstance(instruction, InitBuffer) else ():
            inside = (writes.address >= buffer.address) & (writes.address < buffer.address + buffer.size)
            operands = writes.where(inside & (writes.step > first)).within(buffer.space).operand
            dtype = writes.operands[operands[0]].layout.dtype if len(operands) else np.dtype(np.uint8)
            found.append((first, buffer, dtype))
    return found


def _overlap(a: Tensor, b: Tensor) -> bool:
    return a.space == b.space and a.address < b.end and b.address < a.end


def _filling(buffer: Buffer, dtype: np.dtype[Any]) -> Tensor:
    name = buffer.owner if buffer.depth is None else f"{buffer.owner}[{buffer.slot}]"
    return Tensor(name, buffer.space, buffer.address, dtype, (buffer.size // dtype.itemsize,))


def _parts(buffer: Buffer, whole: Tensor, inside: list[Tensor]) -> list[Region]:
    """A TBuf is cut where each variable starts. A queue's buffer goes by the first of them."""
    if not inside:
        return [Region(whole, buffer, named=False)]
    owners = {tensor.address: tensor for tensor in reversed(inside)}
    addresses = sorted(owners)[: None if buffer.depth is None else 1]
    edges = [*addresses, buffer.address + buffer.size]
    before = replace(whole, shape=((edges[0] - whole.address) // whole.dtype.itemsize,))
    return [Region(before, buffer, named=False)] * bool(before.length) + [
        Region(replace(owners[start], shape=((end - start) // owners[start].dtype.itemsize,)), buffer)
        for start, end in pairwise(edges)
    ]


class MemoryRegions:
    """The names that memory has at one moment."""

    def __init__(self, cursor: Cursor, frame: int = 0) -> None:
        self.cursor = cursor
        self.named = named_tensors(cursor, frame)
        self.arrays = [Tensor.whole(array) for array in cursor.launch.arrays]
        self.spaces = CUBE_SPACES if cursor.launch.cores[cursor.core].cube else (Space.UB,)

    @cached_property
    def regions(self) -> list[Region]:
        """The regions on the chip, by memory and address."""
        regions: list[Region] = []
        local = [tensor for tensor in self.named.values() if tensor.space in self.spaces and tensor.length]
        # Of two names for one place, the one in the running statement wins.
        spelled = " ".join(text for _, arguments in self.cursor.site.calls for _, text in arguments)
        local.sort(key=lambda tensor: not re.search(rf"(?<![\w.]){re.escape(tensor.name)}(?!\w)", spelled))
        for step, buffer, dtype in _buffers(self.cursor.launch, self.cursor.core):
            if step <= self.cursor.step:
                whole = _filling(buffer, dtype)
                # Memory that is set up again belongs to its latest owner.
                regions = [region for region in regions if not _overlap(region.tensor, whole)]
                regions += _parts(buffer, whole, [it for it in local if whole.holds(it.space, it.address)])
        for tensor in sorted(local, key=lambda tensor: tensor.address - tensor.end):
            if not any(region.tensor.holds(tensor.space, tensor.address) for region in regions):
                regions.append(Region(tensor))
        return sorted(regions, key=lambda region: (region.tensor.space, region.tensor.address))

    def regions_in(self, space: Space) -> list[Region]:
        if space == Space.GM:
            return [Region(array) for array in self.arrays]
        return [region for region in self.regions if region.tensor.space == space]

    def used(self, space: Space) -> int:
        """Bytes in some region."""
        used = covered_to = 0
        for tensor in (region.tensor for region in self.regions_in(space)):
            used += max(0, tensor.end - max(covered_to, tensor.address))
            covered_to = max(covered_to, tensor.end)
        return used

    def tensor_of(self, use: Use) -> Tensor:
        """The one that an operand of the cursor's step is a part of."""
        return replace(self._holder(use), score=use.operand.score)

    def _holder(self, use: Use) -> Tensor:
        space, address, dtype = use.operand.space, use.address, use.operand.layout.dtype
        spelled = self.cursor.instruction.operand_name(use.index, self.cursor.site)
        array = self.arrays[int(gm_array(address))] if space == Space.GM else None
        if array and len(array.shape) > 1 and array.dtype == dtype:
            return array  # Its rows and columns say more than a flat tensor's name.
        named = [tensor for tensor in self.named.values() if tensor.space == space and tensor.address <= address]
        meant = [tensor for tensor in named if re.match(rf"{re.escape(tensor.name)}(?!\w)", spelled)]
        holders = sorted((tensor for tensor in named if tensor.holds(space, address)), key=lambda it: it.dtype != dtype)
        others = [array] if array else [it.tensor for it in self.regions if it.tensor.holds(space, address)]
        for tensor in (*meant, *holders, *others):
            if (address - tensor.address) % dtype.itemsize == 0 and tensor.address <= address:
                length = (tensor.end - tensor.address) // dtype.itemsize
                return tensor if tensor.dtype == dtype else replace(tensor, dtype=dtype, shape=(length,))
        return Tensor(spelled, space, address, dtype, (-(-use.operand.layout.span // dtype.itemsize),))

    @cached_property
    def operands(self) -> list[tuple[Use, Tensor]]:
        """The operands of the step, targets first."""
        ordered = sorted(uses(self.cursor.launch, self.cursor.step), key=lambda use: not use.operand.access.writes)
        return [(use, self.tensor_of(use)) for use in ordered]

    @property
    def queued(self) -> Tensor | None:
        """What the step's queue call hands on."""
        call = self.cursor.instruction
        buffer = call.buffer if isinstance(call, QueueCall) else None
        return next((region.tensor for region in self.regions if buffer and region.buffer == buffer), None)

    @property
    def tensors(self) -> list[Tensor]:
        """All that can be looked at: the step's, the variables, the other buffers, and the launch's arrays."""
        named = [tensor for tensor in self.named.values() if tensor.space in (Space.GM, *self.spaces)]
        unnamed = [region.tensor for region in self.regions if not region.named]
        return list(dict.fromkeys([*(tensor for _, tensor in self.operands), *named, *unnamed, *self.arrays]))

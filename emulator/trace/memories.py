"""The memories of a recorded launch, on which its steps can be executed again in any order."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from emulator.isa.execute import POISON, execute, gather
from emulator.isa.hardware import CAPACITY, Space
from emulator.isa.layout import Array
from emulator.trace.accesses import all_accesses
from emulator.trace.cache import per_launch
from emulator.trace.model import GlobalArray, Launch, gm_array

# Gives a GM array's bytes before the launch, as a copy that may be written to.
InitialBytes = Callable[[GlobalArray], Array]
MemoryKey = tuple[Space, int]  # With the index of the GM array, or of the core.


def initial_bytes(array: GlobalArray) -> Array:
    """From the recording, which stays as it is."""
    if array.file is None or not array.nbytes:
        return np.zeros(array.nbytes, np.uint8)
    return np.asarray(np.memmap(array.file, np.uint8, "c"))


@per_launch
def used_bytes(launch: Launch) -> dict[Space, int]:
    """A launch may have thousands of blocks, so each gets only as much of a memory as the launch uses."""
    accesses = all_accesses(launch)
    return {space: min(size, int(accesses.within(space).end.max(initial=0))) for space, size in CAPACITY.items()}


def locate(launch: Launch, space: Space, core: int, address: int) -> tuple[MemoryKey, int]:
    """The memory that an address lies in, and its offset there."""
    if space == Space.GM:
        index = gm_array(address)
        return (space, index), address - launch.arrays[index].base
    return (space, core), address


def operand_places(launch: Launch, step: int) -> list[tuple[MemoryKey, int]]:
    place = partial(locate, launch)
    core, operands = int(launch.core[step]), launch.instruction_at(step).operands
    return [place(each.space, core, at) for each, at in zip(operands, launch.addresses_at(step), strict=True)]


class Memories(dict[MemoryKey, Array]):
    """Each memory's bytes, from its first use on."""

    def __init__(self, launch: Launch, initial: InitialBytes = initial_bytes) -> None:
        self.launch = launch
        self._initial = initial

    def __missing__(self, key: MemoryKey) -> Array:
        space, index = key
        if space == Space.GM:
            self[key] = self._initial(self.launch.arrays[index])
        else:
            self[key] = np.full(used_bytes(self.launch)[space], POISON, np.uint8)
        return self[key]

    def copy_for(self, core: int) -> "Memories":
        """One in which a core can go on by itself."""
        other = Memories(self.launch, self._initial)
        other.update({key: data.copy() for key, data in self.items() if key[0] == Space.GM or key[1] == core})
        return other

    def read(self, step: int, operand: int) -> Array:
        """A copy of what an operand of a step holds now."""
        key, offset = operand_places(self.launch, step)[operand]
        data, layout = self[key], self.launch.instruction_at(step).operands[operand].layout
        if layout.index is None and 0 <= offset <= len(data) - layout.span:
            return np.ndarray(layout.shape, layout.dtype, data, offset, layout.strides).copy()
        return gather(data, offset, layout)

    def execute(self, step: int, contents: Mapping[int, Array] | None = None) -> None:
        """`contents` is as in `execute`."""
        places = [(self[key], offset) for key, offset in operand_places(self.launch, step)]
        execute(self.launch.instruction_at(step), places, self.launch.values.get(step), contents)

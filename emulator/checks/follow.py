"""Follows some bytes of a core forward through its steps, to where they become a result."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from emulator.isa.execute import MAX_STRAY_BYTES
from emulator.isa.hardware import Pipe, Space
from emulator.isa.high_level.formula import Formula
from emulator.isa.instruction import CubeInstruction, Instruction
from emulator.isa.layout import Array
from emulator.isa.unwritten_bytes import FIRST_DERIVED, Place, source_marks, target_marks, write_marks
from emulator.isa.vector.reductions import Reduction
from emulator.isa.vector.sorting import Sort
from emulator.trace.accesses import Accesses, array_accesses, final_writers
from emulator.trace.memories import operand_places, used_bytes
from emulator.trace.model import Launch, gm_array

MAX_FOLLOWED = 2000  # Steps that touch the bytes, or are next to one that does.
RUN = 8
NO_DATA = np.zeros(0, np.uint8)
MIXING = (Reduction, Formula, Sort, CubeInstruction)


@dataclass(frozen=True)
class Path:
    step: int  # The first to combine them with other elements, or else the first to read them.
    operand: int
    marked: Array  # The offsets of those elements in that operand.
    end: int  # The step that stores what is computed from them, or makes it a scalar.
    stored: Array  # The addresses in GM.


def follow(
    launch: Launch, after: int, space: Space, runs: Array, is_reader: Callable[[int, int], bool] = lambda *_: True
) -> Path | None:
    """From what the bytes hold after a step. It gives up unless `is_reader` takes the first step and operand."""
    planes = {each: np.zeros(size, np.uint8) for each, size in used_bytes(launch).items() if size}
    for start, end in runs.tolist():
        planes[space][max(start, 0) : max(end, 0)] = FIRST_DERIVED
    steps = launch.steps_of(int(launch.core[after]))
    steps = steps[(steps > after) & launch.has_operands[steps]]
    reader: tuple[int, int, Array] | None = None
    for step in islice(_near_marks(launch, steps, planes), MAX_FOLLOWED):
        instruction = launch.instruction_at(step)
        places = [Place(NO_DATA, planes.get(its), offset) for (its, _), offset in operand_places(launch, step)]
        if not _touches_marks(instruction, places):
            continue
        sources = source_marks(instruction, places)
        mixed = reader is not None and isinstance(launch.instruction_at(reader[0]), MIXING)
        for index, marks in sources.items():
            if reader is None and not is_reader(step, index):
                return None
            if reader is None or (isinstance(instruction, MIXING) and not mixed):
                reader = step, index, instruction.operands[index].layout.offsets()[marks > 0]
        if reader and sources and instruction.pipe is Pipe.S:
            return Path(*reader, step, np.zeros(0, np.int64))
        for index, result in target_marks(instruction, places, sources, by_value=False).items():
            layout, (_, plane, offset, _) = instruction.operands[index].layout, places[index]
            if plane is not None:
                write_marks(plane, offset, layout, result)
            elif reader and not isinstance(result, int):
                stored = np.sort(launch.addresses_at(step)[index] + layout.offsets()[(result > 0) & layout.enabled()])
                # Padding lies at the end. So a partial result that is stored first counts, even in a workspace.
                if len(stored) and ((mixed and result.flat[0]) or _stays(launch, step, stored)):
                    return Path(*reader, step, stored)
    return None


def _near_marks(launch: Launch, steps: Array, planes: dict[Space, Array]) -> Iterator[int]:
    """Those of the steps whose operands span a marked byte. The marks may change after each."""
    done, count = 0, 16
    while done < len(steps):
        if not any(plane.any() for plane in planes.values()):
            return
        part = Accesses.of(launch, steps[done : done + count])
        found = len(launch)
        for space, plane in planes.items():
            if len(marked := np.flatnonzero(plane > 0)):
                its = part.within(space)
                near = np.searchsorted(marked, its.address) < np.searchsorted(marked, its.end)
                found = min(found, int(its.step[near].min(initial=found)))
        if found == len(launch):
            done, count = done + count, 8 * count
            continue
        # Marked steps come in runs, and looking at one is cheaper than a search.
        done, count = int(np.searchsorted(steps, found)) + RUN, 16
        yield from steps[done - RUN : done].tolist()


def _stays(launch: Launch, step: int, stored: Array) -> bool:
    """Whether some of what a step stored is part of the launch's result, and not of a workspace."""
    if launch.instruction_at(step).atomic:
        return True
    reads = array_accesses(launch, gm_array(int(stored[0]))).reads()
    read_back = ((reads.step > step) & (reads.address <= stored[-1]) & (reads.end > stored[0])).any()
    return bool(not read_back and (final_writers(launch, stored) == step).any())


def _touches_marks(instruction: Instruction, places: list[Place]) -> bool:
    operands = instruction.operands
    return all(each.layout.nbytes <= MAX_STRAY_BYTES for each in operands) and any(
        place.marks is not None and place.marks[max(place.offset, 0) : place.offset + each.layout.span].any()
        for each, place in zip(operands, places, strict=True)
    )

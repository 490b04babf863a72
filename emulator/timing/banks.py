"""UB bank conflicts, from the real addresses and strides.

UB has 16 groups of 3 banks. Address bits 8..5 pick the group and bits 17..16 the bank. In one cycle a group serves
one read and one write, and a bank does only one of the two.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from math import ceil
from typing import NamedTuple

import numpy as np

from emulator.isa.hardware import BLOCK, Space
from emulator.isa.instruction import Access, Instruction, VectorInstruction
from emulator.isa.layout import Array
from emulator.timing import costs
from emulator.timing.instructions import repeat_cycles
from emulator.trace.model import Launch

GROUPS = 16
BANK_SHIFT = 11  # Of a block number.
MAX_STREAMS = 4


class Stream(NamedTuple):
    """An operand that the vector unit walks block by block."""

    operand: int
    access: Access
    blocks: int  # Per repeat.
    block_stride: int
    repeat_stride: int


def streams_of(instruction: Instruction) -> tuple[Stream, ...]:
    if not isinstance(instruction, VectorInstruction) or len(instruction.passes) != 1:
        return ()
    repeats = instruction.passes[0][2]
    return tuple(
        Stream(
            index,
            each.access,
            min(8, ceil(each.layout.nbytes / repeats / BLOCK)),
            each.block_stride,
            each.repeat_stride,
        )
        for index, each in enumerate(instruction.operands)
        if each.space == Space.UB
        and each.access != Access.SCRATCH
        and each.layout.index is None
        and 0 < repeats * BLOCK <= each.layout.nbytes
    )[:MAX_STREAMS]


def conflict_cycles(instruction: Instruction, addresses: Sequence[int]) -> int:
    """What conflicts add to an instruction whose operands lie at these addresses."""
    streams = streams_of(instruction)
    if not streams:
        return 0
    assert isinstance(instruction, VectorInstruction)
    op, itemsize, repeats = instruction.passes[0]
    firsts = tuple(addresses[stream.operand] // BLOCK for stream in streams)
    # The groups that a repeat touches recur after at most 16 repeats.
    return round(repeats * _stall(streams, firsts, min(repeats, GROUPS), repeat_cycles(op, itemsize)))


@lru_cache(maxsize=4096)
def _stall(streams: tuple[Stream, ...], firsts: tuple[int, ...], repeats: int, base: float) -> float:
    """Cycles lost per repeat."""
    lost = 0.0
    late: set[int] = set()  # A repeat's write happens during the next one's read.
    for repeat in range(repeats):
        reads: set[int] = set()
        writes: set[int] = set()
        for stream, first in zip(streams, firsts, strict=True):
            start = first + repeat * stream.repeat_stride
            blocks = [start + block * stream.block_stride for block in range(stream.blocks)]
            reads.update(blocks if stream.access.reads else ())
            writes.update(blocks if stream.access.writes else ())
        clash = not _banks(reads).isdisjoint(_banks(late))
        lost += max(base, _fullest_group(reads), _fullest_group(writes), 1 + clash * costs.READ_WRITE_CONFLICT) - base
        late = writes
    return lost / repeats


def _banks(blocks: set[int]) -> set[tuple[int, int]]:
    return {(block % GROUPS, block >> BANK_SHIFT) for block in blocks}


def _fullest_group(blocks: set[int]) -> int:
    counts = [0] * GROUPS
    for block in blocks:
        counts[block % GROUPS] += 1
    return max(counts)


def conflicts(launch: Launch, steps: Array) -> tuple[Array, Array]:
    """Which of these vector steps can conflict, and the cycles that each loses."""
    streams = [streams_of(instruction) for instruction in launch.instructions]
    steps = steps[np.array([bool(each) for each in streams], bool)[launch.instruction[steps]]]
    if not len(steps):
        return steps, steps
    # Steps cost the same if they agree in instruction, in each operand's group and bank, and in which operands are one.
    key = launch.instruction[steps].astype(np.int64)
    width = max(map(len, streams))
    operands = np.array([[each[at % len(each)].operand if each else 0 for at in range(width)] for each in streams])
    blocks = launch.addresses[launch.first_address[steps, None] + operands[key]].T // BLOCK
    for column in blocks:
        key = key << 6 | (column >> BANK_SHIFT & 3) << 4 | column % GROUPS
    for one, other in combinations(blocks, 2):
        key = key << 1 | (one == other)
    _, firsts, kind = np.unique(key, return_index=True, return_inverse=True)
    lost = [conflict_cycles(launch.instruction_at(step), launch.addresses_at(step)) for step in steps[firsts]]
    return steps, np.array(lost)[kind]

"""What an instruction costs before its addresses and the other cores are known."""

from math import ceil
from typing import NamedTuple

from emulator.isa.hardware import Pipe, Space
from emulator.isa.instruction import CubeInstruction, Instruction, Transfer, VectorInstruction
from emulator.isa.sync import InitBuffer, QueueCall, Sync
from emulator.timing import costs


class Cost(NamedTuple):
    issue: int  # On the scalar unit.
    hold: int  # Until its pipe can begin the next instruction.
    latency: int = 0  # From then until its result is there.
    slots: int = 1  # In its pipe's queue.


def cost_of(instruction: Instruction) -> Cost:
    if isinstance(instruction, Sync):
        latency = costs.CROSS_CORE_LATENCY if instruction.cross_core and instruction.sets else 0
        return Cost(costs.QUEUE_CALL if isinstance(instruction, QueueCall) else costs.FLAG, 0, latency)
    if isinstance(instruction, VectorInstruction):
        if (passes := len(instruction.passes)) > 1:
            slots = min(passes * costs.LIBRARY_SLOTS, costs.QUEUE_DEPTH)
            return Cost(passes * costs.LIBRARY_PASS, vector_cycles(instruction), slots=slots)
        return Cost(passes * costs.ISSUE, vector_cycles(instruction))
    if isinstance(instruction, CubeInstruction):
        return Cost(costs.ISSUE, cube_blocks(instruction) + costs.CUBE_OVERHEAD, costs.CUBE_LATENCY)
    if isinstance(instruction, Transfer):
        return transfer_cost(instruction)
    if isinstance(instruction, InitBuffer):
        return Cost(costs.INIT_BUFFER, 0)
    if instruction.pipe == Pipe.S:
        accesses = (costs.SCALAR_READ if each.access.reads else costs.SCALAR_WRITE for each in instruction.operands)
        return Cost(0, sum(accesses) or costs.ISSUE)
    written = sum(operand.layout.nbytes for operand in instruction.operands if operand.access.writes)
    return Cost(costs.ISSUE, 1 + written // costs.OTHER_PATH_RATE)


def fixed_cycles(instruction: Instruction) -> int:
    """The part of its hold that one call pays whatever its size."""
    if isinstance(instruction, VectorInstruction):
        return costs.VECTOR_OVERHEAD * len(instruction.passes)
    if isinstance(instruction, Transfer):
        return transfer_cost(instruction).hold - _path_cycles(instruction)
    return costs.CUBE_OVERHEAD if isinstance(instruction, CubeInstruction) else cost_of(instruction).hold


def repeat_cycles(op: str, itemsize: int) -> float:
    return costs.REPEAT_CYCLES.get(op, (1, 1))[itemsize > 2]


def vector_cycles(instruction: VectorInstruction) -> int:
    """Without bank conflicts between its own operands."""
    composite = len(instruction.passes) > 1
    total = 0.0
    for op, itemsize, repeats in instruction.passes:
        least = 2 if composite and op in costs.TWO_SOURCE_OPS else 1
        total += costs.VECTOR_OVERHEAD + repeats * max(repeat_cycles(op, itemsize), least)
    return round(total)


def cube_k(instruction: CubeInstruction) -> int:
    itemsize = instruction.operands[1].layout.dtype.itemsize
    depth = costs.CUBE_K_HF32 if instruction.hf32 and itemsize == 4 else costs.CUBE_K_BY_BYTES[itemsize]
    return 2 * depth if instruction.twice_as_deep else depth


def cube_blocks(instruction: CubeInstruction) -> int:
    return ceil(instruction.m / 16) * ceil(instruction.n / 16) * ceil(instruction.k / cube_k(instruction))


def _path_cycles(transfer: Transfer) -> int:
    target, source = (operand.space for operand in transfer.operands[:2])
    if transfer.converts_layout and target == Space.L1 and source == Space.GM:
        return transfer.rows * (costs.ND_TO_NZ_ROW + ceil(transfer.row_bytes / costs.ND_TO_NZ_RATE))
    return ceil(transfer.rows * transfer.row_bytes / costs.PATH_RATE.get((source, target), costs.OTHER_PATH_RATE))


def transfer_cost(transfer: Transfer) -> Cost:
    """For a copy to or from GM this is only the width of the path; `memory` adds the rest."""
    cycles, issue = _path_cycles(transfer), costs.ISSUE * transfer.issues
    if Space.GM in transfer.spaces:
        return Cost(issue, max(cycles, costs.COPY_INTERVAL * transfer.issues))
    if transfer.pipe == Pipe.V:
        return Cost(issue, cycles + costs.VECTOR_OVERHEAD)
    return Cost(issue, cycles + costs.LOAD_OVERHEAD * transfer.issues, costs.LOAD_LATENCY)

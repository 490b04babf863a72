"""Advice on the arithmetic: loops on the scalar unit, and bank conflicts."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from emulator.analysis.advice.evidence import Advice, above_memory, advice_at, by_site, critical_work, slack, worth
from emulator.analysis.bottleneck import verdict
from emulator.analysis.critical_path import critical_path
from emulator.analysis.usage import peak_bytes
from emulator.isa.hardware import BLOCK, CAPACITY, Pipe, Space
from emulator.isa.layout import Array
from emulator.timing import banks
from emulator.trace.model import Launch

LOOP_ACCESSES = 16  # So many scalar accesses with nothing in between are a loop over elements.
SAMPLES = 4  # Of a line's steps, on which an offset is tried: enough to meet each buffer of a queue.
MAX_LINES = 3
# Eight blocks are tried first, as that also keeps the operand aligned to a repeat.
SHIFTS = tuple(blocks * BLOCK for blocks in (8, *range(1, 8), *range(9, banks.GROUPS)))
ROW = banks.GROUPS * BLOCK  # Bytes after which the groups recur.
BANK_SPAN = BLOCK << banks.BANK_SHIFT


def scalar_loops(launch: Launch) -> Iterator[Advice]:
    accesses = np.array([each.pipe == Pipe.S and bool(each.operands) for each in launch.instructions])
    if not accesses.any():
        return
    path = critical_path(launch)
    inside = accesses[launch.instruction[path.steps]]
    run = np.cumsum(~inside)
    looping = inside & (np.bincount(run, inside)[run] >= LOOP_ACCESSES)
    steps, cycles = path.steps[looping], path.cycles[looping]
    if worth(launch, cycles.sum()):
        heaviest, _ = next(by_site(launch, steps, cycles))
        # Once the scalar unit runs ahead again, the copies between its loops can overlap too.
        overlap = slack(launch) if verdict(launch).bottleneck == Pipe.S else 0
        yield advice_at(
            launch,
            heaviest[0],
            "scalar-loop",
            min(cycles.sum() + overlap, above_memory(launch)),
            f"a loop reads or writes one element at a time: {len(np.unique(steps)):,} scalar accesses take"
            f" {cycles.sum() / launch.schedule.cycles:.0%} of the launch",
            "work on the whole tile with vector ops, which do 256 bytes a cycle; compare and select replace a branch",
        )


def bank_conflicts(launch: Launch) -> Iterator[Advice]:
    critical, _ = critical_work(launch, np.array([each.pipe == Pipe.V for each in launch.instructions]))
    steps, lost = banks.conflicts(launch, critical)
    if not worth(launch, min(lost.sum(), above_memory(launch))):
        return
    for mine, cycles in islice(by_site(launch, steps[lost > 0], lost[lost > 0]), MAX_LINES):
        remedy = _offset(launch, mine) or _stride(launch, mine[0])
        if remedy and cycles * 2 * MAX_LINES >= lost.sum():
            name = launch.instruction_at(mine[0]).name
            message = f"{name} loses {cycles / len(mine):,.0f} cycles each time to UB bank conflicts"
            yield advice_at(launch, mine[0], "bank-conflict", cycles, message, remedy)


class Move(NamedTuple):
    operand: int
    shift: int
    alone: bool  # Otherwise all that lies above it moves too, as it does when a TPipe's buffers are padded.


def _offset(launch: Launch, steps: Array) -> str | None:
    """The move of one operand that removes most of the conflicts, if there is any."""
    instruction = launch.instruction_at(steps[0])
    alike = steps[launch.instruction[steps] == launch.instruction[steps[0]]]
    samples = [launch.addresses_at(step) for step in alike[:SAMPLES]]
    lowest = {stream.operand: min(each[stream.operand] for each in samples) for stream in banks.streams_of(instruction)}

    def lost(move: Move) -> int:
        total = 0
        for each in samples:
            moves = [at == each[move.operand] if move.alone else at >= lowest[move.operand] for at in each]
            total += banks.conflict_cycles(instruction, (np.array(each) + np.array(moves) * move.shift).tolist())
        return total

    moves = [Move(operand, shift, alone) for alone in (False, True) for shift in SHIFTS for operand in lowest]
    # Other groups may only trade a clash of two reads for one of a read and a write. Another bank ends that too.
    used = peak_bytes(launch)[Space.UB]
    top = max(max(map(max, samples)) + max(each.layout.extent for each in instruction.operands), used)
    for operand, address in lowest.items():
        to_next_bank = -(address - address % ROW) % BANK_SPAN
        shifts = (to_next_bank + shift for shift in (0, *SHIFTS))
        moves += [Move(operand, shift, False) for shift in shifts if top + shift <= CAPACITY[Space.UB]]
    # Among equals, prefer a move that works whether or not the others follow.
    best = min(moves, key=lambda move: (lost(move), lost(move._replace(alone=not move.alone))))
    if lost(best) * 2 > lost(best._replace(shift=0)):
        return None
    name, address = instruction.operand_name(best.operand, launch.site_at(steps[0])), lowest[best.operand]
    how = (
        f"and leave the others where they are; in a TPipe, give it {ROW} spare bytes and slice"
        if best.alone
        else "with all that lies above it; in a TPipe, init a TBuf of that size just before it"
    )
    return f"move {name} up by {best.shift:,} bytes, from {address:#x} to {address + best.shift:#x}, {how}"


def _stride(launch: Launch, step: int) -> str | None:
    instruction = launch.instruction_at(step)
    # The more factors of two a stride has, the fewer groups it reaches.
    worst = max(banks.streams_of(instruction), key=lambda stream: stream.block_stride & -stream.block_stride)
    if worst.block_stride % 4 or not worst.block_stride:
        return None
    name = instruction.operand_name(worst.operand, launch.site_at(step))
    return (
        f"a block stride of {worst.block_stride} keeps {name} in the same few bank groups: pad each of its rows by"
        f" {BLOCK} bytes, for a stride of {worst.block_stride + 1}"
    )

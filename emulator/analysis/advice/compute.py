"""Advice on the arithmetic: loops on the scalar unit, and bank conflicts."""

from collections.abc import Iterator

import numpy as np

from emulator.analysis.advice.evidence import Advice, above_memory, advice_at, by_site, critical_work, share_text, worth
from emulator.analysis.critical_path import critical_path
from emulator.isa.hardware import BLOCK, Pipe
from emulator.isa.layout import Array
from emulator.timing import banks
from emulator.trace.model import Launch

LOOP_ACCESSES = 16  # So many scalar accesses with nothing in between are a loop over elements.
SAMPLES = 4  # Of a line's steps, on which an offset is tried: enough to meet each buffer of a queue.
MAX_LINES = 3
# In blocks. Eight is tried first, as it also keeps the operand aligned to a repeat.
SHIFTS = (8, *range(1, 8), *range(9, banks.GROUPS))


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
        yield advice_at(
            launch,
            heaviest[0],
            "scalar-loop",
            cycles.sum(),
            f"a loop reads or writes one element at a time: {len(np.unique(steps)):,} scalar accesses take"
            f" {share_text(launch, cycles.sum())} of the launch",
            "work on the whole tile with vector ops, which do 256 bytes a cycle; compare and select replace a branch",
        )


def bank_conflicts(launch: Launch) -> Iterator[Advice]:
    critical, _ = critical_work(launch, np.array([each.pipe == Pipe.V for each in launch.instructions]))
    steps, lost = banks.conflicts(launch, critical)
    if not worth(launch, min(lost.sum(), above_memory(launch))):
        return
    for (mine, cycles), _ in zip(by_site(launch, steps[lost > 0], lost[lost > 0]), range(MAX_LINES), strict=False):
        remedy = _remedy(launch, mine)
        if remedy and cycles * 2 * MAX_LINES >= lost.sum():
            name = launch.instruction_at(mine[0]).name
            message = f"{name} loses {cycles / len(mine):,.0f} cycles each time to UB bank conflicts"
            yield advice_at(launch, mine[0], "bank-conflict", cycles, message, remedy)


def _remedy(launch: Launch, steps: Array) -> str | None:
    instruction = launch.instruction_at(steps[0])
    alike = steps[launch.instruction[steps] == launch.instruction[steps[0]]]
    samples = [launch.addresses_at(step) for step in alike[:SAMPLES]]
    streams = banks.streams_of(instruction)

    def name(operand: int) -> str:
        return instruction.operand_name(operand, launch.site_at(steps[0]))

    def lost(operand: int, shift: int) -> int:
        """With one tensor moved, in every role that it has in the call."""
        moved = ([address + shift * (address == each[operand]) for address in each] for each in samples)
        return sum(banks.conflict_cycles(instruction, addresses) for addresses in moved)

    # Prefer the tensor that lies highest: padding in front of it moves nothing else that takes part.
    operands = sorted((stream.operand for stream in streams), key=lambda operand: -samples[0][operand])
    options = [(operand, blocks * BLOCK) for blocks in SHIFTS for operand in operands]
    options += [(operand, BLOCK << banks.BANK_SHIFT) for operand in operands if samples[0][operand] < 1 << 17]
    operand, shift = min(options, key=lambda option: lost(*option))
    if lost(operand, shift) * 2 <= lost(operand, 0):
        address = samples[0][operand]
        return (
            f"move {name(operand)} up by {shift:,} bytes, from {address:#x} to {address + shift:#x}, and leave the"
            " others where they are: pad the buffer before it, or give it spare room and slice"
        )
    strided = max(streams, key=lambda stream: stream.block_stride & -stream.block_stride)
    if strided.block_stride % 4 == 0 and strided.block_stride:
        return (
            f"a block stride of {strided.block_stride} keeps {name(strided.operand)} in the same few bank groups: pad"
            f" each of its rows by {BLOCK} bytes, for a stride of {strided.block_stride + 1}"
        )
    return None

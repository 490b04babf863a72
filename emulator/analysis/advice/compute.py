"""Advice on the arithmetic: loops on the scalar unit, reductions, and bank conflicts."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from emulator.analysis.advice.evidence import Advice, advice_at, by_site, critical_work, pays, rows_of, worth
from emulator.analysis.critical_path import critical_path
from emulator.analysis.lanes import is_sync
from emulator.analysis.trials import Gain, gain_of
from emulator.analysis.usage import peak_bytes
from emulator.analysis.words import spelled
from emulator.isa.hardware import BLOCK, CAPACITY, Pipe, Space
from emulator.isa.instruction import Instruction, VectorInstruction
from emulator.isa.layout import Array
from emulator.timing import banks, costs
from emulator.timing.workload import Workload
from emulator.trace.model import Launch

LOOP_ACCESSES = 16  # So many scalar accesses with nothing in between are a loop over elements.
VECTOR_CALLS, LANES = 3, 128  # What such a loop is taken to become: so many calls, with so many accesses a repeat.
LONG_REDUCTION = 32  # Repeats.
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
    if not worth(launch, cycles.sum()):
        return

    def vectorised(work: Workload) -> Workload:
        """Each loop becomes a few vector calls, which the scalar unit does not wait for."""
        order = np.argsort(work.core, kind="stable")
        inside = np.isin(launch.site[work.step[order]], launch.site[steps])
        follows = inside & np.append(False, inside[:-1])
        lengths = np.bincount(np.cumsum(~follows) - 1)[inside[~follows]]
        hold = VECTOR_CALLS * (costs.VECTOR_OVERHEAD + lengths // LANES)
        changed = work.with_costs(order[inside & ~follows], pipe=Pipe.V, hold=hold)
        return changed.take(np.sort(order[~follows]))

    if pays(launch, gain := gain_of(launch, vectorised)):
        yield advice_at(
            launch,
            next(by_site(launch, steps, cycles))[0][0],
            "scalar-loop",
            gain,
            f"a loop reads or writes one element at a time: {len(np.unique(steps)):,} scalar accesses take"
            f" {cycles.sum() / path.cycles.sum():.0%} of the cycles",
            "work on the whole tile with vector ops, which do 256 bytes a cycle; compare and select replace a branch",
        )


def slow_reductions(launch: Launch) -> Iterator[Advice]:
    """A reduction takes 7 cycles a repeat and an add 1 or 2, so long data is better halved by adds first."""
    repeats = np.array([_reduced_repeats(each) for each in launch.instructions])
    steps, cycles = critical_work(launch, repeats >= LONG_REDUCTION)
    if not worth(launch, cycles.sum()):
        return
    step = int(next(by_site(launch, steps, cycles))[0][0])
    name, kind = launch.instruction_at(step).name, launch.instruction[step]
    later = launch.steps_of(launch.core[step])[launch.number(step) :]
    later = later[(launch.pipe[later] == Pipe.V) & ~is_sync(launch)[later]]
    following = later[launch.site[later] != launch.site[step]][:1]
    # A call that reduces each repeat may be meant for rows. It is meant for one total if its results are reduced again.
    if not name.startswith("reduce_") and not repeats[launch.instruction[following]].any():
        return
    hold = 2 * repeats[kind] + costs.VECTOR_OVERHEAD * (int(repeats[kind]).bit_length() + 1)

    def halved(work: Workload) -> Workload:
        rows = np.flatnonzero(launch.instruction[work.step] == kind)
        return work.with_costs(rows, hold=np.minimum(hold, work.costs["hold"][rows]))

    if pays(launch, gain := gain_of(launch, halved)):
        message = f"{spelled(launch, name)} reduces {repeats[kind]} repeats at 7 cycles each"
        help = "combine the two halves of the data element by element until one repeat is left, and reduce only that"
        yield advice_at(launch, step, "slow-reduction", gain, message, help)


def _reduced_repeats(instruction: Instruction) -> int:
    if not isinstance(instruction, VectorInstruction) or "reduce" not in instruction.name:
        return 0
    return sum(repeats for op, _, repeats in instruction.passes if op.startswith(("whole_reduce", "repeat_reduce")))


def bank_conflicts(launch: Launch) -> Iterator[Advice]:
    critical, _ = critical_work(launch, np.array([each.pipe == Pipe.V for each in launch.instructions]))
    steps, lost = banks.conflicts(launch, critical)
    if not worth(launch, lost.sum()):
        return
    for mine, cycles in islice(by_site(launch, steps[lost > 0], lost[lost > 0]), MAX_LINES):
        remedy = _offset(launch, mine) or _stride(launch, mine[0])
        if remedy and pays(launch, gain := _gain_at_site(launch, mine[0], remedy.removes)):
            name = spelled(launch, launch.instruction_at(mine[0]).name)
            message = f"{name} loses {cycles / len(mine):,.0f} cycles each time to UB bank conflicts"
            yield advice_at(launch, mine[0], "bank-conflict", gain, message, remedy.help)


def _gain_at_site(launch: Launch, step: int, removed: float) -> Gain:
    def change(work: Workload) -> Workload:
        steps, lost = banks.conflicts(launch, work.step[launch.site[work.step] == launch.site[step]])
        rows = rows_of(work, steps)
        return work.with_costs(rows, hold=work.costs["hold"][rows] - np.rint(lost * removed))

    return gain_of(launch, change)


class Remedy(NamedTuple):
    help: str
    removes: float  # The share of the conflicts.


class Move(NamedTuple):
    operand: int
    shift: int
    alone: bool  # Otherwise all that lies above it moves too, as it does when a TPipe's buffers are padded.


def _offset(launch: Launch, steps: Array) -> Remedy | None:
    """The move of one operand that removes most of the conflicts, if there is any."""
    instruction = launch.instruction_at(steps[0])
    alike = steps[launch.instruction[steps] == launch.instruction[steps[0]]]
    samples = [launch.addresses_at(step) for step in alike[:SAMPLES]]
    lowest = {stream.operand: min(each[stream.operand] for each in samples) for stream in banks.streams_of(instruction)}

    # A slice cannot move away from another slice of its own tensor.
    tensors = {each: instruction.operand_name(each, launch.site_at(steps[0])).partition("[")[0] for each in lowest}
    if len({(tensors[each], lowest[each]) for each in lowest}) > len(set(tensors.values())):
        return None

    def lost(move: Move) -> int:
        total = 0
        for each in samples:
            moves = [at == each[move.operand] if move.alone else at >= lowest[move.operand] for at in each]
            total += banks.conflict_cycles(instruction, (np.array(each) + np.array(moves) * move.shift).tolist())
        return total

    moves = [Move(operand, shift, alone) for alone in (False, True) for shift in SHIFTS for operand in lowest]
    # A shift to another bank group may only turn a read-read conflict into a read-write one.
    # So also try moving each operand to the next bank.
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
    help = f"move {name} up by {best.shift:,} bytes, from {address:#x} to {address + best.shift:#x}, {how}"
    return Remedy(help, 1 - lost(best) / max(1, lost(best._replace(shift=0))))


def _stride(launch: Launch, step: int) -> Remedy | None:
    instruction = launch.instruction_at(step)
    # The more factors of two a stride has, the fewer groups it reaches.
    worst = max(banks.streams_of(instruction), key=lambda stream: stream.block_stride & -stream.block_stride)
    if worst.block_stride % 4 or not worst.block_stride:
        return None
    name = instruction.operand_name(worst.operand, launch.site_at(step))
    help = (
        f"a block stride of {worst.block_stride} keeps {name} in the same few bank groups: pad each of its rows by"
        f" {BLOCK} bytes, for a stride of {worst.block_stride + 1}"
    )
    return Remedy(help, 1.0)

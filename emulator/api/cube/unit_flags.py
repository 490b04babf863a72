"""Unit flags: with them an mmad and a fixpipe on the same part of L0C wait for each other, and need no other flag."""

from typing import Any

from emulator.isa.cube.fractal import SIDE, ceil_div
from emulator.isa.hardware import Space
from emulator.isa.instruction import CubeInstruction, Instruction
from emulator.machine.core import running
from emulator.machine.guards.modes import check_drained_whole
from emulator.machine.guards.report import related, report
from emulator.machine.issue import issue
from emulator.machine.registers import FlaggedResult, Setting
from emulator.machine.tensor import Tensor
from emulator.trace.recorder import recorder

WAITS, HANDS_OVER = 2, 3  # Both wait for the other unit, and only the second hands the range over to it.
PAIRING = "give the last mmad into a tile and each last fixpipe of its bytes unit_flag=3, or give all of them 0"


def issue_with_unit_flag(unit_flag: int, instruction: Instruction, *tensors: Tensor, value: Any = None) -> None:
    step, core = issue(instruction, *tensors, value=value), running.core
    if step < 0 or (unit_flag < WAITS and not core.unit_flag_results):
        return
    writes, start, end = _part_of_l0c(instruction, tensors)
    results = [each for each in core.unit_flag_results if each.start < end and start < each.end]
    if writes:
        _check_mmad(unit_flag, results, start, end, step, _fractals(instruction))
    else:
        _check_fixpipe(unit_flag, results, instruction, start, step)
    order_by_unit_flag(unit_flag, step, instruction, *tensors)


def order_by_unit_flag(unit_flag: int, step: int, instruction: Instruction, *tensors: Tensor) -> None:
    """The waits alone. A Matmul pairs its own flags, so they need no check."""
    if unit_flag < WAITS:
        return
    (writes, start, end), latest = _part_of_l0c(instruction, tensors), running.core.unit_flags
    for key in [key for key in latest if key[0] != writes and key[1] < end and start < key[2]]:
        # An mmad's result may leave in several parts, but a fixpipe frees its range once.
        recorder.links += (step, latest.pop(key) if writes else latest[key])
    if unit_flag >= HANDS_OVER:
        latest[writes, start, end] = step


def _part_of_l0c(instruction: Instruction, tensors: tuple[Tensor, ...]) -> tuple[bool, int, int]:
    """Whether an instruction writes it, and its start and end."""
    writes = instruction.operands[0].space is Space.L0C
    start = tensors[not writes].address
    return writes, start, start + instruction.operands[not writes].layout.span


def _fractals(instruction: Instruction) -> int:
    """Those of L0C that it touches."""
    if isinstance(instruction, CubeInstruction):
        return ceil_div(instruction.m, SIDE) * ceil_div(instruction.n, SIDE)
    matrices, rows, columns, _ = instruction.operands[1].layout.shape
    return matrices * ceil_div(rows, SIDE) * columns


def _check_mmad(unit_flag: int, results: list[FlaggedResult], start: int, end: int, step: int, fractals: int) -> None:
    if unit_flag < WAITS:
        return
    for result in results:
        running.core.unit_flag_results.remove(result)
        check_drained_whole(result)
        if not result.released and not result.reported:
            message = "mmad waits for ever for the unit flags of its part of L0C, which no fixpipe has cleared"
            where = related(result.set_by.site, "this mmad sets them, with unit_flag=3", result.set_by.step)
            report(
                "bad-parameter", message, f"{PAIRING}; an mmad that another adds to takes 2", [where], step=step
            ).met = step
    if unit_flag >= HANDS_OVER:
        running.core.unit_flag_results.append(FlaggedResult(start, end, Setting(recorder.site, step), fractals))


def _check_fixpipe(
    unit_flag: int, results: list[FlaggedResult], instruction: Instruction, start: int, step: int
) -> None:
    name = instruction.name
    if unit_flag < WAITS:
        for result in results:
            if not result.released:
                result.reported = True
                message = (
                    f"{name} has unit_flag={unit_flag}, so it neither waits for its mmad's unit flags nor clears them"
                )
                where = related(result.set_by.site, "this mmad has unit_flag=3", result.set_by.step)
                report("bad-parameter", message, PAIRING, [where], severity="warning", step=step).met = step
    elif all(start in result.released for result in results):
        why = "an earlier fixpipe has cleared" if results else "no mmad has set"
        message = f"{name} has unit_flag={unit_flag}, and waits for ever for unit flags in L0C that {why}"
        report("bad-parameter", message, PAIRING, step=step).met = step
    elif unit_flag >= HANDS_OVER:
        for result in results:
            result.released[start], result.last_release = _fractals(instruction), Setting(recorder.site, step)

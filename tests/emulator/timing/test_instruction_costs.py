"""What one instruction costs, against the rates in Huawei's tables of theoretical throughput."""

import pytest

from emulator.isa.copy import copy_instruction
from emulator.isa.cube.mmad import Hf32, mmad_instruction
from emulator.isa.dtype import float16, float32, int8
from emulator.isa.hardware import Pipe, Space
from emulator.isa.instruction import Access, Operand, Transfer, VectorInstruction
from emulator.isa.layout import Layout
from emulator.isa.scalar import get_value_instruction, set_value_instruction
from emulator.timing import costs
from emulator.timing.instructions import cost_of, fixed_cycles
from tests.support import run_body


def vector(*passes):
    return VectorInstruction(name="op", passes=passes)


@pytest.mark.parametrize(
    ("op", "of_half", "of_float"),
    [("add", 128, 64), ("exp", 32, 32), ("div", 32, 16), ("gatherb", 42, 21), ("gather", 5, 5)],
)
def test_elements_per_cycle(op, of_half, of_float):
    for size, rate in ((2, of_half), (4, of_float)):
        instruction = vector((op, size, 200))
        cycles = cost_of(instruction).hold - fixed_cycles(instruction)
        assert 200 * 256 / size / cycles == pytest.approx(rate, rel=0.02)


def test_a_high_level_call_pays_for_each_of_its_instructions():
    one, two = vector(("muls", 4, 10)), vector(("muls", 4, 10), ("muls", 4, 10))
    assert cost_of(two).hold == 2 * cost_of(one).hold
    assert cost_of(two).issue > 2 * cost_of(one).issue and cost_of(two).slots > 2  # It sets masks and barriers too.
    assert cost_of(vector(("muls", 4, 10), ("add", 4, 10))).hold == cost_of(two).hold + 10  # Its banks may conflict.


@pytest.mark.parametrize(
    ("dtype", "hf32", "shape", "blocks"),
    [
        (float16, None, (16, 16, 16), 1),
        (float16, None, (17, 33, 49), 2 * 3 * 4),
        (float16, Hf32.TO_EVEN, (32, 32, 32), 8),
        (int8, None, (16, 16, 33), 2),
        (float32, None, (16, 16, 16), 4),
        (float32, Hf32.TO_EVEN, (16, 16, 16), 2),
    ],
)
def test_the_cube_takes_a_cycle_for_each_block_that_is_begun(dtype, hf32, shape, blocks):
    instruction = mmad_instruction(dtype, *shape, False, False, hf32, False)
    assert cost_of(instruction).hold - fixed_cycles(instruction) == blocks
    assert cost_of(instruction).latency > 0


def test_a_copy_takes_a_cycle_for_each_width_of_its_path_but_at_least_its_interval():
    def hold(rows, row_bytes):
        return cost_of(copy_instruction("data_copy", Space.UB, Space.GM, int8, rows, row_bytes, 0, 0, None, False)).hold

    assert (hold(1, 12800), hold(4, 3200), hold(1, 12832), hold(1, 32)) == (100, 100, 101, costs.COPY_INTERVAL)


def test_a_scalar_waits_longer_for_a_read_than_for_a_write():
    read, write = (cost_of(make(Space.UB, float32)) for make in (get_value_instruction, set_value_instruction))
    assert read.hold > write.hold > 0


def test_a_flag_takes_time_to_reach_another_core_and_none_within_one():
    body = """
    flag(HardEvent.MTE2_V)
    asc.cross_core_set_flag(1, 0, PipeID.PIPE_MTE3)
    asc.cross_core_wait_flag(1, 0, PipeID.PIPE_S)
    """
    (launch,) = run_body(body, cores=2).launches
    *_, set_flag, wait_flag, signal, wait = launch.steps_of(0)
    start, end = launch.schedule.start, launch.schedule.end
    assert launch.pipe[signal] == Pipe.MTE3
    assert end[set_flag] == start[set_flag] and end[wait_flag] - end[set_flag] < 10
    assert costs.HIT_LATENCY / 2 <= end[wait] - start[signal] <= 2 * costs.HIT_LATENCY  # It goes by way of L2.


def transfer(target, source, pipe, **fields):
    operands = tuple(Operand("", Access.READ, space, Layout.dense(int8.numpy, 1)) for space in (target, source))
    return Transfer(name="move", pipe=pipe, operands=operands, pitch=0, **fields)


def test_only_a_conversion_on_the_way_into_l1_pays_for_each_row():
    def extra(target, source):
        plain, converting = (
            transfer(target, source, Pipe.MTE2, rows=100, row_bytes=129, converts_layout=it) for it in (False, True)
        )
        return cost_of(converting).hold - cost_of(plain).hold, cost_of(converting).hold

    assert extra(Space.L1, Space.GM)[1] == 100 * (costs.ND_TO_NZ_ROW + 2)
    assert extra(Space.UB, Space.GM)[0] == extra(Space.L1, Space.L0C)[0] == 0


@pytest.mark.parametrize(
    ("target", "source", "pipe", "each"),
    [(Space.L0A, Space.L1, Pipe.MTE1, costs.LOAD_OVERHEAD), (Space.UB, Space.GM, Pipe.MTE2, costs.COPY_INTERVAL)],
)
def test_a_step_that_stands_for_several_instructions_pays_for_each(target, source, pipe, each):
    one, five = (cost_of(transfer(target, source, pipe, rows=1, row_bytes=256, issues=count)) for count in (1, 5))
    assert (five.issue, five.hold - one.hold) == (5 * one.issue, 4 * each)


def test_what_is_not_fixed_is_the_bytes_over_the_paths_width():
    for pipe, target, source in ((Pipe.MTE1, Space.L0A, Space.L1), (Pipe.V, Space.UB, Space.UB)):
        move = transfer(target, source, pipe, rows=1, row_bytes=256 * 40)
        assert cost_of(move).hold - fixed_cycles(move) == 40 and fixed_cycles(move) > 0
    assert fixed_cycles(vector(("muls", 4, 1), ("muls", 4, 1))) == 2 * fixed_cycles(vector(("muls", 4, 1)))

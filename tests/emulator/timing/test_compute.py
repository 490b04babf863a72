"""The vector unit, its banks and the cube, against Huawei's tables."""

import pytest

from emulator.isa.hardware import Pipe
from tests.emulator.analysis.launches import launch_of
from tests.support import run_source

VECTOR = """
import asc

@asc.jit
def kernel():
    x = asc.LocalTensor(asc.{dtype}, asc.TPosition.VECCALC, 0, 16384)
    y = asc.LocalTensor(asc.{dtype}, asc.TPosition.VECCALC, {y}, 8192)
    z = asc.LocalTensor(asc.{dtype}, asc.TPosition.VECCALC, {z}, 16384)
    lanes = 256 // asc.{dtype}.sizeof()
    for repeats in asc.static_range(16, 33, 16):
        asc.{call}

kernel[1]()
"""
CUBE = """
import asc

@asc.jit
def kernel():
    a = asc.LocalTensor(asc.{dtype}, asc.TPosition.A2, 0, 8192)
    b = asc.LocalTensor(asc.{dtype}, asc.TPosition.B2, 0, 8192)
    c = asc.LocalTensor(asc.{sums}, asc.TPosition.CO1, 0, 8192)
    for _ in range(2):
        asc.mmad(c, a, b, asc.MmadParams(m=64, n=128, k=64))

kernel[1](kernel_type=asc.runtime.config.KernelType.AIC_ONLY)
"""


def active(source, pipe):
    trace = run_source(source, replayable=False)
    assert trace.failure is None, trace.failure
    (launch,) = trace.launches
    return [cycles for cycles in launch.schedule.active[launch.pipe == pipe] if cycles]


def per_repeat(call, dtype="float32", y=0x10100, z=0x20000):
    short, long = active(VECTOR.format(call=call, dtype=dtype, y=y, z=z), Pipe.V)
    return (long - short) / 16


@pytest.mark.parametrize(
    ("call", "half", "single"),
    [
        ("add(z, x, y, repeats * lanes)", 1, 1),
        ("muls(z, x, 2.0, repeats * lanes)", 1, 1),
        ("exp(z, x, repeats * lanes)", 4, 2),
        ("div(z, x, y, repeats * lanes)", 4, 4),
        ("block_reduce_sum(z, x, repeats, lanes, 1, 1, 8)", 7, 1),
        ("whole_reduce_sum(z, x, lanes, repeats, 1, 1, 8)", 7, 7),
    ],
)
def test_cycles_per_repeat(call, half, single):
    assert (per_repeat(call, "float16"), per_repeat(call)) == (half, single)


@pytest.mark.parametrize(
    ("y", "z", "cycles"),
    [
        (0x10100, 0x20000, 1),
        (0x4000, 0x20000, 2),  # Both sources in one bank.
        (0x10000, 0x20000, 2),  # In one group.
        (0x10100, 0x4000, 1),  # The write comes a repeat late, so it misses the source that it is aligned with.
        (0x10100, 0x10100, 1),
        (0, 0x20000, 1),  # One block is read once.
    ],
)
def test_bank_conflicts_by_address(y, z, cycles):
    assert per_repeat("add(z, x, y, repeats * lanes)", y=y, z=z) == cycles


@pytest.mark.parametrize(("stride", "cycles"), [(16, 8), (8, 4)])
def test_bank_conflicts_by_block_stride(stride, cycles):
    for strides in (f"{stride}, 1, 1, 8", f"1, {stride}, 8, 1"):
        call = f"abs(z, x, mask=lanes, repeat_times=repeats, repeat_params=asc.UnaryRepeatParams({strides}))"
        assert per_repeat(call) == cycles


@pytest.mark.parametrize(
    ("dtype", "sums", "k"), [("float16", "float32", 16), ("int8", "int32", 32), ("float32", "float32", 4)]
)
def test_the_cube_does_one_block_a_cycle(dtype, sums, k):
    assert active(CUBE.format(dtype=dtype, sums=sums), Pipe.M)[1] == pytest.approx(4 * 8 * 64 / k, abs=3)


def test_with_unit_flags_a_fixpipe_runs_beside_its_mmad_and_ends_after_it():
    command = "api_matmul.py 128,512,64 128,512 128,256,64 2,2,1,1 mdl kn float16"
    for flagged in (False, True):
        launch = launch_of(command, UNIT_FLAG=flagged)
        mmad, fixpipe = (launch.column(lambda each, name=name: each.name == name, bool) for name in ("mmad", "fixpipe"))
        start, end = launch.schedule.start, launch.schedule.end
        assert (start[fixpipe] < end[mmad]).all() == flagged
        assert (start[fixpipe] > start[mmad]).all() and (end[fixpipe] > end[mmad]).all()

"""In the order of estimated times a race gives wrong numbers, and nothing else changes."""

import numpy as np
import pytest

from emulator.isa.hardware import Space
from emulator.isa.layout import Layout
from emulator.trace.replay import Replay
from tests.emulator.checks.faults.test_cases import CASES
from tests.support import run_body, run_file

RACES = ["missing_mte2_v", "pingpong_reuse", "cube_missing_m_fix", "neighbour_tail_overwrite", "scalar_read_early"]
CHECK = "print(z[:8].tolist())"


@pytest.mark.parametrize("name", RACES)
def test_a_race_fails_the_scripts_own_assertion(name):
    in_program_order, trace = run_file(CASES / f"{name}.py"), run_file(CASES / f"{name}.py", hardware_order=True)
    assert in_program_order.failure is None
    assert trace.failure.message.startswith("AssertionError")
    assert [each.code for each in trace.findings] == [each.code for each in in_program_order.findings]

    # The debugger shows the values that the script saw.
    found = trace.failure.mismatch
    replay = Replay(launch := trace.launches[found.place.launch])
    replay.seek(len(launch))
    array = launch.arrays[found.place.array]
    shown, _ = replay.read(Space.GM, 0, array.base, Layout.indexed(array.dtype, found.offsets))
    np.testing.assert_array_equal(shown, found.actual.ravel()[found.wrong])


@pytest.mark.parametrize("name", RACES)
def test_its_twin_passes(name):
    assert run_file(CASES / f"{name}_fixed.py", hardware_order=True).failure is None


def test_what_does_not_race_keeps_its_values_beside_what_does():
    body = """
    asc.data_copy(a, x_gm, 256)
    fence()
    for i in range(20):
        asc.adds(a, a, 1.0, 256)
    asc.muls(a, a, a.get_value(0), 256)
    flag(HardEvent.V_MTE3)
    asc.data_copy(z_gm, a, 8)
    asc.data_copy(b, x_gm, 8)
    asc.data_copy(z_gm[8:], b, 8)
    """
    trace = run_body(body, check="print(z[:8].tolist(), np.isnan(z[8:16]).all())", hardware_order=True)
    assert trace.output == f"{[20.0 * (20 + i) for i in range(8)]} True\n"


def test_a_kernel_prints_once_though_it_runs_twice():
    body = "asc.data_copy(a, x_gm, 8)\nasc.printf('once')\nz_gm.set_value(0, a.get_value(1) * 2)"
    trace = run_body(body, options="auto_sync=False", check="print(z[0])", hardware_order=True)
    assert trace.output.replace("\n", "") == "oncenan"

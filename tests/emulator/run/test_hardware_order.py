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


FLUSH = "asc.data_cache_clean_and_invalid(asc.CacheLine.ENTIRE_DATA_CACHE, z_gm)"


@pytest.mark.parametrize(
    ("body", "cores", "right", "racing"),
    [
        # Each core writes its whole line back, over the others' elements.
        (f"z_gm.set_value(core * {{}}, 1.0); {FLUSH}|16|1", 3, 3, 1),
        # The line goes back over the copy.
        ("z_gm.set_value(0, 1.0); asc.duplicate(b, 1.0, 8); fence(); asc.data_copy(z_gm[{}:], b, 8)|16|8", 1, 9, 1),
        # The copy reads GM while the value is still in the cache.
        (
            "z_gm.set_value(0, 1.0); {}; fence(); asc.data_copy(b, z_gm, 8); fence()"
            f"; asc.data_copy(z_gm[64:], b, 8)|{FLUSH}|pass",
            1, 2, 1,
        ),
        # The scalar unit reads a line that it cached before the copy.
        (
            "z_gm.get_value(0); asc.duplicate(b, 1.0, 8); fence(); asc.data_copy(z_gm, b, 8); fence(); {}"
            f"; z_gm.set_value(64, z_gm.get_value(0))|{FLUSH}|pass",
            1, 9, 8,
        ),
    ],
)  # fmt: skip
def test_the_scalar_cache_loses_and_hides_values(body, cores, right, racing):
    body, *variants = body.split("|")
    traces = [run_body(body.format(each), cores, "print(int(z.sum()))", hardware_order=True) for each in variants]
    assert [int(trace.output) for trace in traces] == [right, racing]


def test_a_vector_call_overtakes_the_one_before_without_a_barrier():
    body = "asc.duplicate(a, 1.0, 8); fence(); asc.muls(a, a, 2.0, 8); asc.adds(b, a, 0.0, 8); fence()\n"
    body += "asc.data_copy(z_gm, b, 8)"
    traces = [
        run_body(body, check="print(z[0])", options=f"auto_sync={on}", hardware_order=True) for on in (True, False)
    ]
    assert [trace.output for trace in traces] == ["2.0\n", "1.0\n"]

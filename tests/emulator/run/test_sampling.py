"""`--sample`: a few blocks run, and the launch is estimated as a whole."""

import pytest

from emulator.analysis.bottleneck import load, verdict
from emulator.run.sampling import chosen_blocks
from tests.emulator.analysis.launches import SCRIPTS, launch_of, path_of
from tests.support import run_body, run_file

ADD_ONE = """
asc.data_copy(a, x_gm[core * 32 :], 32)
fence()
asc.adds(b, a, 1.0, 32)
fence()
asc.data_copy(z_gm[core * 32 :], b, 32)
fence()
"""


def emulated_blocks(launch):
    return sorted({launch.cores[core].group for core in launch.core})


def codes(trace):
    return [finding.code for finding in trace.findings if finding.code != "not-portable"]


def test_the_first_and_the_last_block_are_always_chosen():
    assert [chosen_blocks(24, count) for count in (1, 2, 4, 24, None)] == [(0, 23), (0, 23), (0, 8, 15, 23), (), ()]


@pytest.mark.parametrize(
    ("command", "constants"),
    [
        ("tiled.py", {}),
        ("tiled.py", {"TILES": 96, "EXTRA": 48}),
        ("tiled.py", {"CORES": 768, "TILES": 768, "TILE": 128}),
        ("tiled.py", {"TILE": 1024, "ADDS": 10, "CORES": 49, "TILES": 49 * 12}),
        ("gm_read.py l1 1023 256 1 1", {}),
        ("api_matmul.py 512,1536,4096 128,256 128,256,64 16,8,8,4 mdl nk float16", {}),
        ("api_matmul.py 384,3584,128 128,448 128,128,64 2,2,1,1 norm kn float16", {}),
    ],
)
def test_two_blocks_give_the_time_of_all(command, constants):
    full, (name, *args) = launch_of(command, **constants), command.split()
    values = {key: str(value) for key, value in constants.items()}
    trace = run_file(path_of(name), *args, constants=values, sample=2, replayable=False)
    (launch,) = trace.launches
    assert trace.ok and emulated_blocks(launch) == [0, full.blocks - 1]
    assert launch.schedule.time_us == pytest.approx(full.schedule.time_us, rel=0.05)
    assert launch.schedule.hbm_bytes == pytest.approx(full.schedule.hbm_bytes, rel=0.15)
    assert load(launch).cores == load(full).cores and verdict(launch).bottleneck == verdict(full).bottleneck


@pytest.mark.parametrize("check", ["assert (z == x + 1).all()", "raise SystemExit(1)", "raise ValueError('differs')"])
def test_a_failed_comparison_is_not_checked_and_no_failure(check):
    trace = run_body(ADD_ONE, cores=32, check=check, sample=2)
    assert trace.ok and codes(trace) == ["sampled", "not-checked"]
    assert "incomplete" in trace.findings[0].message


def test_a_crash_of_the_script_and_a_fault_in_a_sampled_block_still_fail():
    assert "NameError" in run_body(ADD_ONE, cores=32, check="missing", sample=2).failure.message
    assert "out-of-bounds" in codes(run_body(ADD_ONE, cores=33, sample=2))


@pytest.mark.parametrize("blocks", ["4", "20"])
def test_blocks_that_meet_at_a_barrier_all_run(blocks):
    full, trace = (run_file(SCRIPTS / "odd.py", "meeting", blocks, sample=sample) for sample in (None, 2))
    (note,) = (finding for finding in trace.findings if finding.code == "sampled")
    assert "wait for each other" in note.message and trace.ok == full.ok and not trace.sampled
    assert trace.launches[0].schedule.cycles == full.launches[0].schedule.cycles


def test_a_block_that_polls_for_one_that_is_left_out_gets_it():
    body = """
    if core == 1:
        z_gm.set_value(0, 1.0)
    if core == 3:
        while z_gm.get_value(0) == 0:
            pass
    """
    trace = run_body(body, cores=4, sample=2)
    assert trace.launches[0].finished and not trace.sampled

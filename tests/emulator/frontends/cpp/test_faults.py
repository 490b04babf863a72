"""Mistakes in C++ programs. The marks in faults.asc are model-labelled; none has run on a device."""

import re
from contextlib import closing
from pathlib import Path

import pytest

from ascend_tui.runner.job import CppOptions, Job, Limits
from ascend_tui.runner.runner import Runner
from emulator.analysis.suspected_causes import suspected_cause
from tests.support import run_file

FAULTS = Path(__file__).parent / "programs" / "faults.asc"
LINES = FAULTS.read_text().splitlines()
MARKS = {
    mark[1]: (mark[2], number) for number, line in enumerate(LINES, 1) if (mark := re.search(r"// (\w+): (\S+)$", line))
}


def run(case, **options):
    return run_file(FAULTS, case, max_steps=50_000, replayable=False, **options)


@pytest.mark.parametrize("case", sorted(MARKS.keys() - {"unsynchronised_vectors"}))
def test_each_mistake_is_found_first_and_at_its_line(case):
    trace = run(case)
    first = trace.findings[0]
    assert (first.code, first.line, first.file) == (*MARKS[case], str(FAULTS))
    assert first.help
    assert trace.failure is None or trace.failure.is_finding
    assert len(trace.findings) <= 2


def test_without_a_mistake_there_is_no_finding():
    trace = run("none")
    assert (trace.findings, trace.failure, len(trace.launches)) == ([], None, 1)


@pytest.mark.parametrize("case", ["endless", "wild_pointer", "division"])
def test_the_steps_before_a_stop_are_kept(case):
    (launch,) = run(case).launches
    assert [launch.instruction_at(step).name for step in range(len(launch))] == ["pipe_barrier", "stop"]


def test_messages_have_the_values_and_the_users_names():
    said = {
        case: run(case).findings[0].message
        for case in ("overflow", "assertion", "long_copy", "early_copy", "unset_count")
    }
    assert "a variable that was never set" in said["unset_count"]
    assert "2,000,000,000 + 2,000,000,000" in said["overflow"]
    assert said["assertion"].endswith("zero is 0")
    assert "bytes 4 to 260 of x, which holds 256" in said["long_copy"]
    assert "aclrtMemcpy reads y while twice may still be writing it" in said["early_copy"]


def test_without_auto_sync_vector_calls_need_a_barrier_and_the_help_is_cpp():
    (race,) = run("none", cpp=CppOptions(auto_sync=False)).findings
    assert (race.code, race.line) == MARKS["unsynchronised_vectors"]
    assert race.message.startswith("Adds ") and "Muls at line" in race.message
    assert "PipeBarrier<PIPE_V>()" in race.help


def test_memory_that_the_host_never_filled_holds_zeros_and_gets_a_warning():
    (finding,) = run("half_filled").findings
    assert (finding.code, finding.severity) == ("uninitialized", "warning")
    assert "reads elements 32 to 63 of from, which the host allocated for x and never filled" in finding.message


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            "half*)x + offset",
            "half*)x",
            "every core reads the same 2,048 elements of x, and none the rest: add GetBlockIdx()",
        ),
        ("half*)x + offset", "half*)(x + offset)", "adding to a GM_ADDR counts bytes"),
        ("tileNum = blockLength", "int tileNum = blockLength", "add_custom writes nothing to GM"),
        ("Add(zLocal", "Sub(zLocal", ""),
    ],
)
def test_a_host_that_finds_a_wrong_result_is_told_a_cause_if_the_accesses_show_one(tmp_path, old, new, words):
    source = (Path(__file__).parents[4] / "kernels/add.asc").read_text()
    (tmp_path / "add.asc").write_text(source.replace(old, new))
    cause = suspected_cause(run_file(tmp_path / "add.asc", constants={"TOTAL": "16384"}))
    assert words in cause and bool(cause) == bool(words)


def test_a_status_is_the_failure():
    assert run("status").failure.message == "the program exited with status 3"


def test_a_host_that_never_ends_is_stopped_at_its_line():
    run("none")  # So that the limit is not spent on compiling.
    with closing(Runner()) as runner:
        failure = runner.run(Job(FAULTS, args=("host_loop",), limits=Limits(seconds=2))).failure
    assert "--timeout" in failure.message
    assert '"host_loop"' in LINES[failure.frames[-1][1] - 1]

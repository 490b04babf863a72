"""The gallery checks itself, and shows what its headers promise."""

import re

import pytest

from ascend_tui.tuning.gallery import kernels
from emulator.analysis.bottleneck import verdict
from emulator.isa.hardware import Pipe
from tests.support import KERNELS, ROOT, run_file, run_source, serious

GOOD = sorted(path.stem for path in KERNELS.glob("*.py"))
TWINS = sorted(path.name for path in KERNELS.glob("*.asc"))
BUGS = sorted(path.stem for path in KERNELS.glob("bugs/*.py"))

EXACT = "asc.DataCopyExtParams(1, count * 4, 0, 0)"
FLAGS = "asc.set_flag(asc.HardEvent.MTE2_V, 0)", "asc.wait_flag(asc.HardEvent.MTE2_V, 0)"
# For each bug: words of the finding's help, and the edits that follow them.
CURES = {
    "forgotten_free": (
        "in_queue_x.free_tensor(",
        {"out_queue_z.enque(z_local)": "out_queue_z.enque(z_local); in_queue_x.free_tensor(x_local)"},
    ),
    "missing_sync": (" and ".join(FLAGS), {"asc.muls(": "; ".join([*FLAGS, "asc.muls("])}),
    "ub_overflow": ("smaller tiles", {"TILE = 16384": "TILE = 8192"}),
    "unaligned_tail": (
        "data_copy_pad",
        {
            "data_copy(x_local, x_gm[start:], count)": (
                f"data_copy_pad(x_local, x_gm[start:], {EXACT}, asc.DataCopyPadExtParams(asc.float32))"
            ),
            "data_copy(z_gm[start:], z_local, count)": f"data_copy_pad(z_gm[start:], z_local, {EXACT})",
        },
    ),
    "wrong_tiling_type": ("asc.int32", {"asc.int16": "asc.int32"}),
}


def source(name):
    return (KERNELS / f"{name}.py").read_text(encoding="utf-8")


def run(name, **constants):
    return run_file(KERNELS / f"{name}.py", constants={key: str(value) for key, value in constants.items()})


def launch(name, **constants):
    trace = run(name, **constants)
    assert (trace.failure, serious(trace)) == (None, [])
    return trace.launches[0]


def cycles(name, **constants):
    return launch(name, **constants).schedule.cycles


@pytest.mark.parametrize("name", GOOD)
def test_each_kernel_passes_its_own_check_with_no_finding(name):
    trace = run(name)
    assert trace.failure is None
    assert "matches numpy" in trace.output
    assert {finding.code for finding in trace.findings} == ({"not-portable"} if name == "class_style" else set())


def test_each_kernel_is_listed_with_a_header():
    listed = kernels()
    assert sorted(kernel.name for kernel in listed) == sorted([*GOOD, *TWINS, *(f"bugs/{name}" for name in BUGS)])
    assert listed[0].name == "hello"
    assert all(kernel.summary and "Look for:" in kernel.path.read_text("utf-8") for kernel in listed)


@pytest.mark.parametrize("name", BUGS)
def test_each_bug_gives_the_promised_finding_and_its_help_cures_it(name):
    text, (words, edits) = source(f"bugs/{name}"), CURES[name]
    trace = run(f"bugs/{name}")
    assert not trace.ok
    assert {finding.code for finding in trace.findings} == set(re.findall(r"The `(\S+)` in Findings", text))
    assert words in trace.findings[0].help
    for old, new in edits.items():
        assert text.count(old) == 1
        text = text.replace(old, new)
    cured = run_source(text)
    assert (cured.failure, cured.findings) == (None, [])
    assert "matches numpy" in cured.output


def test_double_buffering_pays_in_sinh():
    assert cycles("sinh", BUFFER_NUM=2) <= 0.85 * cycles("sinh", BUFFER_NUM=1)


def test_prelu_on_scalar_leaves_vector_idle_and_is_ten_times_slower():
    slow = launch("prelu_scalar")
    busy = slow.schedule.busy[0] / slow.schedule.cycles
    assert busy[Pipe.S] > 0.9 and busy[Pipe.V] == 0
    assert slow.schedule.cycles >= 10 * cycles("prelu_vector")


@pytest.mark.parametrize(("name", "pipe"), [("add", Pipe.MTE2), ("softmax", Pipe.V)])
def test_the_busiest_lane_is_the_one_in_the_header(name, pipe):
    assert verdict(launch(name)).bottleneck == pipe


@pytest.mark.parametrize(
    ("name", "slower", "faster"),
    [("add", {"BUFFER_NUM": 1}, {}), ("add", {"TILE": 256}, {}), ("softmax", {}, {"TILE_ROWS": 16})],
)
def test_each_suggested_change_shows_in_the_cycles(name, slower, faster):
    assert cycles(name, **slower) > 1.05 * cycles(name, **faster)


@pytest.mark.parametrize("total", [1, 7, 8, 9, 63, 65, 2049, 16385])
def test_add_tail_takes_any_length(total):
    assert launch("add_tail", TOTAL=total).finished


def test_the_small_tiling_field_holds_a_small_input():
    assert launch("bugs/wrong_tiling_type", TOTAL=16384).finished


def test_the_tutorials_edits_work():
    prelu, flags = re.findall(r"```python\n(.*?)```", (ROOT / "docs/tutorial.md").read_text("utf-8"), re.DOTALL)
    vector = run_source(re.sub(r"    for j in .*\n.*\n.*\n", prelu, source("prelu_scalar")))
    ordered = run_source(source("bugs/missing_sync").replace("        asc.muls(", f"{flags}        asc.muls("))
    assert [(trace.failure, trace.findings) for trace in (vector, ordered)] == [(None, [])] * 2
    assert 10 * vector.launches[0].schedule.cycles < cycles("prelu_scalar")

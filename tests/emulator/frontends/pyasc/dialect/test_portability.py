"""When findings are given, and those that no probe can hold."""

import pytest

from emulator.frontends.pyasc import asc
from emulator.frontends.pyasc.dialect.checks import function_checker
from tests.emulator.frontends.pyasc.dialect.probing import Probe, values_of
from tests.support import KERNELS, run_file, run_source


def source_of(text, cores=1):
    return Probe.of("case", text).source.replace("kernel[1]", f"kernel[{cores}]")


def summary(trace):
    return [(finding.code, finding.count) for finding in trace.findings]


def test_a_line_is_judged_once_in_each_launch():
    source = source_of("for i in range(n):\n    k = min(i, 2)\n", cores=3)
    assert summary(run_source(source)) == [("not-portable", 1)]
    assert summary(run_source(source + "kernel[2](result, 5, 1.5)\n")) == [("not-portable", 2)]


@pytest.mark.parametrize(("cores", "expected"), [(2, []), (3, [("not-portable", 1)])])
def test_only_paths_that_ran_are_judged(cores, expected):
    assert summary(run_source(source_of("if asc.get_block_idx() == 2:\n    print(n)\n", cores))) == expected


def test_an_arm_that_only_the_last_core_takes_is_judged_with_what_follows():
    text = """@asc.jit
def share(size: asc.ConstExpr[int]):
    if asc.get_block_idx() == 2:
        size = 3
    return size
---
share(8)
"""
    assert summary(run_source(source_of(text, cores=3))) == [("miscompiled", 1)]


def test_more_passes_take_no_more_looks(monkeypatch):
    text = """@asc.jit
def put(out, i):
    if i > 1:
        out.set_value(0, i)
---
for i in range(n * {}):
    put(out, i)
"""
    checked = []
    statement = function_checker.Statement
    monkeypatch.setattr(function_checker, "Statement", lambda *args: checked.append(1) or statement(*args))
    run_source(source_of(text.format(1)))
    few = len(checked)
    run_source(source_of(text.format(50), cores=4))
    assert len(checked) == 2 * few > 0


def test_a_comment_silences_a_finding():
    assert run_source(source_of("k = min(n, 2)  # ascend: ignore[not-portable]\n")).findings == []


def test_a_bare_copy_of_the_index_is_miscompiled():
    """The real front end crashes on it in most runs, and emits wrong code in the others."""
    trace = run_source(source_of("last = n + 0\nfor i in range(n):\n    last = i\nout.set_value(0, last)\n"))
    assert (summary(trace), values_of(trace)[0]) == ([("miscompiled", 1)], 4)
    assert "`i + 0`" in trace.findings[0].help


def test_a_range_that_would_never_end_says_so():
    assert "never ends" in run_source(source_of("for i in range(0, n, -1):\n    pass\n")).failure.message


MATMUL = """
import asc
import numpy as np
from asc.lib import host

@asc.jit
def kernel(a, b, c, workspace, tiling):
    a_gm, b_gm, c_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    a_gm.set_global_buffer(a)
    b_gm.set_global_buffer(b)
    c_gm.set_global_buffer(c)
    half = asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, asc.half)
    mm = asc.adv.Matmul(half, half, asc.adv.MatmulType(asc.TPosition.GM, asc.CubeFormat.ND, asc.float32))
    asc.adv.register_matmul(asc.TPipe(), workspace, mm, tiling)
    mm.set_tensor_a(a_gm)
    mm.set_tensor_b(b_gm)
    offset = tiling.m * 0
    with mm.iterate() as i:
        {first}
        mm.get_tensor_c(c_gm[offset:], en_sequential_write=True)
        {last}
    mm.end()

tiler = host.MatmulApiTiling(host.get_ascendc_platform())
tiler.set_a_type(host.TPosition.GM, host.CubeFormat.ND, host.DataType.DT_FLOAT16, False)
tiler.set_b_type(host.TPosition.GM, host.CubeFormat.ND, host.DataType.DT_FLOAT16, False)
tiler.set_c_type(host.TPosition.GM, host.CubeFormat.ND, host.DataType.DT_FLOAT)
tiler.set_org_shape(32, 16, 16)
tiler.set_shape(32, 16, 16)
tiler.set_fix_split(16, 16, -1)
tiling = asc.adv.TCubeTiling()
tiler.get_tiling(tiling)
c = np.zeros(32 * 16, np.float32)
ones = np.ones(32 * 16, np.float16)
kernel[1](ones, ones.copy(), c, np.zeros(16 << 20, np.uint8), tiling, matmul_cube_only=True)
assert (c == 16).all()
"""


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [("pass", "offset += 256", [("miscompiled", 1)] * 2), ("offset = i * 256", "pass", [])],
)
def test_a_name_carried_through_iterate(first, last, expected):
    trace = run_source(MATMUL.format(first=first, last=last))
    assert (trace.failure, summary(trace)) == (None, expected)


def test_the_class_in_the_gallery_gets_notes_only():
    trace = run_file(KERNELS / "class_style.py", replayable=False)
    assert {finding.code for finding in trace.findings} == {"not-portable"}
    assert "no class under @asc.jit" in trace.findings[0].message


def test_no_name_of_asc_counts_as_a_plain_function():
    names = [*(f"asc.{name}" for name in asc.__all__), *(f"asc.adv.{name}" for name in asc.adv.__all__)]
    assert len(names) > 200
    trace = run_source(source_of("".join(f"{name}\n" for name in names if name != "asc.bfloat16")))
    assert (trace.failure, trace.findings) == (None, [])


def test_nested_loops_that_share_an_index_run_with_a_note():
    """No probe: the real front end reads freed memory here (seen with Valgrind), and so fails only on some runs."""
    loops = "".join(f"{'    ' * depth}for _ in range(2):\n" for depth in range(3))
    trace = run_source(source_of(loops + "            out.set_value(0, out.get_value(0) + 1)\n"))
    assert (summary(trace), values_of(trace)[0]) == ([("not-portable", 1)] * 2, 8)
    assert "nested loops share the index _" in trace.findings[0].message

import pytest

from ascend_tui.debugger.breakpoint_hits import find_stops
from ascend_tui.debugger.breakpoints import parse
from tests.ascend_tui.debugger.runs import DOUBLE, PER_TILE, SET_UP, doubled, found, gallery, line_of, opened, values
from tests.support import run_file, run_source


def places(spec, trace=None):
    return [(cursor.core, cursor.number) for cursor, _ in found(trace or doubled(), spec)]


def in_each_tile(*steps):
    return [(core, SET_UP + tile * PER_TILE + step) for core in (0, 1) for tile in range(3) for step in steps]


@pytest.mark.parametrize(
    ("spec", "steps"),
    [
        (str(line_of("asc.muls")), [6]),
        (f"script.py:{line_of('asc.muls')}", [6]),
        (f"SCRIPT.PY:{line_of('asc.muls')}", [6]),
        (str(line_of("z_gm[start:]")), [11]),  # The second line of a statement.
        (str(line_of("  work(")), [9]),  # A call has been executed too.
        ("CopyIn", [2]),
        ("compute", [6]),  # Once for both of its instructions.
        ("COPYOUT", [11]),
        ("Split", []),
        ("MTE2", [2]),
        ("v", [6, 7]),
        ("mte3", [11]),
        ("muls", [6]),
        ("DataCopy", [2, 11]),
        ("data_copy z_gm", [11]),
        ("EnQue", [3, 8]),
        ("enque in_queue", [3]),  # It goes by another name in `fetch`.
        ("deque IN_QUEUE", [4]),
        ("deque out_queue", [10]),
        ("free", [9, 12]),
        ("write z_local[5]", [6, 7]),
        ("WRITE Z_LOCAL[-1]", [6, 7]),
        ("write x_local", [2]),
        ("nan", []),
        ("finding", []),
    ],
)
def test_each_form_stops_at_its_steps(spec, steps):
    assert places(spec) == in_each_tile(*steps)


def test_the_scalar_pipe_matches_no_queue_call():
    assert places("S") == [(0, 1), (0, 2), (1, 1), (1, 2)]


def test_write_stops_only_at_the_step_that_covers_the_element():
    assert places("write z_gm[17]") == [(0, 27), (1, 27)]
    assert places("write z[70]") == [(1, 27)]
    assert places("write z[40:50]") == [(0, 39), (1, 15)]


def test_write_respects_a_count():
    short = doubled("1.0, TILE", "1.0, 5")
    assert places("write z_local[5]", short) == in_each_tile(6)


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("i == 1", [(0, 22), (1, 22)]),  # The caller's variable.
        ("i == 1 and core == 1", [(1, 22)]),
        ("z_local[0] == 160", [(1, 34)]),  # The step has been executed.
        ("np.any(x_local > 90)", [(1, 34)]),
        ("cycle < 0", []),
        ("TILE == 16 and [i for i in range(i)] == [0, 1] and core", [(1, 34)]),
        ("True or nowhere", []),
        ("source is not None", []),  # It is bound only in `fetch`.
    ],
)
def test_conditions(condition, expected):
    assert places(f"muls IF {condition}") == expected


def test_an_unbound_variable_is_not_the_builtin_of_that_name():
    trace = doubled("source", "input")
    assert places("data_copy if input[0] == 16", trace) == [(0, 18)]


def test_a_stop_includes_its_statements_assignment():
    assert values(doubled(), "deque in_queue", "x_local[0]") == ["0.0", "16.0", "32.0", "48.0", "64.0", "80.0"]


def test_a_line_without_a_step_stops_after_its_assignment():
    assert values(doubled(), str(line_of("start = ")), "start") == ["0", "16", "32"] * 2
    assert values(doubled(), str(line_of("for i in")), "i") == ["0", "1", "2"] * 2
    assert values(doubled(), str(line_of("offset = ")), "offset") == ["0", "48"]


def test_nan_stops_where_one_is_made_and_where_it_goes():
    trace = doubled("asc.muls(z_local, x_local, 2.0,", "asc.div(z_local, x_local, x_local,")
    assert [cursor.instruction.name for cursor, _ in found(trace, "NaN")] == ["div", "adds", "data_copy"]


def test_nan_passes_over_padding_that_reaches_no_result():
    trace = doubled("2.0, TILE", "2.0, 8", "z_local, TILE\n", "z_local, 8\n")
    assert [finding.code for finding in trace.findings] == ["unwritten-output"]  # It stores half of each tile.
    assert places("nan", trace) == []


def test_a_launch_that_stopped_has_its_finding_as_the_last_step():
    trace = doubled("    in_queue.free_tensor(x_local)\n", "")
    (stop,) = find_stops(trace, ["finding"], ["i"])
    assert (stop.line, stop.core, stop.values) == (line_of("queue.alloc_tensor"), 0, ["2"])
    assert stop.step == len(trace.launches[0])
    assert places("S", trace) == [(0, 1), (0, 2)]


def test_stops_come_once_each_in_the_order_of_the_run():
    stops = find_stops(doubled("double[2](x, z, 3)", "double[2](x, z, 1)\ndouble[1](z, x, 1)"), ["V", "Compute"], [])
    assert [(stop.launch, stop.core, stop.step) for stop in stops] == [
        *((0, core, step) for core in (0, 1) for step in (10, 11)),
        *((1, 0, step) for step in (10, 11)),
    ]


def test_a_kernel_in_two_files(tmp_path):
    start, end = DOUBLE.index("@asc.jit\ndef fetch"), DOUBLE.index("x = np.arange")
    ops = "import asc\nTILE = 16\n" + DOUBLE[start:end]
    (tmp_path / "ops.py").write_text(ops)
    (tmp_path / "main.py").write_text(DOUBLE[:start] + "from ops import fetch, work\n" + DOUBLE[end:])
    trace, line = run_file(tmp_path / "main.py"), line_of("asc.muls", ops)
    stops = find_stops(trace, [f"ops.py:{line} if i == 2"], ["z_local[1]"])
    assert [(stop.file, stop.line, stop.values) for stop in stops] == [
        (str(tmp_path / "ops.py"), line, [value]) for value in ("66.0", "162.0")
    ]


def test_fields_of_a_kernel_class():
    trace = gallery("class_style.py")
    assert places("deque in_queue_x", trace) == places("deque self.in_queue_x", trace) != []
    assert places("write z_gm[0]", trace) == places("write self.z_gm[0]", trace)
    assert len(places("write z_gm[0] if self.length > 0", trace)) == trace.launches[0].blocks


def test_cube_stages():
    trace = gallery("matmul_basic.py", CORES="1", M="128", N="128", K="128")
    assert [len(places(spec, trace)) for spec in ("Split", "M", "Aggregate", "FIX", "CopyOut")] == [2, 2, 1, 1, 0]


def test_a_run_without_a_launch_has_no_stops():
    assert find_stops(run_source("x = 1"), ["1", "nan"], ["x"]) == []


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("", "needs a place"),
        ("0", "count from 1"),
        ("ops.py", "needs a line number"),
        ("CopyInn", "did you mean CopyIn"),
        ("V x", "left over"),
        ("write", "needs a tensor"),
        ("write 1 + 1", "not a tensor"),
        ("exp if", "needs a condition"),
        ("exp if i = 1", "write =="),
    ],
)
def test_a_bad_spec_gets_a_reason(spec, reason):
    with pytest.raises(ValueError, match=reason):
        parse(spec)


def test_a_condition_that_fails_is_named():
    with pytest.raises(ValueError, match=r"add \.any\(\).*step 10"):
        find_stops(doubled(), ["muls if z_local > 0"], [])


def test_a_breakpoint_that_cannot_stop_says_so():
    session = opened(doubled())
    assert "has only" in session.add_breakpoint("999")
    assert "no kernel has a variable j" in session.add_breakpoint("V if j")
    assert "no step" in session.add_breakpoint("exp")
    assert session.add_breakpoint("muls") == "breakpoint muls"


def test_breakpoints_follow_edits_and_survive_a_restart():
    trace, line = doubled(), line_of("asc.muls")
    session = opened(trace)
    session.toggle_breakpoint(str(trace.script), line)
    session.add_watch("i")
    session.set_text(str(trace.script), "# One.\n# Two.\n" + DOUBLE)
    assert list(session.line_breakpoints(str(trace.script))) == [line + 2]
    session.resume()
    assert session.site.line == line  # The run is of the text before the edit.

    later = opened(trace)
    later.restore(session.to_data())
    later.set_text(str(trace.script), "# One.\n" + DOUBLE)
    assert (list(later.line_breakpoints(str(trace.script))), later.watches) == ([line + 1], ("i",))
    with pytest.raises(ValueError, match="damaged"):
        later.restore({"watches": 3})

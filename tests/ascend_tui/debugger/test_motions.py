import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascend_tui.debugger.session import Session
from ascend_tui.debugger.tensor_browser import Browser
from tests.ascend_tui.debugger.runs import DOUBLE, doubled, first, gallery, line_of, opened, values
from tests.support import run_file, run_source


def at(spec, trace=None):
    session = opened(trace or doubled())
    session.go_to(first(session.trace, spec))
    return session


def walk(session, motion, count, backwards=False):
    lines = []
    for _ in range(count):
        motion(session, backwards)
        lines.append(session.site.line)
    return lines


def fused():
    return gallery("matmul_fused.py", SYNC="True")


def test_it_opens_at_step_one_and_stays_within_the_core():
    session = opened(doubled())
    assert (session.cursor.number, session.cursor.total) == (1, 40)
    assert "first step" in session.step(backwards=True)
    session.end()
    assert "last step" in session.step()
    assert (session.cursor.core, session.cursor.number) == (0, 40)
    session.start()
    assert session.cursor.number == 1


def test_step_enters_calls():
    session = at("init_buffer out_queue")
    expected = ["queue.alloc_tensor", "x_local, source", "queue.enque", "in_queue.deque"]
    assert walk(session, Session.step, 4) == list(map(line_of, expected))
    assert [frame.function for frame in session.frames] == ["work", "double"]


def test_next_passes_over_calls_in_both_directions():
    session = at("init_buffer out_queue")
    lines = list(
        map(line_of, ["  fetch(", "  work(", "out_queue.deque", "asc.data_copy(", "out_queue.free", "  fetch("])
    )
    assert walk(session, Session.next, 6) == lines
    assert session.frames[0].variables["i"].value == 1
    assert walk(session, Session.next, 5, backwards=True) == lines[-2::-1]


def test_next_stops_at_a_breakpoint_on_its_way():
    session = at(str(line_of("  fetch(")))
    session.add_breakpoint("adds")
    assert session.next() == "stopped at adds"
    assert session.site.line == line_of("asc.adds")


@pytest.mark.parametrize(("backwards", "line", "number"), [(False, "  work(", 13), (True, "  fetch(", 7)])
def test_out(backwards, line, number):
    session = at("muls")
    session.out(backwards)
    assert (session.site.line, session.cursor.number, len(session.frames)) == (line_of(line), number, 1)


def test_continue_goes_through_cores_and_back():
    session = opened(doubled())
    session.add_breakpoint("CopyOut")
    seen = []
    for backwards in [False] * 6 + [True] * 5:
        assert session.resume(backwards) == "stopped at CopyOut"
        seen.append((session.cursor.core, session.cursor.number))
    forwards = [(core, number) for core in (0, 1) for number in (15, 27, 39)]
    assert seen == forwards + forwards[-2::-1]
    assert session.resume(backwards=True) == "no breakpoint before here"
    assert session.cursor.number == 1


def test_a_disabled_breakpoint_is_passed():
    session = opened(doubled())
    session.add_breakpoint("V")
    session.breakpoints.switch(*session.breakpoints)
    session.resume()
    assert session.cursor.number == session.cursor.total


def test_run_to_a_line():
    session = opened(doubled())
    file, line = session.script, line_of("asc.adds")
    for backwards, number in [(False, 11), (False, 23), (True, 11)]:
        session.run_to(file, line, backwards)
        assert session.cursor.number == number
    with pytest.raises(ValueError, match="does not run before here"):
        session.run_to(file, line, backwards=True)
    with pytest.raises(ValueError, match="no kernel runs that line"):
        session.run_to(file, line_of("np.zeros_like"))


def test_cores_and_launches():
    session = at("muls", doubled("double[2](x, z, 3)", "double[2](x, z, 3)\ndouble[1](z, x, 1)"))
    session.switch_core(1)
    assert (session.cursor.core, session.cursor.number) == (1, 10)
    session.switch_launch(1)
    assert (session.cursor.launch_index, session.cursor.number) == (1, 1)
    assert session.switch_core(1) == "this launch runs on one core"


def test_a_selected_frame_has_its_own_line_and_variables():
    session = at("muls if i == 1")
    session.select_frame(1)
    assert session.site.line == line_of("  work(")
    assert session.frames[1].variables["start"].value == 16
    assert "x_local" not in session.frames[1].variables


def test_a_new_run_keeps_the_pass_and_the_statement(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(DOUBLE)
    session = at("adds if i == 2", run_file(script))
    script.write_text(DOUBLE.replace("    asc.muls(", "    asc.abs(x_local, x_local, TILE)\n    asc.muls("))
    session.load(run_file(script))
    assert (session.cursor.instruction.name, session.frames[1].variables["i"].value) == ("adds", 2)


def test_without_steps_there_is_nothing_to_move():
    with pytest.raises(ValueError, match="no run"):
        opened(run_source("x = 1")).step()


def test_step_goes_into_a_matmul_call_and_comes_out():
    session = at("iterate", fused())
    start = session.cursor
    assert not start.launch.cores[start.core].cube
    assert "inside iterate" in session.step()
    names = []
    while session.cursor.core != start.core:
        assert [frame.function for frame in session.frames] == ["iterate", "matmul_fused"]
        names.append(session.cursor.instruction.name)
        session.step()
    assert {"data_copy", "load_data", "mmad"} <= set(names)
    assert session.cursor.number == start.number + 1
    walk(session, Session.step, len(names) + 1, backwards=True)
    assert session.cursor == start


@pytest.mark.parametrize("motion", [Session.next, Session.out])
@pytest.mark.parametrize("spec", ["iterate", "mmad"])
def test_next_and_out_pass_a_matmul_call(motion, spec):
    session = at(spec, fused())
    start = session.cursor
    motion(session)
    assert session.cursor.step > start.step
    assert session.cursor.core == (start.request or start).core
    assert [frame.function for frame in session.frames] == ["matmul_fused"]


def test_the_cube_sees_its_callers_variables_and_stops_at_none_of_its_lines():
    trace = fused()
    assert values(trace, "Aggregate if row == 0 and column == 0", "i") == ["0", "1", "2", "3"]
    line = line_of("get_tensor_c(product", trace.sources[str(trace.script)])
    assert len(values(trace, str(line), "i")) == len(values(trace, "get_tensor_c", "i")) == 8 * 4


def state(session, browser):
    browser.follow(session.cursor)
    browser.replay.seek(browser.step)
    tensors = [*browser.memory_regions.named.values(), *(region.tensor for region in browser.memory_regions.regions)]
    small = [tensor for tensor in tensors if tensor.length < 1 << 16]
    memory = [
        part.tobytes()
        for it in small
        for part in browser.replay.read(it.space, session.cursor.core_of(it.space), it.address, it.layout)
    ]
    return session.cursor, session.site, repr([frame.variables for frame in session.frames]), memory


@pytest.mark.parametrize("run", [doubled, fused, lambda: gallery("class_style.py")])
@given(share=st.floats(0, 1), count=st.integers(1, 60))
def test_stepping_back_then_on_gives_the_same_state(run, share, count):
    session = opened(run())
    walk(session, Session.step, count + int(share * (session.cursor.total - count) * (count < session.cursor.total)))
    browser = Browser(session.cursor)
    before = state(session, browser)
    moved = sum(not session.step(backwards=True).startswith("this is") for _ in range(count))
    assert state(session, browser) == state(session, Browser(session.cursor))
    walk(session, Session.step, moved)
    assert state(session, browser) == before

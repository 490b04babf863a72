"""The commands that run the user's expressions, in the real process that evaluates them."""

import threading
from contextlib import closing

import numpy as np
import pytest

from ascend_tui.debugger.evaluator import Evaluator
from ascend_tui.debugger.inspector import Inspector, Place
from ascend_tui.debugger.watches import Watcher
from tests.ascend_tui.debugger.runs import Z, doubled, first, gallery, line_of, opened


@pytest.fixture(scope="module")
def shared():
    with closing(opened(doubled())) as session:
        yield session


@pytest.fixture
def session(shared):
    return go(shared, doubled(), "adds if i == 1")


def go(session, trace, spec):
    session.load(trace)
    session.go_to(first(trace, spec))
    return session


def test_expressions_see_variables_tensors_and_numpy(session):
    assert (
        session.command("abs(z_local).max(), i, core, TILE") == "abs(z_local).max(), i, core, TILE = (63.0, 1, 0, 16)"
    )
    assert session.command("np.count_nonzero(z)").endswith("= 16")
    assert session.command("cycle").endswith(f"= {session.cursor.cycle}")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("z_locl", "did you mean z_local"),
        ("1 / 0", "ZeroDivisionError"),
        ("z_local[", "not an expression"),
        ("i = 3", "cannot be changed"),
        ("z_local.fill(0)", "cannot be changed"),
        ("np.add(x, 1, out=x)", "cannot be changed"),
        ("exit()", "cannot exit"),
        ("input()", "EOFError|closed file"),
        ("__import__('os')._exit(0)", "ended the process"),
        ("view i", "not a tensor"),
        ("view z_local 8x8", "has 16 elements"),
        ("view z_local nz", "needs rows and columns"),
        ("diff z", "takes a tensor and its reference"),
        ("diff w x", "the arrays of this launch are x, z"),
        ("diff z x[:5]", "shape"),
        ("diff z 'text'", "must be numbers"),
        ("save in_queue", "not a tensor"),
        ("matrix(z_local)", "no step tells"),
    ],
)
def test_a_bad_command_gets_a_one_line_reason_and_harms_nothing(session, text, reason):
    with pytest.raises(ValueError, match=reason) as caught:
        session.command(text)
    assert "\n" not in str(caught.value)
    assert session.command("z_local[0], x[1]").endswith("= (33.0, 1.0)")


def test_forcing_a_write_changes_only_a_copy(session):
    assert session.command("z_local.setflags(write=True), z_local.fill(7), print(1), z_local[0]").endswith("7.0)")
    assert session.command("z_local[0]").endswith("= 33.0")


@pytest.mark.parametrize("text", ["[0 for _ in iter(int, 1) if 0]", "9**9**9"])
def test_an_endless_expression_is_stopped(text):
    trace = doubled()
    with closing(Evaluator(seconds=0.2)) as evaluator, pytest.raises(ValueError, match=r"more than 0\.2 s"):
        evaluator.ask(trace, Inspector.value, Place.of(first(trace, "V"), 0), text)


def test_an_endless_condition_can_be_cancelled(session):
    start, done = session.cursor, threading.Event()

    def cancel():
        while not done.wait(0.05):
            session.cancel()

    session.add_breakpoint("V if any(iter(int, 1))")
    thread = threading.Thread(target=cancel)
    thread.start()
    try:
        with pytest.raises(ValueError, match="cancelled"):
            session.resume()
    finally:
        done.set()
        thread.join()
        session.breakpoints.remove(*session.breakpoints)
    assert session.cursor == start


def test_watches_mark_what_changed():
    cursor, watcher = first(doubled(), "muls"), Watcher()
    with closing(watcher.evaluator):
        texts = ["z_local[1]", "i", "nowhere"]
        watcher.watch(cursor, 0, texts)
        watches = watcher.watch(cursor.at(cursor.step + 1), 0, texts)
    assert [(it.value.text, it.changed) for it in watches[:2]] == [("3.0", True), ("0", False)]
    assert watches[2].value.failed


def test_diff_compares_the_final_output(session):
    assert session.command("diff z 2 * x + 1") == "all 96 elements of z match within 0.0001"
    assert session.diff is None


def test_diff_marks_the_wrong_elements_and_goes_to_the_first_ones_writer(session):
    words = session.command("diff z np.where(x % 70 == 69, 0, 2 * x + 1) + (x > 93)")
    assert words == "3 of 96 differ; z[69] is 139.0, not 0.0; written here"
    assert [session.diff.tensor.index(address) for address in session.diff.wrong] == [69, 94, 95]
    assert (session.cursor.core, session.cursor.number, session.site.line) == (1, 27, line_of("asc.data_copy("))
    session.command("diff")
    assert session.diff is None


def test_diff_of_a_part_and_of_a_local_tensor(session):
    assert session.command("diff z[16:32] 2 * x[16:32] + 1").startswith("all 16 ")
    assert session.command("diff z_local 2 * x_local").startswith("16 of 16 differ; z_local[0] is 33.0, not 32.0")


def test_diff_finds_the_copy_that_dropped_a_tail(shared):
    go(shared, gallery("bugs/unaligned_tail.py"), "V")
    assert shared.command("diff z 2 * x").startswith("4 of 700 differ; z[696]")
    assert [finding.code for finding in shared.cursor.findings] == ["truncated-copy"]


def test_save_writes_what_numpy_loads_and_overwrites_nothing(session, tmp_path):
    path = tmp_path / "a b.npy"
    session.command(f"save z_local[:4] * 2 '{path}'")
    np.testing.assert_array_equal(np.load(path), Z[16:20] * 2)
    with pytest.raises(ValueError, match="exists already"):
        session.command(f"save z '{path}'")
    with pytest.raises(ValueError, match="cannot write"):
        session.command(f"save z {tmp_path}/missing/z.npy")


def test_matrix_gives_what_fractals_hold(shared):
    go(shared, gallery("matmul_basic.py", BASE_M="32", BASE_N="48", M="64", N="96", K="128"), "mmad")
    assert shared.command("np.array_equal(matrix(a_l0), a[:32, :64])").endswith("True")
    assert shared.command("np.array_equal(matrix(b_l0), b[:64, :48])").endswith("True")
    assert shared.command("np.allclose(matrix(c_l0), a[:32, :64].astype('f') @ b[:64, :48], atol=1e-4)").endswith(
        "True"
    )
    shared.command("view b_l0 zn 64x48")
    assert shared.focus.tensor.fractals.order == "Zn"

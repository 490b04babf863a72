"""From an element back to the host, through sorts, reductions, scalars and earlier launches."""

import numpy as np
import pytest

from ascend_tui.debugger.tensor_browser import Browser
from ascend_tui.debugger.tensor_contents import cells
from ascend_tui.views.tensors import element_text, type_text
from tests.ascend_tui.debugger.runs import found, opened
from tests.ascend_tui.views.samples import PLAIN
from tests.support import run_body, run_source

LOAD = "asc.data_copy(a, x_gm, 64)\nfence()\n"
STORE = "\nfence()\nasc.data_copy(z_gm, b, 64)\n"
SHUFFLED = "x[:64] = np.arange(64) * 37 % 64; x[5], x[40] = 900, 800\nkernel[1](x, z)"
SORT = """
indices = b[128:].reinterpret_cast(asc.uint32)
asc.duplicate(indices, 7, 64)
asc.sort32(a[64:], a, indices, 2)
asc.mrg_sort(b, asc.MrgSortSrcList(asc.float32, a[64:], a[128:], a, a), asc.MrgSort4Info([32, 32, 0, 0], valid_bit=3))
"""


def at_output(trace, index):
    session = opened(trace)
    session.switch_launch(-1)
    session.end()
    browser = Browser(session.cursor)
    browser.show(browser.memory_regions.arrays[1])
    browser.select(index)
    return browser


def back(browser, inputs=1):
    """To the element's writer, and on to one of its inputs."""
    browser.follow(browser.to_writer())
    for _ in range(inputs):
        browser.follow(browser.to_input()[0])
    browser.replay.seek(browser.step)
    return browser.tensor.element(browser.index)


def walk(browser):
    names = []
    with pytest.raises(ValueError) as end:
        while True:
            names.append(back(browser))
    return names, str(end.value)


@pytest.mark.parametrize(("index", "source"), [(0, "x_gm[5]"), (2, "x_gm[40]")])
def test_through_a_sort(index, source):
    assert walk(at_output(run_body(LOAD + SORT + STORE, check=SHUFFLED), index))[0][-1] == source


def test_a_sort_record_is_shown_as_its_score_and_index():
    browser = at_output(run_body(LOAD + SORT + STORE, check=SHUFFLED), 2)
    back(browser), back(browser)
    cell = cells(browser, np.array([browser.index]), None)
    assert type_text(browser.tensor).startswith("(float32, index)")
    assert " = 800.0, index 7" in element_text(browser, cell, None, PLAIN).plain


@pytest.mark.parametrize(("call", "source"), [("max", "x_gm[5]"), ("min", "x_gm[0]")])
def test_through_a_maximum_to_the_element_that_won(call, source):
    body = f"asc.duplicate(b, 0.0, 64)\nasc.whole_reduce_{call}(b, a, 64, 1, 1, 1, 8)"
    assert walk(at_output(run_body(LOAD + body + STORE, check=SHUFFLED), 0))[0][-1] == source


@pytest.mark.parametrize(
    ("body", "inputs"),
    [
        ("asc.duplicate(b, a.get_value(9), 64)", 1),
        ("s = a.get_value(9)\nother = a.get_value(3)\nt = 1.0 / s\nasc.muls(b, a, t + 1.0, 64)", 2),
        ("def put(value):\n    b.set_value(0, value)\ns = a.get_value(9) * 2.0\nother = a.get_value(3)\nput(s)", 1),
        ("def take(i):\n    return a.get_value(i) + 1.0\ns = take(9)\nother = take(3)\nasc.duplicate(b, s, 64)", 1),
    ],
)
def test_through_a_scalar(body, inputs):
    browser = at_output(run_body(LOAD + body + STORE), 0)
    back(browser)
    assert (back(browser, inputs), browser.cursor.instruction.name) == ("a[9]", "get_value")
    assert back(browser) == "x_gm[9]"


def test_a_constant_scalar_ends_the_way():
    trace = run_body(LOAD + "other = a.get_value(3)\nasc.duplicate(b, 5.0, 64)" + STORE)
    assert "from no tensor" in walk(at_output(trace, 0))[1]


@pytest.mark.parametrize(
    ("between", "source", "ending"),
    [
        ("y = z[8:]", "x_gm[11]", "as the host passed it"),
        ("y = z.copy()", "x_gm[3]", "as the host passed it"),
        ("y = z; y[3] = 0", "x_gm[3]", "the host has changed x_gm[3] since launch 1"),
    ],
)
def test_across_launches(between, source, ending):
    trace = run_body(LOAD + "asc.adds(b, a, 1.0, 64)" + STORE, check=f"{between}\nkernel[1](y, np.zeros_like(x))")
    browser = at_output(trace, 3)
    names, why = walk(browser)
    assert (names[-1], browser.cursor.launch_index) == (source, int("changed" in ending))
    assert ending in why


def test_one_key_goes_to_the_first_wrong_element_and_diff_knows_the_reference():
    check = "np.testing.assert_allclose(z[:64], x[:64] + 1)"
    session = opened(run_body(LOAD + "asc.adds(b, a, 1.0, 64)\nasc.duplicate(b[40:], 0.0, 3)" + STORE, check=check))
    try:
        assert session.first_wrong().startswith("z[40] is 0.0, not 41.0; written here")
        assert (session.cursor.instruction.name, len(session.diff.wrong)) == ("data_copy", 3)
        assert session.command("diff z[:64] expected").startswith("3 of 64 differ")
    finally:
        session.close()


def test_inf_stops_where_one_is_written():
    trace = run_body(LOAD + "asc.adds(b, a, 1.0, 64)\nasc.reciprocal(b, a, 64)\nasc.reciprocal(b, b, 64)" + STORE)
    assert [cursor.instruction.name for cursor, _ in found(trace, "inf")] == ["reciprocal"]


def test_a_while_loop_that_assigns_nothing_stops_on_every_pass():
    source = """\
    import asc

    @asc.jit
    def drain():
        pipe, queue = asc.TPipe(), asc.TQue(asc.TPosition.VECIN, 3)
        pipe.init_buffer(queue, 3, 32)
        for i in range(3):
            queue.enque(queue.alloc_tensor(asc.float32))
        while queue.has_tensor_in_que():
            queue.free_tensor(queue.deque(asc.float32))

    drain[1]()
    """
    assert len(found(run_source(source), "10")) == 3


@pytest.mark.parametrize(
    ("body", "index"),
    [
        ("asc.duplicate(a[64:], 0.0, 32); asc.sort32(b, a, a[64:].reinterpret_cast(asc.uint32), 1)", 1),
        (
            "m = a[64:].reinterpret_cast(asc.uint8); asc.compare_scalar(m, a, 500.0, asc.CMPMODE.GT, 64)\n"
            "asc.select(b, m, a, 0.0, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, 64)",
            5,
        ),
    ],
)
def test_the_index_of_a_record_and_a_selected_value_lead_to_their_own_element(body, index):
    assert walk(at_output(run_body(LOAD + body + STORE, check=SHUFFLED), index))[0][-1] == "x_gm[5]"

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascend_tui.debugger.save_tensor import save
from ascend_tui.debugger.tensor_browser import Browser
from ascend_tui.debugger.tensor_contents import Mark, marks, next_mark, summarise
from ascend_tui.debugger.tensors import Focus
from ascend_tui.views.tensors import FLOAT_WIDTH, number_text
from emulator.isa.dtype import bfloat16
from emulator.isa.hardware import Space
from tests.ascend_tui.debugger.runs import X, Z, doubled, first, found, gallery


def browsing(trace, spec):
    browser = Browser(first(trace, spec))
    browser.replay.seek(browser.step)
    return browser


def marked(browser, mark):
    return np.flatnonzero(marks(browser, np.arange(browser.length), None) == mark).tolist()


def selected(browser):
    return browser.tensor.element(browser.index)


def test_the_map_has_the_users_names():
    memory_regions = browsing(doubled(), "muls").memory_regions
    regions = [(region.tensor.name, region.tensor.address) for region in memory_regions.regions]
    assert regions == [("x_local", 0), ("in_queue[1]", 64), ("z_local", 128), ("out_queue[1]", 192)]
    assert memory_regions.used(Space.UB) == 256


def test_a_tbuf_is_mapped_by_the_tensors_cut_from_it():
    cut = "spare = asc.TBuf(asc.TPosition.VECCALC); pipe.init_buffer(spare, 256); low = spare.get(asc.float32)"
    memory_regions = browsing(
        doubled("    for i in", f"    {cut}; high = low[16:]\n    for i in"), "muls"
    ).memory_regions
    assert [(it.tensor.name, it.tensor.length) for it in memory_regions.regions[4:]] == [("low", 16), ("high", 48)]
    assert memory_regions.used(Space.UB) == 512


def test_it_follows_the_target_and_marks_exactly_what_a_mask_lets_through():
    browser = browsing(doubled("2.0, TILE", "2.0, [0b101100, 0], 1, asc.UnaryRepeatParams()"), "muls")
    assert (selected(browser), marked(browser, Mark.WRITTEN)) == ("z_local[2]", [2, 3, 5])
    assert next_mark(browser, None) == 5
    *_, summary = summarise(browser)
    assert (summary.low, summary.high, summary.nans, summary.unwritten) == (4, 10, 0, 13)
    browser.turn(1)
    assert (browser.tensor.name, marked(browser, Mark.READ)) == ("x_local", [2, 3, 5])


def test_a_findings_bytes_are_marked_even_past_the_end():
    browser = browsing(doubled("2.0, TILE", "2.0, 24"), "finding")
    assert browser.cursor.findings[0].code == "out-of-bounds"
    assert (browser.index, marked(browser, Mark.FINDING)) == (16, list(range(16, 24)))


def test_a_pinned_tensor_follows_its_variable():
    (start, _), (later, _), *_ = found(doubled(), "adds")
    browser = Browser(start)
    browser.pin(Focus(browser.memory_regions.named["x_local"], 12))
    browser.follow(later)
    browser.replay.seek(browser.step)
    assert selected(browser) == "x_local[3]"
    np.testing.assert_array_equal(browser.read()[0], X[16:32])


def history(browser):
    """From the selected element back to the host, by the first input of each step."""
    found = []
    with pytest.raises(ValueError, match="as the host passed it"):
        while True:
            browser.follow(browser.to_writer())
            browser.replay.seek(browser.step)
            found.append((browser.cursor.instruction.name, selected(browser), browser.read()[0].flat[browser.index]))
            browser.follow(browser.to_input()[0])
    return found


def test_who_wrote_an_output_that_is_still_to_come():
    start = first(doubled(), "S")
    browser = Browser(start)
    browser.show(browser.memory_regions.arrays[1])
    browser.select(70)
    assert history(browser) == [
        ("data_copy", "z[70]", Z[70]),
        ("adds", "z_local[6]", Z[70]),
        ("muls", "z_local[6]", 2 * X[70]),
        ("data_copy", "x_local[6]", X[70]),
    ]
    assert (browser.cursor.core, selected(browser)) == (1, "source[6]")
    for _ in range(8):
        browser.follow(browser.back())
    assert (browser.cursor, selected(browser)) == (start, "z[70]")


def test_an_unwritten_element_has_no_writer():
    with pytest.raises(ValueError, match=r"no step has written x_local\[0\]"):
        browsing(doubled(), "alloc").to_writer()


def test_inputs_come_in_turn():
    browser = browsing(gallery("add.py"), "add")
    browser.select(9)
    assert [(browser.to_input()[1][:12], selected(browser)) for _ in range(3)] == [
        ("input 1 of 2", "x_local[9]"),
        ("input 2 of 2", "y_local[9]"),
        ("input 1 of 2", "x_local[9]"),
    ]


def test_fractals_read_as_their_matrix():
    trace = gallery("matmul_basic.py", BASE_M="32", BASE_N="48", M="64", N="96", K="128")
    browser = browsing(trace, "data_copy b_l1")
    b = browser.memory_regions.arrays[1]
    np.testing.assert_array_equal(browser.read()[0], browser.replay.read(b.space, 0, b.address, b.layout)[0][:64, :48])
    browser.stored_order = True
    assert browser.tensor.shape == (64 * 48,)


def test_an_element_of_a_product_leads_back_to_its_row():
    browser = browsing(gallery("matmul_fused.py"), "iterate")
    browser.show(next(array for array in browser.memory_regions.arrays if array.name == "c"))
    browser.select(170 * 512 + 341)
    names = [name for name, _, _ in history(browser)]
    assert names[-4:] == ["fixpipe", "mmad", "load_data", "data_copy"]
    assert selected(browser).startswith("a[170, ")


@given(st.floats(width=32))
def test_a_number_fits_its_cell_and_reads_back(value):
    text = number_text(value)
    assert len(text) <= FLOAT_WIDTH
    assert float(text) == pytest.approx(value, rel=0.3, nan_ok=True)


def test_saving_picks_a_free_name_and_widens_bfloat16(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        save(X.astype(bfloat16.numpy), "self.bufs[0]")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["self_bufs_0-2.npy", "self_bufs_0.npy"]
    np.testing.assert_array_equal(np.load("self_bufs_0.npy"), X)

import re
from dataclasses import replace

import pytest

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.widgets.events import EventsPane
from ascend_tui.widgets.findings import FindingsPane
from ascend_tui.widgets.profile import ProfilePane
from ascend_tui.widgets.queues import QueuesPane
from emulator.trace.finding import Finding
from tests.ascend_tui.views.samples import Host, at, gallery, in_loop, line_of, small_add


@in_loop
async def test_queues_show_both_clocks():
    app = Host(QueuesPane(), at(small_add(), "add", 1))
    async with app.run_test(size=(90, 10)):
        assert re.search(r"VECIN +0x01000 .* dequeued #1 +. in use #1 by Vector", app.row("in_queue_x[1]"))
        assert re.search(r"free +. filling #2", app.row("in_queue_x[0]"))
        assert "allocated #1" in app.row("out_queue_z[1]")


@in_loop
async def test_low_queues_stand_side_by_side():
    app = Host(QueuesPane(), at(small_add(), "add", 1))
    async with app.run_test(size=(70, 6)):
        assert re.search(r"free → filling #2 +dequeued → in use #1", app.row("in_queue_x"))
        assert "in program → at cycle" in app.rows[0]
        assert app.rows[1].index("buffer 1") == app.row("in_queue_x").index("dequeued")


@pytest.mark.parametrize(("width", "name"), [(55, "in_queue_y"), (50, "in_…_y")])
@in_loop
async def test_narrow_queues_can_still_be_told_apart(width, name):
    app = Host(QueuesPane(), at(small_add(), "add", 1))
    async with app.run_test(size=(width, 6)):
        assert "deque → in use #1" in app.row(name)


@in_loop
async def test_events_are_filtered_and_enter_goes_there():
    trace = small_add()
    app = Host(EventsPane(), Cursor(trace, 0, 0))
    async with app.run_test(size=(70, 12)) as pilot:
        await pilot.press("/", *"deque _y #2", "enter")
        assert "1 of 48" in app.rows[1]
        assert f"line {line_of(trace, 'in_queue_y.deque')}" in app.row("DeQue in_queue_y #2")
        await pilot.press("enter")
        assert app.pane.cursor == at(trace, "deque", 7)
        await pilot.press("escape", "f")
        assert all("waited" in row for row in app.rows[1:5])


@in_loop
async def test_enter_goes_to_a_race_and_x_flips_between_its_ends():
    trace = gallery("bugs/missing_sync")
    app = Host(FindingsPane(), Cursor(trace, 0, 0))
    app.pane.trace = trace
    async with app.run_test(size=(70, 14)) as pilot:
        visited = []
        for key in "enter", "x", "x":
            await pilot.press(key)
            visited.append(app.pane.cursor.instruction.name)
        assert visited == ["muls", "data_copy", "muls"]


@in_loop
async def test_a_finding_without_a_step_stays_text_and_shows_its_line():
    notes = [Finding("not-portable", "note", f"x[/{n}] [b]\x1b[31m加", "", "other.py", n) for n in (3, 4)]
    app = Host(FindingsPane(), None)
    app.pane.trace = replace(small_add(), findings=notes)
    async with app.run_test(size=(70, 8)) as pilot:
        await pilot.press("down", "enter")
        assert "x[/3] [b]加" in app.text and "x[/4] [b]加" in app.text
        assert app.located == [4]


@in_loop
async def test_the_profile_sorts_lines_and_goes_to_one():
    trace = small_add()
    app = Host(ProfilePane(), Cursor(trace, 0, 0))
    async with app.run_test(size=(110, 12)) as pilot:
        await pilot.press("right", "v")
        assert "cycles▼" in app.rows[2] and "asc.data_copy" in app.rows[3]
        await pilot.click(offset=(app.rows[2].index("waited"), 2))
        assert "waited▼" in app.rows[2] and re.search("deque|alloc_tensor", app.rows[3])
        await pilot.press("enter")
        assert f"line {app.pane.cursor.site.line} " in app.rows[3]
        await pilot.press("right", "v", "v")
        assert [row[1:].split()[0] for row in app.rows[3:7]] == ["CopyIn", "Compute", "CopyOut", "other"]


@in_loop
async def test_advice_leads_to_its_line():
    trace = gallery("prelu_scalar")
    app = Host(ProfilePane(), Cursor(trace, 0, 0))
    async with app.run_test(size=(110, 12)) as pilot:
        assert "bound by Scalar" in app.rows[2]
        await pilot.press("down", "enter")
        assert f"prelu_scalar.py:{app.pane.cursor.site.line}: advice[" in app.rows[3]


@pytest.mark.parametrize("pane", [QueuesPane, EventsPane, FindingsPane, ProfilePane])
@in_loop
async def test_a_tiny_pane_survives_and_empties_without_a_cursor(pane):
    trace = gallery("bugs/forgotten_free")
    app = Host(pane(), Cursor(trace, 0, len(trace.launches[0]) - 1))
    app.pane.trace = trace
    async with app.run_test(size=(5, 3)) as pilot:
        await pilot.press("end", "right", "enter")
        app.pane.cursor = app.pane.trace = None
        assert app.rows[1].strip("│ ") == ""


@pytest.mark.parametrize("width", [44, 55])
@in_loop
async def test_a_wait_is_whole_or_shows_that_it_is_cut(width):
    app = Host(EventsPane(), at(gallery("prelu_scalar", TILE=2048), "deque"))
    async with app.run_test(size=(width, 12)):
        assert re.search(r"waited \d{1,3}(,\d{3})* " if width > 50 else r"line \d+ .*…", app.row("DeQue"))

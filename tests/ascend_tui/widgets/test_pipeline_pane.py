import random

import pytest

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.widgets.pipeline import PipelinePane
from emulator.isa.hardware import Pipe
from tests.ascend_tui.views.samples import Host, at, gallery, in_loop, line_of, small_add


@in_loop
async def test_a_gap_names_its_buffer_and_w_follows_the_chain():
    trace = small_add()
    app = Host(PipelinePane(), Cursor(trace, 0, 0))
    async with app.run_test(size=(140, 8)) as pilot:
        await pilot.click(offset=(app.rows[4].index("·") + 4, 4))
        assert app.pane.cursor == at(trace, "add")
        # The enque of x comes after both copies, so it waits for both.
        assert f"deque in_queue_x #0, which waited for data_copy at line {line_of(trace, 'data_copy(y_')}" in app.text
        await pilot.press("w")
        assert app.pane.cursor == at(trace, "data_copy", 1)
        await pilot.press("W")
        assert app.pane.cursor == at(trace, "add") and "deque in_queue_x #0" in app.text


@in_loop
async def test_a_click_on_a_bar_moves_the_cursor_to_its_step():
    trace = small_add()
    app = Host(PipelinePane(), Cursor(trace, 0, 0))
    async with app.run_test(size=(140, 8)) as pilot:
        await pilot.click(offset=(app.rows[5].index("2"), 5))
        cursor = app.pane.cursor
        assert (cursor.instruction.pipe, cursor.launch.tile[cursor.step]) == (Pipe.MTE3, 2)


@pytest.mark.parametrize("width", [80, 180])
@in_loop
async def test_moving_along_time_shows_what_is_in_flight_and_enter_goes_there(width):
    trace = small_add()
    app = Host(PipelinePane(), at(trace, "add"))
    async with app.run_test(size=(width, 9)) as pilot:
        await pilot.press(".", ".")
        assert "add #1" in app.text and app.pane.cursor == at(trace, "add")
        await pilot.press("enter")
        assert app.pane.cursor == at(trace, "add", 1)
        await pilot.press(",", ",", "enter")
        assert app.pane.cursor == at(trace, "add")


@in_loop
async def test_zoom_reaches_single_cycles_and_keeps_the_cursor_in_sight():
    trace = small_add()
    app = Host(PipelinePane(), at(trace, "add", 2))
    async with app.run_test(size=(100, 9)) as pilot:
        whole = app.text
        for _ in range(30):
            app.pane.zoom(1)
            assert "▼" in app.rows[1]
        assert app.pane.view.window.scale == 1
        app.pane.cursor = at(trace, "add", 0)
        assert "▼" in app.rows[1]
        start = app.pane.view.window.start
        await pilot.press("pagedown")
        assert app.pane.view.window.start == pytest.approx(start + app.pane.view.window.span / 2, abs=1)
        app.pane.cursor = at(trace, "add", 2)
        await pilot.press("0")
        assert app.text == whole


@in_loop
async def test_with_one_buffer_every_copy_in_is_on_the_critical_path():
    app = Host(PipelinePane(), Cursor(small_add(CORES=1, BUFFER_NUM=1), 0, 0))
    async with app.run_test(size=(140, 8)) as pilot:
        assert "█" not in app.row("MTE2 ")
        await pilot.press("p")
        assert "critical path" in app.rows[0] and "█" in app.row("MTE2 ")
        assert "░" in app.row("MTE3 ")


@in_loop
async def test_the_overview_shows_all_cores_and_opens_one():
    app = Host(PipelinePane(), Cursor(small_add(CORES=48, TILE=64, TOTAL=48 * 64), 0, 0))
    async with app.run_test(size=(80, 12)) as pilot:
        await pilot.press("a")
        assert "core 0-5" in app.text and "core 42-47" in app.text
        await pilot.press("down", "enter")
        assert app.pane.cursor.core == 6 and app.row("MTE3 ")


@pytest.mark.parametrize("name", ["hello", "bugs/forgotten_free"])
@pytest.mark.parametrize("size", [(80, 9), (6, 3)])
@in_loop
async def test_any_action_at_any_size_keeps_the_point_in_the_launch(name, size):
    trace, chance = gallery(name), random.Random(0)
    app = Host(PipelinePane(), Cursor(trace, 0, 0))
    async with app.run_test(size=size):
        for binding in chance.choices(PipelinePane.BINDINGS, k=150):
            app.pane.zoom(chance.choice((-1, 0, 1)))
            await app.pane.run_action(binding.action)
            assert 0 <= app.pane.point.cycle <= trace.launches[0].schedule.cycles
            assert len(app.rows) == size[1]
        app.pane.cursor = None
        assert "Scalar" not in app.text


@in_loop
async def test_lanes_that_do_not_fit_come_into_sight_and_the_chain_crosses_cores():
    app = Host(PipelinePane(), Cursor(gallery("matmul_fused"), 0, 0))
    async with app.run_test(size=(80, 9)) as pilot:
        assert "Cube" in app.text and "vector 1" not in app.text
        await pilot.press(*["down"] * 12, "end", "enter")
        assert app.row("vector 1") and app.pane.cursor.launch.core_name(app.pane.cursor.core) == "vector 1"
        crossed = set()
        while len(app.pane.chain) < 40 and True not in crossed:
            before = len(app.pane.chain)
            await pilot.press("w")
            assert len(app.pane.chain) > before
            crossed.add(app.pane.cursor.launch.cores[app.pane.cursor.core].cube)
        assert True in crossed and app.row("cube 0")


@in_loop
async def test_a_low_chart_of_a_group_keeps_the_cube_core_and_the_cursors_own():
    trace = gallery("matmul_fused")
    core = [trace.launches[0].core_name(core) for core in range(3)].index("vector 1")
    app = Host(PipelinePane(), at(trace, "exp", core=core))
    async with app.run_test(size=(120, 14)):
        assert "Scalar" in app.row("cube 0") and "Scalar" in app.row("vector 1") and "vector 0" not in app.text
        assert "9 of 13 lanes" in app.rows[0]


@pytest.mark.parametrize("size", [(50, 7), (120, 6)])
@in_loop
async def test_the_reason_for_a_gap_is_shown_whole(size):
    trace = gallery("matmul_fused")
    app = Host(PipelinePane(), Cursor(trace, 0, 0))
    async with app.run_test(size=size) as pilot:
        for keys in (("j", "l", "l", "l"), ("j", "l", "l"), ("j", "j", "l"), ("j", "l"), ("j", "j", "l")):
            await pilot.press(*keys)
            assert "".join(app.pane.view.explanation.plain.split()) in "".join(app.text.replace("│", "").split())

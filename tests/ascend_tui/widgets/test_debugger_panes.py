import asyncio
import random
import re
from contextlib import asynccontextmanager, closing

import numpy as np
import pytest
from textual.app import App

from ascend_tui.debugger.regions import MemoryRegions
from ascend_tui.views.memory_map import MemoryMap
from ascend_tui.views.theme import Theme
from ascend_tui.widgets import memory
from ascend_tui.widgets.breakpoints import BreakpointsPane
from ascend_tui.widgets.memory import MemoryPane
from ascend_tui.widgets.variables import VariablesPane
from emulator.isa.hardware import Space
from tests.ascend_tui.debugger.runs import Z, doubled, first, gallery, opened


class Alone(App):
    """One pane that fills the screen."""

    CSS = "Pane { height: 100%; }"

    def __init__(self, pane):
        super().__init__()
        self.pane, self.said = pane, ""

    def compose(self):
        yield self.pane

    def on_jumped(self, event):
        self.pane.session.go_to(event.cursor)
        self.pane.cursor = event.cursor

    def on_session_changed(self, event):
        self.said = event.words

    @property
    def text(self):
        return "\n".join(self.pane.render_line(y).text for y in range(self.pane.size.height))


@asynccontextmanager
async def showing(kind, trace, spec, size=(55, 9), theme=None):
    with closing(opened(trace)) as session:
        session.go_to(first(trace, spec))
        app = Alone(kind(session))
        async with app.run_test(size=size) as pilot:
            app.pane.theme, app.pane.cursor = theme or Theme(), session.cursor
            app.pane.focus()
            await pilot.pause()
            yield app, pilot


async def sees(app, words):
    for _ in range(3000):
        if words in app.text:
            return
        await asyncio.sleep(0.02)
    raise AssertionError(app.text)


def test_memory_shows_values_hex_and_heat():
    async def check():
        async with showing(MemoryPane, doubled(), "adds if i == 1") as (app, pilot):
            assert "UB · 256 B of 192 KiB" in app.pane.border_title
            for words in ("x_local", "z_local float32[16] UB 0xc0", "wrote 16", "33.0  35.0", "min 33.000  max 63"):
                assert words in app.text
            await pilot.press("down", "right")
            assert "z_local[9] = 51.0  written by this step" in app.text
            await pilot.press("v")
            assert f"{np.float32(33).view(np.uint32):08x}" in app.text
            await pilot.press("v")
            assert "z_local[9]" in app.text and "35.0" not in app.text

    asyncio.run(check())


def test_one_key_walks_back_to_the_host():
    async def check():
        async with showing(MemoryPane, doubled(), "CopyOut") as (app, pilot):
            await pilot.click(offset=(18, 2))
            assert "z_gm[2] = 5.0" in app.text
            await pilot.press("w", "w")
            assert app.pane.cursor.instruction.name == "adds"
            await pilot.press("w")
            assert "z_local[2] = 4.0" in app.text  # As the step found it.
            await pilot.press(*"wwwww")
            assert "as the host passed it" in app.said

    asyncio.run(check())


def test_the_list_reaches_an_output_and_x_saves_it(tmp_path, monkeypatch):
    async def check():
        async with showing(MemoryPane, doubled(), "free out_queue if core and i == 2") as (app, pilot):
            await pilot.press("m")
            assert "in_queue[1]" in app.text
            await pilot.press("down", "down", "down", "enter", "x")

    monkeypatch.chdir(tmp_path)
    asyncio.run(check())
    np.testing.assert_array_equal(np.load(tmp_path / "z.npy"), Z)


def test_a_list_of_several_memories_has_the_title_of_none():
    async def check():
        async with showing(MemoryPane, gallery("matmul_basic.py"), "load_data") as (app, pilot):
            assert app.pane.border_title.startswith("L0A")
            await pilot.press("m")
            assert app.pane.border_title == "Memory" and "L0B" in app.text

    asyncio.run(check())


def test_narrow_buffers_can_be_told_apart():
    cursor = first(gallery("add.py"), "add")
    bar = MemoryMap(MemoryRegions(cursor), None, Theme()).bar(Space.UB, 54).text.plain
    assert re.search(r"in_\S*_x .*in_\S*_y .*out\S*_z ", bar)


def test_long_work_is_done_a_little_at_a_time(monkeypatch):
    async def check():
        async with showing(MemoryPane, gallery("matmul_basic.py"), "S") as (app, _):
            app.pane.cursor = first(app.pane.cursor.trace, "fixpipe")
            assert "Replaying" in app.text
            monkeypatch.undo()
            await sees(app, f"unwritten {256 * 512 - 128 * 128:,}")

    monkeypatch.setattr(memory, "SLICE", -1)
    asyncio.run(check())


def test_without_colour_a_finding_still_shows():
    async def check():
        trace = doubled("2.0, TILE", "2.0, 24")
        async with showing(MemoryPane, trace, "finding", theme=Theme(color=False, ascii=True)) as (app, _):
            assert "!" in app.text and "past the end" in app.text
            assert app.text.isascii()

    asyncio.run(check())


@pytest.mark.parametrize("size", [(3, 1), (20, 3), (55, 9), (140, 40)])
def test_any_key_at_any_step_and_size(size):
    keys = [binding for binding in MemoryPane.BINDINGS if binding.action != "save"]

    async def check():
        chance = random.Random(size[0])
        for name in ("matmul_fused.py", "bugs/ub_overflow.py", "rope.py"):
            async with showing(MemoryPane, gallery(name), "S", size) as (app, _):
                for _ in range(40):
                    cursor = app.pane.cursor
                    if chance.random() < 0.3:
                        app.pane.cursor = cursor.at(chance.randrange(min(300, len(cursor.launch))))
                    await app.pane.run_action(chance.choice(keys).action)
                    assert {len(line) for line in app.text.split("\n")} == {size[0]}

    asyncio.run(check())


def test_variables_by_frame_with_watches():
    async def check():
        async with showing(VariablesPane, doubled(), "muls if i == 1", (60, 24)) as (app, pilot):
            assert "float32[16]  UB 0xc0  out_queue" in app.text and "dequeued" in app.text
            await pilot.press("down", "enter")
            assert "In double" in app.text and "16  int32" in app.text
            app.pane.session.add_watch("[start][0] + 1000")
            app.pane.redraw()
            await sees(app, "[start][0] + 1000  1016")
            await pilot.press("home", "down", "x")
            assert app.pane.session.watches == ()

    asyncio.run(check())


def test_a_low_pane_has_the_stack_on_one_line():
    async def check():
        async with showing(VariablesPane, doubled(), "muls") as (app, pilot):
            assert app.text.startswith("double → work")
            await pilot.click(offset=(2, 0))
            assert app.pane.session.frame == 1

    asyncio.run(check())


def test_breakpoints_can_be_disabled_and_removed():
    async def check():
        async with showing(BreakpointsPane, doubled(), "S") as (app, pilot):
            assert "No breakpoints" in app.text
            for spec in ("write z[5]", "V"):
                app.pane.session.add_breakpoint(spec)
            app.pane.redraw()
            await pilot.press("enter")
            assert "write z[5]  disabled" in app.text
            await pilot.press("x")
            assert [each.spec() for each in app.pane.session.breakpoints] == ["V"]

    asyncio.run(check())

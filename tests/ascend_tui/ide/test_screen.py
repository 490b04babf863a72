import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from rich.cells import cell_len
from rich.color import Color

from ascend_tui.editing.stored import Stored
from ascend_tui.ide.actions import ACTIONS
from ascend_tui.ide.line_filters import nearest
from ascend_tui.runner.job import Job
from ascend_tui.views.theme import Theme
from screenshots.user import opened

PANE_KEYS = ("up", "down", "left", "right", "enter", "backspace", "home", "end", "pagedown", *"0.,()xwWapfvhim中")
LEAVING = ("quit", "open", "edit_outside", "lower", "sweep")


async def test_any_size_shows_the_step_the_cycles_and_the_chart(script):
    script.write_text(script.read_text().replace("x, 64)", "x, 64)  # 设置全局内存 [/b] " + "很长" * 40))
    async with opened(Job(script)) as user:
        for size in ((80, 24), (1, 1), (200, 60), (5, 40), (40, 12), (100, 3), (120, 36)):
            await user.pilot.resize_terminal(*size)
            await user.press("s", "S")
            assert [cell_len(row) for row in user.rows] == [size[0]] * size[1]
            if min(size) > 10:
                assert "step 1/15" in user.status and " cycles" in user.status and "MTE2" in user.screen
            if min(size) > 20:
                assert "x_gm.set_global_buffer" in user.current_line and "设置" in user.current_line
                assert all(words in user.rows[-1] for words in ("s step", "b break", "e edit", "q quit"))


async def test_the_lists_of_the_palette_and_the_picker_survive_any_width(script):
    async with opened(Job(script)) as user:
        for key, words in (("ctrl+p", "Step back"), ("ctrl+o", "Gallery")):
            await user.press(key)
            await user.sees(words)
            for width in (8, 7, 80):
                await user.pilot.resize_terminal(width, 30)
                assert {cell_len(row) for row in user.rows} == {width}
            await user.press("escape")


async def test_ascii_and_no_color(script, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with opened(Job(script), ["21"], ascii=True) as user:
        await user.press("c")
        assert user.current_line.startswith("|*> 21")
        for key in "23456789B?":
            await user.press(key)
            assert user.screen.isascii(), user.screen


def test_with_256_colours_a_dark_grey_stays_grey_and_a_hue_stays():
    assert nearest(Color.parse("#252a34")).number in range(232, 256)
    assert nearest(Color.parse("#60b0f8")).get_truecolor().hex == "#5fafff"


@pytest.mark.parametrize("dark", [True, False])
def test_with_256_colours_tints_can_be_told_apart(dark):
    palette = Theme(dark, only_256=True).palette
    assert len({nearest(style.color) for style in palette.dim_tiles}) == len(palette.dim_tiles)
    marks = {nearest(style.bgcolor).number for style in (palette.read, palette.written, palette.marked)}
    assert len(marks) == 3 and max(marks) < 232  # The greys start there.


async def test_a_long_problem_is_cut_before_its_hint(script):
    script.write_text(script.read_text() + "assert False, 'far too long ' * 30\n")
    async with opened(Job(script), size=(80, 24)) as user:
        assert "…  (" in user.rows[-3] and user.rows[-3].rstrip().endswith("finds the wrong elements)")
        await user.command("diff z x")
        assert "w who wrote this?" in user.rows[-1]
        await user.press("ctrl+p", *"zoom")
        await user.until(lambda: re.search(r"Zoom the chart in +\+ =", user.screen))


async def test_the_theme_is_kept_and_bad_state_is_only_reported(script, state):
    async with opened(Job(script)) as user:
        await user.press("L")
    Stored("scripts", print, script).save({"breakpoints": [7], "watches": None})
    async with opened(Job(script)) as user:
        assert not user.ide.state.theme.dark and "damaged" in user.screen and "step 1/15" in user.status


def test_the_first_paint_waits_for_no_heavy_import():
    code = "import sys, ascend_tui.cli, ascend_tui.ide.app, ascend_tui.debugger.breakpoints; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[3], text=True).split()
    assert "textual" in loaded and not {"numpy", "watchdog", "ascend_tui.widgets.editor"} & set(loaded)


@pytest.mark.parametrize("seed", range(int(os.environ.get("RANDOM_KEY_SEEDS", 1))))
async def test_random_keys_clicks_and_sizes(script, monkeypatch, seed):
    monkeypatch.chdir(script.parent)
    chance = random.Random(seed)
    keys = [key for name, action in ACTIONS.items() if name not in LEAVING for key in action.keys.split(",") if key]
    keys += [*PANE_KEYS, *["escape"] * 8, *["s"] * 8]
    async with opened(Job(script)) as user:
        monkeypatch.setattr(user.app, "exit", lambda: None)
        for _ in range(20):
            await user.press(*chance.choices(keys, k=12))
            width, height = user.app.size
            await user.pilot.click(offset=(chance.randrange(width), chance.randrange(max(1, height - 1))))
            if chance.random() < 0.3:
                await user.pilot.resize_terminal(chance.randint(1, 200), chance.randint(1, 60))
        monkeypatch.delattr(user.app, "exit")
        await user.pilot.resize_terminal(120, 36)
        await user.press(*["escape"] * 4)
        assert user.app.return_code is None and "k.py" in user.status

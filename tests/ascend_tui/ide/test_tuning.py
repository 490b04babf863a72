import sys

from ascend_tui.runner.job import Job
from emulator.frontends.lowered.real_pyasc import PYTHON_VARIABLE
from screenshots.user import opened


async def ran(user, *keys):
    await user.press(*keys)
    await user.settle()
    return user.ide.state.latest.output


def edit(script, old, new):
    return lambda: script.write_text(script.read_text().replace(old, new))


async def test_a_knob_changes_the_run_and_one_key_writes_it_back(script):
    original = script.read_text()
    async with opened(Job(script)) as user:
        assert await ran(user, "K", "l", "l") == "sum 512.0\n"
        assert "SCALE=8.0" in user.status and "file: 2.0" in user.screen
        assert script.read_text() == original
        assert await ran(user, "x") == "sum 128.0\n"
        assert await ran(user, "enter", *"3.0", "enter") == "sum 192.0\n"
        assert await ran(user, "w") == "sum 192.0\n"
        assert script.read_text() == original.replace("SCALE = 2.0", "SCALE = 3.0")
        assert "Wrote SCALE = 3.0 to k.py" in user.screen and user.ide.state.job.constants == {}


async def test_a_knob_outlives_other_edits_and_yields_to_its_own(script):
    async with opened(Job(script, constants={"SCALE": "1.0"})) as user:
        await user.rerun_by(edit(script, '"sum"', '"total" ('))
        await user.rerun_by(edit(script, '"total" (', '"total"'))
        assert user.ide.state.latest.output == "total 64.0\n"
        await user.rerun_by(edit(script, "SCALE = 2.0", "SCALE = 5.0"))
        assert user.ide.state.latest.output == "total 320.0\n"


async def test_a_bad_value_is_refused_and_unsaved_edits_are_not_written(script):
    original = script.read_text()
    async with opened(Job(script, constants={"SCALE": "1.0"})) as user:
        await user.press("K", "enter", *"big", "enter")
        await user.sees("SCALE is a number")
        await user.press("e", "#", "escape", "K", "w")
        await user.sees("You have unsaved edits")
        assert script.read_text() == original and user.ide.state.job.constants == {"SCALE": "1.0"}


async def test_compare_takes_the_previous_run_or_the_pinned_one(script):
    async with opened(Job(script), size=(80, 24)) as user:
        await ran(user, "K", "l")
        await user.press("D")
        await user.sees("changed SCALE 2.0 → 4.0")
        assert "esc back" in user.rows[-1]
        await user.press("end")
        await user.sees("no findings → ")
        await ran(user, "escape", "P", "l")
        await ran(user, "l")
        await user.press("D")
        await user.sees("changed SCALE 4.0 → 16.0")
        assert "pinned" in user.screen


async def test_any_row_of_a_sweep_opens(script):
    edit(script, "x, z = np", "assert SCALE < 5, 'too [b]large'\nx, z = np")()
    async with opened(Job(script)) as user:
        await user.press("X", *"SCAL=1", "enter")
        await user.sees("it has SCALE")
        await user.press("X", *"SCALE=9.0,1.0,3.0", "enter")
        await user.sees("│ 3 combinations, 1 failed. Best: SCALE=1.0")
        assert "too [b]large" in user.screen and "MTE3" in user.screen
        assert await ran(user, "down", "enter") == "sum 192.0\n"
        await ran(user, "X", "end", "enter")
        assert "too [b]large" in user.ide.state.latest.failure.message
        await user.press("X", "X")
        await user.sees("Sweep: SCALE=4.5,9.0,18.0")


async def test_a_sweep_stops_on_ctrl_c_and_on_quitting(script):
    edit(script, "x, z = np", "while SCALE > 5: pass\nx, z = np")()
    async with opened(Job(script)) as user:
        await user.press("X", *"SCALE=1.0,9.0", "enter")
        await user.sees("1 of 2 combinations")
        await user.press("ctrl+c")
        await user.until(lambda: "ctrl+c" not in user.screen)
        assert "Best: SCALE=1.0" in user.screen
        await user.press("X", *"SCALE=9.0", "enter")
        await user.sees("0 of 1 combinations")


async def test_the_ascend_c_pane_shows_the_code_or_how_to_get_it(script, monkeypatch):
    async with opened(Job(script)) as user:
        await user.press("A")
        await user.until(lambda: "void scale(" in user.screen or "pip install" in user.screen)
        monkeypatch.setenv(PYTHON_VARIABLE, f"{sys.executable}-gone")
        await user.press("escape", "A")
        await user.sees("cannot run")

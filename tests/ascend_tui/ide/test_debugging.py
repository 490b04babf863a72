import json

from ascend_tui.ide.actions import ACTIONS
from ascend_tui.runner.job import Job
from ascend_tui.tuning.gallery import FOLDER
from screenshots.user import opened

ADD = Job(FOLDER / "add.py")


async def test_moving_through_a_run():
    async with opened(ADD, ["CopyOut"]) as user:
        assert "step 1/262" in user.status and " cycles" in user.status and "no findings" in user.status
        assert all(title in user.screen for title in ("Source", "Queues", "UB", "Events", "Pipeline"))
        await user.press("s", "s", "f11", "S")
        assert "step 3/262" in user.status and "z_gm.set_global_buffer" in user.current_line
        await user.press("c")
        assert "asc.data_copy(z_gm" in user.current_line and "stopped at CopyOut" in user.screen
        await user.press("u")
        assert user.ide.editor.document[user.ide.editor.line - 1].strip() == "copy_out(i, z_gm, out_queue_z)"
        await user.press("d", "o", "n")
        assert "copy_in(i," in user.current_line
        await user.press("G", "]")
        assert "step 262/262" in user.status and "core 1/8" in user.status
        await user.press("g", "/", *"asc.add(", "enter", "t")
        assert "asc.add(" in user.current_line
        await user.press("space")
        await user.until(lambda: "asc.add(" not in user.current_line)
        assert "playing" in user.status
        await user.press("space")
        assert "playing" not in user.status


async def test_commands_answer_in_a_line(script):
    async with opened(Job(script)) as user:
        await user.press("G")
        for command, answer in (
            ("z_gm[:2].sum()", "= 4.0"),
            ("nothing", "nothing"),
            ("1 +", "syntax"),
            ("'[red]\\x1b[2J[/]'", "[red]"),
            ("break Copy In Out", "Copy"),
            ("open nowhere.py", "cannot read nowhere.py"),
        ):
            await user.command(command)
            assert answer in user.rows[-2], command
        await user.press("s")
        assert "last step" in user.rows[-2]
        await user.press(":", *"sum(iter(int, 1))", "enter", "ctrl+c")
        await user.sees("cancelled")


async def test_breakpoints_and_watches_follow_edits_and_survive_a_restart(script, state):
    async with opened(Job(script)) as user:
        await user.command("21")
        await user.click(" 21 ", shift=1)
        await user.command("watch factor * 21")
        await user.sees("42")
        await user.rerun_by(lambda: script.write_text("# One\n# Two\n" + script.read_text()))
        await user.press("c")
        assert user.current_line.startswith("│●▶ 23") and "asc.muls" in user.current_line
    (saved,) = state.glob("scripts/*.json")
    assert json.loads(saved.read_text())["format"] == 1
    script.write_text("# Three\n" + script.read_text())
    async with opened(Job(script)) as user:
        await user.press("c", "4")
        assert user.current_line.startswith("│●▶ 24")
        await user.sees("factor * 21")
        await user.press("B", "enter")
        assert user.current_line.startswith("│○▶ 24")
        await user.press("x")
        assert user.current_line.startswith("│ ▶ 24")


async def test_a_finding_shows_in_the_gutter_and_leads_to_its_step():
    async with opened(Job(FOLDER / "bugs" / "missing_sync.py")) as user:
        assert "error" in user.status and "error[race]" in user.screen
        await user.press("6", "enter")
        finding = user.ide.session.trace.findings[0]
        assert f"{finding.line}✗" in user.current_line
        await user.press("x")
        assert f"{finding.related[0].line}" in user.current_line


async def test_panes_help_and_palette(script):
    async with opened(Job(script), size=(200, 60)) as user:
        await user.click("s step")
        await user.sees("step 2/15")
        await user.click("7 Output", shift=3)
        assert "sum 128.0" in user.screen
        await user.press("z")
        assert "Pipeline ·" not in user.screen and "sum 128.0" in user.screen
        await user.press("escape", "?")
        missing = [action.title for action in ACTIONS.values() if action.keys and action.title not in user.screen]
        assert missing == ["Show Lesson"]  # Only a course has that pane.
        await user.press("escape", "ctrl+p", *"Go to the end")
        await user.until(lambda: "Step back" not in user.screen and user.screen.count("Go to the end") == 2)
        await user.press("enter")
        await user.sees("step 15/15")


def test_no_two_actions_share_a_key():
    keys = [key for action in ACTIONS.values() for key in action.keys.split(",") if key]
    assert len(keys) == len(set(keys))


async def test_the_picker_opens_a_gallery_kernel_or_a_file(script, monkeypatch):
    monkeypatch.chdir(script.parent)
    async with opened(None) as user:
        await user.sees("k.py")
        await user.press("down", "enter")
        await user.sees("add.py  step 1/262")
        await user.press("ctrl+o")
        await user.sees("k.py")
        await user.press("tab", "down", "enter")
        await user.sees("k.py  step 1/15")


async def test_hardware_order_shows_a_race_and_one_key_goes_to_its_first_wrong_element():
    async with opened(Job(FOLDER / "bugs" / "missing_sync.py")) as user:
        assert "failed" not in user.status
        await user.press("R")
        await user.until(lambda: "failed" in user.status)
        assert "hardware order" in user.status and "(! goes" in user.screen
        await user.press("!")
        assert "asc.data_copy(z_gm" in user.current_line and "z[0] is nan, not" in user.screen

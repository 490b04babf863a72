import os
import re
import shutil
from pathlib import Path

from ascend_tui.runner.job import Job
from screenshots.user import opened


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    return lambda: path.write_text(text.replace(old, new))


def cycles(user):
    return int(re.search(r"([\d,]+) cycles", user.status)[1].replace(",", ""))


async def test_a_save_keeps_the_place_and_shows_the_change_in_cycles(script):
    muls = "    asc.muls(b, a, factor, 64)\n"
    async with opened(Job(script)) as user:
        await user.press(*"s" * 6, "D")
        assert "inbox.enque(a)" in user.current_line and "no other run" in user.screen
        first = cycles(user)
        await user.press("P")
        assert "(pinned)" in user.status
        await user.rerun_by(edit(script, muls, muls * 30))
        assert "inbox.enque(a)" in user.current_line
        await user.rerun_by(edit(script, muls * 30, muls * 20))
        assert f"(▲ {cycles(user) / first - 1:.0%} vs pin)" in user.status
        await user.press("D")
        assert "pinned" in user.screen and f"{first:,}" in user.screen
        await user.press("escape", "P", "P")
        assert re.search(r"\(▼ \d+%\)", user.status)


async def test_a_slip_keeps_the_last_good_run_until_the_next_save(script):
    good = script.read_text()
    async with opened(Job(script)) as user:
        await user.press("s")
        for text, message in (
            (good.replace("SCALE = 2.0", "SCALE = ("), "k.py:5: error: SyntaxError"),
            (good.replace("factor, 64", "typo, 64"), "k.py:21: error: NameError"),
            (good.replace("np.ones", "np.none"), "k.py:28: error: AttributeError"),
            ("import asc\n", "k.py: the script launched no kernel"),
        ):
            await user.rerun_by(lambda text=text: script.write_text(text))
            assert "step 2/15" in user.status and "stale" in user.status and message in user.rows[-3]
            assert "emulator" not in user.screen
        await user.rerun_by(lambda: script.write_text(good))
        assert "stale" not in user.status and "error" not in user.screen
        assert "z_gm.set_global_buffer" in user.current_line


async def test_a_script_that_starts_out_broken_and_a_failed_run_to_explore(script):
    good = script.read_text()
    script.write_text("x = 1\nx +\n")
    async with opened(Job(script)) as user:
        assert "failed" in user.status and "  2✗" in user.screen
        await user.press("s")
        assert "no run to step through" in user.screen
        await user.rerun_by(lambda: script.write_text(good))
        await user.rerun_by(edit(script, "factor, 64", "typo, 64"))
        await user.press("F")
        assert "typo" in user.current_line and "stale" not in user.status


async def test_an_endless_loop_shows_progress_and_is_cancelled_or_replaced(script):
    good = script.read_text()
    async with opened(Job(script)) as user:
        script.write_text("import time\nwhile True: time.sleep(1)\n")
        await user.until(lambda: "k.py:2" in user.status)
        await user.press("s")
        assert "step 2/15" in user.status
        await user.press("ctrl+c")
        await user.sees("the run was cancelled")
        await user.press("r")
        await user.until(lambda: "k.py:2" in user.status)
        await user.rerun_by(lambda: script.write_text(good))
        assert "no findings" in user.status and "stale" not in user.status
        script.write_text("import time\nwhile True: time.sleep(1)\n")
        await user.sees("running")  # Leaving now must end the worker too.


async def test_a_burst_of_saves_ends_on_the_last(script):
    good = script.read_text()
    async with opened(Job(script)) as user:
        for number in range(100):
            script.with_suffix(".tmp").write_text(good.replace("2.0", f"{number}.0"))
            os.replace(script.with_suffix(".tmp"), script)
            if number % 25 == 0:
                await user.until(lambda number=number: f"SCALE = {number}.0" in user.ide.editor.source)
        await user.press("7")
        await user.sees(f"sum {64 * 99}.0")


async def test_the_file_half_written_renamed_and_back(script):
    good, away = script.read_text(), script.with_name("away.py")
    async with opened(Job(script), ["21"]) as user:
        await user.press("c")
        for part in ("", good[: len(good) // 3], good):
            await user.rerun_by(lambda part=part: script.write_text(part))
        assert user.current_line.startswith("│●▶ 21")
        await user.rerun_by(lambda: script.rename(away))
        assert "gone from disk" in user.screen and "stale" in user.status and user.ide.editor.source == good
        await user.press("ctrl+s")
        await user.settle()
        assert script.read_text() == good and "stale" not in user.status


async def test_stepping_into_another_file_which_is_watched_too(script):
    ops = script.with_name("ops.py")
    ops.write_text("import asc\n\n@asc.jit\ndef work(b, a, factor):\n    asc.muls(b, a, factor, 64)\n")
    edit(script, "asc.muls(b, a, factor, 64)", "work(b, a, factor)")()
    edit(script, "import asc\n", "import asc; from ops import work\n")()
    async with opened(Job(script), ["ops.py:5"]) as user:
        await user.press("c")
        assert "Source · ops.py" in user.screen and user.current_line.startswith("│●▶  5")
        await user.rerun_by(edit(ops, "muls", "adds"))
        assert "asc.adds" in user.current_line and user.ide.session.trace.output == "sum 192.0\n"
        await user.press("s")
        assert "Source · k.py" in user.screen


async def test_a_linked_script_with_a_constant_set_and_no_watching(script):
    link = script.with_name("link.py")
    link.symlink_to(script)
    async with opened(Job(link, constants={"SCALE": "3.0"}), ["21"], watch=False) as user:
        await user.press("c", "7")
        assert user.current_line.startswith("│●▶ 21") and "SCALE=3.0" in user.status and "sum 192.0" in user.screen
        assert "stale" not in user.status and "SCALE = 2.0" in user.ide.editor.source
        edit(script, "muls", "adds")()
        await user.press("r")
        await user.sees("sum 256.0")


async def test_the_folder_is_replaced_and_the_recording_is_cleaned_away(script, monkeypatch):
    text = script.read_text() + "print(open('data').read())\n"

    def replace_folder():
        shutil.rmtree(script.parent)
        script.parent.mkdir()
        script.with_name("data").write_text("new data")
        script.write_text(text)

    monkeypatch.chdir(script.parent)
    async with opened(Job(Path("k.py"))) as user:
        await user.rerun_by(replace_folder)
        await user.until(lambda: "new data" in user.ide.state.latest.output)
        await user.settle()
        lost = user.ide.session.trace
        shutil.rmtree(lost.folder)
        await user.press("G", "3", "w", "w")
        await user.until(lambda: user.ide.session.trace is not lost)
        await user.settle()
        await user.press("G", "S")
        assert "2.00" in user.screen and user.ide.editor.source == text


async def test_a_module_that_each_run_writes_does_not_start_the_next(script):
    write = "import os; here = os.path.dirname(__file__); open(here + '/runs', 'a').write('x')\n"
    write += "open(here + '/made.py', 'w').write(f'N = {os.getpid()}'); import made\n"
    script.write_text(write + script.read_text())
    async with opened(Job(script)) as user:
        await user.press("r")
        await user.sees("made.py changes during every run")
        await user.settle()
        assert not user.ide.check_disk() and user.ide.state.run_began is None
        assert len(script.with_name("runs").read_text()) <= 3
        await user.rerun_by(lambda: script.with_name("made.py").write_text("N = 0"))  # The user's own save does.

"""What a newcomer meets: the tour, the pictures, a blank kernel, and an error with its help."""

from ascend_tui.runner.job import Job
from ascend_tui.tuning.gallery import FOLDER
from screenshots.user import opened


def words(text):
    return " ".join(text.split())


async def test_the_tour_comes_once_and_takes_no_keys_away(script):
    async with opened(Job(script), size=(80, 24), tour=True) as user:
        await user.press("s")
        assert "two clocks" in user.screen and "step 2/" in user.status and "MTE3" in user.screen
        await user.press("enter")
        assert "Tour 2/4" in user.screen
        await user.press("escape")
        assert "Tour" not in user.screen
        user.ide.tour.offer()
        assert user.ide.tour.page is None
        await user.command("tour")
        assert "Tour 1/4" in user.screen
        await user.command("help")
        assert "Step back" in user.screen
        await user.press("escape")
        await user.command("q")
        assert user.app.return_code == 0


async def test_a_stopped_launch_opens_at_its_error_with_all_its_help_even_while_editing():
    async with opened(Job(FOLDER / "bugs" / "forgotten_free.py"), size=(80, 24)) as user:
        (finding,) = (each for each in user.ide.session.trace.findings if each.stops)
        assert f"{finding.line}✗" in user.current_line and user.ide.editor.size.height >= 10
        for key in ("s", "e"):
            await user.press(key)
            assert words(finding.help) in words(user.screen) and words(finding.message) in words(user.screen)


async def test_a_blank_kernel_its_pictures_and_its_definitions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_kernel.py").write_text("mine")
    async with opened(None) as user:
        await user.sees("+ blank")
        await user.press("home", "enter")
        await user.sees("no findings")
        assert "my_kernel_2.py" in user.status and (tmp_path / "my_kernel.py").read_text() == "mine"
        await user.press("/", *"my_kernel[", "enter", "left", "J")
        assert user.ide.editor.document[user.ide.editor.line - 1].startswith("def my_kernel(")
        await user.press("J")
        assert "my_kernel[CORES]" in user.ide.editor.document[user.ide.editor.line - 1]
        await user.press("M", ".", *["right"] * 5)
        assert "z[5120:6144]  written by core 1 tile #1" in user.screen
        await user.press("enter", "V")
        assert "core 1/4" in user.status and "asc.data_copy(z_gm" in user.current_line
        assert "MTE3 copies 4 KiB: z_local → z_gm" in user.screen

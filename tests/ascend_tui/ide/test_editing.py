import contextlib
import errno
import os
import shlex
import sys

from ascend_tui.runner.job import Job
from screenshots.user import opened

TO_THREE = (":", "5", "enter", "e", "end", "backspace", "backspace", "backspace", *"3.0")  # SCALE = 3.0


async def test_edit_save_and_undo(script):
    before = script.read_text()
    async with opened(Job(script)) as user:
        await user.press(*TO_THREE)
        assert "editing · unsaved" in user.screen and script.read_text() == before
        await user.press("ctrl+s")
        await user.settle()
        assert script.read_text() == before.replace("2.0", "3.0") and "unsaved" not in user.screen
        assert user.ide.session.trace.output == "sum 192.0\n" and user.ide.editor.line == 5
        await user.press("enter", *"asc.data_cop")
        assert "data_copy(dst, src, count)" in user.screen and "data_copy_pad(" in user.screen
        await user.press("tab", "(")
        assert "asc.data_copy(\n" in user.ide.editor.source and "data_copy(dst, src, count)" in user.screen
        await user.press(*["ctrl+z"] * 8, "escape", "s")
        assert user.ide.editor.source == before and "step 2/" in user.status


async def test_neither_side_overwrites_the_other_without_asking(script):
    before = script.read_text()
    mine, theirs = before.replace("2.0", "3.0"), before.replace("2.0", "4.0")
    async with opened(Job(script)) as user:
        await user.press(*TO_THREE)
        await user.rerun_by(lambda: script.write_text(theirs))
        assert user.ide.editor.source == mine and "changed on disk" in user.screen
        await user.press("ctrl+s", "enter", "escape")
        assert (user.ide.editor.source, script.read_text()) == (mine, theirs)
        await user.press("ctrl+s", "l")
        assert (user.ide.editor.source, script.read_text()) == (theirs, theirs)
        await user.press("ctrl+z")
        script.write_text(before)
        await user.press("ctrl+s", "o")
        assert (user.ide.editor.source, script.read_text()) == (mine, mine)


async def test_a_failed_save_keeps_the_text_and_the_ide_open(script, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before, copy = script.read_text(), script.with_name("copy.py")
    async with opened(Job(script)) as user:
        script.chmod(0o444)
        await user.press(*TO_THREE, "ctrl+s")
        assert "Cannot save k.py: the file is read-only" in user.screen
        await user.press("escape")
        await user.command(f"saveas {copy}")
        assert copy.read_text() == before.replace("2.0", "3.0")
        script.chmod(0o644)
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            await user.press("q", "s")
        assert "No space left" in user.screen and "unsaved" in user.screen and script.read_text() == before
        await user.press("q", "s")
        assert user.app.return_code == 0 and script.read_text() == copy.read_text()


async def test_unsaved_edits_outlive_the_terminal_until_they_are_discarded(script, state):
    before = script.read_text()
    async with opened(Job(script)) as user:
        await user.press(*TO_THREE, "ctrl+q")
        assert "Save your edits to k.py?" in user.screen
    async with opened(Job(script)) as user:
        assert "SCALE = 3.0" in user.ide.editor.source and "edits to k.py are back" in user.screen
        await user.press("q", "d")
        assert user.app.return_code == 0
    assert script.read_text() == before and not list(state.glob("drafts/*"))


async def test_the_users_own_editor(script, monkeypatch):
    program = "import sys; open(sys.argv[1], 'a').write('print(\"outside\")')"
    async with opened(Job(script)) as user:
        monkeypatch.setattr(user.app, "suspend", contextlib.nullcontext)
        monkeypatch.setenv("EDITOR", "no-such-editor")
        await user.press("E")
        assert "Cannot start the editor 'no-such-editor'" in user.screen
        monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", program]))
        await user.press("E")
        await user.settle()
        assert user.ide.session.trace.output == "sum 128.0\noutside\n"

"""The course and the help at the cursor, as a learner meets them."""

from ascend_tui.learn.course import find
from ascend_tui.learn.progress import Progress, learners_file
from ascend_tui.learn.texts import Edition
from ascend_tui.runner.job import Job
from screenshots.user import opened


async def test_a_learner_fails_takes_a_hint_passes_and_goes_on():
    path = learners_file(find("hello"), Edition())
    async with opened(Job(path)) as user:
        assert "Lesson 1/16" in user.screen and "Your task" in user.screen and "Not yet" not in user.screen
        assert "TODO" in user.ide.editor.document[user.ide.editor.line - 1]
        await user.press("e", "down", "end", "backspace", *"asc.get_block_idx()", "ctrl+s")
        await user.sees("Not yet · line 12")
        await user.settle()
        assert user.ide.editor.line == 12
        await user.press("f6")
        await user.sees("Hint 1 of 2")
        await user.press("up", "end", "backspace", *"asc.get_block_num()", "ctrl+s")
        await user.sees("✓ Passed")
        await user.press("escape", "I", "x")
        await user.sees("✓ 通过")
        await user.press(")")
        await user.sees("第 2/16 课  ✓▶·")
        await user.settle()
    assert Progress(print).passed(find("hello"), cpp=False)
    assert "cores = asc.get_block_num()" in path.read_text()


async def test_a_call_is_explained_at_the_cursor_or_by_name(script):
    async with opened(Job(script), size=(80, 24)) as user:
        await user.command("21")
        await user.press("i")
        await user.sees("AscendC::Muls")
        await user.press("escape")
        await user.command("doc MTE2")
        await user.sees("from GM to UB")
        await user.press("escape", "H")
        await user.sees("This key is for the course")

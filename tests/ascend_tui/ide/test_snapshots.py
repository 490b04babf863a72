"""After a wanted change to the screen or the timing, run these tests with `--snapshot-update`."""

import pytest

from ascend_tui.ide.app import Ide
from ascend_tui.runner.job import Job
from screenshots.user import User

pytest.importorskip("pytest_textual_snapshot")


@pytest.mark.parametrize(
    ("size", "keys"),
    [((120, 36), ("c", "L")), ((80, 24), ("c", "e", "end", "enter", *"asc.mul")), ((80, 24), ("e", "#", "ctrl+q"))],
    ids=["light", "completing", "leaving"],
)
def test_the_screen(snap_compare, script, size, keys):
    app = Ide(Job(script), ["21"])

    async def play(pilot):
        user = User(app, pilot)
        await user.arrive()
        await user.press("ctrl+home")  # The first scroll depends on whether the run or the layout came first.
        await user.press(*keys)

    assert snap_compare(app, terminal_size=size, run_before=play)

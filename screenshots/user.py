"""Drives the real IDE as a user would, without a terminal. The screenshots and the IDE's tests share it."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

from textual import events
from textual.pilot import Pilot

from ascend_tui.ide.app import Ide
from ascend_tui.ide.parts import Parts
from ascend_tui.private_names import key_named, screen_rows
from ascend_tui.runner.job import Job

TIMEOUT = 60  # Seconds.


class User:
    def __init__(self, app: Ide, pilot: Pilot[None]) -> None:
        self.app, self.pilot = app, pilot

    @property
    def ide(self) -> Parts:
        assert self.app.main_screen
        return self.app.main_screen.parts

    @property
    def rows(self) -> list[str]:
        return screen_rows(self.app)

    @property
    def screen(self) -> str:
        return "\n".join(self.rows)

    async def until(self, holds: Callable[[], object]) -> None:
        deadline = time.monotonic() + TIMEOUT
        while not holds():
            assert time.monotonic() < deadline and self.app.is_running, f"Gave up waiting:\n{self.screen}"
            await asyncio.sleep(0.02)

    @property
    def status(self) -> str:
        return self.rows[0]

    @property
    def current_line(self) -> str:
        """The row of the source pane that has the pointer."""
        return next((row for row in self.rows if row[2] == self.ide.state.theme.glyphs.pointer), "")

    async def arrive(self) -> None:
        """Wait for the first screen, and its run."""
        await self.until(lambda: not self.app.holding_keys)
        await self.settle()

    async def sees(self, words: str) -> None:
        await self.until(lambda: words in self.screen)

    async def press(self, *keys: str) -> None:
        """All at once, as a script or a slow link sends them."""
        for key in keys:
            character = {"space": " "}.get(key, key if len(key) == 1 else None)
            self.app.post_message(events.Key(key_named(key) if len(key) == 1 else key, character))
        await self.pilot.pause()
        await self.until(lambda: not self.app.holding_keys or self.app.return_code is not None)
        if self.app.return_code is None:
            await self.settle("debugger")

    async def click(self, words: str, shift: int = 0) -> None:
        y, row = next((y, row) for y, row in enumerate(self.rows) if words in row)
        await self.pilot.click(offset=(row.index(words) + shift, y))
        await self.settle()

    async def command(self, text: str) -> None:
        await self.press(":", *text, "enter")

    async def settle(self, *groups: str) -> None:
        """Wait for these groups of workers, or else for the run and the debugger."""
        groups = groups or ("run", "debugger")
        await self.until(lambda: not any(worker.group in groups for worker in self.app.workers))
        await self.pilot.pause()

    async def rerun_by(self, change: Callable[[], object]) -> None:
        """Change a file from outside, and wait for the run that follows."""
        before = self.ide.state.latest
        change()
        await self.until(lambda: self.ide.state.latest is not before)
        await self.settle()


@asynccontextmanager
async def opened(
    job: Job | None, breakpoints: Sequence[str] = (), size: tuple[int, int] = (120, 36), **options: Any
) -> AsyncIterator[User]:
    app = Ide(job, breakpoints, **options)
    async with app.run_test(size=size) as pilot:
        user = User(app, pilot)
        await user.arrive()
        yield user

"""Drives the real IDE as a user would, without a terminal. The screenshots and the IDE's tests share it."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

from textual import events
from textual.keys import _character_to_key
from textual.pilot import Pilot

from ascend_tui.app import Ide
from ascend_tui.ide.workbench import Workbench
from ascend_tui.runner.job import Job

PATIENCE = 120  # Seconds.


class User:
    def __init__(self, app: Ide, pilot: Pilot[None]) -> None:
        self.app, self.pilot = app, pilot

    @property
    def ide(self) -> Workbench:
        assert self.app.workbench
        return self.app.workbench

    @property
    def rows(self) -> list[str]:
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def screen(self) -> str:
        return "\n".join(self.rows)

    async def until(self, holds: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not holds():
            assert time.monotonic() < deadline and self.app.is_running, f"Gave up waiting:\n{self.screen}"
            await asyncio.sleep(0.02)

    async def sees(self, words: str) -> None:
        await self.until(lambda: words in self.screen)

    async def press(self, *keys: str) -> None:
        """All at once, as a script or a slow link sends them."""
        for key in keys:
            character = {"space": " "}.get(key, key if len(key) == 1 else None)
            self.app.post_message(events.Key(_character_to_key(key) if len(key) == 1 else key, character))
        await self.pilot.pause()
        await self.until(lambda: not self.app.holding_keys or self.app.return_code is not None)
        if self.app.return_code is None:
            await self.pilot.pause()

    async def command(self, text: str) -> None:
        await self.press(":", *text, "enter")
        await self.settle()

    async def settle(self) -> None:
        """Wait for the run and the debugger."""
        await self.until(lambda: not any(worker.group in ("run", "debugger") for worker in self.app.workers))
        await self.pilot.pause()


@asynccontextmanager
async def opened(
    job: Job | None, breakpoints: Sequence[str] = (), size: tuple[int, int] = (120, 36), **options: Any
) -> AsyncIterator[User]:
    app = Ide(job, breakpoints, **options)
    async with app.run_test(size=size) as pilot:
        user = User(app, pilot)
        await user.until(lambda: not app.holding_keys)
        await user.settle()
        yield user

"""Drives the debugger off the interface's thread, so that a slow condition or replay never freezes the screen."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from textual.timer import Timer

from ascend_tui.ide.key_order import OrderedApp
from ascend_tui.ide.pane_area import PaneArea
from ascend_tui.ide.state import IdeState
from ascend_tui.views.buffer_history import slots
from ascend_tui.views.lanes import lane
from emulator.analysis.profile import by_line
from emulator.isa.sync import Buffer
from emulator.trace.model import Launch, Trace

KEY_WAIT = 0.25  # Seconds for which the next key waits. Slower work goes on in the background.
REDRAW_EVERY = 0.15  # Seconds between redraws while a key is held down.
SPEEDS = (1, 2, 4, 8, 15, 30, 60, 120, 240, 480, 960)  # Steps a second.
FRAME_RATE = 15


class Debugging:
    def __init__(self, state: IdeState, pane_area: PaneArea) -> None:
        self._state, self._session, self._pane_area = state, state.session, pane_area
        self._thread = ThreadPoolExecutor(1, "debugger")
        self._pending: set[asyncio.Future[str]] = set()
        self._player: Timer | None = None
        self._speed = SPEEDS.index(8)
        self._prepared: tuple[Launch, int] | None = None
        self._moved, self._shown_at = False, 0.0
        self._loaded = asyncio.Event()

    async def call(self, work: Callable[[], str]) -> str:
        """Run a call of the session, after those before it."""
        future = asyncio.wrap_future(self._thread.submit(self._work, work))
        self._pending.add(future)
        try:
            await asyncio.wait([future], timeout=KEY_WAIT)
            if not future.done():
                self._state.debugger_busy = True
                self._state.on_status()
                await asyncio.wait([future])
        finally:
            self._pending.discard(future)
            self._state.debugger_busy = self._state.debugger_busy and bool(self._pending)
        return future.result()

    def _work(self, work: Callable[[], str]) -> str:
        words = work()
        # The first look at a launch or a core builds its indexes, which in a long run takes a while.
        cursor = self._session.cursor
        if cursor and self._prepared != (cursor.launch, cursor.core):
            self._prepared = cursor.launch, cursor.core
            self._state.line_cycles = {line: cost.cycles for line, cost in by_line(cursor.launch).items()}
            for pipe in cursor.launch.cores[cursor.core].pipes:
                lane(cursor.launch, cursor.core, pipe)
            held = [slot.of for slot in slots(cursor)]
            queues = {each.owner if isinstance(each, Buffer) else each.event for each in held}
            self._state.queue_rows = len(held) + 1, len(queues) + 1
        return words

    async def load(self, trace: Trace) -> None:
        def work() -> str:
            self._session.load(trace)
            return ""

        self.cancel()
        await self.call(work)
        self._loaded.set()

    async def move(self, work: Callable[[], str], motion: bool = False) -> None:
        """Run a motion or a command, then show where the cursor is and what there is to say.

        A `motion` waits for the first run. Not every place is drawn while its key is held down, so that the cursor
        stops with the key.
        """
        self.pause()
        done = asyncio.get_running_loop().create_future()
        self._pane_area.run_worker(self._move(work, motion, done), group="debugger")
        await asyncio.wait([done], timeout=KEY_WAIT)

    async def _move(self, work: Callable[[], str], motion: bool, done: asyncio.Future[None]) -> None:
        state, session, app = self._state, self._session, self._pane_area.app
        if motion:
            await self._loaded.wait()
        before, focus, watches = (session.cursor, session.site), session.focus, session.watches
        try:
            state.say(await self.call(work))
        except (ValueError, FileNotFoundError) as error:
            state.warn(str(error))
        if session.focus and session.focus is not focus:
            self._pane_area.activate("memory")  # So that the next key can ask who wrote the element.
        elif len(session.watches) > len(watches):
            self._pane_area.bring_into_sight("variables")
        self._moved |= before != (session.cursor, session.site)
        held = motion and isinstance(app, OrderedApp) and app.repeating
        if not (held and time.monotonic() - self._shown_at < REDRAW_EVERY):
            state.changed(reveal=self._moved)
            self._moved, self._shown_at = False, time.monotonic()
        done.set_result(None)

    async def select_frame(self, by: int) -> None:
        session = self._session

        def select() -> str:
            if not 0 <= session.frame + by < len(session.frames):
                return f"This is the {'outermost' if by > 0 else 'innermost'} frame."
            session.select_frame(session.frame + by)
            return ""

        await self.move(select)

    def toggle_play(self) -> None:
        if self._player:
            self.pause()
        elif cursor := self._session.cursor:
            if cursor.number == cursor.total:
                self._session.start()
            self._play()
        self._state.on_status()

    def change_speed(self, by: int) -> None:
        self._speed = max(0, min(self._speed + by, len(SPEEDS) - 1))
        if self._player:
            self._play()
        self._state.say(f"Space plays {SPEEDS[self._speed]} steps a second.")

    def pause(self) -> None:
        if self._player:
            self._player.stop()
        self._player = self._state.play_speed = None

    def _play(self) -> None:
        self.pause()
        self._state.play_speed = SPEEDS[self._speed]
        self._player = self._pane_area.set_interval(1 / min(SPEEDS[self._speed], FRAME_RATE), self._advance)

    def _advance(self) -> None:
        session = self._session
        if not self._player or self._pending:
            return
        for _ in range(max(1, SPEEDS[self._speed] // FRAME_RATE)):
            session.step()
        if session.cursor is None or session.cursor.number == session.cursor.total:
            self.pause()
        self._state.changed(reveal=True)

    def cancel(self) -> bool:
        """Says whether anything was going on."""
        active = bool(self._player or self._pending)
        self.pause()
        if self._pending:
            self._session.cancel()
        return active

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._session.cancel()
        self._thread.shutdown()
        self._session.close()

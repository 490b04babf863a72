"""Makes keys act in the order in which they were typed.

Textual hands each key to the focused widget at once, and handles its binding later. So when keys arrive together, as
over a slow link or from a script, the text after `:` or `e` would be taken for commands.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from itertools import takewhile
from typing import TypeVar

from textual import events
from textual.app import App

Result = TypeVar("Result")
REPLY_TIMEOUT = 1  # Seconds. A widget that is being removed never answers.
RENAMED = {"f23": "shift+f11"}  # As Textual calls that key without the kitty protocol.


class OrderedApp(App[Result]):
    """Holds keys back until `release_keys` is called, then delivers them one at a time."""

    def __init__(self) -> None:
        super().__init__()
        self._typed: deque[events.Event] = deque()
        self._key = ""  # The one being delivered.
        self.holding_keys = True

    @property
    def repeating(self) -> bool:
        """The key being delivered has been typed again already."""
        return bool(self._typed) and isinstance(event := self._typed[0], events.Key) and event.key == self._key

    def before_input(self) -> None:
        """Called before each key or click is delivered."""

    def release_keys(self) -> None:
        self.holding_keys = True
        self.run_worker(self._deliver(), group="keys")

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            if isinstance(event, events.Key) and event.key in RENAMED:
                event = events.Key(RENAMED[event.key], None)
            self._typed.append(event)
            if not self.holding_keys:
                self.release_keys()
        else:
            if isinstance(event, events.MouseDown) and not event.is_forwarded:
                self.before_input()
            await super().on_event(event)

    def _take(self) -> events.Event:
        """Text that has piled up goes in as one edit, since drawing it key by key would take seconds."""
        text = "".join(takewhile(bool, map(self._text_of, self._typed)))
        if len(text) < 2:
            return self._typed.popleft()
        for _ in text:
            self._typed.popleft()
        return events.Paste(text)

    def _text_of(self, event: events.Event) -> str:
        if not (isinstance(event, events.Key) and event.is_printable and event.character and self.focused):
            return ""
        return event.character if self.focused.check_consume_key(event.key, event.character) else ""

    async def _deliver(self) -> None:
        while self._typed and self.screen_stack:
            self.before_input()
            event = self._take()
            self._key = event.key if isinstance(event, events.Key) else ""
            focused = self.focused
            await super().on_event(event)
            await self._catch_up()  # For the key to bubble up,
            await self._catch_up()  # and for the message that its action posts.
            if self.screen_stack and self.focused is not focused:  # A pane has its rows only once it is laid out.
                await _answered(self.screen.call_after_refresh)
                await self._catch_up()
        self.holding_keys = False

    async def _catch_up(self) -> None:
        for node in (self.focused or self.screen).ancestors_with_self if self.screen_stack else ():
            if node.is_attached:
                await _answered(node.call_later)


async def _answered(schedule: Callable[..., bool]) -> None:
    done = asyncio.get_running_loop().create_future()
    if schedule(done.set_result, None):
        await asyncio.wait([done], timeout=REPLY_TIMEOUT)

"""Our uses of other libraries' private names, each with the reason why no public one will do.

Each function imports what it needs, since the worker must not load Textual. One more use cannot live here:
`emulator/frontends/lowered/child.py` runs under another Python, and says why it needs pyasc's.
"""

import atexit
import threading
from collections.abc import Iterator
from typing import Any

AFTER_ESCAPE = "[Obf\t\x7f"  # These begin a key's code, or are how terminals send word motions and shift+tab.


def run_exit_handlers() -> None:
    """Join threads and run `atexit`. Python offers that only in a whole exit, which torch makes slow."""
    vars(threading)["_shutdown"]()
    atexit._run_exitfuncs()


def keep_escapes() -> None:
    """Textual takes an Esc and the key right after it for alt+key, and has no setting for that. We use no alt key."""
    from textual import events
    from textual._xterm_parser import XTermParser

    keys_of = XTermParser._sequence_to_key_events

    def with_escape(self: XTermParser, sequence: str, alt: bool = False) -> Iterator[events.Key]:
        if len(sequence) == 2 and sequence[1] not in AFTER_ESCAPE:
            sequence, alt = sequence[1], True
        if alt:
            yield events.Key("escape", "\x1b")
        yield from keys_of(self, sequence)

    XTermParser._sequence_to_key_events = with_escape  # type: ignore[method-assign]


def key_named(character: str) -> str:
    """`question_mark` for `?`. Textual's public `Pilot.press` does this, but it cannot send several keys at once."""
    from textual.keys import _character_to_key

    return _character_to_key(character)


def screen_rows(app: Any) -> list[str]:
    """The text on the screen, for tests and screenshots. Textual exports a screen only as SVG."""
    return [strip.text for strip in app.screen._compositor.render_strips()]

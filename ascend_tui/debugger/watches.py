"""Expressions that are shown at every step."""

from collections.abc import Sequence
from dataclasses import dataclass

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.debugger.evaluator import Cancelled, Evaluator, Interrupted
from ascend_tui.debugger.inspector import Inspector, Place, Value


@dataclass(frozen=True)
class Watch:
    expression: str
    value: Value
    changed: bool  # Since the last place at which it had a value.


class Watcher:
    """It has a process of its own, so that a slow watch holds up no motion. It serves one thread at a time."""

    def __init__(self, seconds: float = 3) -> None:
        self.evaluator = Evaluator(seconds)
        self._cursor: Cursor | None = None
        self._earlier: dict[str, Value] = {}
        self._current: dict[str, Value] = {}
        self._given_up: dict[str, Value] = {}  # Trying these again would cost the time limit at every step.

    def watch(self, cursor: Cursor, frame: int, expressions: Sequence[str]) -> list[Watch]:
        if cursor != self._cursor:
            if self._cursor and self._cursor.trace is not cursor.trace:
                self._given_up = {}
            self._cursor = cursor
            self._earlier |= {text: value for text, value in self._current.items() if not value.failed}
        self._current = {text: self._given_up.get(text) or self._value(cursor, frame, text) for text in expressions}
        return [
            Watch(text, value, not value.failed and self._earlier.get(text, value) != value)
            for text, value in self._current.items()
        ]

    def _value(self, cursor: Cursor, frame: int, text: str) -> Value:
        try:
            return self.evaluator.ask(cursor.trace, Inspector.value, Place.of(cursor, frame), text)
        except ValueError as error:
            value = Value(str(error), failed=True)
            if isinstance(error, Interrupted) and not isinstance(error, Cancelled):
                self._given_up[text] = value
            return value

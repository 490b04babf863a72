"""The one-line input of commands, searches and line numbers."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.reactive import var
from textual.suggester import SuggestFromList
from textual.widget import Widget
from textual.widgets import Input, Label


class Prompt(Horizontal):
    DEFAULT_CSS = """
    Prompt { display: none; height: 1; padding: 0 1; }
    Prompt Label { color: $accent; text-style: bold; }
    Prompt Input, Prompt Input:focus { width: 1fr; background: $background; background-tint: transparent; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,ctrl+c", "close", show=False),
        Binding("up", "recall(-1)", show=False),
        Binding("down", "recall(1)", show=False),
        Binding("tab", "complete", show=False),
    ]

    open = var(False)

    def __init__(self) -> None:
        super().__init__()
        self._label = Label(markup=False)
        self._input = Input(compact=True, select_on_focus=False)
        self._input.cursor_blink = False
        self._histories: dict[str, list[str]] = defaultdict(list)
        self._history: list[str] = []
        self._recalled = 0
        self._entered: Callable[[str], object] = str
        self._changed: Callable[[str], object] = str
        self._before: Widget | None = None

    def compose(self) -> ComposeResult:
        yield self._label
        yield self._input

    def ask(
        self,
        label: str,
        hint: str,
        on_enter: Callable[[str], object],
        *,
        on_change: Callable[[str], object] = str,
        text: str = "",
        words: Sequence[str] = (),
    ) -> None:
        """Each label has a history of its own. Tab completes `words`."""
        self._entered, self._changed = on_enter, on_change
        self._history = self._histories[label]
        self._recalled = len(self._history)
        self._label.update(label)
        self._input.placeholder = hint
        self._input.suggester = SuggestFromList([*reversed(self._history), *words])
        self._set(text)
        if not self.open:
            self._before = self.screen.focused
        self.open = True
        self.screen.set_focus(self._input, scroll_visible=False)

    def watch_open(self) -> None:
        self.display = self.open

    def _set(self, text: str) -> None:
        self._input.value = text
        self._input.cursor_position = len(text)

    def action_close(self) -> None:
        self.screen.set_focus(self._before, scroll_visible=False)
        self.open = False

    def action_recall(self, by: int) -> None:
        self._recalled = max(0, min(self._recalled + by, len(self._history)))
        self._set([*self._history, ""][self._recalled])

    def action_complete(self) -> None:
        self._input.action_cursor_right()

    def on_descendant_blur(self) -> None:
        self.open = self.screen.focused is self._input

    def on_input_changed(self, event: Input.Changed) -> None:
        if self.open:
            self._changed(event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.action_close()
        if event.value and [event.value] != self._history[-1:]:
            self._history.append(event.value)
        self.screen.call_later(self._entered, event.value)

"""The script's top-level numbers, to be changed without editing the file."""

from typing import ClassVar, Protocol

from rich.cells import cell_len
from rich.text import Text
from textual.binding import Binding, BindingType

from ascend_tui.tuning.knobs import Knob
from ascend_tui.views.safe_text import safe
from ascend_tui.views.wrap import fitted
from ascend_tui.widgets.pane import ListPane

MAX_VALUE_CELLS = 16


class KnobActions(Protocol):
    @property
    def knobs(self) -> list[Knob]: ...
    def set(self, values: dict[str, str]) -> None: ...
    def ask_value(self, knob: Knob) -> None: ...
    def write_back(self) -> None: ...


class KnobsPane(ListPane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("h,left", "scale(0.5)", "Halve"),
        Binding("l,right", "scale(2)", "Double"),
        Binding("enter", "choose", "Type a value"),
        Binding("w", "write", "Write to the file"),
        Binding("x,delete,backspace", "reset", "Reset: take the file's value again"),
    ]

    empty = "No top-level numbers, such as TILE = 2048."

    def __init__(self, tuning: KnobActions) -> None:
        super().__init__()
        self._tuning = tuning
        self._knobs: list[Knob] = []

    @property
    def knob(self) -> Knob | None:
        """The selected one, as it is now."""
        return next(iter(self._tuning.knobs[self.selected :]), None)

    def follow(self) -> None:
        self._knobs = self._tuning.knobs
        self.set_count(len(self._knobs))

    def on_focus(self) -> None:
        self.follow()  # Keys may come before the first paint.

    def row(self, index: int, width: int) -> Text:
        knob, theme, palette = self._knobs[index], self.theme, self.theme.palette
        names = min(width // 2, max(cell_len(each.name) for each in self._knobs))
        cells = min(MAX_VALUE_CELLS, max(cell_len(each.value) for each in self._knobs))
        value = Text(" ".join(safe(knob.value).split()), palette.warning if knob.changed else palette.strong)
        value.pad_left(max(0, cells - value.cell_len))
        left, right = (
            (theme.glyphs.left, theme.glyphs.right) if index == self.selected and self.has_focus else (" ", " ")
        )
        row = Text.assemble(
            fitted(knob.name, names, theme),
            (f" {left} ", palette.accent),
            fitted(value, cells, theme),
            (f" {right} ", palette.accent),
            (f"file: {' '.join(safe(knob.written).split())}  " if knob.changed else "", palette.note),
            (safe(knob.comment), palette.muted),
        )
        return fitted(row, width, theme)

    def choose(self, index: int) -> None:
        self._tuning.ask_value(self._knobs[index])

    def action_scale(self, factor: float) -> None:
        if (knob := self.knob) and (value := knob.scaled(factor)):
            self._tuning.set({knob.name: value})
        elif knob:
            self._tuning.ask_value(knob)

    def action_reset(self) -> None:
        if knob := self.knob:
            self._tuning.set({knob.name: knob.written})

    def action_write(self) -> None:
        self._tuning.write_back()

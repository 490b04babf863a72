"""The help screen. It lists the action table, and each pane's own keys."""

from collections.abc import Iterable, Mapping
from typing import ClassVar

from rich.console import Group
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from ascend_tui.ide.actions import GROUPS
from ascend_tui.ide.controllers.prompt_commands import COMMANDS
from ascend_tui.ide.panes import PANES
from ascend_tui.views.theme import Theme
from ascend_tui.widgets.key_bar import key_name

COLUMN = 48
WIDEST = 200
MOVES = ("left", "right", "up", "down", "pageup", "pagedown", "comma", "full_stop")
TYPING = {
    "ctrl+z ctrl+y": "Undo, redo",
    "ctrl+x ctrl+c": "Cut, copy",
    "ctrl+v": "Paste",
    "tab shift+tab": "Complete or indent, dedent",
    "ctrl+/": "Comment or uncomment",
}


def key_names(keys: str) -> str:
    return " ".join(key_name(key) for key in keys.split(",") if key)


def is_offered(action: str, panes: Mapping[str, Widget]) -> bool:
    """A pane that this IDE does not have has no action either."""
    return action in panes or action not in PANES


def own_keys(pane: Widget) -> list[Binding]:
    """The keys of a side pane or the chart. Moving in a list goes without saying."""
    bindings = vars(type(pane)).get("BINDINGS", ()) if pane.id != "source" else ()
    return [binding for binding in bindings if isinstance(binding, Binding) and binding.description]


def pane_keys(pane: Widget) -> list[tuple[str, str]]:
    """For the footer, which has no room for arrows or for long descriptions."""
    keys = [(binding.key.split(",")[0], binding.description) for binding in own_keys(pane)]
    return [(key, what[0].lower() + what[1:].partition(":")[0]) for key, what in keys if key not in MOVES]


class Help(ModalScreen[None]):
    DEFAULT_CSS = """
    Help { align: center middle; }
    Help VerticalScroll {
        max-width: 200; height: auto; max-height: 100%; padding: 1 2 0 2; background: $surface; border: round $accent;
        border-title-style: bold; scrollbar-size-vertical: 1;
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,question_mark,f1", "dismiss")]

    def __init__(self, panes: Mapping[str, Widget], theme: Theme) -> None:
        super().__init__()
        self._panes, self._theme = panes, theme

    def _table(self, title: str, rows: Iterable[tuple[str, str]], keys_width: int) -> Group:
        table = Table.grid(padding=(0, 2))
        table.add_column(style=self._theme.palette.accent, min_width=keys_width, no_wrap=True)
        table.add_column()
        for keys, what in rows:
            table.add_row(Text(keys), Text(what))
        return Group(Text(title, "bold"), table, Text())

    def compose(self) -> ComposeResult:
        with VerticalScroll() as box:
            box.border_title, box.border_subtitle = "Help", "arrows scroll, esc closes"
            yield Static(self._tables())

    def on_resize(self) -> None:
        self.query_one(Static).update(self._tables())

    def _tables(self) -> Group:
        groups = {
            title: [
                (key_names(action.keys), action.title)
                for name, action in actions.items()
                if action.keys and is_offered(name, self._panes)
            ]
            for title, actions in GROUPS.items()
        }
        groups["While editing"] = list(TYPING.items())
        for name, pane in sorted(self._panes.items(), key=lambda item: -len(own_keys(item[1]))):
            groups[f"In {name.title()}"] = [(key_names(each.key), each.description) for each in own_keys(pane)]
        # Each group goes under the shortest column so far.
        columns: list[list[Group]] = [[] for _ in range(max(1, (min(self.app.size.width, WIDEST) - 6) // COLUMN))]
        heights = [0] * len(columns)
        for title, rows in groups.items():
            if rows:
                shortest = heights.index(min(heights))
                columns[shortest].append(self._table(title, rows, 13))
                heights[shortest] += len(rows) + 2
        grid = Table.grid(padding=(0, 3))
        grid.add_row(*(Group(*column) for column in columns))
        return Group(grid, self._table("Commands, after :", COMMANDS.items(), 13))

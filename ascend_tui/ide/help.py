"""The help screen and the command palette. Both list the action table, and each pane's own keys."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, ClassVar, cast

from rich.columns import Columns
from rich.console import Group
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.containers import VerticalScroll
from textual.content import Content
from textual.keys import format_key
from textual.screen import ModalScreen
from textual.types import IgnoreReturnCallbackType
from textual.widget import Widget
from textual.widgets import Static

from ascend_tui.ide.actions import ACTIONS, GROUPS
from ascend_tui.ide.commands import COMMANDS
from ascend_tui.views.look import Look

if TYPE_CHECKING:
    from ascend_tui.ide.workbench import Workbench

COLUMN = 50
MOVES = ("left", "right", "up", "down", "pageup", "pagedown", "comma", "full_stop")
TYPING = {
    "ctrl+z ctrl+y": "Undo, redo",
    "ctrl+x ctrl+c ctrl+v": "Cut, copy, paste",
    "tab shift+tab": "Complete or indent, dedent",
    "ctrl+/": "Comment or uncomment",
}


def key_names(keys: str) -> str:
    return " ".join(format_key(key) for key in keys.split(",") if key)


def own_keys(pane: Widget) -> list[Binding]:
    """Those of a side pane or the chart. Moving in a list goes without saying."""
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
        max-width: 166; height: auto; max-height: 100%; padding: 0 2; background: $surface; border: round $accent;
        border-title-style: bold; scrollbar-size-vertical: 1;
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,question_mark,f1", "dismiss")]

    def __init__(self, panes: Mapping[str, Widget], look: Look) -> None:
        super().__init__()
        self._panes, self._look = panes, look

    def _table(self, title: str, rows: Iterable[tuple[str, str]], width: int | None = COLUMN) -> Group:
        table = Table.grid(padding=(0, 2))
        table.width = width
        table.add_column(style=self._look.palette.accent, min_width=12, no_wrap=True)
        table.add_column(ratio=1)
        for keys, what in rows:
            table.add_row(Text(keys), Text(what))
        return Group(Text(), Text(title, "bold underline"), table)

    def compose(self) -> ComposeResult:
        groups = {
            title: [(key_names(action.keys), action.title) for action in actions.values() if action.keys]
            for title, actions in GROUPS.items()
        }
        groups["While editing"] = list(TYPING.items())
        for name, pane in self._panes.items():
            groups[f"In {name.title()}"] = [(key_names(each.key), each.description) for each in own_keys(pane)]
        with VerticalScroll() as box:
            box.border_title, box.border_subtitle = "Help", "arrows scroll, esc closes"
            yield Static(Columns([self._table(title, rows) for title, rows in groups.items() if rows]))
            yield Static(self._table("Commands, after :", COMMANDS.items(), None))


class Palette(Provider):
    def _entries(self) -> Iterator[tuple[str, str, IgnoreReturnCallbackType]]:
        ide = cast("Workbench", self.screen)
        for name, action in ACTIONS.items():
            if name != "palette":
                yield action.title, action.keys, partial(ide.action_do, name)
        for name, pane in ide.deck.panes.items():
            for binding in own_keys(pane):
                yield f"{name.title()}: {binding.description}", binding.key, partial(ide.do_in, name, binding.action)

    @staticmethod
    def _row(title: Content, keys: str) -> Content:
        return Content.assemble(title, " " * max(2, COLUMN - title.cell_length), (key_names(keys), "$accent"))

    async def discover(self) -> Hits:
        for title, keys, run in self._entries():
            yield DiscoveryHit(self._row(Content(title), keys), run, text=title)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for title, keys, run in self._entries():
            if score := matcher.match(title):
                yield Hit(score, self._row(matcher.highlight(title), keys), run, text=title)

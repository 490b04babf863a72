"""Chooses a gallery kernel or a file."""

import os
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import DirectoryTree, OptionList, Static
from textual.widgets.directory_tree import DirEntry

from ascend_tui.errors import UsageError
from ascend_tui.runner.job import Job, Limits
from ascend_tui.runner.source import source_of
from ascend_tui.tuning.gallery import kernels, templates
from ascend_tui.tuning.scaffold import new
from ascend_tui.views.safe_text import safe
from ascend_tui.views.syntax import lex, token_style
from ascend_tui.views.theme import Theme
from ascend_tui.widgets.key_bar import KeyBar
from emulator.frontends.languages import is_cpp

PREVIEW_LINES = 60


def refusal(path: Path, limits: Limits) -> str:
    """Why a file cannot be opened, or else nothing."""
    try:
        source_of(Job(path, limits=limits))
    except UsageError as error:
        return str(error)
    return ""


def _is_program(path: Path) -> bool:
    return path.suffix == ".py" or (is_cpp(path) and not path.suffix.startswith(".h"))


class Scripts(DirectoryTree):
    ICON_NODE, ICON_NODE_EXPANDED, ICON_FILE = "+ ", "- ", "  "

    def filter_paths(self, paths: Iterable[Path]) -> Iterable[Path]:
        shown = (path for path in paths if not path.name.startswith((".", "__")))
        return [path for path in shown if _is_program(path) or os.path.isdir(path)]

    def process_label(self, label: str | Text) -> Text:
        return Text(safe(str(label)).replace("\n", " "))


class Picker(Screen[Path | None]):
    DEFAULT_CSS = """
    Picker #heading { height: 1; padding: 0 1; background: $panel; }
    Picker #lists { height: 3fr; max-height: 24; }
    Picker OptionList, Picker Scripts, Picker #preview {
        height: 100%; padding: 0 1; background: $background; border: round $border-blurred;
        border-title-color: $text-muted; scrollbar-size: 0 1; text-wrap: nowrap; text-overflow: ellipsis;
        &:focus { border: round $accent; border-title-color: $accent; background-tint: transparent; }
    }
    Picker OptionList { width: 3fr; max-height: 100%; }
    Picker Scripts { width: 1fr; min-width: 22; }
    Picker #preview { height: 2fr; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q,escape", "dismiss", "Back"),
        Binding("backspace", "up", "Parent folder"),
    ]

    def __init__(self, theme: Theme, limits: Limits, leave: str) -> None:
        super().__init__()
        self._theme, self._limits, self._leave = theme, limits, leave
        self._templates = templates()
        self._kernels = [*self._templates, *kernels()]

    def compose(self) -> ComposeResult:
        heading = Content.assemble(("ascend-tui", "bold $accent"), "  Pick a kernel. Opening a file runs it.")
        yield Static(heading, id="heading")
        width = max((len(kernel.name) for kernel in self._kernels), default=0) + 2
        rows = [Content.assemble(each.name.ljust(width), (safe(each.summary), "$text-muted")) for each in self._kernels]
        for index, template in enumerate(self._templates):
            what = f"Start a {'C++' if is_cpp(template.path) else 'Python'} kernel of your own, in a new file here."
            rows[index] = Content.assemble((f"+ {template.name}".ljust(width), "$success"), (what, "$text-muted"))
        with Vertical():
            with Horizontal(id="lists"):
                yield OptionList(*rows)
                yield Scripts(Path.cwd())
            yield Static(id="preview")
        yield KeyBar([("enter", "open"), ("tab", "gallery / files"), ("backspace", "folder up"), ("q", self._leave)])

    def on_mount(self) -> None:
        self.query_one(OptionList).border_title = "Gallery"
        self.query_one(OptionList).highlighted = len(self._templates)
        self.query_one(Scripts).border_title = "Files"

    def action_up(self) -> None:
        tree = self.query_one(Scripts)
        tree.path = Path(tree.path).parent
        tree.focus()

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self._preview(self._kernels[event.option_index].path)

    def on_tree_node_highlighted(self, event: Scripts.NodeHighlighted[DirEntry]) -> None:
        if event.node.data and not event.node.allow_expand:
            self._preview(event.node.data.path)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        kernel = self._kernels[event.option_index]
        if kernel not in self._templates:
            self.dismiss(kernel.path)
            return
        folder = Path(self.query_one(Scripts).path)
        paths = (folder / f"my_kernel{f'_{number}' * (number > 1)}{kernel.path.suffix}" for number in count(1))
        try:
            self.dismiss(new(kernel.name, next(path for path in paths if not os.path.lexists(path))))
        except UsageError as error:
            self.query_one("#preview", Static).update(Text(safe(str(error)), self._theme.palette.error))

    def on_directory_tree_file_selected(self, event: DirectoryTree.FileSelected) -> None:
        if not refusal(event.path, self._limits):  # The preview says why not.
            self.dismiss(event.path)

    def _preview(self, path: Path) -> None:
        source = refusal(path, self._limits) or source_of(Job(path, limits=self._limits))
        lines = [safe(line) for line in source.split("\n")[:PREVIEW_LINES]]
        texts = [Text(line) for line in lines]
        for text, spans in zip(texts, lex("\n".join(lines), is_cpp(path)), strict=True):
            for start, end, kind in spans:
                text.stylize(token_style(kind, self._theme) or "", start, end)
        preview = self.query_one("#preview", Static)
        preview.border_title = Content(safe(path.name))
        preview.update(Text("\n").join(texts))

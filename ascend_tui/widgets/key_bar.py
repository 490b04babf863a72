"""The bottom row: the keys that matter now."""

from collections.abc import Sequence

from textual.content import Content
from textual.keys import key_to_character
from textual.reactive import reactive
from textual.widget import Widget

Keys = Sequence[tuple[str, str]]  # Each key, as Textual names it, and what it does.

SHORT = {
    "escape": "esc",
    "delete": "del",
    "pageup": "pgup",
    "pagedown": "pgdn",
    "plus": "+",
    "minus": "-",
    "slash": "/",
}


def key_name(key: str) -> str:
    """`?` for Textual's `question_mark`."""
    character = key_to_character(key) or ""
    return character if character.isprintable() and character.strip() else SHORT.get(key, key)


class KeyBar(Widget):
    """`extra` keys follow the others, as far as there is room. A click presses a key."""

    DEFAULT_CSS = """
    KeyBar { height: 1; background: $panel; text-wrap: nowrap; link-style: none; link-color: initial; }
    """
    ALLOW_SELECT = False

    keys: reactive[Keys] = reactive(())
    extra: reactive[Keys] = reactive(())

    def __init__(self, keys: Keys = ()) -> None:
        super().__init__()
        self.auto_links = False
        self.set_reactive(KeyBar.keys, keys)

    def render(self) -> Content:
        bar = Content()
        for index, (key, label) in enumerate([*self.keys, *self.extra]):
            extra = index >= len(self.keys)
            entry = Content.assemble(" ", (key_name(key), "bold $accent"), (f" {label} ", "$text-muted" * extra))
            if extra and bar.cell_length + entry.cell_length > self.size.width:
                break
            bar += entry.stylize(f"@click=app.simulate_key({key!r})")
        return bar

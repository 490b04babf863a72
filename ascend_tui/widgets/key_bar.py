"""The bottom row: the keys that matter now."""

from collections.abc import Sequence

from textual.content import Content
from textual.reactive import reactive
from textual.widget import Widget

Keys = Sequence[tuple[str, str]]  # Each key, as Textual names it, and what it does.

SHORT = {"escape": "esc", "question_mark": "?", "colon": ":", "slash": "/"}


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
            entry = Content.assemble(" ", (SHORT.get(key, key), "bold $accent"), (f" {label} ", "$text-muted" * extra))
            if extra and bar.cell_length + entry.cell_length > self.size.width:
                break
            bar += entry.stylize(f"@click=app.simulate_key({key!r})")
        return bar

"""The popup that completes the API's names in the editor, and shows the signature of the open call."""

from typing import TYPE_CHECKING

from rich.text import Text
from textual.widget import Widget

from ascend_tui.widgets.editor import Editor

if TYPE_CHECKING:
    from ascend_tui.editing.completion import Completion

ROWS = 7
MAX_FORMS = 4
CALL_LINES = 6  # How far back the start of a call is looked for.


class Suggestions(Widget):
    DEFAULT_CSS = """
    Suggestions {
        display: none; layer: popup; position: absolute; constrain: inside;
        padding: 0 1; background: $panel;
    }
    """

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        editor.popup_takes = self.take
        self._choices: list[Completion] = []
        self._index = 0
        self._text = Text()

    def suggest(self) -> None:
        """Look again at the text before the cursor."""
        from ascend_tui.editing.completion import call_signatures, complete  # It would delay the first chart.

        editor = self._editor
        source, cpp = editor.text, editor.cpp
        row, column = editor.cursor_location
        self._choices, self._index = complete(editor.document[row][:column], source, cpp), 0
        if self._choices:
            self._list_choices()
        elif signatures := call_signatures(
            editor.get_text_range((max(0, row - CALL_LINES), 0), (row, column)), source, cpp
        ):
            self._place([Text(signature, editor.view_theme.palette.note) for signature in signatures], above=True)
        else:
            self.close()

    def close(self) -> None:
        self._choices = []
        self.display = False

    def take(self, key: str) -> bool:
        """Act on a key, if it is meant for the list."""
        if not self._choices:
            return False
        choice = self._choices[self._index]
        rest = choice.name[choice.typed :]
        if key in ("up", "down"):
            self._index = (self._index + (1 if key == "down" else -1)) % len(self._choices)
            self._list_choices()
        elif key == "escape":
            self.close()
        elif key in ("tab", "enter"):
            self._editor.insert(rest)
            self.close()
        else:
            return False
        return True

    def _list_choices(self) -> None:
        choices, palette = self._choices, self._editor.view_theme.palette
        if choices[0].typed == len(choices[0].name) and self._index == 0:
            # The name is whole, so Enter, Esc and the arrows are the editor's again.
            self._choices = []
        top = max(0, min(self._index - ROWS // 2, len(choices) - ROWS))
        lines = []
        for index, choice in enumerate(choices[top : top + ROWS], top):
            chosen = index == self._index
            line = Text((*choice.signatures, choice.name)[0], palette.selected if chosen else "")
            line.stylize(palette.accent, 0, choice.typed)
            line.stylize(palette.muted, len(choice.name))
            lines.append(line)
            if chosen:  # Its other forms stand under the first, without the name.
                forms = [" " * len(choice.name) + form[len(choice.name) :] for form in choice.signatures[1:MAX_FORMS]]
                lines += (Text(form, palette.selected + palette.muted) for form in forms)
        if summary := choices[self._index].summary:
            lines.append(Text(summary, palette.note))
        self._place(lines, above=False, shift=choices[0].typed + 1)

    def _place(self, lines: list[Text], above: bool, shift: int = 0) -> None:
        x, y = self._editor.cursor_screen_offset
        screen = self.screen.size
        width = max(1, min(max(line.cell_len for line in lines), screen.width - 4, 110))
        for line in lines:
            line.truncate(width, overflow="ellipsis", pad=True)
        above = y >= len(lines) and (above or y + len(lines) >= screen.height)
        self._text = Text("\n").join(lines)
        self.styles.width, self.styles.height = width + 2, len(lines)
        self.offset = (max(0, min(x - shift, screen.width - width - 2)), y - len(lines) if above else y + 1)
        self.display = True
        self.refresh()

    def render(self) -> Text:
        return self._text

"""A question with a key for each answer."""

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from ascend_tui.views.safe_text import safe


class Question(ModalScreen[str | None]):
    """Gives the key of the answer, or None for Esc. No answer is a default, so a stray Enter loses nothing."""

    DEFAULT_CSS = """
    Question { align: center middle; }
    Question Static {
        width: 64; max-width: 100%; padding: 1 2; background: $surface; border: round $warning;
        border-title-style: bold; link-style: none; link-color: $foreground;
    }
    """

    def __init__(self, title: str, question: str, answers: dict[str, str]) -> None:
        super().__init__()
        self._heading, self._question, self._answers = title, question, answers

    def compose(self) -> ComposeResult:
        rows = [
            Content.assemble((f"{key:>3}", "bold $accent"), "  ", answer).stylize(f"@click=screen.answer({key!r})")
            for key, answer in {**self._answers, "esc": "Cancel"}.items()
        ]
        box = Static(Content("\n").join([Content(safe(self._question) + "\n"), *rows]))
        box.border_title = self._heading
        yield box

    def on_key(self, event: events.Key) -> None:
        event.stop()
        if event.key in self._answers or event.key == "escape":
            self.action_answer(event.key)

    def action_answer(self, key: str) -> None:
        self.dismiss(key if key in self._answers else None)

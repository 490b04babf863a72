"""What can be typed at the prompt: the debugger's commands and the IDE's own, searches and line numbers."""

import os
from collections.abc import Awaitable, Callable
from pathlib import Path

from ascend_tui.debugger import session
from ascend_tui.ide.files import Files
from ascend_tui.ide.pane_area import PaneArea
from ascend_tui.ide.picker import refusal
from ascend_tui.ide.state import IdeState
from ascend_tui.widgets.editor import Editor
from ascend_tui.widgets.prompt import Prompt

COMMANDS = {
    **session.COMMANDS,
    "LINE": "Go to a line",
    "open FILE": "Open another kernel",
    "saveas PATH": "Write the editor's text to a new file",
    "doc NAME": "Explain a call, a finding or a term",
    "sample N": "Emulate only N blocks of each launch, and estimate the whole; sample off ends that",
    "help": "List every key",
    "tour": "Take the tour of the first start",
    "w, q, wq": "Save, quit, or both",
}


# Commands that are only another way to ask for an action, by its name in the action table.
ACTIONS = {
    "help": "help",
    "tour": "tour",
    "w": "save",
    "q": "quit",
    "quit": "quit",
    "exit": "quit",
    "wq": "save_and_quit",
}


class Commands:
    def __init__(
        self,
        state: IdeState,
        prompt: Prompt,
        editor: Editor,
        files: Files,
        pane_area: PaneArea,
        move: Callable[[Callable[[], str]], Awaitable[None]],
        open_kernel: Callable[[Path], None],
        set_sample: Callable[[str], None],
        explain: Callable[[str], None],
    ) -> None:
        """`move` runs a call of the session in the debugger's thread."""
        self._state, self._prompt, self._editor, self._files = state, prompt, editor, files
        self._pane_area, self._move, self._open_kernel = pane_area, move, open_kernel
        self._set_sample = set_sample
        self._explain, self._needle = explain, ""

    def ask(self, text: str = "") -> None:
        words = [f"{usage.split()[0]} " for usage in COMMANDS if " " in usage and "," not in usage]
        hint = "break SPEC, watch EXPR, diff TENSOR EXPR, or an expression"
        self._prompt.ask(":", hint, self.run, text=text, words=words)

    async def run(self, text: str) -> None:
        state, text = self._state, text.strip()
        word, _, rest = text.partition(" ")
        own = {"open": self._open, "saveas": self._save_as, "sample": self._set_sample, "doc": self._explain}
        try:
            if text.isdecimal():
                self._go_to_line(text)
            elif text in ACTIONS:
                await self._prompt.screen.run_action(f"do({ACTIONS[text]!r})")
            elif word in own and rest:
                own[word](rest.strip())
            elif text:
                await self._move(lambda: state.session.command(text))
        except ValueError as error:
            state.warn(str(error))

    def _open(self, name: str) -> None:
        if why := refusal(_path(name), self._state.job.limits):
            raise ValueError(why)
        self._open_kernel(_path(name))

    def _save_as(self, name: str) -> None:
        self._files.save_copy(_path(name))
        self._state.say(f"Wrote {name}.")

    def ask_line(self) -> None:
        self._prompt.ask("Line: ", f"1 to {self._editor.document.line_count}", self._go_to_line)

    def _go_to_line(self, text: str) -> None:
        if text.strip().isdecimal():
            self._pane_area.activate("source")
            self._editor.go_to(int(text.strip()[:12]))
        elif text:
            self._state.warn(f"{text!r} is not a line number")

    def ask_find(self) -> None:
        editor = self._editor
        self._pane_area.activate("source")
        start = editor.selection

        def typed(text: str) -> None:
            editor.selection = start
            editor.find(text, again=False)

        hint = f"Enter finds {self._needle!r} again" if self._needle else ""
        self._prompt.ask("Find: ", hint, self.find, on_change=typed)

    def find(self, text: str, backwards: bool = False) -> None:
        """Without a text, the next match of the last one."""
        self._needle = text or self._needle
        rank, count = self._editor.find(self._needle, backwards=backwards, again=not text)
        if count:
            self._state.say(f"Match {rank} of {count} for {self._needle!r}. f3 finds the next, f2 the previous.")
        elif self._needle:
            self._state.warn(f"No match for {self._needle!r} in {self._files.shown.name}")


def _path(name: str) -> Path:
    return Path(os.path.expanduser(name.strip("'\"")))

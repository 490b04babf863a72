"""The open source files: their unsaved edits, saving, and changes made outside."""

import os
import shlex
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from textual.app import SuspendNotSupported

from ascend_tui.editing import source_file
from ascend_tui.editing.drafts import Draft
from ascend_tui.editing.source_file import FILE_ERRORS, Source, reason
from ascend_tui.ide.question import Question
from ascend_tui.widgets.editor import Editor

TAKE_A_LINE = frozenset({"vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak", "hx", "joe"})  # As `+N`.


@dataclass
class Buffer:
    file: str
    disk: Source | str  # As last seen, or why it could not be read.
    base: Source  # What the edits started from.
    text: str
    draft: Draft

    @property
    def name(self) -> str:
        return Path(self.file).name

    @property
    def edited(self) -> bool:
        return self.text != self.base.text

    @property
    def in_conflict(self) -> bool:
        """Saving would overwrite something that the user has not seen."""
        if isinstance(self.disk, str):
            return os.path.isfile(self.file)
        return self.edited and self.disk.text != self.base.text


def _read_or_reason(file: str) -> Source | str:
    try:
        return source_file.read(Path(file))
    except FILE_ERRORS as error:
        return reason(error)


class Files:
    """Files are known by their real paths. `on_text` hears of each change of text, and `on_save` of each save."""

    def __init__(
        self,
        editor: Editor,
        script: str,
        warn: Callable[[str], None],
        on_text: Callable[[str, str], None],
        on_save: Callable[[], None],
    ) -> None:
        self._editor, self._warn, self._on_text, self._on_save = editor, warn, on_text, on_save
        self.buffers: dict[str, Buffer] = {}
        self.shown = self.open(script)

    def start(self) -> None:
        """Once the editor is mounted."""
        self._editor.switch(self.shown.file, self.shown.text)

    @property
    def edited(self) -> list[Buffer]:
        self.take_edits()
        return [buffer for buffer in self.buffers.values() if buffer.edited]

    def open(self, file: str, as_run: str = "") -> Buffer:
        """`as_run` stands in for a file that can no longer be read."""
        if file not in self.buffers:
            disk = _read_or_reason(file)
            base = Source(as_run) if isinstance(disk, str) else disk
            buffer = self.buffers[file] = Buffer(file, disk, base, base.text, Draft(Path(file), self._warn))
            buffer.draft.load(lambda draft: self._restore(buffer, draft))
            self._on_text(buffer.file, buffer.text)
        return self.buffers[file]

    def open_all(self, sources: dict[str, str]) -> bool:
        """Open the files of a run. Says whether one has changed since it ran, before it could be watched."""
        texts = {os.path.realpath(file): text for file, text in sources.items()}
        fresh = [self.open(file, text) for file, text in texts.items() if file not in self.buffers]
        return any(not buffer.base.is_as_run(texts[buffer.file]) and not buffer.edited for buffer in fresh)

    def _restore(self, buffer: Buffer, draft: Any) -> None:
        base, text = draft["base"], draft["text"]
        if not (isinstance(base, str) and isinstance(text, str)):
            raise ValueError
        if text != buffer.text:
            buffer.base, buffer.text = replace(buffer.base, text=base), text
            self._warn(f"Your unsaved edits to {buffer.name} are back. ctrl+s saves them, ctrl+l drops them.")
        if buffer.draft.more:
            self._warn(
                f"Another IDE left other edits to {buffer.name}. They come back once these are saved or dropped."
            )

    def show(self, file: str) -> None:
        if file != self.shown.file:
            self.take_edits()
            self.shown = self.open(file)
            self._editor.switch(file, self.shown.text)

    def take_edits(self) -> None:
        if self.shown.text != (text := self._editor.source):
            self.shown.text = text
            self._on_text(self.shown.file, text)

    def rewrite(self, buffer: Buffer, text: str) -> None:
        if text != buffer.text:
            buffer.text = text
            if buffer is self.shown:
                self._editor.rewrite(text)
            self._on_text(buffer.file, buffer.text)

    def keep_drafts(self) -> None:
        for buffer in self.buffers.values():
            buffer.draft.save({"base": buffer.base.text, "text": buffer.text} if buffer.edited else None)

    def close(self) -> None:
        for buffer in self.buffers.values():
            buffer.draft.close()

    def drop_edits(self, buffers: list[Buffer]) -> None:
        for buffer in buffers:
            if isinstance(buffer.disk, Source):
                buffer.base = buffer.disk
            self.rewrite(buffer, buffer.base.text)
        self.keep_drafts()

    def check_disk(self) -> list[str]:
        """Take in outside changes, except over unsaved edits. Gives the files that changed."""
        self.take_edits()
        changed = []
        for buffer in self.buffers.values():
            disk = _read_or_reason(buffer.file)
            if disk == buffer.disk:
                continue
            buffer.disk = disk
            changed.append(buffer.file)
            if isinstance(disk, str):
                self._warn(f"{buffer.name} cannot be read: {disk}. Its text is still here, and ctrl+s writes it back.")
            elif not buffer.edited or buffer.text == disk.text:
                self.drop_edits([buffer])
            elif buffer.in_conflict:
                self._warn(f"{buffer.name} changed on disk. Your unsaved edits are kept; ctrl+s asks which to keep.")
        return changed

    def save(self, then: Callable[[], object] = tuple) -> None:
        """Save every edited file, asking before an outside change is overwritten. `then` follows if all went well."""
        self.check_disk()
        lost = [self.shown] if isinstance(self.shown.disk, str) and not self.shown.edited else []
        self._save([*self.edited, *lost], then)

    def _save(self, buffers: list[Buffer], then: Callable[[], object]) -> None:
        if not buffers:
            self._on_save()
            then()
            return
        buffer, *rest = buffers

        def answered(answer: str | None) -> None:
            if answer == "l":
                self.check_disk()
                self.drop_edits([buffer])
            if answer == "l" or (answer == "o" and self._write(buffer)):
                self._save(rest, then)

        if buffer.in_conflict:
            question = f"{buffer.name} changed on disk while you were editing it. Which do you keep?"
            answers = {"o": "Mine: overwrite the file", "l": "Theirs: load the file (undo brings mine back)"}
            self._editor.app.push_screen(Question("Changed on disk", question, answers), answered)
        else:
            answered("o")

    def _write(self, buffer: Buffer) -> bool:
        like = buffer.disk if isinstance(buffer.disk, Source) else buffer.base
        try:
            buffer.disk = buffer.base = source_file.write(Path(buffer.file), buffer.text, like)
        except FILE_ERRORS as error:
            self._warn(f"Cannot save {buffer.name}: {reason(error)}. Your text is kept; :saveas PATH writes a copy.")
            return False
        self.keep_drafts()
        return True

    def save_copy(self, path: Path) -> None:
        if os.path.lexists(path):
            raise ValueError(f"{path} exists already")
        self.take_edits()
        try:
            source_file.write(path, self.shown.text, self.shown.base)
        except FILE_ERRORS as error:
            raise ValueError(f"Cannot save {path}: {reason(error)}") from None

    def leave(self, then: Callable[[], object]) -> None:
        """Go on with `then`, once unsaved edits are saved or given up."""

        def answered(answer: str | None) -> None:
            if answer == "s":
                self.save(then)
            elif answer == "d":
                self.drop_edits(self.edited)
                then()

        if edited := self.edited:
            question = f"Save your edits to {', '.join(buffer.name for buffer in edited)}?"
            self._editor.app.push_screen(
                Question("Unsaved edits", question, {"s": "Save", "d": "Discard them"}), answered
            )
        else:
            then()

    def edit_outside(self) -> None:
        """Open the shown file in the user's own editor, and wait for it."""
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
        trouble = None
        try:
            program, *options = shlex.split(editor)
            line = [f"+{self._editor.line}"] if Path(program).stem in TAKE_A_LINE else []
            with self._editor.app.suspend():
                try:
                    subprocess.run([program, *options, *line, self.shown.file], check=False)
                except OSError as error:  # Textual would not resume past an exception.
                    trouble = reason(error)
        except (ValueError, SuspendNotSupported) as error:
            trouble = str(error)
        if trouble:
            self._warn(f"Cannot start the editor {editor!r}: {trouble}. Set $EDITOR.")

"""How a pane that works on the debugger's session tells the app of it."""

from dataclasses import dataclass

from textual.message import Message


class RecordingLost(Message):
    """A file of the recording could not be read."""


@dataclass
class SessionChanged(Message):
    """A pane has moved the cursor, selected a frame, or changed a breakpoint or a watch. All must be shown again."""

    words: str = ""  # For the status bar.
    moved: bool = False  # The current line is another one.
    front: str = ""  # The id of a pane to bring into sight.

"""Settings that Textual reads as it is imported. The user's own values for Textual's variables win."""

import os

MODEST_TERMS = ("xterm", "screen", "tmux")  # As Docker, PuTTY and tmux name terminals that do have 256 colours.


def prepare_textual() -> None:
    if os.environ.get("TERM") in MODEST_TERMS and os.environ.get("COLORTERM") not in ("truecolor", "24bit"):
        os.environ.setdefault("TEXTUAL_COLOR_SYSTEM", "256")
    for name in ("COLUMNS", "LINES"):  # Where a shell or Docker exports them, they would outlast every resize.
        os.environ.pop(name, None)
    # No key of ours needs that protocol, and with it iTerm2 is reported to lose Chinese input.
    os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")

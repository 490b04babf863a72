"""Keeps users' text from acting on the terminal."""

import re

# Whole escape sequences (CSI, strings such as OSC, the rest), then lone controls and the marks that reorder text.
UNSAFE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def safe(text: str) -> str:
    """Users' text without what a terminal would obey. Newlines stay, and tabs become spaces.

    Wrap the result in `Text` or `Content`, since a plain string is read as markup.
    """
    return UNSAFE.sub("", text).expandtabs(4)

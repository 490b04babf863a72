"""Fitting text to a width."""

import re
from io import StringIO

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from ascend_tui.views.theme import Theme

LEAD = re.compile(r" *(\d+ \| )?")
OUTER_WORDS = re.compile(r"([^_]+_).+(_[^_]+)")
LABEL_WIDTH = 9
NOWHERE = Console(file=StringIO())  # Rich asks for a console to wrap with, and prints nothing to it.


def wrapped(text: Text, width: int) -> list[Text]:
    """Lines of at most `width` cells. What runs over hangs under its line's start."""
    lines: list[Text] = []
    for line in text.split("\n"):
        first, *over = line.wrap(NOWHERE, max(width, 2), overflow="fold")
        lines.append(first)
        if over:
            lead = LEAD.match(line.plain)
            indent = min(max(2, len(lead[0]) + (0 if lead[1] else 2)) if lead else 0, width // 2)
            rest = line[line.plain.index(over[0].plain.rstrip(), len(first.plain.rstrip())) :]
            lines += (Text(" " * indent) + more for more in rest.wrap(NOWHERE, max(width - indent, 2), overflow="fold"))
    return lines


def fitted(text: Text | str, width: int, theme: Theme) -> Text:
    """One line of exactly `width` cells, which shows where it was cut."""
    line = Text(text) if isinstance(text, str) else text.copy()
    if line.cell_len > width > 0:
        line.truncate(width - 1, overflow="crop")
        line.append(theme.glyphs.ellipsis)
    line.truncate(max(width, 0), overflow="crop", pad=True)
    return line


def clipped(text: Text, width: int, rows: int, theme: Theme, tail: Text | str = "") -> list[Text]:
    """Wrapped into at most `rows` lines. Where that cuts the text short, `tail` still follows it."""
    lines = wrapped(text + tail, width)
    if len(lines) <= rows:
        return lines
    lines = wrapped(text, width)
    kept, rest = lines[: rows - 1], lines[rows - 1 :]
    for line in rest:
        line.rstrip()
    last = Text(" ").join([*rest[:1], *(line[len(line) - len(line.plain.lstrip()) :] for line in rest[1:])])
    return [*kept, fitted(last, width - len(tail), theme) + tail]


def elided(name: str, width: int, theme: Theme, by_words: bool = True) -> str:
    """A name in at most `width` cells. It loses its middle, since `in_queue_x` and `in_queue_y` differ at the end."""
    if cell_len(name) <= width:
        return name
    if by_words and (words := OUTER_WORDS.fullmatch(name)) and cell_len(words[1] + words[2]) < width:
        return words[1] + theme.glyphs.ellipsis + words[2]
    tail = max(0, width - 1) // 2
    head = set_cell_size(name, max(0, width - 1 - tail))
    return head + theme.glyphs.ellipsis + set_cell_size(name[::-1], tail)[::-1]


def labelled(label: str, text: Text, width: int, theme: Theme) -> list[Text]:
    """Text that is wrapped to the right of a short label."""
    lines = text.wrap(NOWHERE, max(width - LABEL_WIDTH, 2), overflow="fold")
    return [
        Text.assemble((f"{'' if at else label:{LABEL_WIDTH}}", theme.palette.muted), lines[at])
        for at in range(len(lines))
    ]

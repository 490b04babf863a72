"""The console on which the text commands print."""

import io
import os
import sys

from rich.console import Console

from ascend_tui.views.theme import Theme
from emulator.trace.model import Trace

PIPED_WIDTH = 100


class QuietConsole(Console):
    def on_broken_pipe(self) -> None:
        """`run | head` still writes its files, and exits with the run's own status."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def open_console(ascii: bool) -> tuple[Console, Theme]:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    console = QuietConsole(markup=False, highlight=False, emoji=False)
    if not console.is_terminal and "COLUMNS" not in os.environ:
        console.width = PIPED_WIDTH
    color = console.color_system is not None and not console.no_color
    return console, Theme(color=color, ascii=ascii or not console.encoding.startswith("utf"))


def write_plain(console: Console, text: str) -> None:
    """Past Rich, which takes microseconds and much memory for each line."""
    try:
        console.file.write(text)
        console.file.flush()
    except BrokenPipeError:
        console.on_broken_pipe()


def print_comparison(console: Console, before: Trace, after: Trace, theme: Theme) -> None:
    from ascend_tui.views.compare import comparison_lines

    for line in comparison_lines(before, after, console.width, theme):
        line.rstrip()
        console.print(line, soft_wrap=True)

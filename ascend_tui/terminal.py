"""The console on which the text commands print."""

import io
import os
import sys

from rich.console import Console

from ascend_tui.views.look import Look

PIPED_WIDTH = 100


class QuietConsole(Console):
    def on_broken_pipe(self) -> None:
        """`run | head` still writes its files, and exits with the run's own status."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def open_console(ascii: bool) -> tuple[Console, Look]:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    console = QuietConsole(markup=False, highlight=False, emoji=False)
    if not console.is_terminal and "COLUMNS" not in os.environ:
        console.width = PIPED_WIDTH
    color = console.color_system is not None and not console.no_color
    return console, Look(color=color, ascii=ascii or not console.encoding.startswith("utf"))

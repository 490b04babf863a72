"""`ascend-tui compare`, and each later run of `run --watch`."""

from rich.console import Console

from ascend_tui.views.compare import comparison_lines
from ascend_tui.views.look import Look
from emulator.trace.model import Trace


def print_comparison(console: Console, before: Trace, after: Trace, look: Look) -> None:
    for line in comparison_lines(before, after, console.width, look):
        line.rstrip()
        console.print(line, soft_wrap=True)

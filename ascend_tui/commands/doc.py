"""`ascend-tui doc`: explains a call, a finding's code or a term."""

import argparse

from ascend_tui.commands.console import open_console
from ascend_tui.errors import UsageError
from ascend_tui.reference.lookup import pages_as_typed, unknown
from ascend_tui.views.reference import reference_lines

WIDEST = 100  # Columns.


def main(options: argparse.Namespace) -> int:
    name = " ".join(options.name)
    if not (pages := pages_as_typed(name)):
        raise UsageError(unknown(name))
    console, theme = open_console(options.ascii)
    for line in reference_lines(pages, min(console.width, WIDEST), theme):
        console.print(line, soft_wrap=True)
    return 0

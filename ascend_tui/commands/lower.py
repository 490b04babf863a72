"""`ascend-tui lower`: prints the Ascend C that the real pyasc makes of a script."""

import argparse

from ascend_tui.commands.arguments import job_of
from ascend_tui.commands.console import open_console
from ascend_tui.tuning.lower import lower
from ascend_tui.views.lowered import lowering_text
from ascend_tui.views.theme import Theme


def main(options: argparse.Namespace) -> int:
    console, _ = open_console(options.ascii)
    lowering = lower(job_of(options, options.file))
    console.print(lowering_text(lowering, Theme(color=not console.no_color)), soft_wrap=True)
    return 0 if lowering.ok else 1

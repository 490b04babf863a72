"""Traces of the gallery, and an app that holds one pane and moves the cursor when the pane asks."""

import asyncio
from functools import cache, wraps
from pathlib import Path

from textual.app import App

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.views.theme import Theme
from tests.support import run_file

KERNELS = Path(__file__).parents[3] / "kernels"
PLAIN = Theme(color=False)


@cache
def gallery(name, **constants):
    return run_file(KERNELS / f"{name}.py", constants={key: str(value) for key, value in constants.items()})


def small_add(**constants):
    """Two cores with four tiles each."""
    return gallery("add", **{"CORES": 2, "TOTAL": 16384} | constants)


def steps_named(launch, name, core=0):
    return [int(step) for step in launch.steps_of(core) if launch.instruction_at(step).name == name]


def at(trace, name, nth=0, core=0):
    return Cursor(trace, 0, steps_named(trace.launches[0], name, core)[nth])


def line_of(trace, text):
    lines = trace.script.read_text().split("\n")
    return next(number for number, line in enumerate(lines, 1) if text in line)


class Host(App):
    CSS = "Screen > Pane { height: 1fr; border: round $accent; }"

    def __init__(self, pane, cursor, theme=PLAIN):
        super().__init__()
        self.pane, self.located = pane, []
        pane.cursor, pane.theme = cursor, theme

    def compose(self):
        yield self.pane

    def on_jumped(self, event):
        self.pane.cursor = event.cursor

    def on_located(self, event):
        self.located.append(event.line)

    @property
    def rows(self):
        return [strip.text for strip in self.pane.render_lines(self.pane.outer_size.region)]

    @property
    def text(self):
        return "\n".join(self.rows)

    def row(self, words):
        return next(row for row in self.rows[1:-1] if words in row)


def in_loop(test):
    @wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run

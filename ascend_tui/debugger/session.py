"""The debugger as the IDE sees it: a trace, a place in it, breakpoints and watches.

Motions and commands give a line for the status bar, or "" when there is nothing to say, and raise ValueError with a
one-line reason for bad input. Those marked "blocks" may wait for the user's expressions or for a long replay: call
them from a thread, one at a time, and `cancel` from any other.
"""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ascend_tui.debugger import motions
from ascend_tui.debugger.breakpoints import Breakpoint, parse
from ascend_tui.debugger.cursor import Cursor
from ascend_tui.debugger.diff import Diff
from ascend_tui.debugger.evaluator import Evaluator
from ascend_tui.debugger.expressions import Expression
from ascend_tui.debugger.lines import follow_line
from ascend_tui.debugger.search import Hit, find_file, first_hit
from ascend_tui.debugger.watches import Watch, Watcher
from emulator.trace.model import Trace
from emulator.trace.values import Site
from emulator.trace.variables import Frame

COMMANDS = {
    "break SPEC": "Add a breakpoint, as in 42, CopyOut, MTE2, deque in_x, write z[5], nan or finding, then: if EXPR",
    "watch EXPR": "Show an expression at every step",
    "unwatch EXPR": "Remove a watch",
    "view TENSOR": "Pin a tensor or an element in the memory pane, as in z or z_local[5]",
    "diff TENSOR EXPR": "Mark where an output differs from a numpy reference, and go to the first one's writer",
    "EXPR": "Evaluate with the kernel's variables, np, core and cycle",
}


class Session:
    def __init__(self, script: Path) -> None:
        self.script = str(script.resolve())
        self.trace: Trace | None = None
        self.cursor: Cursor | None = None  # None until a trace with a step is loaded.
        self.frame = 0  # The selected one of `frames`.
        self.breakpoints: tuple[Breakpoint, ...] = ()
        self.watches: tuple[str, ...] = ()
        self.diff: Diff | None = None
        self.focus: Focus | None = None  # What the memory pane is pinned to.
        self._texts: dict[str, str] = {}  # By file: the text whose lines the breakpoints count.
        self._evaluator = Evaluator()
        self._watcher = Watcher()

    def load(self, trace: Trace) -> None:
        """Open a run at step 1, or at the place that the cursor had in the previous one. Blocks."""

    @property
    def frames(self) -> list[Frame]:
        """The call stack, innermost first."""

    @property
    def site(self) -> Site | None:
        """The statement to mark as current. Unlike `cursor.site`, it follows the selected frame, `next` and `out`."""

    def go_to(self, cursor: Cursor) -> None:
        """For a jump from the chart, an event or a finding."""

    def step(self, backwards: bool = False) -> str:
        """One step on this core. At its end the cursor stays as it is."""

    def next(self, backwards: bool = False) -> str:
        """Over the next statement. Blocks."""

    def out(self, backwards: bool = False) -> str:
        """Out of the selected function. Blocks."""

    def resume(self, backwards: bool = False) -> str:
        """Continue to a breakpoint, on this core or the following ones. Blocks."""

    def run_to(self, file: str, line: int, backwards: bool = False) -> str:
        """Blocks."""

    def start(self) -> str: ...

    def end(self) -> str: ...

    def switch_core(self, by: int) -> str: ...

    def switch_launch(self, by: int) -> str: ...

    def select_frame(self, index: int) -> None: ...

    def command(self, text: str) -> str:
        """What was typed after `:`; see COMMANDS. Blocks."""

    def add_breakpoint(self, spec: str) -> str:
        """Also for `-b`; it needs no trace."""

    def toggle_breakpoint(self, file: str, line: int) -> str: ...

    def line_breakpoints(self, file: str) -> dict[int, Breakpoint]:
        """For the gutter, by line of the text last given to `set_text`. See `.enabled` and `.condition`."""

    def set_text(self, file: str, text: str) -> None:
        """Give a file's text on opening it and after every change: its breakpoints follow their lines."""

    def shown_line(self, file: str, line: int) -> int:
        """Where a line of the trace is in the text last given to `set_text`."""

    def to_data(self) -> dict[str, Any]:
        """Breakpoints and watches, for JSON."""

    def restore(self, data: Any) -> None:
        """The reverse of `to_data`. Raises ValueError, and changes nothing, if the data is damaged."""

    def cancel(self) -> None:
        """Make the call that blocks raise ValueError("cancelled")."""

    def close(self) -> None:
        """End the processes that evaluate expressions."""

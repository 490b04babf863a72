"""What the script and its kernels printed."""

from rich.cells import chop_cells
from rich.text import Text
from textual.reactive import reactive

from ascend_tui.views.mismatch import mismatch_lines
from ascend_tui.views.safe_text import safe
from ascend_tui.views.wrap import wrapped
from ascend_tui.widgets.pane import ListPane
from emulator.trace.model import Trace

MAX_SHOWN = 500_000  # Characters. Folding more would hold up the interface.


def _rows(output: str, width: int) -> list[str]:
    if len(output) > MAX_SHOWN:
        half = MAX_SHOWN // 2
        output = f"{output[:half]}\n[{len(output) - MAX_SHOWN:,} characters are left out here]\n{output[-half:]}"
    # A progress bar redraws its line after a carriage return; only its last state counts.
    lines = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in output.split("\n"))
    return [
        row
        for line in safe(lines).rstrip("\n").split("\n")
        for row in ([line] if len(line) <= width and line.isascii() else chop_cells(line, width))
    ]


class OutputPane(ListPane):
    empty = "Nothing was printed."
    output: reactive[str] = reactive("", init=False)
    trace: reactive[Trace | None] = reactive(None, init=False)  # Its failed comparison is explained at the end.

    _rows: tuple[str | Text, ...] = ()
    _folded: tuple[str, Trace | None, int] = ("", None, 0)

    def watch_output(self) -> None:
        self.redraw()

    def watch_trace(self) -> None:
        self.redraw()

    def follow(self) -> None:
        width = max(2, self.size.width - 1)
        if self._folded != (self.output, self.trace, width):
            self._folded = self.output, self.trace, width
            wrong = mismatch_lines(self.trace, self.theme, width, quotes=False) if self.trace else []
            explained = [row for line in wrong for row in wrapped(line, width)]
            self._rows = (*(_rows(self.output, width) if self.output else ()), *[""] * bool(wrong), *explained)
            self.set_count(len(self._rows))
            self.select(self.count - 1)

    def row(self, index: int, width: int) -> Text:
        return Text.assemble(self._rows[index])

"""Where a launch's cycles go, as a table of source lines or of stages."""

from dataclasses import dataclass

from rich.text import Text

from ascend_tui.views.chart import percent
from ascend_tui.views.findings import line_name, source_line
from ascend_tui.views.lane_painter import PIPE_TINTS
from ascend_tui.views.theme import PIPE_NAMES, Theme
from ascend_tui.views.wrap import fitted
from emulator.analysis.profile import Cost, by_line, by_stage
from emulator.trace.model import Launch, Trace

FIGURES = ("critical", "cycles", "waited", "steps")  # Fields of a Cost. A narrow table drops them from the end.
ORDERS = (*FIGURES, "place")
BAR_WIDTH = 5
SOURCE_FROM = 14  # With less room than this, the source is left out.


@dataclass(frozen=True)
class Entry:
    name: str
    source: str
    cost: Cost
    line: tuple[str, int] | None = None


def line_entries(trace: Trace, launch: Launch) -> list[Entry]:
    costs = by_line(launch).items()
    return [Entry(line_name(trace, *line), source_line(trace, *line), cost, line) for line, cost in costs]


def stage_entries(launch: Launch) -> list[Entry]:
    return [
        Entry("other", "flags, queues, scalar access", cost) if stage is None else Entry(stage.name, "", cost)
        for stage, cost in by_stage(launch).items()
    ]


class Table:
    """Figures sort from the largest down; places stay in the order of the source, or of the stages."""

    def __init__(self, entries: list[Entry], order: str, cycles: int, theme: Theme, width: int) -> None:
        self.entries = sorted(entries, key=lambda entry: -getattr(entry.cost, order, 0))
        self._order, self._cycles, self._theme, self._width = order, max(1, cycles), theme, width
        self.widths = {"place": min(width // 3, max((len(entry.name) for entry in entries), default=0) + 1)}
        for name in FIGURES:
            widest = max((len(f"{getattr(entry.cost, name):,}") for entry in entries), default=0)
            self.widths[name] = BAR_WIDTH + 6 if name == "critical" else max(widest, len(name) + 1) + 1
        for name in reversed(FIGURES):
            if name != order and sum(self.widths.values()) > width:
                del self.widths[name]

    def column_at(self, x: int) -> str:
        for name, width in self.widths.items():
            if (x := x - width) < 0:
                return name
        return "place"

    def header(self) -> Text:
        palette, header = self._theme.palette, Text()
        for name, width in self.widths.items():
            title = name + self._theme.glyphs.down * (name == self._order)
            header.append(
                title.ljust(width) if name == "place" else title.rjust(width),
                palette.accent if name == self._order else palette.muted,
            )
        return header

    def row(self, index: int) -> Text:
        entry, theme, palette = self.entries[index], self._theme, self._theme.palette
        row, tint = fitted(entry.name, self.widths["place"], theme), theme.tile(PIPE_TINTS[entry.cost.pipe])
        for name, width in list(self.widths.items())[1:]:
            figure = getattr(entry.cost, name)
            style = palette.text if figure else palette.faint
            if name == "critical":
                row.append(f" {theme.bar(figure / self._cycles, BAR_WIDTH)}", tint)
                row.append(f"{percent(figure / self._cycles):>5}", style)
            else:
                row.append(f"{figure:>{width},}", style)
        spare = self._width - row.cell_len - 2
        # With room for only one of the two, the source says more than the pipe.
        if spare >= len("Vector") and not (entry.line and SOURCE_FROM <= spare < 40):
            row.append(f"  {PIPE_NAMES[entry.cost.pipe]:6}", tint)
            spare -= 8
        if spare >= SOURCE_FROM:
            row += Text("  ") + fitted(Text(entry.source, palette.muted), spare, theme)
        return row

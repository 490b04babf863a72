"""All cores at once: a row for each, in the colour of the pipe that is busiest at each moment."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rich.text import Text

from ascend_tui.views.chart import SHARE_WIDTH, Chart, finding_marks, moment_of, percent
from ascend_tui.views.lane_painter import PIPE_TINTS, Cells, level
from ascend_tui.views.lanes import lane, turns
from ascend_tui.views.theme import PIPE_NAMES, Theme
from emulator.isa.hardware import Pipe
from emulator.trace.cache import per_launch
from emulator.trace.model import Launch

Band = tuple[int, ...]  # The physical cores that share a row, each by the first block that it runs.


@per_launch
def first_blocks(launch: Launch) -> list[list[int]]:
    """The first blocks of the physical cube cores, and those of the vector cores, where there are any."""
    firsts = sorted({cores[0] for cores in turns(launch).values()})
    kinds = ([core for core in firsts if launch.cores[core].cube == cube] for cube in (True, False))
    return [cores for cores in kinds if cores]


@per_launch
def bands(launch: Launch, height: int) -> list[Band]:
    """As few cores to a row as the height allows."""
    kinds, size = first_blocks(launch), 1
    while sum(-(-len(cores) // size) for cores in kinds) > max(height, len(kinds)):
        size += 1
    return [tuple(cores[at : at + size]) for cores in kinds for at in range(0, len(cores), size)]


def band_name(launch: Launch, band: Band) -> str:
    return launch.core_name(band[0]) + f"-{launch.cores[band[-1]].block}" * (len(band) > 1)


def legend(launch: Launch, theme: Theme) -> Text:
    used = [pipe for pipe in PIPE_TINTS if launch.schedule.busy[:, pipe].any()]
    if not theme.color:
        return Text("Height shows how busy each core's busiest pipe is.")
    keys = (
        Text.assemble((theme.glyphs.bars[6], theme.tile(PIPE_TINTS[pipe])), f" {PIPE_NAMES[pipe]}") for pipe in used
    )
    return Text.assemble(("busiest pipe  ", theme.palette.muted), Text("  ").join(keys))


@dataclass(frozen=True)
class Overview:
    chart: Chart
    height: int

    @cached_property
    def bands(self) -> list[Band]:
        return bands(self.chart.launch, self.height)

    def band_of(self, core: int) -> int:
        first = turns(self.chart.launch)[core][0]
        return next(index for index, band in enumerate(self.bands) if first in band)

    def cells(self, band: Band) -> Cells:
        launch, window, theme = self.chart.launch, self.chart.window, self.chart.theme
        # Of pipes that are equally busy in a column, the one that is busier over the whole launch shows.
        pipes = sorted(launch.cores[band[0]].pipes, key=lambda pipe: -launch.schedule.busy[band[0], pipe])
        shares = np.mean([[lane(launch, core, pipe).work.shares(window.edges) for pipe in pipes] for core in band], 0)
        cells = Cells(window.width)
        for column, (top, share) in enumerate(
            zip(shares.round(2).argmax(0).tolist(), shares.max(0).tolist(), strict=True)
        ):
            if share:
                cells.write(column, level(share, theme), theme.tile(PIPE_TINTS[pipes[top]]))
        for step, severity in finding_marks(self.chart.findings):
            if turns(launch)[launch.core[step]][0] in band:
                cells.write(window.column(moment_of(launch, step)), theme.mark(severity), theme.badge(severity))
        return cells

    def busiest(self, band: Band) -> tuple[Pipe, float]:
        """A pipe, and its share of the launch."""
        launch = self.chart.launch
        busy = launch.schedule.busy[[core for first in band for core in turns(launch)[first]]].sum(axis=0)
        return Pipe(busy.argmax()), busy.max() / len(band) / max(1, launch.schedule.cycles)

    def line(self, band: Band, cells: Cells, label_width: int, chosen: bool) -> Text:
        palette = self.chart.theme.palette
        name = (f"{band_name(self.chart.launch, band):{label_width}}", palette.accent if chosen else palette.text)
        return Text.assemble(name, cells.text(), (f"{percent(self.busiest(band)[1]):>{SHARE_WIDTH}}", palette.muted))

"""The state that all cores share."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from emulator.isa.chips import DEFAULT_CHIP
from emulator.machine.cross_core import CrossCoreFlags
from emulator.machine.grid import Grid
from emulator.machine.guards.unwritten import Origins
from emulator.machine.signals import Signals
from emulator.trace.values import Site

SYSTEM_WORKSPACE_BYTES = 16 << 20


@dataclass
class Staging:
    """The latest steps that read a vector core's part of the workspace. The library reuses it only after them."""

    fetched: int = -1  # A copy to UB.
    answered: int = -1  # A reply, which follows the cube core's reads.


class Device:
    def __init__(self) -> None:
        self.chip = DEFAULT_CHIP

    def start_launch(self, grid: Grid, workspace: Any = None) -> None:
        self.grid = grid
        self.cross_core_flags = CrossCoreFlags(grid)
        self.signals = Signals(grid)
        self.unwritten = Origins()
        self.unsized: set[Site] = set()  # The statements that have made a tensor without a size.
        self.workspace = workspace  # The GlobalAddress of the system workspace.
        self.stagings: defaultdict[int, Staging] = defaultdict(Staging)  # For Matmul, by physical vector core.

    def end_launch(self) -> None:
        del self.signals
        del self.grid, self.cross_core_flags, self.unwritten, self.unsized, self.workspace, self.stagings


device = Device()

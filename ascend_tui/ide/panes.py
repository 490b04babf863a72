"""The panes beside and under the source. A row here gives a pane its place, tab, key, help and palette entry."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ascend_tui.ide.layout import Home
from ascend_tui.widgets.breakpoints import BreakpointsPane
from ascend_tui.widgets.events import EventsPane
from ascend_tui.widgets.findings import FindingsPane
from ascend_tui.widgets.knobs import KnobsPane
from ascend_tui.widgets.memory import MemoryPane
from ascend_tui.widgets.output import OutputPane
from ascend_tui.widgets.pane import Pane
from ascend_tui.widgets.pipeline import PipelinePane
from ascend_tui.widgets.profile import ProfilePane
from ascend_tui.widgets.queues import QueuesPane
from ascend_tui.widgets.variables import VariablesPane

if TYPE_CHECKING:
    from ascend_tui.ide.main_screen import MainScreen


@dataclass(frozen=True)
class PaneKind:
    key: str
    home: Home  # Panes with one home take turns there.
    make: Callable[["MainScreen"], Pane]


# In the order of the tabs.
PANES = {
    "queues": PaneKind("2", "queues", lambda ide: QueuesPane()),
    "memory": PaneKind("3", "memory", lambda ide: MemoryPane(ide.session)),
    "variables": PaneKind("4", "variables", lambda ide: VariablesPane(ide.session)),
    "breakpoints": PaneKind("B", "variables", lambda ide: BreakpointsPane(ide.session)),
    "knobs": PaneKind("K", "variables", lambda ide: KnobsPane(ide.tuning)),
    "events": PaneKind("5", "events", lambda ide: EventsPane()),
    "findings": PaneKind("6", "reports", lambda ide: FindingsPane()),
    "output": PaneKind("7", "reports", lambda ide: OutputPane()),
    "profile": PaneKind("8", "reports", lambda ide: ProfilePane()),
    "pipeline": PaneKind("9", "pipeline", lambda ide: PipelinePane()),
}
KEYS = {"source": "1"} | {name: kind.key for name, kind in PANES.items()}
HOMES: dict[str, Home] = {"source": "source", **{name: kind.home for name, kind in PANES.items()}}

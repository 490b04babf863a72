"""The panes beside and under the source. A row here gives a pane its place, tab, key, help and palette entry."""

from collections.abc import Callable
from dataclasses import dataclass

from ascend_tui.ide.layout import Home
from ascend_tui.ide.state import IdeState
from ascend_tui.widgets.breakpoints import BreakpointsPane
from ascend_tui.widgets.core_diagram import CorePane
from ascend_tui.widgets.events import EventsPane
from ascend_tui.widgets.findings import FindingsPane
from ascend_tui.widgets.knobs import KnobActions, KnobsPane
from ascend_tui.widgets.lesson import LessonPane
from ascend_tui.widgets.memory import MemoryPane
from ascend_tui.widgets.output import OutputPane
from ascend_tui.widgets.pane import Pane
from ascend_tui.widgets.pipeline import PipelinePane
from ascend_tui.widgets.profile import ProfilePane
from ascend_tui.widgets.queues import QueuesPane
from ascend_tui.widgets.tiling_map import TilingPane
from ascend_tui.widgets.variables import VariablesPane


@dataclass(frozen=True)
class PaneInputs:
    """What a pane may be built from."""

    state: IdeState
    knobs: KnobActions


@dataclass(frozen=True)
class PaneKind:
    key: str
    home: Home  # Panes with one home take turns there.
    make: Callable[[PaneInputs], Pane]
    when: Callable[[IdeState], bool] = lambda state: True  # Otherwise it has no tab, key or help.


def _lesson(inputs: PaneInputs) -> Pane:
    assert inputs.state.attempt
    return LessonPane(inputs.state.attempt)


# In the order of the tabs.
PANES = {
    "lesson": PaneKind("I", "lesson", _lesson, lambda state: state.attempt is not None),
    "queues": PaneKind("2", "queues", lambda inputs: QueuesPane()),
    "core": PaneKind("V", "pictures", lambda inputs: CorePane()),
    "tiling": PaneKind("M", "pictures", lambda inputs: TilingPane()),
    "memory": PaneKind("3", "memory", lambda inputs: MemoryPane(inputs.state.session)),
    "variables": PaneKind("4", "variables", lambda inputs: VariablesPane(inputs.state.session)),
    "breakpoints": PaneKind("B", "variables", lambda inputs: BreakpointsPane(inputs.state.session)),
    "knobs": PaneKind("K", "variables", lambda inputs: KnobsPane(inputs.knobs)),
    "events": PaneKind("5", "events", lambda inputs: EventsPane()),
    "findings": PaneKind("6", "reports", lambda inputs: FindingsPane()),
    "output": PaneKind("7", "reports", lambda inputs: OutputPane()),
    "profile": PaneKind("8", "reports", lambda inputs: ProfilePane()),
    "pipeline": PaneKind("9", "pipeline", lambda inputs: PipelinePane()),
}
KEYS = {"source": "1"} | {name: kind.key for name, kind in PANES.items()}
HOMES: dict[str, Home] = {"source": "source", **{name: kind.home for name, kind in PANES.items()}}

"""Every stop of a run at once, for `run -b SPEC -p EXPR`."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from ascend_tui.debugger.breakpoints import parse
from ascend_tui.debugger.evaluator import Evaluator
from ascend_tui.debugger.expressions import expression
from ascend_tui.debugger.inspector import Inspector
from ascend_tui.debugger.search import Hit, Span, hits
from emulator.trace.model import Trace


@dataclass(frozen=True)
class Stop:
    file: str
    line: int
    core: int  # The block index.
    step: int  # From 1, on its core.
    values: list[str]  # The text of each expression, or the reason why it has none.
    launch: int


def find_stops(trace: Trace, specs: Sequence[str], expressions: Sequence[str]) -> list[Stop]:
    """In the order of execution.

    Raises ValueError with the reason for a bad spec or expression, a condition that fails, or the time limit.
    """
    breakpoints = [parse(spec) for spec in specs]
    for text in expressions:
        expression(text)
    if not breakpoints or not any(map(len, trace.launches)):
        return []
    if not expressions and not any(breakpoint.runs_code for breakpoint in breakpoints):
        return [_stop(trace, hit, []) for hit in hits(trace, breakpoints, Span())]
    with closing(Evaluator()) as evaluator:
        return [_stop(trace, *found) for found in evaluator.ask(trace, Inspector.all_hits, breakpoints, expressions)]


def _stop(trace: Trace, hit: Hit, values: list[str]) -> Stop:
    cursor = hit.cursor(trace)
    site = cursor.launch.sites[cursor.timeline.site[hit.time.moment]]
    file, line = site.file, site.line
    if hit.problem:
        raise ValueError(f"{hit.problem} (line {line}, step {cursor.number} of {cursor.launch.core_name(cursor.core)})")
    if hit.breakpoint.kind == "finding":  # A finding's own line may differ from its step's.
        file, line = cursor.findings[0].file, cursor.findings[0].line
    return Stop(file, line, cursor.launch.cores[cursor.core].block, cursor.number, values, cursor.launch_index)

"""The top row of the IDE, and the line that says where the cursor is."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text

from ascend_tui.debugger.cursor import Cursor
from ascend_tui.views.findings import findings_summary
from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import PIPE_NAMES, Theme
from ascend_tui.views.wrap import elided
from emulator.trace.model import Trace


@dataclass(frozen=True)
class Status:
    name: str
    trace: Trace | None
    cursor: Cursor | None
    before: int | None  # The launch's cycles in the previous run, or in the baseline.
    baseline: Trace | None
    stale: bool
    activity: str  # What is going on, such as a run.
    constants: dict[str, str]
    watching: bool
    hardware_order: bool = False


def change(before: int, after: int, theme: Theme, pinned: bool) -> Text:
    share = abs(after - before) / max(before, 1)
    against = " vs pin" if pinned else ""
    if before == after:
        return Text(f" (={against})", theme.palette.muted)
    amount = f"{share:.0%}" if share >= 0.0095 else f"{max(share, 0.001):.1%}"
    arrow, style = (
        (theme.glyphs.down, theme.palette.good) if after < before else (theme.glyphs.up, theme.palette.warning)
    )
    return Text(f" ({arrow} {amount}{against})", style)


def status_line(status: Status, width: int, theme: Theme) -> Text:
    """Where there is no room for all parts, those of the highest rank go first."""
    palette, cursor, trace = theme.palette, status.cursor, status.trace
    parts = [(3, Text(elided(safe(status.name), max(1, width // 4), theme), palette.accent))]
    if cursor:
        launch = cursor.launch
        cycles = launch.schedule.cycles
        parts.append((0, Text.assemble("step ", (f"{cursor.number}/{cursor.total}", palette.strong))))
        parts.append((0, Text.assemble((f"{cycles:,}", palette.strong), " cycles")))
        if status.baseline is cursor.trace:
            parts.append((2, Text(" (pinned)", palette.muted)))
        elif status.before is not None:
            parts.append((2, change(status.before, cycles, theme, status.baseline is not None)))
    if cursor and cursor.launch.sample:
        parts.append((1, Text(f"sample of {len(cursor.launch.sample)}", palette.warning)))
    if status.hardware_order:
        parts.append((1, Text("hardware order", palette.warning)))
    if status.stale:
        parts.append((1, Text("stale", palette.warning + palette.marked)))
    if status.activity:
        parts.append((1, Text(safe(status.activity), palette.warning)))
    if trace and trace.failure and not trace.failure.is_finding:
        parts.append((2, Text(f"{theme.glyphs.error} failed", palette.error)))
    if trace and (trace.findings or (trace.launches and not trace.failure)):
        parts.append((5, findings_summary(trace.findings, theme)))
    if cursor:
        same_kind = sum(core.cube == launch.cores[cursor.core].cube for core in launch.cores)
        count = len(cursor.trace.launches)
        parts.append((4, Text(f"{launch.core_name(cursor.core)}/{same_kind}")))
        parts.append((4 if count > 1 else 7, Text(f"launch {cursor.launch_index + 1}/{count}")))
        parts.append((8, Text(f" {safe(launch.kernel)}")))
        parts.append((10, Text(launch.chip.name, palette.muted)))
    if status.constants:
        parts.append((6, Text(safe(" ".join(f"{k}={v}" for k, v in status.constants.items())), palette.note)))
    if status.watching:
        parts.append((9, Text("watching", palette.muted)))
    while True:
        # A part that starts with a space belongs to the one before it.
        line = Text().join(part if part.plain.startswith(" ") else Text("  ") + part for _, part in parts)[2:]
        last = max(range(len(parts)), key=lambda index: (parts[index][0], index))
        if line.cell_len <= width or parts[last][0] == 0 or len(parts) == 1:
            return line
        del parts[last]


def location_line(cursor: Cursor, stack: Sequence[str], selected: int, theme: Theme) -> Text:
    """The call stack, outermost first, then the step. `stack` and `selected` count from the innermost."""
    palette, instruction = theme.palette, cursor.instruction
    calls = [Text(safe(name), palette.strong if at == selected else palette.muted) for at, name in enumerate(stack)]
    facts = [f"cycle {cursor.cycle:,}"]
    if instruction.stage is not None:
        facts.insert(0, instruction.stage.name)
    tile = int(cursor.launch.tile[cursor.step])
    return Text.assemble(
        Text(" > " if theme.ascii else " › ", palette.muted).join([*reversed(calls), Text()]),
        (cursor.call, palette.accent),
        (f" #{tile}" if tile >= 0 else "", theme.tile(tile)),
        (f" on {PIPE_NAMES[instruction.pipe]}", palette.muted),
        *((f" {theme.glyphs.dot} {fact}", palette.muted) for fact in facts),
    )

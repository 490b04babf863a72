"""Two runs side by side: both charts on one time axis, then what changed."""

from itertools import zip_longest

from rich.text import Text

from ascend_tui.views.chart import chart_lines
from ascend_tui.views.findings import failure_text, finding_row, findings_summary, source_line
from ascend_tui.views.look import PIPE_NAMES, Look, safe
from ascend_tui.views.status import change
from ascend_tui.views.wrap import fitted, wrapped
from emulator.analysis.usage import peak_bytes
from emulator.analysis.verdict import verdict
from emulator.isa.hardware import Space
from emulator.trace.finding import Finding
from emulator.trace.model import Launch, Trace


def comparison_lines(before: Trace, after: Trace, width: int, look: Look) -> list[Text]:
    """Launches are paired in order."""
    lines = []
    pairs = list(zip_longest(before.launches, after.launches))
    for number, pair in enumerate(pairs, 1):
        if len(pairs) > 1:
            lines.append(Text(f"Launch {number}/{len(pairs)}", look.palette.accent))
        cycles = max(launch.schedule.cycles for launch in pair if launch is not None)
        for label, trace, launch in zip(("before", "after"), (before, after), pair, strict=True):
            lines.append(fitted(_heading(label, trace, launch, look), width, look))
            if launch is not None:
                lines += chart_lines(launch, look, width, cycles)
            lines.append(Text())
        if None not in pair:
            lines += *_table(*pair, look), Text()
    return lines + _findings(before, after, width, look)


def _heading(label: str, trace: Trace, launch: Launch | None, look: Look) -> Text:
    palette = look.palette
    heading = Text.assemble((f"{label:8}", palette.accent), (safe(trace.script.name), palette.strong))
    if launch is None:
        return heading.append("  has no such launch", palette.muted)
    heading.append(f"  {launch.schedule.cycles:,} cycles")
    if not launch.finished:
        heading.append(" until it stopped", palette.error)
    return heading.append(f"  bound by {PIPE_NAMES[verdict(launch).bottleneck]}  {launch.chip.name}", palette.muted)


def _table(before: Launch, after: Launch, look: Look) -> list[Text]:
    def row(name: str, old: int, new: int, unit: str = "", scale: int = 1) -> Text:
        amounts = "".join(f"{f'{round(amount / scale, 2):,.10g}{unit}':>14}" for amount in (old, new))
        # A launch that stopped early is not faster.
        moved = Text(" (new)", look.palette.muted) if new and not old else change(old, new, look, pinned=False)
        return Text.assemble((f"{name:14}", look.palette.muted), amounts, " ", moved if both_finished else "")

    both_finished = before.finished and after.finished
    rows = [Text(f"{'':14}{'before':>14}{'after':>14}", look.palette.muted)]
    rows.append(row("cycles", before.schedule.cycles, after.schedule.cycles))
    rows.append(row("task time", *(round(each.schedule.time_us * 1000) for each in (before, after)), " us", 1000))
    old, new = ({pipe: round(us * each.chip.mhz) for pipe, us in verdict(each).busy_us.items()} for each in (before, after))
    for pipe in old | new:
        if old.get(pipe) or new.get(pipe):
            rows.append(row(f"{PIPE_NAMES[pipe]} busy", old.get(pipe, 0), new.get(pipe, 0)))
    was, now = peak_bytes(before), peak_bytes(after)
    for space in sorted({Space.UB, *was, *now}):
        rows.append(row(f"{space.name} use", was.get(space, 0), now.get(space, 0), " KiB", 1024))
    return rows


def _findings(before: Trace, after: Trace, width: int, look: Look) -> list[Text]:
    def by_cause(trace: Trace) -> dict[tuple[str, str, int], Finding]:
        """Keyed by the text of the line, since an edit moves the numbers."""
        found: dict[tuple[str, str, int], Finding] = {}
        for finding in trace.findings:
            key = finding.code, source_line(trace, finding.file, finding.line)
            found[(*key, sum(other[:2] == key for other in found))] = finding
        return found

    palette = look.palette
    summaries = (findings_summary(trace.findings, look) for trace in (before, after))
    lines = [Text(f"{'findings':14}", palette.muted).append_text(Text(f" {look.glyphs.arrow} ").join(summaries))]
    old, new = by_cause(before), by_cause(after)
    for key, finding in (old | new).items():
        label, style = (
            ("fixed", palette.good) if key not in new else ("still", palette.muted) if key in old else ("new", palette.error)
        )
        row = finding_row(finding, after if key in new else before, look)
        lines.append(fitted(Text.assemble((f"  {label:7}", style), row), width, look))
    for label, trace in (("before", before), ("after", after)):
        if failure := failure_text(trace, look):
            lines += wrapped(Text.assemble((f"{label} failed: ", palette.error), failure), width)
    return lines

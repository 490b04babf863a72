"""Two runs side by side: both charts on one time axis, then what changed."""

import os
from itertools import zip_longest

from rich.text import Text

from ascend_tui.tuning.outcome import failure_line
from ascend_tui.views.bottleneck import bound_words, busy_cycles
from ascend_tui.views.chart import chart_lines
from ascend_tui.views.findings import finding_row, findings_summary, source_line
from ascend_tui.views.safe_text import safe
from ascend_tui.views.status import change
from ascend_tui.views.theme import Theme
from ascend_tui.views.wrap import fitted, wrapped
from emulator.analysis.usage import peak_bytes
from emulator.frontends.languages import language_of
from emulator.isa.hardware import Space
from emulator.trace.finding import Finding
from emulator.trace.model import Launch, Trace


def comparison_lines(before: Trace, after: Trace, width: int, theme: Theme) -> list[Text]:
    """Launches are paired in order."""
    lines = _changed_constants(before, after, width, theme)
    alike = before.script.name == after.script.name and before.script != after.script
    names = [os.path.relpath(trace.script) if alike else trace.script.name for trace in (before, after)]
    pairs = list(zip_longest(before.launches, after.launches))
    for number, pair in enumerate(pairs, 1):
        if len(pairs) > 1:
            lines.append(Text(f"Launch {number}/{len(pairs)}", theme.palette.accent))
        cycles = max(launch.schedule.cycles for launch in pair if launch is not None)
        for label, name, launch in zip(("before", "after"), names, pair, strict=True):
            lines.append(fitted(_heading(label, name, launch, theme), width, theme))
            if launch is not None:
                lines += chart_lines(launch, theme, width, cycles)
            lines.append(Text())
        if None not in pair:
            lines += *_table(*pair, theme), Text()
    return lines + _findings(before, after, width, theme)


def _changed_constants(before: Trace, after: Trace, width: int, theme: Theme) -> list[Text]:
    try:
        old, new = (
            language_of(trace.script).constants(trace.sources.get(str(trace.script), "")) for trace in (before, after)
        )
    except SyntaxError:
        return []
    changes = [
        Text.assemble(f"{name} {old[name].text} {theme.glyphs.arrow} ", (constant.text, theme.palette.strong))
        for name, constant in new.items()
        if name in old and constant.is_number and old[name].is_number and constant.text != old[name].text
    ]
    line = Text.assemble(("changed ", theme.palette.accent), Text(", ").join(changes))
    return [*wrapped(line, width), Text()] if changes else []


def _heading(label: str, name: str, launch: Launch | None, theme: Theme) -> Text:
    palette = theme.palette
    heading = Text.assemble((f"{label:8}", palette.accent), (safe(name), palette.strong))
    if launch is None:
        return heading.append("  has no such launch", palette.muted)
    heading.append(f"  {safe(launch.kernel)}", palette.muted).append(f"  {launch.schedule.cycles:,} cycles")
    if launch.sample:
        heading.append(" from a sample", palette.warning)
    if not launch.finished:
        heading.append(" until it stopped", palette.error)
    return heading.append(f"  {bound_words(launch)}" * launch.finished + f"  {launch.chip.name}", palette.muted)


def _table(before: Launch, after: Launch, theme: Theme) -> list[Text]:
    def row(name: str, old: int, new: int, unit: str = "", scale: int = 1) -> Text:
        amounts = "".join(f"{f'{round(amount / scale, 2):,.10g}{unit}':>14}" for amount in (old, new))
        # A launch that stopped early is not faster.
        moved = Text(" (new)", theme.palette.muted) if new and not old else change(old, new, theme, pinned=False)
        return Text.assemble((f"{name:{left}}", theme.palette.muted), amounts, " ", moved if both_finished else "")

    both_finished = before.finished and after.finished
    old, new = (
        {f"{name} busy": round(cycles) for name, (_, cycles) in busy_cycles(each).items()} for each in (before, after)
    )
    left = max([14, *map(len, old | new)])
    rows = [Text(f"{'':{left}}{'before':>14}{'after':>14}", theme.palette.muted)]
    rows.append(row("cycles", before.schedule.cycles, after.schedule.cycles))
    old_ns, new_ns = (round(each.schedule.time_us * 1000) for each in (before, after))
    rows.append(row("task time", old_ns, new_ns, " us", 1000))
    rows += (row(name, old.get(name, 0), new.get(name, 0)) for name in old | new if old.get(name) or new.get(name))
    was, now = peak_bytes(before), peak_bytes(after)
    for space in sorted({Space.UB, *was, *now}):
        rows.append(row(f"{space.name} use", was.get(space, 0), now.get(space, 0), " KiB", 1024))
    return rows


def _findings(before: Trace, after: Trace, width: int, theme: Theme) -> list[Text]:
    def by_cause(trace: Trace) -> dict[tuple[str, str, int], Finding]:
        """Keyed by the text of the line, since an edit moves the numbers."""
        found: dict[tuple[str, str, int], Finding] = {}
        for finding in trace.findings:
            key = finding.code, source_line(trace, finding.file, finding.line)
            found[(*key, sum(other[:2] == key for other in found))] = finding
        return found

    palette = theme.palette
    summaries = (findings_summary(trace.findings, theme) for trace in (before, after))
    lines = [Text(f"{'findings':14}", palette.muted).append_text(Text(f" {theme.glyphs.arrow} ").join(summaries))]
    old, new = by_cause(before), by_cause(after)
    stopped = after.failure and (after.failure.is_finding or len(after.launches) < len(before.launches))
    for key, finding in (old | new).items():
        if key in new:
            label, style = ("still", palette.muted) if key in old else ("new", palette.error)
        else:  # A run that stopped early may not have come that far.
            label, style = ("unseen", palette.muted) if stopped else ("fixed", palette.good)
        row = finding_row(finding, after if key in new else before, theme)
        lines.append(fitted(Text.assemble((f"  {label:7}", style), row), width, theme))
    for label, trace in (("before", before), ("after", after)):
        if failure := safe(failure_line(trace)):
            lines += wrapped(Text.assemble((f"{label} failed: ", palette.error), failure), width)
    return lines

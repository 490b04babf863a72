"""Findings and failures as text: the user's line first, then the other end, then the fix."""

from functools import lru_cache
from itertools import groupby
from pathlib import Path

from rich.text import Text

from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import Theme
from emulator.trace.finding import Finding
from emulator.trace.model import Trace

SEVERITIES = ("error", "warning", "note")
MAX_CALLERS = 8


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def place(trace: Trace, file: str, line: int) -> str:
    """`add.py:41`, from the script's folder."""
    path, folder = Path(file or trace.script), trace.script.parent
    name = path.relative_to(folder) if path.is_relative_to(folder) else path
    return safe(f"{name}:{line}" if line else str(name))


def line_name(trace: Trace, file: str, line: int) -> str:
    """`line 41` in the script itself, and `ops.py:41` elsewhere."""
    return f"line {line}" if Path(file) == trace.script else place(trace, file, line)


@lru_cache(maxsize=16)
def _lines(source: str) -> list[str]:
    return source.split("\n")  # Not `splitlines`: Python does not count a form feed as a line's end.


def source_line(trace: Trace, file: str, line: int) -> str:
    lines = _lines(trace.sources.get(file, ""))
    return safe(lines[line - 1]).strip() if 0 < line <= len(lines) else ""


def quoted(trace: Trace, file: str, line: int, theme: Theme) -> list[Text]:
    """A line of source under its number; nothing if the trace does not have it."""
    source = source_line(trace, file, line)
    return [Text.assemble((f"{line:>5} | ", theme.palette.muted), source)] if source else []


def finding_text(finding: Finding, trace: Trace, theme: Theme, quotes: bool = True) -> Text:
    """Without `quotes`, it leaves out the lines of source."""
    palette = theme.palette
    lines = [
        Text.assemble(
            (f"{place(trace, finding.file, finding.line)}: ", palette.strong),
            (f"{finding.severity}[{finding.code}]", theme.severity(finding.severity)),
            f": {safe(finding.message)}",
            (f" ({finding.count:,} times)" if finding.count > 1 else "", palette.muted),
        ),
        *quoted(trace, finding.file, finding.line, theme) * quotes,
    ]
    shown = {(finding.file, finding.line)}
    for other in finding.related:
        where = place(trace, other.file, other.line)
        lines.append(Text.assemble(("  note: ", palette.note), f"{where} {safe(other.message)}"))
        if quotes and (other.file, other.line) not in shown:
            shown.add((other.file, other.line))
            lines += quoted(trace, other.file, other.line, theme)
    if finding.help:
        lines.append(Text.assemble(("  help: ", palette.good), safe(finding.help)))
    return Text("\n").join(lines)


def finding_row(finding: Finding, trace: Trace, theme: Theme) -> Text:
    """A finding in one line, for a list."""
    return Text.assemble(
        (f"{theme.mark(finding.severity)} {finding.code}", theme.severity(finding.severity)),
        (f" {line_name(trace, finding.file, finding.line)}", theme.palette.muted),
        (f" {theme.glyphs.times}{finding.count:,}" if finding.count > 1 else "", theme.palette.muted),
        "  " + safe(finding.message).partition("\n")[0],
    )


def findings_summary(findings: list[Finding], theme: Theme) -> Text:
    """`✗ 2 errors, 1 note`, in the colour of the worst."""
    counts = {severity: sum(finding.severity == severity for finding in findings) for severity in SEVERITIES}
    met = [severity for severity, count in counts.items() if count]
    if not met:
        return Text.assemble((f"{theme.glyphs.ok} no findings", theme.palette.good))
    words = ", ".join(counted(counts[severity], severity) for severity in met)
    return Text.assemble((f"{theme.mark(met[0])} {words}", theme.severity(met[0])))


def finding_ends(finding: Finding) -> list[int]:
    """The steps that a finding speaks of, its own first."""
    steps = (finding.step, *(other.step for other in finding.related))
    return list(dict.fromkeys(step for step in steps if step is not None))


def failure_text(trace: Trace, theme: Theme) -> Text:
    """Why the script stopped, at the user's own line. Empty if it did not, or if a finding says it all."""
    failure, palette = trace.failure, theme.palette
    if failure is None or failure.is_finding:
        return Text()
    file, line, _ = failure.frames[-1] if failure.frames else ("", 0, "")
    first, *rest = safe(failure.message).strip().split("\n")
    lines = [
        Text.assemble((f"{place(trace, file, line)}: ", palette.strong), ("error", palette.error), f": {first}"),
        *quoted(trace, file, line, theme),
        *(Text(f"  {more}") for more in rest if more.strip()),
    ]
    # Runaway recursion gives a thousand equal frames.
    callers = [(frame, len(list(same))) for frame, same in groupby(reversed(failure.frames[:-1]))]
    for (file, line, function), count in callers[:MAX_CALLERS]:
        inside = "" if function == "<module>" else f", in {safe(function)}"
        times = f" ({count:,} times)" if count > 1 else ""
        lines.append(Text(f"  called from {place(trace, file, line)}{inside}{times}", palette.muted))
    if len(callers) > MAX_CALLERS:
        lines.append(Text(f"  and {counted(len(callers) - MAX_CALLERS, 'more caller')}", palette.muted))
    return Text("\n").join(lines)

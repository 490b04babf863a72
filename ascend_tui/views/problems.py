"""What went wrong in a run, for the gutter and the line under the chart."""

from collections.abc import Iterator

from rich.text import Text

from ascend_tui.views.findings import SEVERITIES, failure_text, finding_text
from ascend_tui.views.look import Look
from emulator.trace.model import Trace


def problems(trace: Trace) -> Iterator[tuple[str, int, str, str]]:
    """File, line, severity and message; the gravest come first."""
    failure = trace.failure
    if failure and failure.frames and not failure.is_finding:
        file, line, _ = failure.frames[-1]
        yield file, line, "error", " ".join(failure.message[:300].split())
    findings = sorted(trace.findings, key=lambda finding: SEVERITIES.index(finding.severity))
    for finding in findings:
        yield finding.file, finding.line, finding.severity, f"{finding.code}: {' '.join(finding.message.split())}"
    for finding in findings:
        for other in finding.related:
            yield other.file, other.line, "note", f"{finding.code}: {' '.join(other.message.split())}"


def headline(trace: Trace, look: Look, set_aside: bool) -> Text:
    """The first line of the failure, or else of the first error. Empty for a good run.

    A run that is `set_aside` has steps, but is not the one on the screen.
    """
    errors = [finding for finding in trace.findings if finding.severity == "error"]
    text, hint = failure_text(trace, look), "F explores that run" if set_aside else "7 shows all"
    if errors and (not text or (trace.failure and trace.failure.message.startswith("AssertionError"))):
        text, hint = finding_text(errors[0], trace, look), "6 shows all"
    return text and text.split("\n")[0].append(f"  ({hint})", look.palette.muted)

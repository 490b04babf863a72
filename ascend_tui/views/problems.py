"""What went wrong in a run, for the gutter and the line under the chart."""

from collections.abc import Iterator

from rich.text import Text

from ascend_tui.views.findings import SEVERITIES, failure_text, finding_text
from ascend_tui.views.look import Look, safe
from emulator.trace.model import Trace

NO_LAUNCH = "the script launched no kernel; launch an @asc.jit function, as in kernel[8](x, y, z)"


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
    text = failure_text(trace, look)
    if not (text or errors or any(map(len, trace.launches))):
        what = "its kernels take no step" if trace.launches else NO_LAUNCH
        return Text.assemble((f"{safe(trace.script.name)}: ", look.palette.strong), what)
    hint = "F explores that run" if set_aside else "press 7 for more" if text.plain.count("\n") > 1 else ""
    if errors and (not text or (trace.failure and trace.failure.message.startswith("AssertionError"))):
        text, hint = finding_text(errors[0], trace, look), "press 6 for more"
    return text and text.split("\n")[0].append(f"  ({hint})" if hint else "", look.palette.muted)

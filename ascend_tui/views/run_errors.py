"""What went wrong in a run, for the gutter and the line under the chart."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace

from rich.text import Text

from ascend_tui.views.findings import SEVERITIES, failure_text, finding_text
from ascend_tui.views.mismatch import mismatch_headline
from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import Theme
from emulator.analysis.mismatch import explain
from emulator.analysis.suspected_causes import is_wrong_result, suspected_cause
from emulator.frontends.languages import is_cpp
from emulator.trace.model import Trace

NO_STEPS = "the script launched no kernel that takes a step"
HOW_TO_LAUNCH = {
    False: "launch an @asc.jit function, as in kernel[8](x, y, z)",
    True: "launch a __global__ function in main, as in kernel<<<8, nullptr, stream>>>(x, y, z)",
}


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


def headline(
    trace: Trace, theme: Theme, set_aside: bool, editing: bool = False, here: Container[tuple[str, int]] = ()
) -> tuple[Text, Text]:
    """The first line of the failure, or else an error with its help; and what to press. Empty for a good run.

    A run that is `set_aside` has steps, but is not the one on the screen. While `editing`, or if it may explain a
    wrong result, a warning is shown too. A finding at one of the files and lines in `here` comes first.
    """
    wrong, explained = is_wrong_result(trace), explain(trace)
    graver = SEVERITIES[: 1 + (editing or wrong)]
    shown = [each for each in trace.findings if each.severity in graver or (editing and (each.file, each.line) in here)]
    shown.sort(key=lambda it: ((it.file, it.line) not in here, not it.stops, SEVERITIES.index(it.severity)))
    causes = [finding for finding in shown if finding.severity != "note" and finding.code != "miscompiled"]
    failure = trace.failure if trace.failure and not trace.failure.is_finding else None
    if (shown and failure is None) or (causes and wrong):
        line, hint = (
            finding_text((causes if wrong else shown)[0], trace, theme, quotes=False),
            f"6 lists all {len(trace.findings)} findings" * (len(trace.findings) > 1 and not editing),
        )
        hint += ("; " if hint else "") + "! goes to the first wrong element" if explained else ""
    elif explained:
        facts = [f"; {safe(fact)}" for fact in explained.facts]
        line, hint = Text.assemble(mismatch_headline(explained, theme), *facts), "! goes to its writer; 7 shows more"
    elif failure:
        # numpy's assertions leave their first line empty.
        brief = replace(failure, message=re.sub(r":\s*\n\s*", ": ", failure.message, count=1))
        line, *more = failure_text(replace(trace, failure=brief), theme).split("\n")
        cause = suspected_cause(trace)
        said = trace.output.strip().rpartition("\n")[2] if wrong and not failure.frames and not cause else ""
        line.append(f", after printing: {safe(said[:200])}" * bool(said))
        if cause:
            line.append_text(Text.assemble(("  help: ", theme.palette.good), safe(cause)))
        hint = "press 7 for more" if more[1:] or cause else ""
        hint += ("; " if hint else "") + ":diff finds the wrong elements" if wrong and not cause else ""
    elif not any(map(len, trace.launches)):
        how = HOW_TO_LAUNCH[is_cpp(trace.script)]
        line, hint = Text.assemble((f"{safe(trace.script.name)}: ", theme.palette.strong), f"{NO_STEPS}; {how}"), ""
    else:
        return Text(), Text()
    hint = "F explores that run" if set_aside else hint
    return line, Text(f"  ({hint})" if hint else "", theme.palette.muted)

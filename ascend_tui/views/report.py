"""What `ascend-tui run` prints after the script's own output."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from rich.console import Console
from rich.text import Text

from ascend_tui.views.bottleneck import advice_text, bottleneck_lines, bound_words, notice_lines, pipe_table
from ascend_tui.views.chart import Chart, chart_lines, finding_marks, label_width, whole_chart
from ascend_tui.views.findings import counted, failure_text, finding_text, findings_summary
from ascend_tui.views.lanes import turns
from ascend_tui.views.mismatch import mismatch_lines
from ascend_tui.views.run_errors import HOW_TO_LAUNCH
from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import Theme
from ascend_tui.views.wrap import fitted, wrapped
from emulator.analysis.advice import advise
from emulator.frontends.languages import is_cpp
from emulator.trace.model import Launch, Trace

MAX_CHARTS = 8
MAX_KERNELS = 20  # Rows in the table that stands for the other launches.
TABLE_WIDTH = 60  # Columns of the pipe table. In a terminal over twice as wide, the verdict stands beside it.


def print_report(console: Console, trace: Trace, theme: Theme) -> None:
    """Findings are left for the terminal to wrap, so that each can be searched for and copied as one line."""
    for number, block in enumerate(_blocks(trace, theme, max(40, console.width))):
        if number or trace.output:
            console.print()
        for line in block:
            line.rstrip()
            console.print(line, soft_wrap=True)


def _blocks(trace: Trace, theme: Theme, width: int) -> Iterator[list[Text]]:
    palette, charted = theme.palette, _charted(trace)
    for index in charted:
        yield from _launch(trace, index, theme, width)
    if len(charted) < len(trace.launches):
        yield _kernel_table(trace, len(charted), theme, width)
    if any(map(len, trace.launches)):
        yield notice_lines(theme, width)
    for finding in trace.findings:
        yield [finding_text(finding, trace, theme)]
    if trace.findings or (trace.launches and not trace.failure):
        yield [findings_summary(trace.findings, theme), *_on_order(trace, theme)]
    if failure := failure_text(trace, theme):
        yield [failure]
        if wrong := mismatch_lines(trace, theme, width):
            yield wrong
    elif not trace.launches and not trace.failure:
        yield [
            Text.assemble((f"{safe(trace.script.name)}: ", palette.strong), "the script launched no kernel"),
            Text.assemble(("  help: ", palette.good), HOW_TO_LAUNCH[is_cpp(trace.script)]),
        ]


def _on_order(trace: Trace, theme: Theme) -> list[Text]:
    """For a run with a race: in which order its values were computed."""
    if any(launch.racing_contents for launch in trace.launches):
        timing_caveat = "" if trace.failure else " The script passed with this timing, and another may differ."
        return [Text(f"Values were computed in the order of the estimated times.{timing_caveat}", theme.palette.muted)]
    if not trace.failure and any(each.code.endswith("race") and each.severity == "error" for each in trace.findings):
        words = "Program order hides a race's wrong numbers. --hardware-order shows them."
        return [Text(words, theme.palette.muted)]
    return []


def _charted(trace: Trace) -> list[int]:
    """Every launch of a few. Of many: the first at fault, and the longest of each kernel."""
    launches = trace.launches
    if len(launches) <= MAX_CHARTS:
        return list(range(len(launches)))
    longest: dict[str, int] = {}
    for index in sorted(range(len(launches)), key=lambda index: -launches[index].schedule.cycles):
        longest.setdefault(launches[index].kernel, index)
    faulty = [each.launch for each in trace.findings if each.severity == "error" and each.launch is not None]
    stopped = [] if launches[-1].finished else [len(launches) - 1]
    return sorted(list(dict.fromkeys([*faulty[:1], *stopped, *longest.values()]))[:MAX_CHARTS])


def _launch(trace: Trace, index: int, theme: Theme, width: int) -> Iterator[list[Text]]:
    launch, findings = trace.launches[index], [finding for finding in trace.findings if finding.launch == index]
    yield _heading(trace, index, theme, width)
    lines = chart_lines(launch, theme, width, findings=findings)
    if not len(launch):
        yield lines
        return
    yield [*lines, *_legend(whole_chart(launch, theme, width, findings=findings), width)]
    table = pipe_table(launch, theme, min(width, TABLE_WIDTH))
    if width >= 2 * TABLE_WIDTH + 12:
        beside = zip_longest(table, chain(*bottleneck_lines(launch, theme, width - TABLE_WIDTH - 2)), fillvalue=Text())
        yield [Text.assemble(fitted(left, TABLE_WIDTH + 2, theme), right) for left, right in beside]
    else:
        yield table
        yield list(chain(*bottleneck_lines(launch, theme, width)))
    for advice in advise(launch):
        yield [advice_text(advice, launch, trace, theme)]


def _heading(trace: Trace, index: int, theme: Theme, width: int) -> list[Text]:
    launch, palette, rule = trace.launches[index], theme.palette, theme.glyphs.rule
    title = Text.assemble(
        (f"{rule * 2} ", palette.faint),
        (safe(launch.kernel), palette.accent),
        (f"  launch {index + 1}/{len(trace.launches)} ", palette.muted),
    )
    title.append(rule * (width - title.cell_len), palette.faint)
    cubes = sum(core.cube for core in launch.cores)
    vectors = len(launch.cores) - cubes
    cores = f"{cubes:,} cube and {vectors:,} vector cores" if cubes and vectors else counted(cubes + vectors, "core")
    figures = Text.assemble(
        (counted(launch.schedule.cycles, "cycle"), palette.strong),
        ("" if launch.finished else " until it stopped", palette.error),
        (f" from a sample of {len(launch.sample):,} blocks" if launch.sample else "", palette.warning),
        f"  {launch.schedule.time_us:,.2f} us as a task",
        (f"  {counted(len(launch), 'step')}  {cores}  {launch.chip.name}", palette.muted),
    )
    return [title, *wrapped(figures, width)]


def _legend(chart: Chart, width: int) -> list[Text]:
    launch, theme, glyphs = chart.launch, chart.theme, chart.theme.glyphs
    sharing, keys = len(turns(launch)[chart.core]), []
    if len(launch.cores) == launch.blocks:
        keys.append(launch.core_name(chart.core))
    if sharing > 1:
        keys.append(f"{sharing} blocks take turns")
    if any(chart.by_tile.values()):
        keys.append(f"{glyphs.shades[-1]}3 works on tile 3")
    if not all(chart.by_tile.values()):
        keys.append(f"{glyphs.bars[0]}{glyphs.bars[3]}{glyphs.bars[6]} how busy")
    keys.append(f"{glyphs.dot * 3} waits")
    keys += dict.fromkeys(f"{theme.mark(severity)} {severity}" for _, severity in finding_marks(chart.findings))
    return wrapped(Text(" " * label_width(launch) + "   ".join(keys), theme.palette.muted), width)


def _kernel_table(trace: Trace, charted: int, theme: Theme, width: int) -> list[Text]:
    kernels: dict[str, list[Launch]] = {}
    for launch in trace.launches:
        kernels.setdefault(launch.kernel, []).append(launch)
    times = {name: sum(launch.schedule.time_us for launch in launches) for name, launches in kernels.items()}
    room, muted = max(8, min(max(map(len, kernels)), width - 62)), theme.palette.muted
    lines = [
        *wrapped(Text(f"{len(trace.launches):,} launches, {charted} of them drawn above. --json lists each."), width),
        Text(f"{'kernel':{room}}{'launches':>9}{'total us':>12}{'cycles each':>21}", muted),
    ]
    for name in sorted(kernels, key=lambda name: -times[name])[:MAX_KERNELS]:
        launches = sorted(kernels[name], key=lambda launch: launch.schedule.cycles)
        cycles = " to ".join(dict.fromkeys(f"{launches[end].schedule.cycles:,}" for end in (0, -1)))
        figures = f"{len(launches):>9,}{times[name]:>12,.1f}{cycles:>21}  "
        lines.append(Text.assemble(fitted(safe(name), room, theme), figures, (bound_words(launches[-1]), muted)))
    if len(kernels) > MAX_KERNELS:
        lines.append(Text(f"and {counted(len(kernels) - MAX_KERNELS, 'more kernel')}", muted))
    return lines

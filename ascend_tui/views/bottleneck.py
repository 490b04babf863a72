"""Why a launch takes as long as it does, and what to do about it, as text."""

from rich.text import Text

from ascend_tui.views.chart import percent
from ascend_tui.views.findings import counted, place, quoted
from ascend_tui.views.lane_painter import PIPE_TINTS
from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import PIPE_NAMES, Theme
from ascend_tui.views.wrap import NOWHERE, labelled
from emulator.analysis.advice import Advice
from emulator.analysis.bottleneck import Rate, by_physical_core, verdict
from emulator.isa.hardware import CUBE_PIPES, VECTOR_PIPES, Pipe
from emulator.timing.accuracy import NOTICE
from emulator.trace.model import Launch, Trace

BOUND_FROM = 0.5  # A pipe that is busy for less of the launch than this does not bound it: the waiting does.
EVEN_FROM = 0.95


def bound_words(launch: Launch) -> str:
    """`bound by MTE2`."""
    if not launch.finished:
        return "stopped early"
    result = verdict(launch)
    name = PIPE_NAMES[result.bottleneck]
    return f"bound by {name}" if result.utilisation[result.bottleneck] >= BOUND_FROM else f"{name} is busiest"


def busy_cycles(launch: Launch) -> dict[str, tuple[Pipe, float]]:
    """The mean over the cores, by a row's name. A mixed kernel's two kinds of core have rows of their own."""
    busy, cube = by_physical_core(launch, launch.schedule.busy)
    mixed = cube.any() and not cube.all()
    rows = {}
    for kind, cores, pipes in (("cube", cube, CUBE_PIPES), ("vector", ~cube, VECTOR_PIPES)):
        for pipe in verdict(launch).utilisation:
            if pipe in pipes and cores.any() and (busy[cores, pipe].any() or not mixed):
                shared = mixed and pipe in CUBE_PIPES and pipe in VECTOR_PIPES
                rows[PIPE_NAMES[pipe] + f" ({kind})" * int(shared)] = pipe, float(busy[cores, pipe].mean())
    return rows


def pipe_table(launch: Launch, theme: Theme, width: int) -> list[Text]:
    rows, palette = busy_cycles(launch), theme.palette
    left, most = max(map(len, ["pipe", *rows])) + 1, max((cycles for _, cycles in rows.values()), default=0)
    bar = max(0, min(24, width - left - 27))
    mean = ", mean per core" * (len(launch.cores) > 1 and width >= left + 41)
    lines = [Text(f"{'pipe':{left}}{'busy cycles':>11}{'us':>9} share{mean}", palette.muted)]
    for name, (pipe, cycles) in rows.items():
        share = cycles / max(1, launch.schedule.cycles)
        figures = f"{name:{left}}{round(cycles):>11,}{cycles / launch.chip.mhz:>9,.2f} {percent(share):>5} "
        style = palette.strong if cycles == most else palette.text
        lines.append(Text.assemble((figures, style), (theme.bar(share, bar).rstrip(), theme.tile(PIPE_TINTS[pipe]))))
    return lines


def _rate(rate: Rate) -> str:
    scale, prefix = (1e12, "T") if rate.unit == "FLOP/s" else (1e9, "G")
    reached, limit = (f"{float(f'{amount / scale:.3g}'):,.10g}" for amount in (rate.reached, rate.limit))
    return f"{reached} of the chip's {limit} {prefix}{rate.unit} ({percent(rate.share)})"


def bottleneck_lines(launch: Launch, theme: Theme, width: int) -> tuple[list[Text], list[Text]]:
    """The verdict itself, and the figures behind it."""
    result, palette = verdict(launch), theme.palette
    if not launch.finished:
        return labelled("verdict", Text("none, as the launch stopped early"), width, theme), []
    share = result.utilisation[result.bottleneck]
    busy = f", which is busy {percent(share)} of the time"
    if share < BOUND_FROM:
        busy = f", but only at {percent(share)}: pipes mostly wait"
    even = (
        "evenly loaded" if result.balance >= EVEN_FROM else f"the mean has {percent(result.balance)} of the most work"
    )
    rows = {
        "at best": Text(
            f"{counted(result.lower_bound, 'cycle')} ({percent(result.efficiency)} of now) without waits and latency,"
            f" set by {result.bound_by}"
        ),
        "cores": Text(f"{result.cores} of {result.chip_cores} in use" + f", {even}" * (result.cores > 1)),
        **{rate.name: Text(_rate(rate)) for rate in result.rates},
    }
    headline = labelled("verdict", Text.assemble((bound_words(launch), palette.accent), busy), width, theme)
    return headline, [line for label, text in rows.items() for line in labelled(label, text, width, theme)]


def notice_lines(theme: Theme, width: int) -> list[Text]:
    return list(Text(NOTICE, theme.palette.muted).wrap(NOWHERE, max(width, 2)))


def advice_text(advice: Advice, launch: Launch, trace: Trace, theme: Theme) -> Text:
    """In the form of a finding."""
    palette = theme.palette
    gain = f"up to {counted(advice.gain, 'cycle')} ({percent(advice.gain / max(1, launch.schedule.cycles))})"
    lines = [
        Text.assemble(
            (f"{place(trace, advice.file, advice.line)}: ", palette.strong),
            (f"advice[{advice.kind}]", palette.accent),
            f": {safe(advice.message)}",
        ),
        *quoted(trace, advice.file, advice.line, theme),
        Text.assemble(("  help: ", palette.good), safe(advice.help)),
        Text.assemble(("  gain: ", palette.good), gain),
    ]
    return Text("\n").join(lines)

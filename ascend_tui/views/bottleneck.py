"""Why a launch takes as long as it does, and what to do about it, as text."""

from rich.text import Text

from ascend_tui.views.chart import percent
from ascend_tui.views.findings import counted, place, quoted
from ascend_tui.views.lane_painter import PIPE_TINTS
from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import PIPE_NAMES, Theme
from ascend_tui.views.wrap import NOWHERE, labelled
from emulator.analysis.advice import Advice
from emulator.analysis.bottleneck import by_physical_core, chain_of_waits, load, mean_of, verdict
from emulator.analysis.roofline import Rate, nearest_limit, rates
from emulator.analysis.words import bytes_text
from emulator.isa.hardware import CUBE_PIPES, VECTOR_PIPES, Pipe
from emulator.timing.accuracy import NOTICE
from emulator.trace.model import Launch, Trace

EVEN_FROM = 0.95
BUSY_FROM = 0.75  # Two pipes that are this busy hide each other's gain.
NEAR_ROOFLINE = 0.75  # Streaming reaches about four fifths of HBM's peak.
START_SHOWN_FROM = 0.25  # Of the task's time.


def bound_words(launch: Launch) -> str:
    """`bound by MTE2`."""
    if not launch.finished:
        return "stopped early"
    result = verdict(launch)
    return f"bound by {PIPE_NAMES[result.bottleneck]}" if result.single else "no single bottleneck"


def busy_cycles(launch: Launch) -> dict[str, tuple[Pipe, float]]:
    """The mean over the cores, by a row's name. A mixed kernel's two kinds of core have rows of their own."""
    busy, cube = by_physical_core(launch, launch.schedule.busy)
    mixed = cube.any() and not cube.all()
    rows = {}
    for kind, cores, pipes in (("cube", cube, CUBE_PIPES), ("vector", ~cube, VECTOR_PIPES)):
        for pipe in load(launch).utilisation:
            if pipe in pipes and cores.any() and (busy[cores, pipe].any() or not mixed):
                shared = mixed and pipe in CUBE_PIPES and pipe in VECTOR_PIPES
                rows[PIPE_NAMES[pipe] + f" ({kind})" * int(shared)] = pipe, mean_of(launch, busy[:, pipe], cores)
    return rows


def pipe_table(launch: Launch, theme: Theme, width: int) -> list[Text]:
    """A pipe that both kinds of core have is made free on both, so its gain stands once."""
    rows, palette = busy_cycles(launch), theme.palette
    gains, bottleneck = (dict(verdict(launch).gains), verdict(launch).bottleneck) if launch.finished else ({}, None)
    left = max(map(len, ["pipe", *rows])) + 1
    bar = max(0, min(20, width - left - 33))
    mean = "mean per core" * (len(launch.cores) > 1 and bar >= 14)
    lines = [Text(f"{'pipe':{left}}{'busy cycles':>11}{'us':>9} share {mean:{bar}}{'gain':>5}", palette.muted)]
    for name, (pipe, cycles) in rows.items():
        share, gain = cycles / max(1, launch.schedule.cycles), gains.pop(pipe, None)
        figures = f"{name:{left}}{round(cycles):>11,}{cycles / launch.chip.mhz:>9,.2f} {percent(share):>5} "
        style = palette.strong if pipe == bottleneck else palette.text
        drawn = theme.bar(share, bar).ljust(bar), theme.tile(PIPE_TINTS[pipe])
        lines.append(Text.assemble((figures, style), drawn, (f"{percent(gain.share) if gain else '':>5}", style)))
    return lines


def _three_digits(amount: float) -> str:
    return f"{float(f'{amount:.3g}'):,.10g}"


def _rate(rate: Rate) -> str:
    scale, prefix = (1e12, "T") if rate.unit == "FLOP/s" else (1e9, "G")
    achieved, limit = (_three_digits(amount / scale) for amount in (rate.achieved, rate.limit))
    return f"{achieved} of the chip's {limit} {prefix}{rate.unit} ({percent(rate.share)})"


def _roofline(rate: Rate) -> str:
    what = f"{bytes_text(rate.amount)} through" if rate.unit == "B/s" else f"{rate.amount:,.0f} operations on"
    least = f"{what} {rate.name} need {_three_digits(rate.least_us)} us at the chip's peak"
    if rate.share >= NEAR_ROOFLINE:
        return f"{percent(rate.share)} reached, so only less work is much faster: {least}"
    return f"{percent(rate.share)} reached: {least}"


def _headline(launch: Launch, theme: Theme) -> Text:
    result, shares = verdict(launch), load(launch).utilisation
    name, gain = PIPE_NAMES[result.bottleneck], percent(result.gains[result.bottleneck].share)
    busy = [PIPE_NAMES[pipe] for pipe, share in shares.items() if share >= BUSY_FROM]
    if result.single:
        why = f": if its work were free, the task would save {gain}"
    elif len(busy) > 1:
        why = f": {' and '.join(busy)} are busy side by side, so making {name} free would save only {gain}"
    else:
        why = f": the pipes wait for each other, and making {name} free would save {gain}"
    return Text.assemble((bound_words(launch), theme.palette.accent), why)


def _chain(launch: Launch, theme: Theme) -> str:
    links = (
        f"{PIPE_NAMES[link.pipe]} {percent(link.share)} (line {launch.site_at(link.step).line})"
        for link in chain_of_waits(launch)
    )
    return f" {theme.glyphs.arrow} ".join(links)


def bottleneck_lines(launch: Launch, theme: Theme, width: int) -> tuple[list[Text], list[Text]]:
    """The verdict itself, and the figures behind it."""
    if not launch.finished:
        return labelled("verdict", Text("none, as the launch stopped early"), width, theme), []
    headline = labelled("verdict", _headline(launch, theme), width, theme)
    if not verdict(launch).single and (chain := _chain(launch, theme)):
        headline += labelled("waits", Text(chain), width, theme)
    result, schedule, nearest = load(launch), launch.schedule, nearest_limit(launch)
    even = (
        "evenly loaded" if result.balance >= EVEN_FROM else f"the mean has {percent(result.balance)} of the most work"
    )
    start_us = schedule.time_us - schedule.cycles / launch.chip.mhz
    start = f"; starting takes {start_us:,.1f} of the task's {schedule.time_us:,.1f} us"
    rows = {
        "at best": f"{counted(result.lower_bound, 'cycle')} ({percent(result.efficiency)} of now) without waits and"
        f" latency, set by {result.bound_by}",
        "cores": f"{result.cores} of {result.chip_cores} in use"
        + f", {even}" * (result.cores > 1)
        + start * (start_us >= START_SHOWN_FROM * schedule.time_us),
        **({"roofline": _roofline(nearest)} if nearest else {}),
        **{rate.name: _rate(rate) for rate in rates(launch)},
    }
    return headline, [line for label, text in rows.items() for line in labelled(label, Text(text), width, theme)]


def notice_lines(theme: Theme, width: int) -> list[Text]:
    return list(Text(NOTICE, theme.palette.muted).wrap(NOWHERE, max(width, 2)))


def advice_text(advice: Advice, launch: Launch, trace: Trace, theme: Theme) -> Text:
    """In the form of a finding."""
    palette = theme.palette
    gain = f"about {percent(advice.gain)} of the task's time"
    if advice.cycles > 0:
        gain += f", and {advice.cycles:,} of its {counted(launch.schedule.cycles, 'cycle')}"
    lines = [
        Text.assemble(
            (f"{place(trace, advice.file, advice.line)}: ", palette.strong),
            (f"advice[{advice.code}]", palette.accent),
            f": {safe(advice.message)}",
        ),
        *quoted(trace, advice.file, advice.line, theme),
        Text.assemble(("  help: ", palette.good), safe(advice.help)),
        Text.assemble(("  gain: ", palette.good), gain),
    ]
    return Text("\n").join(lines)

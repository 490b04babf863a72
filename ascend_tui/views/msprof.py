"""A device's profile beside our estimate, pipe by pipe."""

from statistics import median

from rich.text import Text

from ascend_tui.tuning.msprof import Pair, Profile, differences, launch_for, pairs
from ascend_tui.views.lane_painter import PIPE_TINTS
from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import PIPE_NAMES, Theme
from ascend_tui.views.wrap import wrapped
from emulator.trace.model import Launch, Trace

KINDS = {"aic": "cube", "aiv": "vector"}
CLOSE, FAR = 0.1, 0.25  # Errors.


def profile_lines(profiles: list[Profile], trace: Trace, width: int, theme: Theme) -> list[Text]:
    lines: list[Text] = []
    taken: list[int] = []
    for profile in profiles:
        taken.append(index := launch_for(profile, trace, taken))
        launch, palette = trace.launches[index], theme.palette
        heading = Text.assemble(
            (safe(launch.kernel), palette.accent),
            (f"  launch {index + 1}/{len(trace.launches)}  {launch.chip.name}  against ", palette.muted),
            safe(str(profile.path)),
        )
        lines += *wrapped(heading, width), Text(), *_table(profile, launch, width, theme)
        for difference in differences(profile, launch):
            lines += wrapped(Text(f"{theme.glyphs.warning} {difference}", palette.warning), width)
        lines.append(Text())
    return lines[:-1]


def _error(pair: Pair) -> float | None:
    return pair.estimated / pair.measured - 1 if pair.measured else None


def _table(profile: Profile, launch: Launch, width: int, theme: Theme) -> list[Text]:
    palette, rows = theme.palette, list(pairs(profile, launch))
    mixed = len({pair.kind for pair in rows} - {""}) > 1
    names = [
        (pair.name if pair.pipe is None else PIPE_NAMES[pair.pipe])
        + (f" ({KINDS[pair.kind]})" if mixed and pair.kind else "")
        for pair in rows
    ]
    left = max(map(len, names), default=0) + 1
    cells = min(24, (width - left - 38) // 2)
    longest = max((max(pair.estimated, pair.measured) for pair in rows), default=0) or 1
    header = f"{'us':{left}}{'estimated':>12}{'measured':>12}{'error':>9}"
    lines = [Text(header + f"  {'estimated':{cells}} measured" * (cells >= 9), palette.muted)]
    for name, pair in zip(names, rows, strict=True):
        error = _error(pair)
        style = (
            palette.error
            if error is None or abs(error) > FAR
            else palette.warning
            if abs(error) > CLOSE
            else palette.good
        )
        line = Text(f"{name:{left}}{pair.estimated:>12,.2f}{pair.measured:>12,.2f}")
        line.append(f"{'' if error is None else f'{error:+,.1%}':>9}", style)
        if cells >= 9:
            bars = (theme.bar(time / longest, cells).ljust(cells) for time in (pair.estimated, pair.measured))
            line.append(
                f"  {' '.join(bars)}", palette.muted if pair.pipe is None else theme.tile(PIPE_TINTS[pair.pipe])
            )
        lines.append(line)
    errors = [abs(error) for pair in rows if pair.pipe is not None and (error := _error(pair)) is not None]
    if errors:
        summary = f"The median error of the pipes is {median(errors):.1%}. Pipe times are means over the cores."
        lines += Text(), *wrapped(Text(summary, palette.muted), width)
    return lines

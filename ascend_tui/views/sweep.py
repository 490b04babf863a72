"""The ranking of a sweep: a row for each combination, with bars for its time and its memory."""

from rich.cells import cell_len
from rich.text import Text

from ascend_tui.tuning.outcome import Outcome
from ascend_tui.views.chart import chart_lines
from ascend_tui.views.findings import counted
from ascend_tui.views.safe_text import safe
from ascend_tui.views.theme import PIPE_NAMES, Theme
from ascend_tui.views.wrap import NOWHERE, fitted, wrapped
from emulator.isa.hardware import CAPACITY, Space

MAX_VALUE_CELLS = 20


class SweepTable:
    """`outcomes` are ranked. Time bars are scaled to the slowest row, and memory bars to the memory's size."""

    def __init__(self, outcomes: list[Outcome], grid: dict[str, list[str]], width: int, theme: Theme) -> None:
        self.outcomes, self.theme = outcomes, theme
        self.columns = {
            name: max(cell_len(name), min(MAX_VALUE_CELLS, max(map(cell_len, values)))) for name, values in grid.items()
        }
        clean = [outcome for outcome in outcomes if not outcome.reason]
        self.slowest = max((outcome.time_us for outcome in clean), default=0)
        self.digits = max(len("cycles"), *(len(f"{outcome.cycles:,}") for outcome in clean), 0)
        self.time_digits = max(len("task us"), len(f"{self.slowest:,.2f}"))
        self.lead = 5 + sum(cells + 2 for cells in self.columns.values())

        # Of a cube kernel's memories, show those that are fullest, as far as there is room.
        fullest = {
            space: max(each.peak.get(space, 0) for each in clean) / size for space, size in CAPACITY.items() if clean
        }
        others = sorted((space for space in fullest if fullest[space] and space != Space.UB), key=lambda s: -fullest[s])
        room = width - self.lead - self.digits - self.time_digits - 2 - len("  +100%  bound by")
        spaces = [Space.UB, *others] if fullest.get(Space.UB) or not others else others
        self.spaces = sorted(spaces[: max(1, (room - 16) // 18)])
        room -= 12 * len(self.spaces)
        self.memory_bar = max(3, min(10, room // (2 + len(self.spaces))))
        self.time_bar = max(4, min(32, room - self.memory_bar * len(self.spaces) - 2))

    def header(self) -> Text:
        names = "".join(f"{name:>{cells - cell_len(name) + len(name)}}  " for name, cells in self.columns.items())
        memories = "".join(f"  {space.name:>9} {'':{self.memory_bar}}" for space in self.spaces)
        cycles = f"{'cycles':>{self.digits}}  {'task us':>{self.time_digits}} {'':{self.time_bar + 6}}"
        return Text(f"  #  {names}{cycles}{memories}  bound by", self.theme.palette.muted)

    def _bar(self, share: float, cells: int) -> str:
        """Lower than a row, or the bars would run together."""
        return self.theme.glyphs.bars[-2] * max(round(share * cells), share > 0)

    def row(self, index: int, width: int) -> Text:
        return fitted(self.whole_row(index), width, self.theme)

    def whole_row(self, index: int) -> Text:
        outcome, theme, palette = self.outcomes[index], self.theme, self.theme.palette
        best = index == 0 and not outcome.reason
        style = palette.muted if outcome.reason else palette.good + palette.strong if best else palette.text
        row = Text.assemble(
            (f"{theme.glyphs.error:>3}", palette.error) if outcome.reason else (f"{index + 1:>3}", style)
        )
        for name, cells in self.columns.items():
            value = Text(safe(outcome.constants[name]), style)
            value.pad_left(max(0, cells - value.cell_len))
            row += Text("  ") + fitted(value, cells, theme)
        if outcome.reason:
            kind, colon, rest = safe(outcome.reason).partition(":")
            return Text.assemble(row, "  ", (kind, palette.error), colon, rest)
        ratio = outcome.time_us / self.outcomes[0].time_us
        behind = (
            "best" if best else f"+{ratio - 1:.0%}" if ratio < 2 else f"{ratio:.{ratio < 100:d}f}{theme.glyphs.times}"
        )
        row.append(f"  {outcome.cycles:>{self.digits},}  {outcome.time_us:>{self.time_digits},.2f} ", style)
        row.append(
            self._bar(outcome.time_us / self.slowest, self.time_bar).ljust(self.time_bar),
            palette.good if best else theme.tile(0),
        )
        row.append(f"{behind:>6}", style if best else palette.muted)
        for space in self.spaces:
            size = outcome.peak.get(space, 0)
            bar = self._bar(size / CAPACITY[space], self.memory_bar)
            row.append(f"  {size / 1024:>5.4g} KiB ", style)
            row.append(bar, theme.tile(3))
            row.append(theme.glyphs.dot * (self.memory_bar - len(bar)), palette.faint)
        row.append(f"  {'' if outcome.bottleneck is None else PIPE_NAMES[outcome.bottleneck]:8}", palette.muted)
        if outcome.warnings:
            row.append(f"{theme.glyphs.warning} {', '.join(outcome.warnings)}", palette.warning)
        row.rstrip()
        return row


def settings(outcome: Outcome) -> str:
    return safe(" ".join(f"{name}={value}" for name, value in outcome.constants.items()))


def outcome_lines(outcome: Outcome, width: int, theme: Theme) -> list[Text]:
    """Why it failed, and its chart if it was kept."""
    lines = wrapped(Text(safe(outcome.reason), theme.palette.error), width) if outcome.reason else []
    if outcome.longest and outcome.longest.finished:
        lines += chart_lines(outcome.longest, theme, width)
    return lines or [Text("Enter opens this run.", theme.palette.muted)]


def sweep_summary(outcomes: list[Outcome], total: int, theme: Theme) -> Text:
    palette = theme.palette
    failed = sum(bool(outcome.reason) for outcome in outcomes)
    ran = counted(total, "combination") if len(outcomes) == total else f"{len(outcomes):,} of {total:,} combinations"
    summary = Text.assemble((f"{ran}{f', {failed:,} failed' if failed else ''}.", palette.muted))
    if failed < len(outcomes):
        best = settings(outcomes[0]), palette.good + palette.strong
        summary += Text.assemble(" Best: ", best, f", {outcomes[0].cycles:,} cycles")
    if any(launch["sampled"] for outcome in outcomes for launch in outcome.report["launches"]):
        summary.append(". From samples: no result is checked.", palette.warning)
    return summary


def sweep_report(
    outcomes: list[Outcome], grid: dict[str, list[str]], total: int, width: int, theme: Theme
) -> list[Text]:
    """For `ascend-tui sweep`. A long reason hangs under its start."""
    table = SweepTable(outcomes, grid, width, theme)
    lines = [table.header()]
    for index, outcome in enumerate(outcomes):
        row = table.whole_row(index)
        if outcome.reason and width - table.lead >= 30:
            at = len(row) - len(safe(outcome.reason))
            first, *more = row[at:].wrap(NOWHERE, width - table.lead, overflow="fold")
            lines += row[:at] + first, *(Text(" " * table.lead) + line for line in more)
        else:
            lines.append(row)
    for line in lines:
        line.rstrip()
    return [*lines, Text(), sweep_summary(outcomes, total, theme)]

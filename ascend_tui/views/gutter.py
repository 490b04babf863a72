"""What stands beside a line of source: breakpoint, current line, number, finding and cycles."""

from dataclasses import dataclass, field

from rich.text import Text

from ascend_tui.views.theme import Theme


@dataclass(frozen=True)
class Marks:
    """By line of the text in the editor, from 1."""

    current: int | None = None
    caller: int | None = None  # The line of the selected frame, if that is not the innermost.
    breakpoints: dict[int, bool] = field(default_factory=dict)  # Whether each is enabled.
    problems: dict[int, tuple[str, str]] = field(default_factory=dict)  # Severity and message.
    cycles: dict[int, int] = field(default_factory=dict)


def short(number: int) -> str:
    """In at most four characters."""
    for limit, unit in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if number >= limit * 0.9995 and number > 9999:
            return f"{number / limit:.1f}{unit}" if number < 9.95 * limit else f"{number / limit:.0f}{unit}"
    return str(number)


def gutter_width(digits: int, figures: bool) -> int:
    return digits + 5 + 5 * figures


def gutter(line: int, marks: Marks, theme: Theme, digits: int, figures: bool, selected: bool) -> Text:
    """`figures` adds the cycles as a number to their bar."""
    palette, glyphs = theme.palette, theme.glyphs
    text = Text(end="")
    on, off = "*o" if theme.ascii else "●○"
    text.append({True: on, False: off, None: " "}[marks.breakpoints.get(line)], palette.error)
    if line == marks.current:
        text.append(glyphs.pointer, palette.accent)
    else:
        text.append(glyphs.arrow if line == marks.caller else " ", palette.accent)
    text.append(f"{line:>{digits}}", palette.strong if selected else palette.muted)
    if line in marks.problems:
        severity = marks.problems[line][0]
        text.append(theme.mark(severity), theme.severity(severity))
    else:
        text.append(" ")
    cycles = marks.cycles.get(line, 0)
    share = cycles and cycles / max(marks.cycles.values())
    if figures:
        text.append(f"{short(cycles) if cycles else '':>4} ", palette.muted if share > 0.1 else palette.faint)
    bar = f" {glyphs.bars}"[round(share * len(glyphs.bars))]
    text.append(bar, palette.warning if share > 0.5 else palette.muted)
    return text.append(" ")

"""The last touches to each line, for terminals that can show less."""

from functools import lru_cache

from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual import color as textual_color
from textual.filter import LineFilter

STAND_INS = {"+": "╭╮╰╯┌┐└┘├┤┬┴┼", "-": "─━▔", "|": "│┃▏▎▍▌▋▊▉▕", " ": "▁▂▃▄▅▆▇", "~": "…"}
TO_ASCII = {ord(glyph): plain for plain, glyphs in STAND_INS.items() for glyph in glyphs}
HUES, GREYS = range(16, 256), range(232, 256)  # The first 16 colours are the user's to choose.
FAINT_HUE = 32  # Channels that differ by less make a grey.
HUE_WEIGHT = 3  # Against lightness. With less, tiles and marks would all turn grey.


class Ascii(LineFilter):
    """The views choose their own glyphs. This redraws Textual's borders and scrollbars."""

    def apply(self, segments: list[Segment], background: textual_color.Color) -> list[Segment]:
        return [Segment(text.translate(TO_ASCII), style) for text, style, _ in segments]


class Colors256(LineFilter):
    """Rich rounds each channel by itself, which turns a dark grey into navy. SSH and tmux often leave 256 colours."""

    def apply(self, segments: list[Segment], background: textual_color.Color) -> list[Segment]:
        return [Segment(text, style and _reduced(style)) for text, style, _ in segments]


@lru_cache(maxsize=4096)
def _reduced(style: Style) -> Style:
    return style + Style.from_color(*(color and nearest(color) for color in (style.color, style.bgcolor)))


@lru_cache(maxsize=1024)
def nearest(color: Color) -> Color:
    if color.triplet is None:
        return color

    def distance(other: Color) -> float:
        steps = [a - b for a, b in zip(color.get_truecolor(), other.get_truecolor(), strict=True)]
        light = sum(steps) / 3
        return sum(light**2 + HUE_WEIGHT * (step - light) ** 2 for step in steps)

    numbers = GREYS if max(color.triplet) - min(color.triplet) < FAINT_HUE else HUES
    return min(map(Color.from_ansi, numbers), key=distance)

"""For `--ascii`: the views choose their own glyphs, and this redraws what Textual draws, its borders and scrollbars."""

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

STAND_INS = {"+": "╭╮╰╯┌┐└┘├┤┬┴┼", "-": "─━▔", "|": "│┃▏▎▍▌▋▊▉▕", " ": "▁▂▃▄▅▆▇", "~": "…"}
TO_ASCII = {ord(glyph): plain for plain, glyphs in STAND_INS.items() for glyph in glyphs}


class Ascii(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text.translate(TO_ASCII), style) for text, style, _ in segments]

"""The little Markdown of lessons and reference pages: paragraphs, lists, tables and code.

Rich's own Markdown breaks lines only at spaces, and Chinese has none.
"""

import re
import textwrap

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from ascend_tui.views.syntax import lex, token_style
from ascend_tui.views.theme import Theme

BLOCK = re.compile(r"```(\w*)\n(.*?)\n```|((?:[^\n]+\n?)+)", re.DOTALL)
MARKED = re.compile(r"`([^`]+)`|\*\*(.+?)\*\*")
LINK = re.compile(r"`[^`]+`|\[([^]]+)\]\(([\w.-]*)[^)]*\)")  # Or code, in which `kernel[8](x)` is no link.
WIDE = "\u2e80-\u9fff\uff00-\uffef“”"
# What a line may not be broken in: a word or a Chinese character, with the brackets and stops that cling to it.
PIECE = re.compile(rf"[（“]*(?:[^\s{WIDE}]+|[{WIDE}])[，。；：、？！）”…]*")


def heading(words: str, style: Style, width: int, theme: Theme, remark: str = "") -> Text:
    text = Text.assemble(
        (words, style + theme.palette.strong), (f"  {remark} " if remark else " ", theme.palette.muted)
    )
    return text + Text(theme.glyphs.rule * (width - text.cell_len), theme.palette.faint)


def inline(markdown: str, theme: Theme) -> Text:
    text = Text()
    unlinked = LINK.sub(lambda found: found.expand(r"\1 (docs/\2)") if found[1] else found[0], markdown)
    for index, part in enumerate(MARKED.split(unlinked)):
        text.append(part or "", (None, theme.palette.note, theme.palette.strong)[index % 3])
    return text


def folded(text: Text, width: int, lead: Text | str = "", hang: int | None = None) -> list[Text]:
    """One paragraph after `lead`. Later lines are indented by `hang` cells, or else as far as the first."""
    lead = Text(lead) if isinstance(lead, str) else lead
    hang = lead.cell_len if hang is None else hang
    plain, room = text.plain, max(width - max(hang, lead.cell_len), 4)
    starts, end = [0], 0
    for piece in PIECE.finditer(plain):
        if end > starts[-1] and cell_len(plain[starts[-1] : piece.end()]) > room:
            starts.append(piece.start())
        while cell_len(plain[starts[-1] : piece.end()]) > room:  # A word that is longer than a line.
            starts.append(starts[-1] + room)
        end = piece.end()
    lines = [(Text(" " * hang) if at else Text() + lead) + line for at, line in enumerate(text.divide(starts[1:]))]
    for line in lines:
        line.rstrip()
    return lines


def code_lines(code: str, language: str, width: int, theme: Theme) -> list[Text]:
    code = textwrap.dedent(code)
    lines = [Text(line) for line in code.split("\n")]
    if language != "text":
        for line, spans in zip(lines, lex(code, language == "cpp"), strict=False):
            for start, end, kind in spans:
                line.stylize(token_style(kind, theme) or "", start, end)
    rule = Text(f"{theme.glyphs.upright} ", theme.palette.faint)
    rows = (row for line in lines for row in (folded(line, width - 2, hang=4) if line.cell_len > width - 2 else [line]))
    return [Text() + rule + row for row in rows]


def _items(paragraph: str) -> list[str]:
    """A paragraph, or each item of a list, in one line. A table's rows become items, as a pane is narrow."""
    if paragraph.startswith("|"):
        head, _, *rows = ([cell.strip() for cell in row.strip("|").split(" | ")] for row in paragraph.splitlines())
        return [f"**{': '.join(head)}**", *(f"- {': '.join(row)}" for row in rows)]
    return [re.sub(r"\n *", " ", item).strip() for item in re.split(r"\n(?=- )", paragraph) if item]


def prose(markdown: str, width: int, theme: Theme) -> list[Text]:
    lines: list[Text] = []
    for language, code, paragraph in BLOCK.findall(markdown):
        if code:
            lines += code_lines(code, language, width, theme)
        for item in _items(paragraph):
            lead = Text(f"{theme.glyphs.note} ", theme.palette.muted) if item.startswith("- ") else ""
            lines += folded(inline(item.removeprefix("- "), theme), width, lead)
        lines.append(Text())
    return lines[:-1]

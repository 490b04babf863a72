"""Pages of help as text."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from ascend_tui.reference.page import Page, Rows
from ascend_tui.views.prose import code_lines, folded, heading, inline, prose
from ascend_tui.views.theme import Theme

WIDEST_LABEL = 22  # A longer one gets a line of its own.


def _table(rows: Rows, column: int, width: int, theme: Theme) -> list[Text]:
    lines = []
    for label, text in rows:
        lead = Text(f"  {label}", theme.palette.muted)
        if lead.cell_len + 2 > column or not text:
            lines += folded(lead[2:], width, "  ")
            lead = Text()
        lead.truncate(column, pad=True)
        lines += folded(inline(text, theme), width, lead) if text else []
    return lines


def page_lines(page: Page, width: int, theme: Theme) -> list[Text]:
    labels = [cell_len(label) for _, rows in page.tables for label, _ in rows]
    column = 4 + max((size for size in labels if size <= min(WIDEST_LABEL, width // 4)), default=2)
    lines = [heading(page.title, theme.palette.accent, width, theme, page.kind), *prose(page.text, width, theme)]
    if page.forms:
        lines += [Text(), *code_lines("\n".join(page.forms), "python", width, theme)]
    for title, rows in page.tables:
        lines += [Text(), *([Text(title, theme.palette.strong)] if title else []), *_table(rows, column, width, theme)]
    return lines


def reference_lines(pages: Sequence[Page], width: int, theme: Theme) -> list[Text]:
    return [line for page in pages for line in (Text(), *page_lines(page, width, theme))][1:]

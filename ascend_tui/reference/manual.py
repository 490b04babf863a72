"""Pages for findings and terms. They are the manual's own sections, so that each is written once."""

import re
from functools import cache
from pathlib import Path

from ascend_tui.reference.page import Page

# A wheel holds these pages inside the package; a clone has them at the top level.
_PACKAGE = Path(__file__).resolve().parents[1]
FOLDER = _PACKAGE / "docs" if (_PACKAGE / "docs").is_dir() else _PACKAGE.parent / "docs"

SECTION = re.compile(r"^### (.*)\n((?:(?!##+ ).*\n)*)", re.MULTILINE)
TERM = re.compile(r"^\| \*\*(.*?)\*\*(.*?) \| (.*?) \| (.*) \|$", re.MULTILINE)


@cache
def finding_pages() -> dict[str, Page]:
    """By code. A heading is as in `### capacity (stops)`."""
    pages = {}
    for heading, text in SECTION.findall((FOLDER / "findings.md").read_text(encoding="utf-8")):
        code, _, remark = heading.partition(" ")
        pages[code] = Page(code, f"finding {remark}".strip(), text.strip())
    return pages


@cache
def term_pages() -> dict[str, Page]:
    """By each name of a term in lower case, the Chinese ones included."""
    pages: dict[str, Page] = {}
    for term, others, chinese, text in TERM.findall((FOLDER / "glossary.md").read_text(encoding="utf-8")):
        page = Page(term + others, "term", text, tables=(("", (("中文", chinese),)),))
        pages |= {name.strip().lower(): page for name in re.split("[,，]", f"{term}{others},{chinese}")}
    return pages

"""Pages for findings, advice and terms. They are the manual's own sections, so that each is written once."""

import re
from functools import cache
from pathlib import Path

from ascend_tui.reference import chinese
from ascend_tui.reference.page import Page

# A wheel holds these pages inside the package; a clone has them at the top level.
_PACKAGE = Path(__file__).resolve().parents[1]
FOLDER = _PACKAGE / "docs" if (_PACKAGE / "docs").is_dir() else _PACKAGE.parent / "docs"

SECTION = re.compile(r"^### (.*)\n((?:(?!##+ ).*\n)*)", re.MULTILINE)
ADVICE = re.compile(r"^\| `(\w+(?:-\w+)+)` \| (.*?) \| (.*) \|$", re.MULTILINE)
TERM = re.compile(r"^\| \*\*(.*?)\*\*(.*?) \| (.*?) \| (.*) \|$", re.MULTILINE)


@cache
def finding_pages() -> dict[str, Page]:
    """By code. A heading is as in `### capacity (stops)`."""
    pages = {}
    for heading, text in SECTION.findall((FOLDER / "findings.md").read_text(encoding="utf-8")):
        code, _, remark = heading.partition(" ")
        tables = (("", (("中文", chinese.FINDINGS[code]),)),) if code in chinese.FINDINGS else ()
        pages[code] = Page(code, f"finding {remark}".strip(), text.strip(), tables=tables)
    return pages


@cache
def advice_pages() -> dict[str, Page]:
    rows = ADVICE.findall((FOLDER / "advice.md").read_text(encoding="utf-8").partition("\n## Advice")[2])
    return {
        code: Page(code, "advice", f"{seen}.", tables=(("", (("What to do", f"{fix}."),)),)) for code, seen, fix in rows
    }


@cache
def term_pages() -> dict[str, Page]:
    """By each name of a term in lower case, the Chinese ones included."""
    pages: dict[str, Page] = {}
    for term, others, in_chinese, text in TERM.findall((FOLDER / "glossary.md").read_text(encoding="utf-8")):
        page = Page(term + others, "term", text, tables=(("", (("中文", in_chinese),)),))
        pages |= {name.strip().lower(): page for name in re.split("[,，]", f"{term}{others},{in_chinese}")}
    return pages

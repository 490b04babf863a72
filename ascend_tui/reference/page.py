"""A page of help."""

from dataclasses import dataclass

Rows = tuple[tuple[str, str], ...]  # A label, and Markdown.


@dataclass(frozen=True)
class Page:
    title: str
    kind: str  # Such as `Element-wise`, `finding` or `term`.
    text: str  # Markdown.
    forms: tuple[str, ...] = ()
    tables: tuple[tuple[str, Rows], ...] = ()  # Each with its heading.

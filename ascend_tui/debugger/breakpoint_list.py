"""The user's breakpoints, whose lines follow the text as it is edited."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ascend_tui.debugger.breakpoints import Breakpoint, parse
from ascend_tui.debugger.line_mapping import follow_line
from ascend_tui.debugger.stop_candidates import find_file
from emulator.trace.model import Trace


@dataclass(frozen=True)
class Entry:
    breakpoint: Breakpoint  # Its line counts in the file's present text.
    # The last text in which its line was unchanged, and the line there. So a half-written file does not move it.
    text: str | None
    line: int

    def moved(self, text: str, *, settle: bool = False) -> "Entry":
        old = text if self.text is None else self.text
        line = follow_line(old, text, self.line)
        breakpoint = replace(self.breakpoint, line=line)
        if settle or old.split("\n")[self.line - 1 : self.line] == text.split("\n")[line - 1 : line]:
            return Entry(breakpoint, text, line)
        return replace(self, breakpoint=breakpoint)


class BreakpointList:
    """Files are known by their real paths."""

    def __init__(self, script: str) -> None:
        self._script = script
        self._trace: Trace | None = None
        self._entries: tuple[Entry, ...] = ()
        self._texts: dict[str, str] = {}

    def __iter__(self) -> Iterator[Breakpoint]:
        return iter(dict.fromkeys(entry.breakpoint for entry in self._entries))

    def __len__(self) -> int:
        return len(set(iter(self)))

    def add(self, spec: str) -> Breakpoint:
        added = self._located(parse(spec))
        kept = (entry for entry in self._entries if replace(entry.breakpoint, enabled=True) != added)
        self._entries = (*kept, Entry(added, self._texts.get(added.name), added.line))
        return added

    def remove(self, *breakpoints: Breakpoint) -> None:
        self._entries = tuple(entry for entry in self._entries if entry.breakpoint not in breakpoints)

    def switch(self, breakpoint: Breakpoint) -> None:
        """Disable it, or enable it again."""
        other = replace(breakpoint, enabled=not breakpoint.enabled)
        self._entries = tuple(
            replace(it, breakpoint=other) if it.breakpoint == breakpoint else it for it in self._entries
        )

    def in_file(self, file: str) -> list[Breakpoint]:
        file = os.path.realpath(file)
        return [each for each in self if each.kind == "line" and each.name == file]

    def source_line(self, breakpoint: Breakpoint) -> str:
        return "".join(self._texts.get(breakpoint.name, "").split("\n")[breakpoint.line - 1 : breakpoint.line]).strip()

    def set_text(self, file: str, text: str, *, settle: bool = False) -> None:
        file = os.path.realpath(file)
        self._texts[file] = text
        self._entries = tuple(
            it.moved(text, settle=settle) if it.breakpoint.name == file else it for it in self._entries
        )

    def use(self, trace: Trace) -> None:
        self._trace = trace
        self._entries = tuple(replace(entry, breakpoint=self._located(entry.breakpoint)) for entry in self._entries)
        for file, ran in trace.sources.items():
            text = self._texts.get(os.path.realpath(file), ran)
            self.set_text(file, text, settle=text == ran and any(map(len, trace.launches)))

    def as_run(self, breakpoint: Breakpoint) -> Breakpoint:
        """With its line counted in the text that ran."""
        file = find_file(self._trace, breakpoint.name) if self._trace and breakpoint.kind == "line" else None
        if not self._trace or file is None:
            return breakpoint
        ran = self._trace.sources[file]
        return replace(breakpoint, line=follow_line(self._texts.get(os.path.realpath(file), ran), ran, breakpoint.line))

    def to_data(self) -> dict[str, Any]:
        texts = list(dict.fromkeys(entry.text for entry in self._entries))
        entries = [
            {
                "spec": replace(entry.breakpoint, line=entry.line).spec(full_path=True),
                "enabled": entry.breakpoint.enabled,
                "text": texts.index(entry.text),
            }
            for entry in self._entries
        ]
        return {"breakpoints": entries, "texts": texts}

    def restore(self, data: Any) -> None:
        entries = []
        for each in data["breakpoints"]:
            breakpoint = self._located(replace(parse(each["spec"]), enabled=bool(each["enabled"])))
            text = data["texts"][each["text"]]
            entries.append(Entry(breakpoint, text if isinstance(text, str) else None, breakpoint.line))
        self._entries = tuple(entries)

    def _located(self, breakpoint: Breakpoint) -> Breakpoint:
        """With the real path of its file, once that is known."""
        if breakpoint.kind != "line":
            return breakpoint
        name = breakpoint.name or self._script
        paths = (find_file(self._trace, name) if self._trace else None, Path(self._script).parent / name, name)
        return replace(breakpoint, name=next((os.path.realpath(it) for it in paths if it and os.path.isfile(it)), name))

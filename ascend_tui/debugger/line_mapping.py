"""Where the lines of a text are after an edit. Lines count from 1."""

from collections.abc import Iterator
from difflib import SequenceMatcher, get_close_matches
from functools import lru_cache


@lru_cache(maxsize=8)
def _changes(old_text: str, new_text: str) -> list[tuple[str, range, range]]:
    return list(_compare(old_text.split("\n"), new_text.split("\n")))


def _compare(old: list[str], new: list[str]) -> Iterator[tuple[str, range, range]]:
    # Most edits touch one place, and comparing is slow, so leave out what the two share at each end.
    limit = min(len(old), len(new))
    head = next((i for i in range(limit) if old[i] != new[i]), limit)
    tail = next((i for i in range(limit - head) if old[-1 - i] != new[-1 - i]), limit - head)
    yield "equal", range(1, head + 1), range(1, head + 1)
    matcher = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    for kind, a, b, c, d in matcher.get_opcodes():
        yield kind, range(head + a + 1, head + b + 1), range(head + c + 1, head + d + 1)
    yield "equal", range(len(old) - tail + 1, len(old) + 1), range(len(new) - tail + 1, len(new) + 1)


def unchanged_lines(old: str, new: str) -> dict[int, int]:
    changes = _changes(old, new)
    return {a: b for kind, before, after in changes if kind == "equal" for a, b in zip(before, after, strict=True)}


def follow_line(old: str, new: str, line: int) -> int:
    """An edited or moved line becomes the new line that is most like it, and a deleted one the line after it."""
    changes = _changes(old, new)
    for kind, before, after in changes:
        if line in before:
            if kind == "equal":
                return after[line - before.start]
            lines = new.split("\n")
            text = old.split("\n")[line - 1].strip()
            fresh = [number for kind, _, numbers in changes if kind != "equal" for number in numbers]
            place = after.start + min(line - before.start, max(0, len(after) - 1))
            if moved := [number for number in fresh if lines[number - 1].strip() == text]:
                return min(moved, key=lambda number: abs(number - place))
            edited = {lines[number - 1].strip(): number for number in after}
            return next((edited[like] for like in get_close_matches(text, edited, 1)), min(place, len(lines)))
    return line

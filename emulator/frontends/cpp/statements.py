"""Where a file's statements begin and end, and how the user spelled what is in them."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

from emulator.frontends.cpp.text import closing, code_only, split_arguments
from emulator.trace.values import Site

TOKEN = re.compile(r"\b(?:if(?:\s+constexpr)?|for|while|switch)\s*\(|[;{}()]|^[ \t]*#(?:[^\n\\]|\\.)*", re.M | re.S)
PREFIX = re.compile(r"(?:\s+|(?:else|do)\b|(?:case\b(?:[^:;]|::)*|default\s*|public|private|protected):(?!:))*")
CALL = re.compile(r"\b(\w+)\s*(?:<[^();]*>)?\s*\(")


@dataclass(frozen=True, eq=False)
class Statement(Site):
    text: str = ""  # Without its comments.

    def argument(self, call: str, position: int, keyword: str) -> str | None:
        """A call may have several names, so the outermost one stands in for one that is not found."""
        named = [arguments for name, arguments in self.calls if _folded(name) == _folded(call)]
        outermost = [arguments for name, arguments in self.calls[:1] if re.match(rf"[\w:]*\b{name}\b", self.text)]
        return next((arguments[position][1] for arguments in named or outermost if position < len(arguments)), None)

    def receiver(self, method: str) -> str | None:
        for found in re.finditer(r"((?:\w+(?:\[[^][]*\])?(?:\.|->))+)(?:template\s+)?(\w+)", self.text):
            if _folded(found[2]) == _folded(method):
                return found[1].removeprefix("this->").removesuffix(".").removesuffix("->")
        return None

    def target(self) -> str | None:
        found = re.match(r"[^=(]*?(\w+)\s*=(?!=)", self.text)
        return found[1] if found else None


def calls_in(code: str) -> tuple[tuple[str, tuple[tuple[str, str], ...]], ...]:
    calls = []
    for found in CALL.finditer(code):
        inside = code[found.end() : closing(code, found.end() - 1)]
        arguments = (
            " ".join(inside[start:end].split()).removeprefix("this->") for start, end in split_arguments(inside)
        )
        calls.append((found[1], tuple(("", text) for text in arguments if text)))
    return tuple(call for call in calls if call[0] not in ("if", "for", "while", "constexpr"))


def _folded(name: str) -> str:
    return name.replace("_", "").lower()


class Statements:
    """The statements of one file. The header of a loop or a branch is one, and so are all that begin on one line."""

    def __init__(self, file: str, text: str) -> None:
        self.file, self.code = file, code_only(text)
        self.lines = [0, *(found.end() for found in re.finditer("\n", self.code))]
        self.starts = [0, *self._boundaries(), len(self.code)]
        self._made: dict[tuple[int, str], Statement] = {}
        self._firsts: dict[int, int] = {}
        self._text = text

    def _boundaries(self) -> list[int]:
        code, boundaries = self.code, []
        depth, in_header = 0, False  # Of brackets that do not hold statements.
        blocks: list[tuple[int, bool] | None] = []
        for token in TOKEN.finditer(code):
            kind = token[0][-1] if "#" not in token[0] else "#"
            if kind == "(":
                in_header |= not depth and token[0] != "("
                depth += 1
            elif (
                kind == "{"
                and ";" not in code[token.end() : closing(code, token.start())]
                and not self._is_empty(token)
            ):
                blocks.append(None)  # An initialiser.
                depth += 1
            elif kind == "{":
                blocks.append((depth, in_header))
                depth, in_header = 0, False
                boundaries.append(token.end())
            elif kind == "}" and blocks and (outer := blocks.pop()):
                depth, in_header = outer
                boundaries += token.span()
            elif kind in ")}":
                depth = max(depth - 1, 0)
                if in_header and not depth:
                    in_header = False
                    boundaries.append(token.end())
            elif not depth:
                boundaries.append(token.end())
        return boundaries

    def _is_empty(self, brace: re.Match[str]) -> bool:
        """Whether it opens a body without statements."""
        return self.code[max(brace.start() - 200, 0) : brace.start()].rstrip().endswith((")", ";", "else", "const"))

    def _first(self, start: int) -> int:
        """Where a statement really begins, past blanks, labels and an `else`."""
        if start not in self._firsts:
            self._firsts[start] = prefix.end() if (prefix := PREFIX.match(self.code, start)) else start
        return self._firsts[start]

    def at(self, line: int, column: int, function: str) -> Statement:
        """Clang counts columns in bytes."""
        start = self.lines[min(line, len(self.lines)) - 1]
        offset = start + len(self._text[start : start + column].encode()[: max(column - 1, 0)].decode(errors="ignore"))
        index = min(bisect_right(self.starts, offset), len(self.starts) - 1)
        first, end = min(self._first(self.starts[index - 1]), offset), self.starts[index]
        key = bisect_right(self.lines, first), function
        if key not in self._made:
            last = max(bisect_right(self.lines, end - 1), key[0])
            text = self.code[self.lines[key[0] - 1] : self.lines[last] if last < len(self.lines) else None].strip()
            self._made[key] = Statement(self.file, key[0], last, function, calls_in(text), text)
        return self._made[key]

    def spans(self) -> list[tuple[int, int, int]]:
        """As `Language.statements` gives them."""
        code, spans = self.code, []
        ends = [len(code)]  # Of the blocks that are open.
        for start, end in pairwise(self.starts):
            first = self._first(start)
            while first >= ends[-1] and ends[1:]:
                ends.pop()
            opens = code[end - 1 : end] == "{"
            last = closing(code, end - 1) if opens else ends[-1] if ends[1:] else end
            if code[first:end].strip("{}; \n") and code[first] != "#":
                lines = [
                    bisect_right(self.lines, place) for place in (first, end - 1, max(last, ends[-1] * (len(ends) > 1)))
                ]
                spans.append((lines[0], lines[1], lines[2]))
            ends += [last] * opens
        return spans

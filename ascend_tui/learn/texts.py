"""An exercise's file and its lesson, read from `exercises/NAME/`.

`python.txt` and `cpp.txt` hold the file to start from and its solution together:

    -line              only in the file to start from
    +line              only in the solution
    @use PART          the lines of `exercises/parts/PART.txt`
    # English ¦ 中文    a comment in both languages

`en.md` and `zh.md` hold the lesson, with the sections Task, Hints and Afterwards. There, `add¦Add` is code in both
spellings, and a block that is marked `python` or `cpp` is shown only for that language.
"""

import re
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent / "exercises"
LANGS = ("en", "zh")

PART = re.compile(r"^@use (\w+)\n", re.MULTILINE)
COMMENT = re.compile(r"(#|(?<=\s)//|^//) ((?:(?!# |// ).)*) ¦ (.*)", re.MULTILINE)
SPELLINGS = re.compile(r"`([^`¦\n]+)¦([^`\n]+)`")


@dataclass(frozen=True)
class Edition:
    """Which of an exercise's versions the learner reads."""

    lang: str = "en"
    cpp: bool = False

    @property
    def code(self) -> str:
        return "cpp" if self.cpp else "python"


@dataclass(frozen=True)
class Lesson:
    """Each text is Markdown."""

    title: str
    body: str
    task: str
    hints: tuple[str, ...]
    afterwards: str  # What to look at, once it passes.


def has_cpp(name: str) -> bool:
    return (FOLDER / name / "cpp.txt").exists()


def _with_parts(path: Path) -> str:
    return PART.sub(lambda use: _with_parts(FOLDER / "parts" / f"{use[1]}.txt"), path.read_text(encoding="utf-8"))


def source(name: str, edition: Edition, *, solved: bool) -> str:
    kept, dropped = "+-" if solved else "-+"
    lines = _with_parts(FOLDER / name / f"{edition.code}.txt").splitlines(keepends=True)
    text = "".join(line.removeprefix(kept) for line in lines if not line.startswith(dropped))
    return COMMENT.sub(r"\1 \3" if edition.lang == "zh" else r"\1 \2", text)


def lesson(name: str, edition: Edition) -> Lesson:
    text = (FOLDER / name / f"{edition.lang}.md").read_text(encoding="utf-8")
    text = SPELLINGS.sub(r"`\2`" if edition.cpp else r"`\1`", text)
    text = re.sub(rf"```{'python' if edition.cpp else 'cpp'}\n.*?```\n", "", text, flags=re.DOTALL)
    top, task, hints, afterwards = (part.strip() for part in re.split(r"^## \w+\n", text, flags=re.MULTILINE))
    title, _, body = top.removeprefix("# ").partition("\n\n")
    return Lesson(title, body, task, tuple(hint.removeprefix("- ") for hint in hints.split("\n")), afterwards)

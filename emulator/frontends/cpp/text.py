"""C++ source as text. Nothing here parses it: these are the few things that must be known before clang has run."""

import ctypes
import re
from functools import lru_cache

NOT_CODE = re.compile(
    r"""//(?:[^\n\\]|\\.)*|/\*.*?\*/|\bR"([^(\s]*)\(.*?\)\1"|"(?:[^"\\\n]|\\.)*"|(?<![0-9a-fA-F])'(?:[^'\\\n]|\\.)*'""",
    re.DOTALL,
)
INCLUDE = re.compile(r"""^[ \t]*\#[ \t]*include[ \t]*(?=["<])""", re.MULTILINE)
KERNEL = re.compile(r"(template\s*<[^{};]*>[^{};]*?)?\b__global__\b[^{};]*?\bvoid\b[^{};()]*?\b(\w+)\s*\(")
C_KERNEL = re.compile(r'\b(extern\s*" ")[^{};]*?\b__global__\b[^{};]*?\bvoid\b[^{};()]*?\b(\w+)\s*\(')
CONDITIONAL = re.compile(r"^[ \t]*#[ \t]*(if\w*|el\w+|endif)\b(.*)", re.MULTILINE)
PAIRS = {"(": ")", "[": "]", "{": "}"}


def encoding_of(data: bytes) -> str:
    """One that gives the same bytes back. Comments that are not UTF-8 are mostly GBK."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16"
    for encoding in ("utf-8-sig" if data.startswith(b"\xef\xbb\xbf") else "utf-8", "gb18030"):
        try:
            if data.decode(encoding).encode(encoding) == data:
                return encoding
        except UnicodeError:
            continue
    return "latin-1"


def decode(data: bytes) -> str:
    return re.sub(r"\r\n?", "\n", data.decode(encoding_of(data), "replace")).removeprefix("\xef\xbb\xbf")


@lru_cache(64)
def code_only(text: str) -> str:
    """With comments and `#if 0` blanked out, and literals but for their quotes. Every character keeps its place."""

    def blank(found: re.Match[str]) -> str:
        spaces = re.sub(r"[^\n]", " ", found[0])
        return spaces if found[0][0] == "/" else f'"{spaces[2:]}"'

    return _without_dead_branches(NOT_CODE.sub(blank, text))


def _without_dead_branches(code: str) -> str:
    """Blanks the branch of an `#if 0`, and those after the branch of an `#if 1`."""
    opened: list[tuple[str, int | None]] = []  # Each open condition, and where its dead part begins.
    for found in CONDITIONAL.finditer(code) if re.search(r"#[ \t]*if[ \t]+[01]\b", code) else ():
        word, condition = found[1], found[2].strip()
        if word.startswith("if"):
            opened.append((condition * (word == "if"), found.end() if (word, condition) == ("if", "0") else None))
        elif opened:
            first, dead = opened.pop()
            if dead is not None:
                code = code[:dead] + re.sub(r"[^\n]", " ", code[dead : found.start()]) + code[found.start() :]
            if word != "endif":
                opened.append((first, found.end() if first == "1" else None))
    return code


def includes(text: str) -> list[tuple[str, bool]]:
    """Each header's name and whether it is in quotes, whatever `#if` it is under."""
    named = (
        re.match(r'"([^"\n]+)"|<([^>\n]+)>', text[at.end() : at.end() + 4096])
        for at in INCLUDE.finditer(code_only(text))
    )
    return [(name[1] or name[2], bool(name[1])) for name in named if name]


def plain_kernels(text: str) -> list[str]:
    """The names of the kernels that are defined here, and are no templates."""
    code = code_only(text)
    names = [
        found[2]
        for found in KERNEL.finditer(code)
        if not found[1] and code[closing(code, found.end() - 1) + 1 :].lstrip().startswith("{")
    ]
    return list(dict.fromkeys(names))


def kernel_namespaces(text: str) -> list[str]:
    """Those in which kernels stand, such as `a::b`."""
    code = code_only(text)
    if not (kernels := [found.end() for found in KERNEL.finditer(code)]):
        return []
    spans = [(it[1], it.end(), closing(code, it.end() - 1)) for it in re.finditer(r"\bnamespace\s+([\w:]+)\s*\{", code)]
    names = ("::".join(name for name, start, end in spans if start < at < end) for at in kernels)
    return list(filter(None, dict.fromkeys(names)))


def has_kernel_macro(text: str) -> bool:
    """Whether a macro here may define kernels, whose names the text then does not show."""
    return bool(re.search(r"(?m)^[ \t]*#[ \t]*define\b(?:[^\n\\]|\\\n?)*?\b__global__\b", code_only(text)))


def closing(code: str, opening: int) -> int:
    """Where the bracket at `opening` is closed, or else the end."""
    depth = 0
    for bracket in re.compile(r"[][(){}]").finditer(code, opening):
        depth += 1 if bracket[0] in PAIRS else -1
        if not depth:
            return bracket.start()
    return len(code)


def split_arguments(code: str) -> list[tuple[int, int]]:
    """The spans between the commas that are in no brackets. A `<` counts as one where a `>(` or `>::` follows."""
    spans, start, at = [], 0, 0
    while at < len(code):
        if code[at] in PAIRS:
            at = closing(code, at)
        elif template := re.compile(r"<[\w\s:,*<>]*>(?=\s*(\(|::|\{))").match(code, at):
            at = template.end() - 1
        elif code[at] == ",":
            spans.append((start, at))
            start = at + 1
        at += 1
    return [*spans, (start, len(code))]


def as_plain_cpp(text: str) -> str:
    """Without the syntax that only the vendor's compiler has. Every line keeps its number."""
    # `[aicore]` is what `__aicore__` stands for there.
    for found in reversed(list(re.finditer(r"(?<!\S)\[(?:host, ?)?aicore\]", code_only(text)))):
        text = f"{text[: found.start()]}__aicore__{text[found.end() :]}"
    # A kernel may have the name of a function of C's library, such as `div`. It becomes an overload of that.
    for found in C_KERNEL.finditer(code_only(text)):
        if hasattr(ctypes.CDLL(None), found[2]):
            text = text[: found.start(1)] + re.sub(r"[^\n]", " ", found[1]) + text[found.end(1) :]
    return rewrite_launches(text)


def rewrite_launches(text: str) -> str:
    """`kernel<<<blocks, nullptr, stream>>>` becomes a call that plain C++ has, and every line keeps its number."""
    if "<<<" not in text:
        return text
    code = code_only(text)
    for launch in reversed(list(re.finditer(r"(?<!operator)<<<([^;]*?)>>>(?=[\s\\]*\()", code))):
        start = _callee_start(code, launch.start())
        callee, settings = text[start : launch.start()], text[launch.start(1) : launch.end(1)]
        text = f"{text[:start]}emu::Launcher({settings}).EMU_KERNEL({callee}){text[launch.end() :]}"
    return text


def _callee_start(code: str, at: int) -> int:
    """Goes back over a name with its namespaces, template arguments and indices."""
    while True:
        at = len(code[:at].rstrip(" \t\n\\"))
        while code[at - 1 : at] == "]" and "[" in code[:at]:
            at = code.rindex("[", 0, at)
        angles = parentheses = 0
        while at and (angles or parentheses or code[at - 1] in ">)"):
            at -= 1
            parentheses += (code[at] == ")") - (code[at] == "(")
            angles += 0 if parentheses else (code[at] == ">") - (code[at] == "<")
            if code[at] == "(" and not angles and not parentheses:
                return at
        at = len(code[:at].rstrip())
        while at and (code[at - 1].isalnum() or code[at - 1] in "_#"):
            at -= 1
        if not code[:at].rstrip().endswith("::"):
            return at
        at = len(code[:at].rstrip()) - 2
        if not re.match(r"[\w>]", code[at - 1 : at]):
            return at

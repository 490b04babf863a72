"""Finds the pages for a name, or for a place in the source."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from ascend_tui.reference.api_pages import call_page, enumeration_page, enumerations, struct_page, structs
from ascend_tui.reference.language_names import ROWS, language_page
from ascend_tui.reference.manual import advice_pages, finding_pages, term_pages
from ascend_tui.reference.page import Page
from emulator.api.registry import ENTRIES, Entry
from emulator.frontends.cpp.language import ALIASES, OTHER_NAMES
from emulator.frontends.pyasc.missing_names import NAMES

NAME = re.compile(r"\w+(?:(?:\.|::|->)\w+)*")
# A name, any template arguments, and the bracket that opens its call.
CALLEE = re.compile(rf"({NAME.pattern})\s*(?:<[^()]*>)?\s*\($")
CONTEXT_CHARACTERS = 500  # Characters around the cursor.
COMMON = ("TQueBind", "TPipe", "LocalTensor")  # Whose method a variable's is likely to be.
ENUMERATION_NAMES = {cpp: name for name, cpp in OTHER_NAMES.items()} | {"QuePosition": "TPosition"}  # From C++'s.


def _calls(prefix: list[str], name: str) -> list[Entry]:
    found = [entry for entry in ENTRIES.values() if name in (entry.name, entry.cpp) or entry.name == ALIASES.get(name)]
    if name.startswith("Get") and name.endswith(("TmpSize", "TmpBufferFactorSize")):
        return [ENTRIES["adv.get_tmp_size" if name.endswith("TmpSize") else "adv.get_tmp_buffer_factor_size"]]
    scope = prefix[-1] if prefix else ""
    if scope == "asc":
        return [entry for entry in found if not entry.owner and not entry.module] or found
    if scope in ("adv", "host"):
        return [entry for entry in found if entry.module == scope]
    if scope and scope != "AscendC":  # A class or a variable.
        methods = [entry for entry in found if entry.owner]
        owner = getattr(next((entry for entry in ENTRIES.values() if entry.name == scope), None), "target", None)
        own = [entry for entry in methods if isinstance(owner, type) and issubclass(owner, entry.owner or type)]
        found = own or methods
    return sorted(found, key=lambda entry: bool(entry.owner) and entry.key.split(".")[0] not in COMMON)


def pages_for(text: str, cpp: bool | None = None) -> list[Page]:
    """Parameters are spelled as `cpp` says, or else as the name is."""
    text = text.strip().removesuffix("()")
    *prefix, name = re.split(r"\.|::|->", text)
    if prefix[:1] in (["np"], ["torch"], ["std"]):
        return []
    name = "ascendc" if prefix[-1:] == ["ascendc"] else name
    named_in_cpp = "::" in text if cpp is None else cpp
    pages = [call_page(entry, named_in_cpp or (cpp is None and name != entry.name)) for entry in _calls(prefix, name)]
    if name in structs() and not pages:
        pages.append(struct_page(structs()[name], named_in_cpp))
    if page := language_page(name):
        pages.append(page)
    if name in NAMES:
        pages.append(Page(name, "not emulated", "pyasc has this name. A kernel that uses it stops with `unsupported`."))
    if page := (finding_pages() | advice_pages()).get(text.lower().replace("_", "-")):
        pages.append(page)
    term = name.lower().removeprefix("pipe_")
    if (page := term_pages().get(term) or term_pages().get(term.removesuffix("s"))) and not (prefix and pages):
        pages.append(page)
    named = (ENUMERATION_NAMES.get(each, each) for each in (name, *prefix[-1:]))
    kinds = [enumerations()[each] for each in named if each in enumerations()]
    if not pages and "_" in name:  # Such as PIPE_ALL. A short member, such as MAX, may well be the user's own name.
        kinds += [kind for kind in enumerations().values() if name in kind.__members__]
    return pages + [enumeration_page(kind) for kind in kinds[:1]]


def pages_as_typed(text: str) -> list[Page]:
    """For a name that someone has typed, in whatever case, and with or without its underscores."""
    return pages_for(text) or pages_for(_names().get(_folded(text), ""))


def _folded(name: str) -> str:
    return re.sub(r"[-_ ]", "", name).lower()


def _names() -> dict[str, str]:
    calls = (name for entry in ENTRIES.values() for name in (entry.cpp, entry.name))
    others = (name.rpartition(".")[2] for row in ROWS for name in row[:2] if name)
    manual = (*term_pages(), *finding_pages(), *advice_pages())
    return {_folded(name): name for name in (*others, *manual, *structs(), *enumerations(), *calls)}


def _open_calls(before: str) -> Iterator[str]:
    """The calls whose brackets are open at the end of a text, innermost first."""
    before, depth = before[-CONTEXT_CHARACTERS:], 0
    for index in reversed(range(len(before))):
        depth += (before[index] == ")") - (before[index] == "(")
        if depth < 0 and (callee := CALLEE.search(before[: index + 1].rpartition("\n")[2])):
            yield callee[1]
        depth = max(depth, 0)


def pages_at(before: str, after: str, cpp: bool) -> list[Page]:
    """For a cursor between two texts: the name under it, else the call around it, else the nearest on its line."""

    def may_be_ours(name: str) -> bool:
        """A bare word such as `copy` or `block` is the user's own, unless it is a term in capitals, as `UB` is."""
        return bool(re.search(r"\.|::|->", name)) or name[0].isupper() or (cpp and name.startswith(("acl", "__")))

    start = before.rpartition("\n")[2][-CONTEXT_CHARACTERS:]
    names = list(NAME.finditer(start + after[:CONTEXT_CHARACTERS].partition("\n")[0]))
    under = [name[0] for name in names if name.start() <= len(start) <= name.end()]
    ahead = [name[0] for name in names if name.start() > len(start)]
    behind = [name[0] for name in reversed(names) if name.end() < len(start)]
    candidates = filter(may_be_ours, (*under, *_open_calls(before), *ahead, *behind))
    return next(filter(None, (pages_for(name, cpp) for name in candidates)), [])


def unknown(text: str) -> str:
    """What to say of a name that has no page."""
    names, wanted = _names(), _folded(re.split(r"\.|::", text)[-1][:100])
    similar = ", ".join(names[name] for name in get_close_matches(wanted, names, 4, 0.7))
    hint = f"did you mean {similar}?" if similar else "try data_copy, DataCopy, race or MTE2"
    return f"no call, finding or term is named {text[:100]!r}; {hint}"

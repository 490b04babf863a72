"""C++, as messages and the editor know it."""

import re
from functools import cache

from emulator.frontends.cpp.constants import find_constants, replace_constants
from emulator.trace.language import NAMESPACE, Constant, Language

WORD = re.compile(rf"({NAMESPACE})?\b([A-Za-z][A-Za-z0-9]*(?:_[a-z0-9]+)*)\b(\.(?=[A-Z]))?")
# These are the names of calls only after `api::`, or as the subject of a sentence.
NOT_ENGLISH = re.compile(
    r".*[_\d].*|(?:mul|sub|div|max|min)s|mul|div|exp|ln|r?sqrt|relu|axpy|[ed][ne]que|mmad|fixpipe|brcb|gatherb"
)
AS_SUBJECT = re.compile(
    r"'s\b| (?:at line|on [A-Z]|reads|writes|gets|takes|does|needs|has|works|runs|cannot|may|is not em)"
)
ARTICLE = re.compile(r"\b(?:an?|the|this|that|each|its|one|atomic) $")
OTHER_NAMES = {
    "float16": "half",
    "float32": "float",
    "int4": "int4b_t",
    "bfloat16": "bfloat16_t",
    **{f"{sign}int{bits}": f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "QuantModes": "QuantMode_t",
    "SelMode": "SELMODE",
    "PipeID": "pipe_t",
    "True": "true",
    "False": "false",
}
FIELDS = {"step_k_a": "stepKa", "step_k_b": "stepKb", "db_l0a": "dbL0A", "db_l0b": "dbL0B", "db_l0c": "dbL0C"}
# Calls that have an older or a newer name too.
ALIASES = {
    "Compares": "compare_scalar",
    "DisableDmaAtomic": "set_atomic_none",
    "Fill": "init_const_value",
    "MulAddRelu": "fused_mul_add_relu",
    "ArithProgression": "arange",
    "BroadCast": "broadcast",
    "PRINTF": "printf",
}
# Calls whose first arguments in Python are a template's in C++.
TEMPLATES = re.compile(r"\b(SetFlag|WaitFlag|PipeBarrier|FetchEventID|AllocEventID|ReinterpretCast)\(([\w:]+)(?:, )?")
# The compiler fills each new variable with bytes of 0xAA. These are the integers of 64 and 32 bits that they make.
NEVER_SET = tuple(
    int.from_bytes(b"\xaa" * size, "little", signed=signed) for size in (8, 4) for signed in (False, True)
)
PHRASES = {
    r"GetTPipePtr\(\)\.": "GetTPipePtr()->",
    r"\bpipe_t::|\badv\.": "",
    r"CrossCoreSetFlag\(id, (\d), pipe\)": r"CrossCoreSetFlag<\1, pipe>(id)",
    r"(CrossCoreWaitFlag\(\w+), [^()]*\)": r"\1)",
    r"DataCacheCleanAndInvalid\(([\w:]+), ": r"DataCacheCleanAndInvalid<T, \1>(",
    r"value\.cast\(dtype\)": "static_cast",
    "|".join(f"{number:,}|{number}" for number in NEVER_SET): r"\g<0> (the value of a variable that was never set)",
}
KINDS = {
    "AIV_ONLY": "__vector__",
    "AIC_ONLY": "__cube__",
    "MIX_AIV_1_0": "__mix__(0, 1)",
    "MIX_AIC_1_0": "__mix__(1, 0)",
}


@cache
def _calls() -> dict[str, str]:
    from emulator.api.registry import ENTRIES  # Late, as the interface knows a language before it needs numpy.

    return {entry.name: entry.cpp for entry in reversed(ENTRIES.values())}


def python_names() -> dict[str, str]:
    """By each name that a call has in C++."""
    return {cpp: name for name, cpp in _calls().items()} | ALIASES


@cache
def _parameters() -> frozenset[str]:
    """The names of the calls' parameters, and of the fields of their structs."""
    from emulator.frontends.cpp.program.api_lookup import parameter_names

    return parameter_names()


def _camel_case(name: str) -> str:
    return re.sub(r"_(.)", lambda letter: letter[1].upper(), name)


def _spelled(found: re.Match[str]) -> str:
    marked, word, dot = found.groups()
    text, (start, end) = found.string, found.span()
    is_subject = AS_SUBJECT.match(text, end) and not ARTICLE.search(text[max(start - 8, 0) : start])
    if word in _calls() and (marked or is_subject or NOT_ENGLISH.fullmatch(word)):
        return _calls()[word] + (dot or "")
    if marked or word in ("True", "False"):
        return OTHER_NAMES.get(word, word) + ("::" if dot else "")
    if "_" in word and word in _parameters():
        return _camel_case(word) + (dot or "")
    return found[0]


class Cpp(Language):
    name = lexer = "cpp"
    suffixes = (".asc", ".cpp", ".cc", ".cxx", ".cce", ".h", ".hpp")
    namespace = "AscendC::"
    comment = "//"
    pads_arrays = True

    def call(self, name: str) -> str:
        return _calls().get(name, name)

    def field(self, name: str) -> str:
        return FIELDS.get(name) or _camel_case(name)

    def message(self, text: str) -> str:
        text = TEMPLATES.sub(r"\1<\2>(", WORD.sub(_spelled, text))
        for pattern, words in PHRASES.items():
            text = re.sub(pattern, words, text)
        return text

    def kernel_type_help(self, kernel_type: str) -> str:
        return f"declare the kernel {KINDS.get(kernel_type, kernel_type)}, or __mix__(1, 2) for both kinds"

    def statements(self, source: str) -> list[tuple[int, int, int]]:
        from emulator.frontends.cpp.statements import Statements  # Late, as for the registry.

        return Statements("", source).spans()

    def constants(self, source: str) -> dict[str, Constant]:
        return find_constants(source)

    def with_constants(self, source: str, values: dict[str, str]) -> str:
        return replace_constants(source, values)


CPP = Cpp()

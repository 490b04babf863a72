"""Turns what the compiler and the linker print into a few lines, at the user's own."""

import os
import re
from collections.abc import Collection
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from emulator.frontends.cpp.compiler.toolchain import our_files
from emulator.frontends.cpp.language import python_names
from emulator.frontends.cpp.text import code_only

DIAGNOSTIC = re.compile(r"^(.+?):(\d+):\d+: (?:fatal )?(error|note): (.*)$", re.MULTILINE)
UNKNOWN = re.compile(
    r"(?:no (?:member|type|template) named|use of undeclared identifier|unknown type name|unknown template name"
    r"|explicit specialization of undeclared template \w+) '(\w+)'|'([\w/.]+)' file not found"
)
OUR_WORDS = {
    r"static assertion failed due to requirement '[^']*emu::[^']*': ": "",
    r"implicit instantiation of undefined template 'emu::Type<(.*)>'": r"a tensor cannot hold \1",
    r"no matching function for call to object of type '[^']*Bound<[^']*'": "the kernel does not take these arguments",
    r"\nsubstitution failure[^\n]*lambda[^\n]*": "",
    r"(?:emu::)?(Local|Global)<": r"\1Tensor<",
    r"(?:emu::)?Count\b(?:' \(aka '[\w ]+'\))?": "integer'",
    r"\b_Float16\b": "half",
    r"\b__bf16\b": "bfloat16_t",
    r" \(aka '[^']*'\)|AscendC::|emu::|emu_host::": "",
    r"integer''": "integer'",
    r"Launcher::AnyPointer<(.*?)>": r"\1",
}
# What to do about a message that has this pattern.
HELP = {
    r"'(?:torch|ATen|c10|torch_npu|pybind11)/.*' file not found": (
        "PyTorch's own build is not emulated: call the kernel from Python, with ascendc.load and torch tensors"
    ),
    r"' file not found": "name its folder with -I, or with include= in ascendc.load",
    r"(?:identifier|type name) '(?:ORIG_)?DTYPE_\w+'": (
        "an operator's build defines it: give it with -D, as in -DDTYPE_X=half, or with defines= in ascendc.load"
    ),
    r"'EmuDefaultTiling'": "include the struct's header, and name it with REGISTER_TILING_DEFAULT(ItsName)",
    r"(?s)^no matching function.*'LocalTensor' against 'GlobalTensor'": (
        "the vector unit works only in UB: DataCopy the data to a LocalTensor, and compute there"
    ),
    r"binary expression \(.*GlobalTensor<": (
        "the vector unit works only in UB: DataCopy the data to a LocalTensor, and compute there"
    ),
    r"binary expression \(.*LocalTensor<": (
        "compute with calls, such as Add(dst, a, b, count) or Muls(dst, a, 2.0f, count);"
        " tensor[i] is the tensor from i on, and its element is tensor.GetValue(i)"
    ),
    r"(?s)^no viable overloaded '='.*from '(?!\w+Tensor)[^']*' to 'const \w+Tensor<": (
        "tensor[i] is the tensor from i on: write one element with SetValue(i, value), or many with Duplicate"
    ),
    r"^no viable conversion from 'Expression<": (
        "a result needs a place in UB: take a tensor from a queue or a TBuf, and call Mul(dst, a, b, count) or its like"
    ),
    r"^no viable conversion from '\w+Tensor<\w+>' to '(?!\w+Tensor)": (
        "tensor[i] is the tensor from i on: read one element with GetValue(i)"
    ),
    r"(?s)call to '(?:AllocTensor|DeQue|Get)'.*couldn't infer": "name the type of its elements, as in DeQue<half>()",
    r"from '(?:half' to 'bfloat16_t|bfloat16_t' to 'half)' is not allowed": "convert it to float first",
}
IN_ASCENDC = "write AscendC::{name}, or put `using namespace AscendC;` after the includes"
# By the start of our headers' paths. The first whose text has a name says how to reach it.
REACHED_BY = {
    "basic/|adv/": IN_ASCENDC,
    "matmul/": 'Matmul and its types need #include "lib/matmul_intf.h", and are in the namespace AscendC',
    "host/(?:matmul_tilers|platform)|generated/tiler_enums": (
        'the tilers need #include "tiling/tiling_api.h", and are in the namespaces matmul_tiling and platform_ascendc'
    ),
    "generated/": IN_ASCENDC,
}
MENTIONED_ONLY = {"Address", "Get", "Reduce", "Size"}  # Our headers use these words for something else.
WITH_SCALAR = {"Sub": "use Adds with its negative", "Div": "use Muls with its reciprocal"}
MAX_ERRORS = 4


class BuildError(Exception):
    def __init__(self, message: str, file: str = "", line: int = 0, unsupported: str = "") -> None:
        super().__init__(message)
        self.file, self.line = file, line
        self.unsupported = unsupported  # A name that the vendor has, and we lack.
        self.missing_headers: list[str] = []


@cache
def vendor_names(with_members: bool = False) -> frozenset[str]:
    _, free, members = Path(__file__).with_name("vendor_names.txt").read_text().split("\n\n")
    return frozenset(free.split() + members.split() * with_members)


def _is_vendors(name: str, message: str) -> bool:
    if owner := re.search(r"' in (?:namespace )?('.*?')", message):
        return "AscendC" in owner[1] and name in vendor_names(with_members=True)
    prefixes = (
        "acl",
        "ACL_",
        "ASCENDC_",
        "kernel_tiling/",
        "tiling/",
        "register/",
        "asc_",
        "lib/",
        "adv_api/",
        "basic_api/",
        "simt_api/",
        "c_api/",
        "kernel_operator_",
        "hccl/",
        "Hccl",
        "HCCL_",
    )
    return name in vendor_names() or name.startswith(prefixes)


def _plain(message: str) -> str:
    for pattern, words in OUR_WORDS.items():
        message = re.sub(pattern, words, message)
    return message


def _with_fix(message: str) -> str:
    """For the common mistakes of a first kernel."""
    if help := next((help for pattern, help in HELP.items() if re.search(pattern, message)), None):
        first = message.splitlines()[0].replace("unknown type name 'EmuDefaultTiling'", "the tiling struct is unknown")
        return f"{first}\nhelp: {help}"
    scalar = r"call to '(Add|Mul|Max|Min|Sub|Div)'.*'LocalTensor<\w+>' against '(half|float|double|u?int\w*|short)'"
    if found := re.search(scalar, message, re.DOTALL):
        fix = WITH_SCALAR.get(found[1], f"use {found[1]}s")
        return f"{message.splitlines()[0]}\nhelp: {found[1]} takes two tensors; for a number, {fix}"
    ours = r"namespace 'AscendC'|'(?:TQue|TBuf|TPipe|\w+Tensor).*"
    message = message.rstrip()
    if found := re.fullmatch(rf"(?:no member named|use of undeclared identifier) '(\w+)'(?: in (?:{ours}))?", message):
        names = {_folded(name): name for name in python_names()}
        wanted = _folded(found[1]).replace("queue", "que")
        for nearest in get_close_matches(wanted, names, 1, 0.75 if " in " in message else 1):
            return f"{message}; did you mean '{names[nearest]}'?"
    return message


def _folded(name: str) -> str:
    return name.replace("_", "").lower()


def _how_to_reach(name: str, message: str) -> str:
    """For a name of the vendor's that our headers have, so that only its namespace or its header is missing."""
    if f"did you mean 'AscendC::{name}'" in message:
        return IN_ASCENDC.format(name=name)
    if name in MENTIONED_ONLY or not (name in vendor_names() or re.match("Matmul|REGIST_MATMUL|TCubeTiling", name)):
        return ""
    help = next((help for headers, help in REACHED_BY.items() if name in _words_in(headers)), "")
    is_qualified = " in " in message
    return "" if is_qualified and "#include" not in help else help.format(name=name)


@cache
def _words_in(headers: str) -> frozenset[str]:
    texts = (code_only(text) for file, text in our_files().items() if re.match(f"include/(?:{headers})", file))
    return frozenset(word for text in texts for word in re.findall(r"\w+", text))


def compile_error(output: str, users_files: Collection[str]) -> BuildError:
    groups: list[list[tuple[str, int, str]]] = []  # Each error, with its notes.
    for file, line, kind, message in DIAGNOSTIC.findall(output):
        if kind == "error":
            groups.append([])
        if groups:
            groups[-1].append((os.path.normpath(file), int(line), message))
    errors: dict[tuple[str, int], str] = {}
    for group in groups:
        file, line, _ = next((each for each in group if each[0] in users_files), ("", 0, ""))
        message = group[0][2]
        unknown = UNKNOWN.search(message)
        if unknown and not errors and (help := _how_to_reach(unknown[1] or "", message)):
            return BuildError(f"{message.partition(';')[0]}\nhelp: {help}", file, line)
        if unknown and not errors and _is_vendors(name := unknown[1] or unknown[2], message):
            return BuildError(f"{name} is not emulated", file, line, name)
        if file or not errors:
            errors.setdefault((file, line), _with_fix(_plain(message + _reason(group))))
    if not errors:
        return BuildError(f"the compiler failed: {output.strip()[-2000:]}")
    ((file, line), first), *others = list(errors.items())[:MAX_ERRORS]
    more = "".join(f"\n{os.path.basename(other)}:{its}: {message.splitlines()[0]}" for (other, its), message in others)
    return BuildError(first + more, file, line)


def _reason(group: list[tuple[str, int, str]]) -> str:
    """Why the candidates of a call do not fit, for the one or two that come nearest."""
    reasons = [found[1] for _, _, note in group[1:] if (found := re.match(r"candidate [^:]*: (.*)", note))]
    by_type = [reason for reason in reasons if not reason.startswith("requires")]
    wanted = re.findall(r"requires (?:at \w+ )?(single|\d+) arg", " ".join(reasons))
    counts = sorted({int(count.replace("single", "1")) for count in wanted})
    if by_type:
        by_type.sort(key=lambda reason: "could not match" in reason)
        return "".join(f"\n{reason}" for reason in list(dict.fromkeys(by_type))[:2])
    return f"; it takes {' or '.join(map(str, counts))} argument{'s' * (counts != [1])}" if counts else ""


def link_error(output: str) -> BuildError:
    missing = re.findall(r"undefined symbol: (.*)", output)
    if any(name.lstrip("_") == "main" for name in missing):
        return BuildError(
            "there is no main: add the file that launches the kernel, as in: ascend-tui kernel.cpp main.cpp\n"
            "help: or launch it from a Python script, with ascendc.load; `ascend-tui doc ascendc` shows how"
        )
    if missing:
        return BuildError(f"no file defines {_plain(missing[0])}: add the one that does to the command")
    if twice := re.search(r"duplicate symbol(?: definition)?: (.*)", output):
        return BuildError(f"two files define {_plain(twice[1])}")
    return BuildError(f"the linker failed: {output.strip()[-2000:]}")

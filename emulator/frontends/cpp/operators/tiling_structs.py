"""The structs that host code declares with BEGIN_TILING_DATA_DEF, for the kernel.

The kernel does not include the host's headers. As the vendor's build does, we give it the structs alone. They are taken
from the text, so that this works for host code that we cannot compile.
"""

import re
from collections.abc import Iterable

from emulator.frontends.cpp.text import code_only

BLOCK = re.compile(r"\bBEGIN_TILING_DATA_DEF\s*\(\s*(\w+)\s*\)(.*?)\bEND_TILING_DATA_DEF\b", re.DOTALL)
REGISTERED = re.compile(r"\bREGISTER_TILING_DATA_CLASS\s*\(\s*(\w+)\s*,\s*(?:\w+::)*(\w+)\s*\)")
CONSTANT = re.compile(
    r"\bconst(?:expr)?\s[\w\s:]*?\b(\w+)\s*=\s*([^;{}]+);|^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+(\S.*)$", re.MULTILINE
)
ARRAY_LENGTH = re.compile(r"(TILING_DATA_FIELD_DEF_ARR\s*\([^,]*,)([^,]*),")
NESTED = re.compile(r"(TILING_DATA_FIELD_DEF_STRUCT\s*\()\s*(?:optiling::)?(\w+)")
NAME = re.compile(r"(?:\w+::)*\b([A-Za-z_]\w*)")


class TilingStructs:
    def __init__(self, texts: Iterable[str]) -> None:
        code = "\n".join(map(code_only, texts))
        self._bodies: dict[str, str] = dict(reversed(BLOCK.findall(code)))
        self._registered: dict[str, str] = dict(REGISTERED.findall(code))
        found = CONSTANT.findall(code) if self._bodies else []
        self._constants = {name or macro: value or text for name, value, macro, text in reversed(found)}

    def __bool__(self) -> bool:
        return bool(self._bodies)

    def for_key(self, operator: str, key: int) -> str:
        """The struct that GET_TILING_DATA gives. Without the operator's name, the first that is registered serves."""
        names = {folded(name): struct for name, struct in self._registered.items() if struct in self._bodies}
        operator = folded(operator) if folded(operator) in names else min(names, key=len, default="")
        return names.get(f"{operator}{key}") or names.get(operator) or next(iter(self._bodies))

    def _spelled_out(self, expression: str, depth: int = 8) -> str:
        """The kernel may have constants of the same names, so their values take their place."""

        def value(found: re.Match[str]) -> str:
            known = depth and found[1] in self._constants
            return f"({self._spelled_out(self._constants[found[1]], depth - 1)})" if known else found[0]

        return " ".join(NAME.sub(value, expression).split())

    def declarations(self, wanted: Iterable[str], own: Iterable[str]) -> str:
        """The structs that are wanted, after those that they hold. The kernel declares its `own` by itself."""
        texts: dict[str, str] = {}
        seen = set()

        def declare(name: str) -> None:
            if name in self._bodies and name not in seen:
                seen.add(name)
                body = ARRAY_LENGTH.sub(lambda it: f"{it[1]} {self._spelled_out(it[2])},", self._bodies[name])
                for _, inner in NESTED.findall(body):
                    declare(inner)
                body = NESTED.sub(r"\1\2", body)
                texts[name] = f"BEGIN_TILING_DATA_DEF({name}){body}END_TILING_DATA_DEF;\n"

        for name in sorted(wanted):
            declare(name)
        shared = "".join(f"using emu_host::{name};\n" for name in texts if name not in own)
        return f"namespace emu_host {{\n{''.join(texts.values())}}}\n{shared}"


def folded(name: str) -> str:
    """AddCustom and add_custom are the same."""
    return name.replace("_", "").lower()

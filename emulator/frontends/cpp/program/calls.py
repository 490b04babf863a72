"""Turns a call's signature into a function that runs its records.

A signature is Python source with placeholders, as in `!add($t,$t,$t,$i,)`. It begins with `!` if the result is dropped,
`?` if it is the reply, and `=` if it is kept under a handle. A record has its id, its site, the scalar work before it,
that handle, and then the words for the placeholders.
"""

import ast
import re
import struct
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any

from emulator.frontends.cpp.program import api_lookup
from emulator.frontends.cpp.program.channel import encode
from emulator.frontends.cpp.program.objects import Objects
from emulator.trace.recorder import recorder
from emulator.trace.values import Site

# By placeholder: its words, and the expression that reads it.
READERS = {
    "i": (1, "{0}"),
    "u": (1, "{0} + (1 << 64)"),
    "f": (1, "as_float(as_bits({0}))[0]"),
    "o": (1, "objects[{0}]"),
    "t": (2, "(objects[{0}].view({1}) if {1} else objects[{0}])"),
    "y": (2, "thread.blob[{0} : {0} + {1}]"),
    "s": (2, "thread.blob[{0} : {0} + {1}].decode(errors='replace')"),
}
RESULTS = {"!": "{}", "?": "thread.reply = encode({})", "=": "objects[words[at + 3]] = {}"}
TEMPLATE = """
def run(words, at, thread):
    go_to(sites[words[at + 1]], words[at + 2])
    objects = thread.objects
    {statement}
    return at + {length}
"""


class Thread:
    """The host or one core, with the batch that it is at."""

    __slots__ = ("blob", "data", "objects", "reply")

    def __init__(self) -> None:
        self.objects = Objects()
        self.data = self.blob = self.reply = b""


# Runs the record at an index of the words, and gives the index of the next.
Handler = Callable[[list[int], int, Thread], int]


class CallCompiler:
    def __init__(self, sites: Mapping[int, Site], services: Mapping[str, object]) -> None:
        """The name `acl.malloc` is the attribute `malloc` of the service `acl`."""
        self._services = services
        self._scope: dict[str, Any] = {"go_to": recorder.go_to, "sites": sites, "encode": encode}
        self._scope |= {"as_float": struct.Struct("d").unpack, "as_bits": struct.Struct("q").pack}
        self._length = 0

    def compile(self, signature: str) -> Handler:
        kind, text = signature[0], re.sub(r"\$(\w)", r"_\1", signature[1:])
        name, _, arguments = text.partition("(")
        parsed = ast.parse(f"call({arguments}", mode="eval").body
        assert isinstance(parsed, ast.Call)
        self._length = 4 if kind == "=" else 3
        if name.startswith("."):
            owner = self._expression(parsed.args.pop(0))
            expression = f"{owner}{name}({self._arguments(parsed, None)})"
        else:
            expression = self._call(name, parsed)
        exec(TEMPLATE.format(statement=RESULTS[kind].format(expression), length=self._length), self._scope)
        handler: Handler = self._scope.pop("run")
        return handler

    def _find(self, name: str) -> Any:
        service, _, attribute = name.partition(".")
        return getattr(self._services[service], attribute) if service in self._services else api_lookup.find(name)

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self._scope)}"
        self._scope[name] = value
        return name

    def _call(self, name: str, node: ast.Call) -> str:
        target = self._find(name)
        if isinstance(target, type) and issubclass(target, Enum):
            value = ast.literal_eval(node.args[0])
            if value in list(target):
                return self._constant(target(value))
        return f"{self._constant(target)}({self._arguments(node, target)})"

    def _arguments(self, node: ast.Call, target: Any) -> str:
        """The placeholders are read in the order of the text."""
        given: list[ast.expr | ast.keyword] = [*node.args, *node.keywords]
        return ", ".join(
            f"{api_lookup.keyword(target, each.arg or '') if target else each.arg}={self._expression(each.value)}"
            if isinstance(each, ast.keyword)
            else self._expression(each)
            for each in given
        )

    def _expression(self, node: ast.expr) -> str:
        match node:
            case ast.Name(name) if name.startswith("_"):
                count, reader = READERS[name[1]]
                self._length += count
                return reader.format(*(f"words[at + {index}]" for index in range(self._length - count, self._length)))
            case ast.Name(name):
                return self._constant(self._find(name))
            case ast.Call(function):
                return self._call(ast.unparse(function), node)
            case ast.List(items):
                return f"[{', '.join(map(self._expression, items))}]"
        return ast.unparse(node)

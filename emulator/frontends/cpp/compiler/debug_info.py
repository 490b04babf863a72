"""Reads the debug information in LLVM's text form: where an instruction is, and how a variable is laid out."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

NODE = re.compile(r"^(!\d+) = (?:distinct )?(.*)$", re.MULTILINE)
FIELD = re.compile(r'(\w+): ("[^"]*"|!DIExpression\([^)]*\)|[^,)]+)')
TRANSPARENT = {"typedef", "const_type", "volatile_type", "restrict_type", "atomic_type", "template_alias"}
FLOATS = {"_Float16": "float16", "__bf16": "bfloat16", "float": "float32", "double": "float64"}
MAX_DEPTH = 4
MAX_ITEMS = 64


@dataclass(frozen=True)
class Shape:
    """How the bytes of a value are shown."""

    kind: Literal["number", "bool", "enum", "tensor", "object", "pointer", "reference", "struct", "array", "opaque"]
    size: int
    name: str  # A number's dtype; otherwise the type as the user knows it.
    parts: tuple[tuple[str, int, "Shape"], ...] = ()  # Names and offsets. A pointer's one part is what it points at.
    members: tuple[tuple[int, str], ...] = ()  # Of an enum.


def unquoted(text: str) -> str:
    data = re.sub(
        rb"\\(\\|[0-9A-F]{2})",
        lambda it: it[1] if len(it[1]) == 1 else bytes.fromhex(it[1].decode()),
        text[1:-1].encode(),
    )
    return os.fsdecode(data)


def without_template(name: str) -> str:
    return name if name.startswith("operator") else name.partition("<")[0]


class DebugInfo:
    def __init__(self, text: str) -> None:
        self._text = text
        self._nodes = dict(NODE.findall(text))
        self._fields: dict[str, dict[str, str]] = {}
        self._files: dict[str, str] = {}
        self._shapes: dict[tuple[str, int], Shape] = {}

    def __getitem__(self, node: str) -> dict[str, str]:
        if node not in self._fields:
            self._fields[node] = dict(FIELD.findall(self._nodes.get(node, "")))
        return self._fields[node]

    def items(self, node: str | None) -> list[str]:
        return re.findall(r"!\d+", self._nodes.get(node or "", ""))

    def name(self, node: str) -> str:
        return unquoted(self[node].get("name", '""'))

    def file(self, node: str) -> str:
        """The file that a scope or a declaration is in."""
        file = self[node].get("file", "")
        if file not in self._files:
            parts = (unquoted(self[file].get(part, '""')) for part in ("directory", "filename"))
            self._files[file] = os.path.normpath(os.path.join(*parts))
        return self._files[file]

    def template_numbers(self, node: str) -> dict[str, int]:
        """The values of a function's or a class's template parameters that are plain numbers."""
        values = {self.name(each): self[each].get("value", "") for each in self.items(self[node].get("templateParams"))}
        numbers = {name: value.partition(" ")[2] for name, value in values.items() if name}
        truths = {"true": True, "false": False}
        return {
            name: truths[text] if text in truths else int(text)
            for name, text in numbers.items()
            if re.fullmatch(r"-?\d+|true|false", text)
        }

    def type_arguments(self, function: str) -> list[Shape]:
        """The first of each instance of a function template."""
        lists = re.findall(rf'!DISubprogram\(name: "{function}<.*templateParams: (!\d+)', self._text)
        return [self.shape(self[self.items(each)[0]].get("type"), 2 * MAX_DEPTH) for each in lists]

    @cached_property
    def constants(self) -> list[tuple[str, int]]:
        """Each constant that the compiler has folded away, with its bits."""
        found = re.findall(
            r"Expression\(var: (!\d+), expr: !DIExpression\(DW_OP_constu, (\d+), DW_OP_stack", self._text
        )
        return [(variable, int(bits)) for variable, bits in found]

    def shape(self, node: str | None, depth: int = MAX_DEPTH) -> Shape:
        if not node or node == "null":
            return Shape("opaque", 0, "void")
        if (node, depth) not in self._shapes:
            self._shapes[node, depth] = self._shape(node, depth)
        return self._shapes[node, depth]

    def _shape(self, node: str, depth: int) -> Shape:
        fields, name = self[node], self.name(node)
        tag, size = fields.get("tag", "").removeprefix("DW_TAG_"), int(fields.get("size", 0)) // 8
        if tag in TRANSPARENT:
            return self.shape(fields.get("baseType"), depth)
        if encoding := fields.get("encoding"):
            if name == "bool":
                return Shape("bool", 1, name)
            if name in FLOATS or (size <= 8 and "float" not in encoding):
                return Shape("number", size, FLOATS.get(name, f"{'u' if 'unsigned' in encoding else ''}int{8 * size}"))
        elif tag in ("pointer_type", "reference_type", "rvalue_reference_type"):
            target = self.shape(fields.get("baseType"), depth if depth == MAX_DEPTH else 0)
            return Shape("pointer" if tag == "pointer_type" else "reference", 8, f"{target.name}*", (("", 0, target),))
        elif tag == "enumeration_type":
            members = [(int(self[each]["value"]), self.name(each)) for each in self.items(fields.get("elements"))]
            return Shape("enum", size, name, members=tuple(members))
        elif tag == "array_type" and depth:
            return self._array(fields, depth)
        elif tag in ("structure_type", "class_type", "union_type") and depth and size:
            return self._struct(node, without_template(name), size, depth)
        return Shape("opaque", size, without_template(name) or "...")

    def _array(self, fields: dict[str, str], depth: int) -> Shape:
        shape = self.shape(fields.get("baseType"), depth - 1)
        for axis in reversed(self.items(fields.get("elements"))):
            count = int(text) if (text := self[axis].get("count", "")).isdigit() else 0
            items = tuple(("", index * shape.size, shape) for index in range(min(count, MAX_ITEMS)))
            shape = Shape("array", count * shape.size, f"{shape.name}[]", items)
        return shape

    def _struct(self, node: str, name: str, size: int, depth: int) -> Shape:
        if self[node].get("identifier") in ('"_ZTSN3emu6TensorE"', '"_ZTSN3emu6ObjectE"'):
            return Shape("tensor" if name == "Tensor" else "object", size, name)
        parts: list[tuple[str, int, Shape]] = []
        for element in self.items(self[node].get("elements")):
            fields = self[element]
            if fields.get("tag") not in ("DW_TAG_member", "DW_TAG_inheritance"):
                continue
            if re.search("Static|BitField|Artificial|Virtual", fields.get("flags", "")):
                continue
            field, offset = self.name(element), int(fields.get("offset", 0)) // 8
            shape = self.shape(fields.get("baseType"), depth - 1 if field else depth)
            if field:
                parts.append((field, offset, shape))
            elif shape.kind in ("tensor", "object") and shape.size == size:
                return Shape(shape.kind, size, name)
            else:  # A base class, or a union without a name.
                parts += [(inner, offset + start, part) for inner, start, part in shape.parts]
        if name == "array" and len(parts) == 1:  # The standard library's.
            return parts[0][2]
        return Shape("struct", size, name or "struct", tuple(parts))

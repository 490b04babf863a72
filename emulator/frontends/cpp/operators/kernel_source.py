"""What the vendor's build puts in front of an operator's kernel: its key, its types and its tiling struct."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from emulator.frontends.cpp.compiler.build import Project, sources_of
from emulator.frontends.cpp.operators.data_types import DATA_TYPES
from emulator.frontends.cpp.operators.tiling_structs import TilingStructs
from emulator.frontends.cpp.text import code_only

DEFAULT_STRUCT = re.compile(r"\bREGISTER_TILING_DEFAULT\s*\(([^()]*)\)")
STRUCT_FOR_KEY = re.compile(r'^\s*REGISTER_TILING_FOR_TILINGKEY\s*\(\s*"([^"]*)"\s*,([^()]*)\)', re.MULTILINE)
KEY_TEST = re.compile(r"\bTILING_KEY_(?:IS|LIST)\s*\(([^()]*)")
DECLARED = re.compile(r"\b(?:struct|class)\s+(?:alignas\s*\(\w+\)\s*)?(\w+)\s*[{:]|\busing\s+(\w+)\s*=")
GIVEN_WORKSPACE = {"GetUserWorkspace": "GivenWorkspace", "SetSysWorkspace": "KeepSysWorkspace"}
GIVEN_WORKSPACE |= {"SetSysWorkspaceForce": "KeepSysWorkspace"}


@dataclass(frozen=True)
class Variant:
    """One way to compile a kernel."""

    operator: str = ""
    key: int = 0
    defines: tuple[str, ...] = ()
    instance: str = ""  # Of a template, with its name.
    cores: str = ""  # A KernelMetaType without its prefix, if the source does not say.
    struct: str = ""  # The name of the one that the key selects.
    fields: str = ""  # The body of a struct, for a kernel that has none.
    is_operator: bool = False


class KernelSource:
    def __init__(self, project: Project, host_texts: Sequence[str]) -> None:
        """Raises BuildError."""
        self.project = project
        self.sources = sources_of(project)
        self._code = "\n".join(map(code_only, self.sources.values()))
        self._structs = TilingStructs(host_texts)
        self._defaults: set[str] = {name.strip() for name in DEFAULT_STRUCT.findall(self._code)}

    @property
    def needs_tiling(self) -> bool:
        """It cannot be compiled until its key is known."""
        return bool(re.search(r"\b(?:GET_TILING_DATA|TILING_KEY_)", self._code))

    @property
    def needs_struct(self) -> bool:
        return not self._defaults and not self._structs and bool(re.search(r"\bGET_TILING_DATA\b", self._code))

    @property
    def selects_by_macros(self) -> bool:
        """Its template keys depend on macros that only the kernel's build has."""
        texts = (text for text in self.sources.values() if "ASCENDC_TPL_SEL" in text)
        return any(re.search(r"ORIG_DTYPE|__CCE_AICORE__|__NPU_ARCH__|FORMAT_", text) for text in texts)

    def keys(self) -> list[int] | None:
        """The tiling keys that it has code for, if the text alone can tell."""
        tests = [each.strip().rstrip("uUlL") for found in KEY_TEST.findall(self._code) for each in found.split(",")]
        is_plain = tests and all(map(str.isdigit, tests)) and "TILING_KEY_VAR" not in self._code
        return sorted(set(map(int, tests))) if is_plain else None

    def for_variant(self, variant: Variant) -> Project:
        code, defines = self._code, [*variant.defines, *self.project.defines]
        macros = {"TILING_KEY_VAR": f"{variant.key}ULL", "ASCENDC_TPL_KERNEL": "1"}
        macros |= GIVEN_WORKSPACE if variant.is_operator else {}
        lines = ['#include "host/tiling_data.h"'] * (variant.is_operator or self.needs_tiling)
        if struct := self._struct(variant, lines):
            macros["EMU_TILING"] = struct
        if variant.cores:
            macros["__global__"] = f"EMU_KERNEL_WITH(KERNEL_TYPE_{variant.cores})"
        # Host code in the same files may have DT_FLOAT as a member of an enum.
        if re.search(r"\b(?:ORIG_DTYPE|DT|FORMAT)_[A-Z]", code) and not re.search(r"\b(?:ge|DataType)::DT_", code):
            lines.append('#include "generated/type_numbers.h"')
            macros |= _original_types(defines)
        lines += [f"#undef {name}\n#define {name} {value}" for name, value in macros.items()]
        python_exports = [variant.instance] if variant.instance else []
        return replace(self.project, defines=defines, python_exports=python_exports, preamble="\n".join(lines) + "\n")

    def _struct(self, variant: Variant, lines: list[str]) -> str:
        """The type of GET_TILING_DATA, or "" to leave it to the registration in its scope. Adds what declares it."""
        if self._structs:
            default = self._structs.for_key(variant.operator, variant.key)
            own = {name for names in DECLARED.findall(self._code) for name in names}
            lines.append(self._structs.declarations({default, *re.findall(r"\w+", self._code)}, own))
            if not self._defaults:
                return variant.struct or f"emu_host::{default}"
        if variant.fields:
            return self._from_fields(variant.fields, lines)
        if variant.struct or len(self._defaults) != 1:
            return variant.struct
        (struct,) = self._defaults
        for text in self.sources.values():
            for test, other in STRUCT_FOR_KEY.findall(text):
                struct = f"std::conditional_t<({test}), {other.strip()}, {struct}>"
        return struct

    def _from_fields(self, fields: str, lines: list[str]) -> str:
        """The kernel may call it by the name that its host code gave it."""
        declared = {name for names in DECLARED.findall(self._code) for name in names}
        declared |= set(re.findall(r"\b(?:typename|class)\s+(\w+)", self._code))
        named = set(re.findall(r"(?<![:\w])([A-Z]\w*Tiling(?:Data)?)(?=\s*[*&]|\s+\w+\s*[;,)=])", self._code))
        names = sorted(name for name in named - declared if not re.match(r"TCube|SoftMax|MatmulApi", name))
        lines.append(f"struct {names[0] if names else 'EmuTilingData'} {fields};")
        return names[0] if names else "EmuTilingData"


def _original_types(defines: Sequence[str]) -> dict[str, str]:
    """ORIG_DTYPE_X follows from DTYPE_X."""
    given = {name: value for define in defines for name, _, value in [define.partition("=")]}
    numbers = {kind.cpp: f"DT_{kind.name}" for kind in DATA_TYPES}
    return {
        f"ORIG_{name}": numbers[value]
        for name, value in given.items()
        if name.startswith("DTYPE_") and value and value in numbers and f"ORIG_{name}" not in given
    }

"""The parts of the high-level API's headers that follow from Python's tables."""

import re
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

from emulator.api.adv import params, tiling
from emulator.api.adv.sizes import FACTORS
from emulator.api.registry import ENTRIES, adv
from emulator.api.tiling_struct import Field, Struct
from emulator.frontends.cpp.language import OTHER_NAMES
from emulator.isa.vector.functions import FUNCTIONS

RENAMED = {"SoftmaxTiling": "SoftMaxTiling", "QuantConfig": "AscendQuantConfig"}
WITH_CONSTRUCTOR = {"SoftmaxConfig", "QuantConfig", "PadParams", "UnPadParams"}  # The others are aggregates.
SIGNED = {"pad_value", "a_length"}
# The fields of a tiling that the emulator reads. Only these are sent with a call.
READ = re.compile(
    r"src_(m|k|height|width|ori_width)|(original_)?[bsh]_length|reciprocal_of_h_length|loop_round|(main|tail)_bs_length"
    r"|mean_var_size|[ngd]|hw(_align_size)?|param[0-3]"
)
OWN_FORMS = {"exp", "power", "quant", "swiglu", "swish", "clamp_max", "clamp_min"}
OWN_SIZES = {
    "quant",
    "power",
    "swiglu",
    "gelu",
    "faster_gelu",
    "faster_gelu_v2",
    "silu",
    "swish",
    "clamp_max",
    "clamp_min",
}
# With those for several devices, a file gets as far as its first such call, which is then named as unsupported.
OTHER_HEADERS = "adv_api/kernel_api.h lib/kernel_api.h kernel_event.h lib/hccl/hccl.h adv_api/hccl/hccl.h"
FOLDERS = {
    adv.MATH: "math index",
    adv.ACTIVATIONS: "activation",
    adv.SOFTMAX: "activation",
    adv.NORMS: "normalization",
    adv.REDUCTIONS: "reduce",
    adv.QUANTISATION: "quantization",
    adv.SORTING: "sort",
    adv.FILTERS: "filter select",
    adv.LAYOUTS: "pad transpose",
}


def _camel(name: str) -> str:
    return re.sub(r"_(.)", lambda letter: letter[1].upper(), name)


def _own(module: Any) -> list[Any]:
    return [kind for kind in vars(module).values() if isinstance(kind, type) and kind.__module__ == module.__name__]


def _writer(kind: type, names: list[str]) -> str:
    values = ", ".join(f"it.{_camel(name)}" for name in names)
    return (
        "static void WriteFields(const void* source, int64_t) {\n"
        f"[[maybe_unused]] auto& it = *static_cast<const {RENAMED.get(kind.__name__, kind.__name__)}*>(source);\n"
        f'emu::Arg::WriteStruct("{kind.__name__}", "{",".join(names)}", {{{values}}});\n}}\n'
    )


def _declaration(name: str, default: Any) -> str:
    if isinstance(default, Enum):
        return f"{type(default).__name__} {_camel(name)} = {type(default).__name__}::{default.name}"
    kind = {bool: "bool", float: "float", int: "int32_t" if name in SIGNED else "uint32_t"}[type(default)]
    return f"{kind} {_camel(name)} = {str(default).lower()}"


def _params(kind: Any) -> str:
    name, names = RENAMED.get(kind.__name__, kind.__name__), [field.name for field in fields(kind)]
    declarations = [_declaration(field.name, field.default) for field in fields(kind)]
    text = "".join(f"{each};\n" for each in declarations)
    if kind.__name__ in WITH_CONSTRUCTOR:
        copies = ", ".join(f"{_camel(each)}({_camel(each)})" for each in names)
        text += f"constexpr {name}({', '.join(declarations)}) : {copies} {{}}\n"
    return f"struct {name} {{\n{text}{_writer(kind, names)}}};\n"


def _tiling(kind: type[Struct]) -> str:
    """It has no base class, so that a list of numbers can initialise it."""
    name = RENAMED.get(kind.__name__, kind.__name__)
    types = {
        each: OTHER_NAMES[field.dtype.name] for each, field in kind.struct_fields.items() if isinstance(field, Field)
    }
    text = "".join(
        f"TILING_DATA_FIELD_DEF({'uint32_t' if dtype == 'int32_t' else dtype}, {_camel(each)})\n"
        for each, dtype in types.items()
    )
    writer = _writer(kind, [each for each in types if READ.fullmatch(each)] or [next(iter(types))])
    shared = "".join(
        f"namespace {space} {{ using ::{name}; }}\n" for space in ("AscendC::tiling", "AscendC", "optiling")
    )
    return f"struct alignas(8) {name} {{\n{text}{writer}EMU_TILING_METHODS({name})\n}};\n{shared}"


def _structs() -> str:
    declared = "".join(_params(kind) for kind in _own(params) if is_dataclass(kind))
    return f"#pragma once\n{''.join(map(_tiling, _own(tiling)))}namespace AscendC {{\n{declared}}}\n"


def _functions() -> str:
    return "".join(
        f'EMU_{"BINARY" if len(row.sources) == 2 else "UNARY"}_FUNCTION({ENTRIES[f"adv.{name}"].cpp}, "adv.{name}")\n'
        for name, row in FUNCTIONS.items()
        if name not in OWN_FORMS
    )


def _sizes() -> str:
    names = [name for name in FACTORS if name not in OWN_SIZES and name in (*FUNCTIONS, "axpy")]
    return "".join(f'EMU_ELEMENTWISE_SIZES({ENTRIES[f"adv.{name}"].cpp}, "{name}")\n' for name in names)


def _aliases() -> dict[str, str]:
    """The library has a header for each call, under several names."""
    paths = []
    for entry in ENTRIES.values():
        stem = re.sub("^ascend", "ascend_", entry.cpp.lower())
        for folder in FOLDERS.get(entry.area, "").split():
            paths += [f"{root}{folder}/{stem}.h" for root in ("", "lib/", "adv_api/")]
            paths += [f"lib/{each}/kernel_operator_{stem}_intf.h" for each in (folder, stem)]
    return dict.fromkeys((*paths, *OTHER_HEADERS.split()), '#include "kernel_operator.h"\n')


def library_headers() -> dict[str, str]:
    return {
        "generated/library_structs.h": _structs(),
        "generated/library_functions.inc": _functions(),
        "generated/library_sizes.inc": _sizes(),
        **_aliases(),
    }

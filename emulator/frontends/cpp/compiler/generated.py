"""The headers that follow from Python's tables, so that a new enum or element-wise call needs no C++."""

import re
from enum import IntEnum

from emulator.api import enums
from emulator.api.registry import ENTRIES
from emulator.frontends.cpp.compiler.generated_library import library_headers
from emulator.frontends.cpp.language import OTHER_NAMES
from emulator.frontends.cpp.operators.headers import OPERATOR_ALIASES, operator_headers
from emulator.isa import dtype
from emulator.isa.vector.ops import VECTOR_OPS
from emulator.machine.device import SYSTEM_WORKSPACE_BYTES

# By code, which a tensor's handle carries. Code 0 is for objects that are no tensors.
ELEMENTS = (
    (dtype.void, ()),
    (dtype.int8, ("int8_t", "char", "bool")),
    (dtype.uint8, ("uint8_t",)),
    (dtype.int16, ("int16_t",)),
    (dtype.uint16, ("uint16_t",)),
    (dtype.int32, ("int32_t",)),
    (dtype.uint32, ("uint32_t",)),
    (dtype.int64, ("long", "long long")),
    (dtype.uint64, ("unsigned long", "unsigned long long")),
    (dtype.float16, ("half",)),
    (dtype.bfloat16, ("bfloat16_t",)),
    (dtype.float32, ("float",)),
    (dtype.float64, ("double",)),
    (dtype.int4, ("int4b_t",)),
)
TYPES = tuple(element for element, _ in ELEMENTS)
# The compiler has these built in: outside any namespace, and with members that need no prefix.
BUILT_IN = {"PipeID", "QuantModes", "pad_t", "BatchOutMode", "IterateMode"}
# Only Matmul's header brings these in, so other programs may use the names themselves.
WITH_MATMUL = {"CubeFormat", "LayoutMode", "BatchMode", "IterateOrder", "ScheduleType"}
NOT_ENUMS_IN_CPP = {"MatmulPolicy"}
MORE_MEMBERS = {
    "TPosition": "LCM = VECCALC, SPM = A1, SHM = A1, TSCM = A1",
    "CubeFormat": "ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND",
}
# Other names under which programs include what the precompiled header has already given them.
ALIASES = {
    "acl/acl.h": "acl/acl_base.h acl/acl_rt.h",
    "kernel_operator.h": """
        cpu_debug_launch.h kernel_basic_intf.h kernel_common.h kernel_cube_intf.h kernel_log.h kernel_macros.h
        kernel_tensor.h kernel_tpipe.h kernel_type.h
        kernel_utils.h kernel_vec_intf.h basic_api/kernel_basic_intf.h
        utils/debug/asc_assert.h utils/debug/asc_dump.h utils/debug/asc_printf.h kernel_event.h
        impl/dav_c220/kernel_operator_reg_others_impl.h
    """,
}
LIBRARY = "(?:activation|filter|index|math|normalization|pad|quantization|reduce|select|sort|transpose)"
# The vendor has a header for each family of calls, and one for its tiling. Ours bring all at once.
FAMILIES = {
    rf"(?:lib|adv_api|tiling)/{LIBRARY}/\w+_tiling(?:data|_intf)?\.h": "host/tiling_api.h",
    rf"(?:lib|adv_api)/{LIBRARY}/\w+\.h": "kernel_operator.h",
    r"(?:(?:impl/)?basic_api/)?(?:dav_c220/)?kernel_(?:operator|struct)_\w+\.h": "kernel_operator.h",
}


def stand_in(header: str) -> str:
    """Ours for one of the vendor's, or ""."""
    return next((ours for pattern, ours in FAMILIES.items() if re.fullmatch(pattern, header)), "")


def _enum(kind: type[IntEnum]) -> str:
    name = OTHER_NAMES.get(kind.__name__, kind.__name__)
    members = "".join(f"{member} = {int(value)}, " for member, value in kind.__members__.items())
    scoped = "" if kind.__name__ in BUILT_IN else "class "
    text = (
        f"enum {scoped}{name} : int32_t {{ {members}{MORE_MEMBERS.get(name, '')} }};\n"
        f'constexpr const char* PythonName({name}) {{ return "{kind.__name__}"; }}\n'
    )
    if kind.__name__ in WITH_MATMUL:
        return f"namespace emu::matmul_enums {{\n{text}}}\n"
    if kind.__name__ in BUILT_IN:
        return f"{text}namespace AscendC {{ using ::{name}; }}\n"
    return f"namespace AscendC {{\n{text}}}\n"


def _types() -> str:
    elements = "".join(
        f"template <> struct Type<{name}> {{ static constexpr int CODE = {code};"
        f' static constexpr auto NAME = "{element}"; }};\n'
        for code, (element, names) in enumerate(ELEMENTS)
        for name in names
    )
    kinds = [kind for kind in vars(enums).values() if isinstance(kind, type) and kind.__module__ == enums.__name__]
    return (
        f'#pragma once\n#include "emu/bridge.h"\nnamespace emu {{\n{elements}}}\n'
        + "".join(_enum(kind) for kind in kinds if kind.__name__ not in NOT_ENUMS_IN_CPP)
        + f"namespace AscendC {{ constexpr uint64_t SYSTEM_WORKSPACE_BYTES = {SYSTEM_WORKSPACE_BYTES}; }}\n"
    )


def _elementwise() -> str:
    return "".join(
        f"EMU_BOTH(EMU_{'BINARY' if len(row.sources) == 2 else 'SCALAR' if row.scalar else 'UNARY'}_FORMS,"
        f' {ENTRIES[name].cpp}, "{name}")\n'
        for name, row in VECTOR_OPS.items()
        if row.sources
    )


def generated_headers() -> dict[str, str]:
    aliases = {
        name: f'#include "{header}"\n'
        for header, names in (ALIASES | OPERATOR_ALIASES).items()
        for name in names.split()
    }
    return {
        "generated/types.h": _types(),
        "generated/elementwise.inc": _elementwise(),
        **library_headers(),
        **operator_headers(),
        **aliases,
    }

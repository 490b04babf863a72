"""The generated headers of host code, and the names under which operators include ours."""

from emulator.api.host import enums as tiler_enums
from emulator.api.matmul import TCubeTiling
from emulator.frontends.cpp.operators import data_types
from emulator.frontends.cpp.operators.data_types import DATA_TYPES, FORMATS

OPERATOR_ALIASES = {
    "matmul/matmul.h": """
        matmul_intf.h lib/matmul_intf.h lib/matmul/matmul.h lib/matmul/matmul_client.h lib/matmul/matmul_server.h
        lib/matmul/tiling.h lib/matrix/matmul/matmul.h lib/matrix/matmul/tiling.h adv_api/matmul_intf.h
        adv_api/matmul/matmul.h adv_api/matmul/matmul_intf.h adv_api/matmul/matmul_client.h
    """,
    "matmul/config.h": "lib/matmul/matmul_config.h adv_api/matmul/matmul_config.h adv_api/matmul/tiling.h",
    "host/tiling_data.h": "kernel_tiling/kernel_tiling.h kernel_tiling.h adv_api/kernel_tiling.h",
    "host/platform.h": """
        tiling/platform/platform_ascendc.h platform/platform_ascendc.h platform/platform_info.h platform/soc_spec.h
        platform/platform_infos_def.h platform/platform_info_def.h utils/tiling/platform/platform_ascendc.h
    """,
    "host/tiling_api.h": "tiling/tiling_api.h tiling_api.h tiling/matmul/matmul_tiling.h tiling/matrix/matmul_tiling.h",
    "host/graph.h": "graph/types.h graph/tensor.h graph/utils/type_utils.h graph/operator.h graph/ge_error_codes.h",
    "host/definition.h": """
        register/op_def.h register/op_def_registry.h register/op_impl_registry.h register/device_op_impl_registry.h
        register/tilingdata_base.h
    """,
    "host/context.h": """
        exe_graph/runtime/tiling_context.h exe_graph/runtime/tiling_parse_context.h exe_graph/runtime/shape.h
        exe_graph/runtime/infer_shape_context.h exe_graph/runtime/infer_datatype_context.h
        exe_graph/runtime/storage_shape.h exe_graph/runtime/tensor.h
    """,
    "host/helpers.h": """
        alog_pub.h base/alog_pub.h toolchain/slog.h log/error_code.h util/math_util.h util/platform_util.h
        util/shape_util.h op_common/log/log.h log/log.h op_common/op_host/util/math_util.h
        op_common/op_host/util/platform_util.h op_host/util/math_util.h op_host/util/platform_util.h
        op_common/op_host/util/shape_util.h op_host/tiling_base_util.h
    """,
    "host/arithmetic.h": "op_kernel/math_util.h op_kernel/platform_util.h",
    "host/template_keys.h": "ascendc/host_api/tiling/template_argument.h utils/tiling/template_argument.h",
    "generated/template_key_constants.h": "graph/c_types.h",
}
INVALID = ["config", "dtype", "format", "listsize", "shape", "shapedim", "shapesize", "stride", "tensornum", "value"]


def _cube_tiling() -> str:
    names = [field.name for field in TCubeTiling.struct_fields.values()] + ["mxTypePara"]
    fields = "".join(f"TILING_DATA_FIELD_DEF(int32_t, {name})\n" for name in names)
    unset = ", ".join(f"{name} = -1" for name in names)
    return (
        f"namespace AscendC::tiling {{\nBEGIN_TILING_DATA_DEF(TCubeTiling)\n{fields}END_TILING_DATA_DEF;\n}}\n"
        f"namespace emu {{ struct UnsetCubeTiling {{ int32_t {unset}; }}; }}\n"
    )


def _tiler_enums() -> str:
    texts = []
    for kind in vars(tiler_enums).values():
        if getattr(kind, "__module__", "") == tiler_enums.__name__:
            members = ", ".join(f"{name} = {member.value}" for name, member in kind.__members__.items())
            texts.append(f"enum class {kind.__name__} {{ {members} }};\n")
            texts.append(f'constexpr const char* PythonName({kind.__name__}) {{ return "tilers.{kind.__name__}"; }}\n')
    return f"namespace matmul_tiling {{\n{''.join(texts)}}}\n"


def _switch(result: str, function: str, enum: str, cases: dict[int, str], otherwise: str) -> str:
    body = "".join(f"case {number}: return {value}; " for number, value in cases.items())
    return f"inline {result} {function}({enum} it) {{ switch (int(it)) {{ {body}}} return {otherwise}; }}\n"


def _graph_enums() -> str:
    types = {kind.number: f"DT_{kind.name}" for kind in DATA_TYPES}
    text = ""
    for enum, names in (("DataType", types), ("Format", {number: f"FORMAT_{it}" for number, it in FORMATS.items()})):
        text += f"enum {enum} {{ {', '.join(f'{name} = {number}' for number, name in names.items())} }};\n"
        text += _switch("const char*", "NameOf", enum, {number: f'"{it}"' for number, it in names.items()}, '"unknown"')
    text += _switch("int", "BitsOf", "DataType", {kind.number: str(kind.bits) for kind in DATA_TYPES}, "0")
    return f"namespace ge {{\n{text}}}\n"


def _invalid_logs() -> str:
    return "".join(
        f'#define OP_LOGE_FOR_INVALID_{what.upper()}{end}(owner, ...) emu::LogInvalid("{what}", __VA_ARGS__)\n'
        for what in INVALID
        for end in ("", "_WITH_REASON", "S_WITH_REASON")
    )


def _template_key_constants() -> str:
    numbers = {name: number for number, name in data_types.KEY_CORES.items()}
    numbers |= {f"{bits}_BW": bits for bits in (1, 2, 4, 8)}
    numbers |= {"UI_RANGE": data_types.RANGES, "UI_LIST": data_types.LIST, "UI_MIX": data_types.RANGES_AND_LIST}
    numbers |= {"INPUT_BIAS": data_types.INPUT_BIAS, "OUTPUT_BIAS": data_types.OUTPUT_BIAS}
    named = [f"C_DT_{kind.name} = {kind.number}" for kind in DATA_TYPES]
    named += [f"C_FORMAT_{name} = {number}" for number, name in FORMATS.items()]
    macros = "".join(f"#define ASCENDC_TPL_{name} {number}\n" for name, number in numbers.items())
    return f"{macros}enum {{ {', '.join(named)} }};\n"


def _type_numbers() -> str:
    """For a kernel's `#if ORIG_DTYPE_X == DT_FLOAT16`."""
    types = "".join(f"#define DT_{kind.name} {kind.number}\n" for kind in DATA_TYPES)
    return types + "".join(f"#define FORMAT_{name} {number}\n" for number, name in FORMATS.items())


def operator_headers() -> dict[str, str]:
    makers = (_cube_tiling, _tiler_enums, _graph_enums, _invalid_logs, _template_key_constants, _type_numbers)
    return {f"generated/{make.__name__[1:]}.h": f"#pragma once\n{make()}" for make in makers}

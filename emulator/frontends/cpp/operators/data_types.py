"""The numbers by which an operator's host code and its kernel name types and formats."""

from typing import NamedTuple


class DataType(NamedTuple):
    name: str  # After DT_.
    number: int
    bits: int = 0
    cpp: str = ""  # Of DTYPE_X.
    numpy: str = ""


def _numbered(first: int, names: str, bits: int = 0) -> list[DataType]:
    return [DataType(name, number, bits) for number, name in enumerate(names.split(), first)]


DATA_TYPES = (
    DataType("FLOAT", 0, 32, "float", "float32"),
    DataType("FLOAT16", 1, 16, "half", "float16"),
    DataType("INT8", 2, 8, "int8_t", "int8"),
    DataType("INT32", 3, 32, "int32_t", "int32"),
    DataType("UINT8", 4, 8, "uint8_t", "uint8"),
    DataType("INT16", 6, 16, "int16_t", "int16"),
    DataType("UINT16", 7, 16, "uint16_t", "uint16"),
    DataType("UINT32", 8, 32, "uint32_t", "uint32"),
    DataType("INT64", 9, 64, "int64_t", "int64"),
    DataType("UINT64", 10, 64, "uint64_t", "uint64"),
    DataType("DOUBLE", 11, 64, "double", "float64"),
    DataType("BOOL", 12, 8, "bool", "bool"),
    DataType("COMPLEX64", 16, 64),
    DataType("COMPLEX128", 17, 128),
    DataType("BF16", 27, 16, "bfloat16_t", "bfloat16"),
    DataType("INT4", 29, 4, "int4b_t"),
    DataType("UINT1", 30, 1),
    DataType("COMPLEX32", 33, 32),
    DataType("UNDEFINED", 28),
    DataType("MAX", 42),
    *_numbered(13, "STRING DUAL_SUB_INT8 DUAL_SUB_UINT8"),
    *_numbered(18, "QINT8 QINT16 QINT32 QUINT8 QUINT16 RESOURCE STRING_REF DUAL VARIANT"),
    *_numbered(31, "INT2 UINT2", 2),
    *_numbered(34, "HIFLOAT8 FLOAT8_E5M2 FLOAT8_E4M3FN FLOAT8_E8M0", 8),
    *_numbered(38, "FLOAT6_E3M2 FLOAT6_E2M3", 6),
    *_numbered(40, "FLOAT4_E2M1 FLOAT4_E1M2", 4),
)
BY_NUMBER = {kind.number: kind for kind in DATA_TYPES}
BY_NUMPY = {kind.numpy: kind for kind in DATA_TYPES if kind.numpy}

# By number, after FORMAT_.
FORMATS = {
    **dict(enumerate(("NCHW", "NHWC", "ND", "NC1HWC0", "FRACTAL_Z"))),
    9: "C1HWNC0",
    12: "NC1HWC0_C04",
    13: "FRACTAL_Z_C04",
    14: "CHWN",
    16: "HWCN",
    25: "C1HWNCoC0",
    **dict(enumerate(("NDHWC", "FRACTAL_ZZ", "FRACTAL_NZ", "NCDHW", "DHWCN", "NDC1HWC0", "FRACTAL_Z_3D"), 27)),
    34: "CN",
    35: "NC",
    36: "DHWNC",
    40: "RESERVED",
    41: "ALL",
    42: "NULL",
    47: "NCL",
    255: "MAX",
    50: "FRACTAL_NZ_C0_16",
    51: "FRACTAL_NZ_C0_32",
    52: "FRACTAL_NZ_C0_2",
    53: "FRACTAL_NZ_C0_4",
}
ND = 2

# What a template key may say about a kernel's cores: its number there, and its KernelMetaType.
KEY_CORES = {
    0: "AIV_ONLY",
    1: "AIC_ONLY",
    4: "MIX_AIV_1_0",
    5: "MIX_AIC_1_0",
    6: "MIX_AIC_1_1",
    7: "MIX_AIC_1_2",
}
# A template key's type of this number or more is that of an input, or of an output.
INPUT_BIAS, OUTPUT_BIAS = 100_000_000, 900_000_000
RANGES, LIST, RANGES_AND_LIST = range(3)  # How a template key gives the values of a number.

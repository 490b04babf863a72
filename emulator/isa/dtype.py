"""The chip's element types."""

from functools import cache, cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np


class DataType:
    """There is one object per name, so types compare and hash by identity."""

    name: str
    numpy: np.dtype[Any]
    size: int
    bitwidth: int

    def __new__(cls, name: str) -> "DataType":
        if name not in BY_NAME:
            raise ValueError(f"the device has no type {name}; it has {', '.join(BY_NAME)}")
        return BY_NAME[name]

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return DataType, (self.name,)

    def __repr__(self) -> str:
        return self.name

    def is_signed(self) -> bool:
        return self.name.startswith("int")

    def is_unsigned(self) -> bool:
        return self.name.startswith("uint")

    def is_int(self) -> bool:
        return "int" in self.name

    def is_float(self) -> bool:
        return "float" in self.name

    def is_numeric(self) -> bool:
        return self is not void

    def is_void(self) -> bool:
        return self is void

    def bytes(self, count: int) -> int:
        """The room for so many elements, which for int4 is half as many bytes."""
        return -(-count * self.bitwidth // 8)

    def sizeof(self) -> int:
        if self.bitwidth < 8:
            raise ValueError(f"{self.name} has no size in bytes")
        return self.size


class BFloat16(DataType):
    """ml_dtypes can take half a second to import, so it waits until a kernel needs it."""

    name, size, bitwidth = "bfloat16", 2, 16

    @cached_property
    def numpy(self) -> np.dtype[Any]:  # type: ignore[override]
        import ml_dtypes

        dtype: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16)
        return dtype


BY_NAME: dict[str, DataType] = {}


def define(name: str, numpy: Any = None, bitwidth: int | None = None) -> DataType:
    dtype = BY_NAME[name] = object.__new__(DataType)
    dtype.name, dtype.numpy = name, np.dtype(numpy or name)
    dtype.size = dtype.numpy.itemsize
    dtype.bitwidth = 8 * dtype.size if bitwidth is None else bitwidth
    return dtype


@cache
def from_numpy(dtype: np.dtype[Any]) -> DataType:
    return int8 if dtype == np.bool_ else DataType(dtype.name)


void = define("void", np.uint8, 0)
int1 = define("int1", np.bool_, 1)
int4 = define("int4", np.uint8, 4)  # Its arrays hold bytes of two elements.
int8, int16, int32, int64 = map(define, ("int8", "int16", "int32", "int64"))
uint8, uint16, uint32, uint64 = map(define, ("uint8", "uint16", "uint32", "uint64"))
float16, float32, float64 = map(define, ("float16", "float32", "float64"))
bfloat16 = BY_NAME["bfloat16"] = object.__new__(BFloat16)
half, float_, double, int_ = float16, float32, float64, int32
KnownTypes = SimpleNamespace(**BY_NAME, half=half, float_=float_, double=double, int_=int_, bit=int1, bool_=int8)
